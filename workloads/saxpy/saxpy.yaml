description: y = 2x + y over a million floats; stresses DRAM bandwidth
ptx: saxpy.ptx
buffers:
  x: {type: f32, init: {file: "bundled:saxpy/x.bin"}}
  y:
    type: f32
    init: {file: "bundled:saxpy/y.bin"}
    expect: {file: "bundled:saxpy/result.bin"}
launches:
  - {kernel: saxpy, grid: 4096, block: 256, args: [1048576, 2.0, x, y]}
