description: Prefix sums within random segments of 128K integers; stresses votes and shuffles
ptx: segmented_scan.ptx
buffers:
  values:
    type: s32
    init: {file: "bundled:segmented_scan/values.bin"}
    expect: {file: "bundled:segmented_scan/sums.bin"}
  is_head: {type: u8, init: {file: "bundled:segmented_scan/is_head.bin"}}
launches:
  - {kernel: segmented_scan, grid: 512, block: 256, args: [values, is_head]}
