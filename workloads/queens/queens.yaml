description: The ten-queens puzzle by recursion; stresses calls under divergence
ptx: queens.ptx
buffers:
  counts: {type: s32, count: 1000, expect: {file: "bundled:queens/counts.bin"}}
launches:
  - {kernel: queens, grid: 16, block: 64, args: [10, counts]}
