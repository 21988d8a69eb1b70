description: Random walks of 16K photons; stresses branches that part every warp
ptx: photons.ptx
buffers:
  places: {type: u32, count: 16384, expect: {file: "bundled:photons/places.bin"}}
launches:
  - {kernel: photons, grid: 64, block: 256, args: [places, 12]}
