description: Escape times of 256 x 256 points; stresses loops that diverge
ptx: mandelbrot.ptx
buffers:
  steps: {type: s32, count: 65536, expect: {file: "bundled:mandelbrot/steps.bin"}}
launches:
  - {kernel: mandelbrot, grid: [8, 64, 1], block: [32, 4, 1], args: [steps, 256, 64]}
