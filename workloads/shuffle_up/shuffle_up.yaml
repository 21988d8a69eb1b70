description: A lesson in which a warp shifts values up its lanes and sums them
ptx: shuffle_up.ptx
buffers:
  values: {type: s32, count: 32, init: {iota: {start: 1}}}
  shifted: {type: s32, count: 32, expect: {file: "bundled:shuffle_up/shifted.bin"}}
  masked: {type: s32, count: 32, expect: {file: "bundled:shuffle_up/masked.bin"}}
  sums: {type: s32, count: 32, expect: {file: "bundled:shuffle_up/sums.bin"}}
launches:
  - {kernel: shuffle_up, grid: 1, block: 32, args: [values, shifted, masked, sums]}
