description: The reads and writes that a register file cache saves the banks
config: v100
# With 8 SMs in place of 80, these small workloads fill the machine.
set: {gpu.sm_count: 8}
workloads: [mandelbrot, bfs, spmv, stencil, matmul, nbody]
axes:
  register_file.cache_entries: [0, 2, 4, 6, 8]
baseline: {register_file.cache_entries: 0}
