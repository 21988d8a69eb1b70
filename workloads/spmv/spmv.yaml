description: Sparse matrix times vector, 64K rows; stresses scattered loads
ptx: spmv.ptx
buffers:
  row_start: {type: s32, init: {file: "bundled:spmv/row_start.bin"}}
  columns: {type: s32, init: {file: "bundled:spmv/columns.bin"}}
  values: {type: f32, init: {file: "bundled:spmv/values.bin"}}
  x: {type: f32, init: {file: "bundled:spmv/x.bin"}}
  y: {type: f32, count: 65536, expect: {file: "bundled:spmv/y.bin"}}
launches:
  - {kernel: spmv, grid: 256, block: 256, args: [row_start, columns, values, x, y]}
