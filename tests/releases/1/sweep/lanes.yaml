ptx: lanes.ptx
buffers: {out: {type: u32, expect: [32]}}
launches: [{kernel: lanes, block: 32, args: [out]}]
