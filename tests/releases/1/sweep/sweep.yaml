config: minimal
workloads: [lanes.yaml]
axes:
  latency.int: [10, 4]
  sm.registers: [4096, 8192]
  warp.logical_width: [32, 16]
together: [[latency.int, sm.registers]]
exclude: [{latency.int: 4, warp.logical_width: 16}]
baseline: {latency.int: 10, warp.logical_width: 32}
