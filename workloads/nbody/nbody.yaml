description: Gravity among 1,024 bodies, from clang; stresses floating point and reciprocal roots
ptx: nbody.ptx
buffers:
  bodies: {type: f32, init: {file: "bundled:nbody/bodies.bin"}}
  accelerations:
    type: f32
    count: 3072
    expect: {file: "bundled:nbody/accelerations.bin", tolerance: 0.01} # Most are in the hundreds.
launches:
  - {kernel: accelerate, grid: 16, block: 64, args: [bodies, accelerations, 1024]}
