description: Breadth-first search of 16K vertices; stresses gathers and uneven loops
ptx: bfs.ptx
buffers:
  first_edge: {type: s32, init: {file: "bundled:bfs/first_edge.bin"}}
  neighbours: {type: s32, init: {file: "bundled:bfs/neighbours.bin"}}
  even:
    type: s32
    init: {file: "bundled:bfs/start.bin"}
    expect: {file: "bundled:bfs/depth.bin"}
  odd: {type: s32, count: 16384}
launches:
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, even, odd, 1]}
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, odd, even, 2]}
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, even, odd, 3]}
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, odd, even, 4]}
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, even, odd, 5]}
  - {kernel: bfs_level, grid: 128, block: 128, args: [first_edge, neighbours, odd, even, 6]}
