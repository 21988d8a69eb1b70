description: One warp follows 1,024 dependent pointers; stresses memory latency
ptx: chase.ptx
buffers:
  next: {type: u32, init: {file: "bundled:chase/next.bin"}}
  ends: {type: u32, count: 32, expect: {file: "bundled:chase/ends.bin"}}
launches:
  - {kernel: chase, grid: 1, block: 32, args: [next, 1024, ends]}
