description: Every reconvergence policy, against none at all
config: v100
# With 8 SMs in place of 80, these small workloads fill the machine.
set: {gpu.sm_count: 8}
workloads: [mandelbrot, bfs, spmv, queens]
axes:
  reconvergence.policy: all
baseline: {reconvergence.policy: none}
