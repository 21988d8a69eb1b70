description: A lesson in which one warp splits in four and reconverges
ptx: nested_branch.ptx
buffers:
  visits: {type: s32, count: 256, expect: {file: "bundled:nested_branch/visits.bin"}}
launches:
  - {kernel: nested_branch, grid: 1, block: 32, args: [visits]}
