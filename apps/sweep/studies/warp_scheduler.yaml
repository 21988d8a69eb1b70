description: Every warp scheduler, with a small L1 cache and a large one
config: v100
workloads: [spmv, matmul]
axes:
  scheduler.policy: all
  l1.size: [32KiB, 128KiB]
baseline: {scheduler.policy: lrr, l1.size: 32KiB}
