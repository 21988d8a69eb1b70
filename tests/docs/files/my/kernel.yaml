# The my/kernel.yaml of the manual.
ptx: ../scale.ptx
buffers:
  data: {type: f32, init: [1, 2], expect: [3, 6]}
launches:
  - {block: 2, args: [data, 3.0]}
