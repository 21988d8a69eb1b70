config: [base.yaml]
set: {gpu.launch_cycles: 0}
workloads: [w.yaml, {name: again, file: w.yaml}]
variants: {plain: {}, big: {l1: {size: 256KiB}}}
axes:
  warp.width: {powers_of_two: [16, 32]}
  shuffle: {lanes: [16, 32]}
  latency.int: {from: 4, to: 8, step: 2}
  latency.fp32: {from: 4, to: 8, times: 2}
  fetch.perfect_cache: all
together: [[warp.width, shuffle.lanes]]
exclude: [{warp.width: [16], workload: again}, {latency.int: 6}]
sample: {count: 3, seed: 1, method: latin_hypercube}
baseline: {warp.width: 32, variant: plain}
cost: cache_bytes
timeout: 10min
max_cycles: 1e6
slurm: {partition: short, memory: 2G, options: [--qos=low], points_per_task: 2}
