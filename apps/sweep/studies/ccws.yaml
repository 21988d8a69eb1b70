description: Cache-conscious wavefront scheduling against greedy and round robin, with a 32 KB L1
config: v100
# With 8 SMs in place of 80, these small workloads fill the machine. What misses cost is the point
# here, so L2 and DRAM shrink alike.
set:
  gpu.sm_count: 8
  l1.size: 32KiB
  l2: {size: 768KiB, slices: 8}
  dram: {channels: 4, channels_per_controller: 4}
workloads: [kmeans, spmv, bfs, stencil]
variants:
  lrr: {scheduler.policy: lrr}
  gto: {}
  ccws: {scheduler.policy: ccws}
  ccws_gentle: {scheduler.policy: ccws, ccws.throttle: 2}
  static_limit: {scheduler.max_active_warps: 2}
baseline: {variant: gto}
cost: policy_bits
