description: Scales an array, twice over
ptx: scale.ptx
buffers:
  in: {type: f32, init: {file: in.npy}}
  bias: {type: f32, count: 4, init: {file: bias.bin}}
  out: {type: f32, expect: {file: want.npy, tolerance: {absolute: 0.001, relative: 0}}, save: out.npy}
  steps: {type: u16, count: 3, init: {iota: {start: 1, step: 2}}, expect: [1, 3, 5]}
variables:
  offset: {type: f32, init: {fill: 100}}
  threads: {type: u32, expect: {values: [16]}}
launches:
  - {kernel: "(anonymous namespace)::scale", grid: 1, block: [8, 1, 1], args: [in, bias, out, 2], repeat: 2}
