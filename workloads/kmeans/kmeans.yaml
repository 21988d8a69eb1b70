description: Nearest of 3 centres for 16K points of 32 features; stresses the capacity of L1
ptx: kmeans.ptx
buffers:
  points: {type: f32, init: {file: "bundled:kmeans/points.bin"}}
  centres: {type: f32, init: {file: "bundled:kmeans/centres.bin"}}
  nearest: {type: s32, count: 16384, expect: {file: "bundled:kmeans/nearest.bin"}}
launches:
  - {kernel: kmeans, grid: 64, block: 256, args: [points, centres, nearest, 32, 3]}
