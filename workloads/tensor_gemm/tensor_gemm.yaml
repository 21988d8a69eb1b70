description: Product of two 384 x 384 half-precision matrices; stresses tensor cores
ptx: tensor_gemm.ptx
buffers:
  a: {type: f16, init: {file: "bundled:tensor_gemm/a.bin"}}
  b: {type: f16, init: {file: "bundled:tensor_gemm/b.bin"}}
  c: {type: f32, count: 147456, expect: {file: "bundled:tensor_gemm/c.bin"}}
launches:
  - {kernel: tensor_gemm, grid: [6, 6, 1], block: 128, args: [a, b, c, 384]}
