description: Every warp scheduler, with a small L1 cache and a large one
config: v100
# With 8 SMs in place of 80, these small workloads fill the machine.
set: {gpu.sm_count: 8}
workloads: [spmv, bfs, stencil]
axes:
  scheduler.policy: all
  l1.size: [32KiB, 128KiB]
baseline: {scheduler.policy: lrr, l1.size: 32KiB}
