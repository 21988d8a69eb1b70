description: The sum of a million integers; stresses wide loads, then shuffles
ptx: reduction.ptx
buffers:
  values: {type: s32, init: {file: "bundled:reduction/values.bin"}}
  total: {type: s32, count: 1, expect: {file: "bundled:reduction/total.bin"}}
launches:
  - {kernel: reduce, grid: 256, block: 256, args: [values, 262144, total]}
