description: Bitonic sort of 160 runs of 256 keys; stresses butterfly shuffles and barriers
ptx: bitonic.ptx
buffers:
  keys:
    type: u32
    init: {file: "bundled:bitonic/keys.bin"}
    expect: {file: "bundled:bitonic/sorted.bin"}
launches:
  - {kernel: bitonic_sort, grid: 160, block: 256, args: [keys]}
