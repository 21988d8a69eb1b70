description: A 512 x 512 transpose with bank conflicts, and again without
ptx: transpose.ptx
buffers:
  matrix: {type: f32, init: {file: "bundled:transpose/matrix.bin"}}
  slow: {type: f32, count: 262144, expect: {file: "bundled:transpose/transposed.bin"}}
  fast: {type: f32, count: 262144, expect: {file: "bundled:transpose/transposed.bin"}}
launches:
  - {kernel: transpose_conflicting, grid: [16, 16, 1], block: [32, 8, 1], args: [matrix, slow, 512]}
  - {kernel: transpose_padded, grid: [16, 16, 1], block: [32, 8, 1], args: [matrix, fast, 512]}
