# A Tesla T4, and an RTX 2070 Super where only the SM matters: it is the same chip.
bounds: {latency: 10, rate: 15}
sources:
  - source: "Jia et al., Dissecting the NVidia Turing T4 GPU via Microbenchmarking (arXiv 1903.07486), Tables 3.1 to 4.1, Figs. 3.5 and 3.11 (read off a plot)"
    figures:
      int_latency: 4
      fp32_latency: 4
      fp16_latency: 6
      fp64_latency: 54
      sfu_latency: 15
      shared_latency_ways_1: 22
      shared_latency_ways_2: 24
      shared_latency_ways_4: 28
      shared_latency_ways_8: 36
      shared_latency_ways_16: 51
      shared_latency_ways_32: 84
      l1_latency: 32
      l2_latency: 188
      dram_latency: 296
      l1_bandwidth: 58.8
      l2_read_bandwidth: 1270
      scale_occupancy_100: 220
  - source: "RTX 2070 Super; burtscher/SyncPerformance, results/system1"
    figures:
      shuffle_warps_1: 25
      shuffle_warps_8: 25
      shuffle_warps_16: 32
      shuffle_warps_32: 64
      barrier_warps_1: 22
      barrier_warps_2: 24
      barrier_warps_4: 28
      barrier_warps_8: 36
      barrier_warps_16: 52
      barrier_warps_32: 84
      atomic_same_address: 3.14
  - source: "SECONDARY, and peaks rather than measurements: NVIDIA's CUDA guide, Throughput of Native Arithmetic Instructions"
    figures: {fp32_throughput: 64, fp64_throughput: 2}
