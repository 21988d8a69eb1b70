description: 256 bins over 512K bytes; stresses shared and global atomics
ptx: histogram.ptx
buffers:
  data: {type: u8, init: {file: "bundled:histogram/data.bin"}}
  bins: {type: u32, count: 256, expect: {file: "bundled:histogram/bins.bin"}}
launches:
  - {kernel: histogram, grid: 256, block: 256, args: [data, 524288, bins]}
