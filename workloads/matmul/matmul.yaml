description: Tiled 256 x 256 matrix product; stresses shared memory and barriers
ptx: matmul.ptx
buffers:
  a: {type: f32, init: {file: "bundled:matmul/a.bin"}}
  b: {type: f32, init: {file: "bundled:matmul/b.bin"}}
  c: {type: f32, count: 65536, expect: {file: "bundled:matmul/c.bin"}}
launches:
  - {kernel: matmul, grid: [16, 16], block: [16, 16], args: [a, b, c, 256]}
