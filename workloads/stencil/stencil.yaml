description: Two steps of a five-point stencil on 256 x 256 cells; stresses shared memory and L2
ptx: stencil.ptx
buffers:
  heat:
    type: f32
    init: {file: "bundled:stencil/before.bin"}
    expect: {file: "bundled:stencil/after.bin"}
  between: {type: f32, count: 65536}
launches:
  - {kernel: diffuse, grid: [16, 16, 1], block: [16, 16, 1], args: [heat, between, 256]}
  - {kernel: diffuse, grid: [16, 16, 1], block: [16, 16, 1], args: [between, heat, 256]}
