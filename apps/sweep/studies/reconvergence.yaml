description: Every reconvergence policy, against none at all
config: v100
workloads: [mandelbrot, bfs, spmv, queens]
axes:
  reconvergence.policy: all
baseline: {reconvergence.policy: none}
