# Launch 0: parse(Job const*)
ptx: "0-parse/digits.1.ptx"
ptx_address: 0x200003002010
buffers:
  buffer1:
    type: u32
    address: 0x200000000000
    init: {file: 0-parse/buffer1.bin}
  buffer2:
    type: u32
    address: 0x200001001000
    init: {file: 0-parse/buffer2.bin}
    expect: {file: 0-parse/buffer2.after.bin}
  buffer3:
    type: u32
    address: 0x200002002000
    init: {file: 0-parse/buffer3.bin}
  buffer4:
    type: u32
    address: 0x200003002100
    init: {file: 0-parse/buffer4.bin}
launches:
  - kernel: "_Z5parsePK3Job"
    grid: [1, 1, 1]
    block: [4, 1, 1]
    shared: 0
    registers: 12
    args: [buffer3]
