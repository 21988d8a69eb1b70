gpu.sm_count: 2
