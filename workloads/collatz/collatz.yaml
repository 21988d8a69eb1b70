description: Collatz step counts of 1 to 64K; stresses divergent loops
ptx: collatz.ptx
buffers:
  steps: {type: s32, count: 65536, expect: {file: "bundled:collatz/steps.bin"}}
launches:
  - {kernel: collatz, grid: 256, block: 256, args: [steps]}
