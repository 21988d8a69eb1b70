ptx: k.ptx
launches: [{kernel: none, block: 256}]
