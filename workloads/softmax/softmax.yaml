description: Softmax of 512 rows of 500 scores, from Triton; stresses shuffles and exponentials
ptx: softmax.ptx
buffers:
  scores: {type: f32, init: {file: "bundled:softmax/scores.bin"}}
  out:
    type: f32
    count: 256000
    expect: {file: "bundled:softmax/probabilities.bin", tolerance: {relative: 1e-5}}
launches:
  # Triton adds two pointers to scratch memory, which this kernel does not use.
  - {kernel: softmax, grid: 512, block: 128, shared: 16, args: [scores, out, 500, 0, 0]}
