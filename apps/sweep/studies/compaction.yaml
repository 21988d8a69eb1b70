description: Packing lanes across warps, in SMs of one scheduler
config: v100
# With 8 SMs in place of 80, these small workloads fill the machine.
set: {gpu.sm_count: 8, reconvergence.policy: ipdom, sm.schedulers: 1}
workloads: [photons, mandelbrot, bfs, spmv, stencil]
variants:
  stack_per_warp: {}
  block: {compaction.policy: block}
  large_warp: {compaction.policy: large_warp}
  large_warp_two_level: {compaction.policy: large_warp, scheduler.policy: two_level, scheduler.group_size: 8}
baseline: {variant: stack_per_warp}
