description: Prefix sum of 256K integers in three launches; stresses shuffles
ptx: scan.ptx
buffers:
  data:
    type: s32
    init: {file: "bundled:scan/data.bin"}
    expect: {file: "bundled:scan/sums.bin"}
  totals: {type: s32, count: 512}
  grand_total: {type: s32, count: 1}
launches:
  - {kernel: block_scan, grid: 512, block: 512, args: [data, totals]}
  - {kernel: block_scan, grid: 1, block: 512, args: [totals, grand_total]}
  - {kernel: add_offsets, grid: 512, block: 512, args: [data, totals]}
