# An H100 PCIe. h100_sxm.yaml has many more figures of the same SM.
bounds: {latency: 10, rate: 15}
sources:
  - source: "SECONDARY, and peaks rather than measurements: NVIDIA's CUDA guide, Throughput of Native Arithmetic Instructions"
    figures: {fp32_throughput: 128, fp64_throughput: 64, sfu_throughput: 16}
  - source: "RRZE-HPC/gpu-benches: gpu-latency, gpu-cache, gpu-l2-cache and gpu-stream"
    figures:
      l1_latency: 34.1
      l2_latency: 265.5
      dram_latency: 652.4
      l1_bandwidth: 126.1
      l2_read_bandwidth: 6946
      read_occupancy_3: 96
      read_occupancy_6: 189
      read_occupancy_100: 1942
      write_occupancy_100: 2016
      scale_occupancy_100: 1704
      triad_occupancy_100: 1832
