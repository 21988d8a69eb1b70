barrier:
  # Arrivals that an SM's barriers count in a cycle (threads: a whole number from 1 to 16384)
  threads_per_cycle: 16

clock:
  # The clock of the SMs, the interconnect and the caches (MHz: a number from 1 to 10000)
  core_mhz: 1410
  # The DRAM's clock, in which dram.t_* count (MHz: a number from 1 to 20000)
  memory_mhz: 1593

constant_cache:
  # The constant cache of an SM (bytes: a whole number from 128 to 16777216)
  size: 2048
  # Lines in a set (lines: a whole number from 1 to 1024)
  ways: 4

decode:
  # From the start of decoding to the instruction buffer (cycles: a whole number from 1 to 1048576)
  latency: 1
  # Decoded in a cycle, for each scheduler (instructions: a whole number from 1 to 64)
  width: 4

dispatch:
  # Sent to SMs in a cycle, over the whole GPU (blocks: a whole number from 1 to 1024)
  blocks_per_cycle: 1
  # From the block dispatcher to an SM, and again back (cycles: a whole number from 1 to 1048576)
  latency: 145

dram:
  # Banks in each channel (banks: a whole number from 1 to 256)
  banks: 16
  # Data pins of a channel (bits: a whole number from 8 to 4096)
  bus_bits: 64
  # DRAM channels, each with a bus of its own (channels: a whole number from 1 to 1024)
  channels: 80
  # Channels that neighbouring L2 slices share. Each of those slices reaches them all (channels: a
  # whole number from 1 to 64)
  channels_per_controller: 8
  # A controller's hash evens out only over a range that gives each channel this many chunks of
  # l2.interleave bytes. Within one, a stream meets the channels at random (chunks: a power of two
  # from 1 to 1024)
  hash_window: 32
  # The time from an L2 slice to the DRAM and back, without the DRAM's own timing (cycles: a whole
  # number from 2 to 100000)
  latency: 185
  # What stands behind each channel's TLM-2.0 socket (banked or ideal)
  model: banked
  # Reads that a channel's scheduler can see (requests: a whole number from 1 to 1024)
  read_queue: 64
  # The row buffer of one bank (bytes: a power of two from 128 to 1048576)
  row_bytes: 1024
  # Which waiting request a channel serves next (fcfs or frfcfs)
  scheduler: frfcfs
  # From a column command to its data (memory clocks: a whole number from 0 to 100000)
  t_cl: 22
  # The window for four activates (memory clocks: a whole number from 0 to 100000)
  t_faw: 16
  # From activate to precharge (memory clocks: a whole number from 0 to 100000)
  t_ras: 50
  # From activate to a column command (memory clocks: a whole number from 0 to 100000)
  t_rcd: 22
  # Between refreshes of one bank; 0 for none (memory clocks: a whole number from 0 to 10000000)
  t_refi: 6200
  # The refresh of one bank (memory clocks: a whole number from 0 to 100000)
  t_rfc: 415
  # From precharge to activate (memory clocks: a whole number from 0 to 100000)
  t_rp: 22
  # Between activates in one channel (memory clocks: a whole number from 0 to 100000)
  t_rrd: 5
  # The bus's turn from read to write (memory clocks: a whole number from 0 to 100000)
  t_rtw: 18
  # From a write's end to precharge (memory clocks: a whole number from 0 to 100000)
  t_wr: 25
  # The bus's turn from write to read (memory clocks: a whole number from 0 to 100000)
  t_wtr: 18
  # Bits that a pin moves in one period of the memory clock (transfers: a whole number from 1 to 32)
  transfers_per_clock: 2
  # Writes that a channel's scheduler can see (requests: a whole number from 1 to 1024)
  write_queue: 32
  # The time without a new request after which a channel serves the writes that it holds (memory
  # clocks: a whole number from 0 to 1000000)
  write_timeout: 500

fetch:
  # The size of each warp's instruction buffer (instructions: a whole number from 1 to 1024)
  buffer_entries: 8
  # Each scheduler's instruction cache. An instruction takes 16 bytes, and a line 128 (bytes: a
  # whole number from 128 to 16777216)
  cache_size: 12288
  # Its associativity (ways: a whole number from 1 to 256)
  cache_ways: 4
  # Every instruction fetch hits (true or false)
  perfect_cache: false
  # Fetched for one warp in a cycle, within one cache line (instructions: a whole number from 1 to
  # 64)
  width: 4

gpu:
  # The fixed overhead of a launch, before its first block is dispatched (cycles: a whole number
  # from 0 to 1073741824)
  launch_cycles: 1390
  # The most registers that a thread is charged for. A compiler would spill the rest; that traffic
  # is not modelled (registers: a whole number from 1 to 65536)
  max_registers_per_thread: 255
  # The largest block that may be launched (threads: a whole number from 1 to 16384)
  max_threads_per_block: 1024
  # Streaming multiprocessors (SMs: a whole number from 1 to 1024)
  sm_count: 2

host:
  # What a CUDA program is told, as 70 for 7.0. It also chooses among the program's PTX targets (a
  # whole number from 10 to 999)
  compute_capability: 80
  # Device memory that a CUDA program may allocate (bytes: a whole number from 1048576 to
  # 1099511627776)
  device_memory: 85899345920
  # Speed of copies between host and device, as CUDA events measure them (GB/s: a number from 0.001
  # to 100000)
  link_bandwidth: 24
  # Shared memory that a CUDA program's block may take without cudaFuncSetAttribute (bytes: a whole
  # number from 0 to 16777216)
  shared_memory_per_block: 49152

interconnect:
  # The time from an SM to an L2 slice, and again on the way back (cycles: a whole number from 1 to
  # 100000)
  latency: 75
  # The backlog at which an output refuses messages. Each link also buffers this many messages
  # beyond those on its wires (flits: a whole number from 1 to 4096)
  queue: 128
  # The data that each port moves towards the SMs in a cycle (bytes: a power of two from 4 to 256)
  reply_flit_bytes: 64
  # The data that each port moves towards L2 in a cycle (bytes: a power of two from 4 to 256)
  request_flit_bytes: 32

l1:
  # Banks, over which each line is split evenly (banks: a power of two from 1 to 32)
  banks: 32
  # Shared memory is carved out in multiples of this, or in a power of two below it (bytes: a power
  # of two from 128 to 1048576)
  carve_out_step: 32768
  # Keep the L1's lines from one launch to the next. GPUs drop them, since L1s are not coherent
  # (true or false)
  keep_across_launches: false
  # Loads that can wait for the same line (requests: a whole number from 1 to 16384)
  merges_per_miss: 64
  # The part of l1.size that shared memory never takes (bytes: a whole number from 128 to 67108864)
  min_size: 28672
  # Lines that can be on their way from L2 (lines: a whole number from 1 to 16384)
  miss_registers: 512
  # Which line of a full L1 set is evicted (fifo, lru, random or srrip)
  replacement: lru
  # The L1 data cache of an SM whose blocks use no shared memory (bytes: a whole number from 128 to
  # 67108864)
  size: 196608
  # Lines of one access that are looked up in a cycle (lines: a whole number from 1 to 64)
  tags_per_cycle: 4
  # Lines in each set (lines: a whole number from 1 to 1024)
  ways: 8
  # Keep the sectors that a store writes whole (true or false)
  write_allocate: true

l2:
  # The interval between atomic operations on one address (cycles: a number from 0.1 to 10000)
  atomic_cycles: 3.1
  # What an atomic takes beyond a load (cycles: a whole number from 0 to 100000)
  atomic_latency: 30
  # The rate at which one slice is read (bytes/cycle: a number from 1 to 1024)
  bytes_per_cycle: 64
  # Reads, and as many write-backs, that wait to leave one slice (requests: a whole number from 1 to
  # 4096)
  dram_queue: 8
  # With two l2.partitions, the time from one to the other and back (cycles: a whole number from 2
  # to 100000)
  far_latency: 149
  # The aligned unit in which misses read DRAM (bytes: a power of two from 32 to 128)
  fetch_bytes: 64
  # Hash addresses over the slices, so that power-of-two strides do not camp on one (true or false)
  hash_slices: true
  # Consecutive addresses that lie in the same slice (bytes: a power of two from 128 to 1048576)
  interleave: 512
  # A copy from the host leaves its last l2.size bytes in L2, clean. If not, it leaves L2 as it is
  # (true or false)
  keep_host_writes: true
  # The time through a slice. A load that hits in L2 takes this, latency.l1 and twice
  # interconnect.latency (cycles: a whole number from 1 to 100000)
  latency: 23
  # Requests that can wait for the same line (requests: a whole number from 1 to 16384)
  merges_per_miss: 128
  # Lines that can be on their way from DRAM to one slice (lines: a whole number from 1 to 16384)
  miss_registers: 192
  # Halves of L2. An SM reaches only its own, which keeps copies of the other's lines (partitions: a
  # whole number from 1 to 2)
  partitions: 2
  # Which line of a full L2 set is evicted (fifo, lru, random or srrip)
  replacement: lru
  # The L2 cache, all slices together (bytes: a whole number from 128 to 4294967296)
  size: 41943040
  # Parts of the L2 cache, each with a port of its own (slices: a whole number from 1 to 1024)
  slices: 80
  # Lines in each set (lines: a whole number from 1 to 1024)
  ways: 16
  # The rate at which one slice is written (bytes/cycle: a number from 1 to 1024)
  write_bytes_per_cycle: 24

lanes:
  # Of each scheduler's half-precision unit; a lane does a packed pair (lanes: a number from 0.0625
  # to 64)
  fp16: 32
  # Of each scheduler's single-precision unit (lanes: a number from 0.0625 to 64)
  fp32: 16
  # Of each scheduler's double-precision unit; below 1, the schedulers share one with all their
  # lanes (lanes: a number from 0.0625 to 64)
  fp64: 8
  # Of each scheduler's integer unit (lanes: a number from 0.0625 to 64)
  int: 16
  # Of each scheduler's special function unit (lanes: a number from 0.0625 to 64)
  sfu: 4
  # Half-precision multiply-adds that each scheduler's tensor unit does in a cycle (lanes: a number
  # from 1 to 65536)
  tensor: 256

latency:
  # A barrier for which only one warp waits (cycles: a whole number from 2 to 1048576)
  barrier: 23
  # From a branch that falls through to the next instruction. A taken one also refills the buffer,
  # in 1 + decode.latency cycles (cycles: a whole number from 1 to 1048576)
  branch: 12
  # A load of a parameter, or of a constant that hits in the constant cache (cycles: a whole number
  # from 1 to 100000)
  constant: 27
  # Half-precision arithmetic (cycles: a whole number from 1 to 1048576)
  fp16: 6
  # Single-precision arithmetic (cycles: a whole number from 1 to 1048576)
  fp32: 4
  # Double-precision arithmetic (cycles: a whole number from 1 to 1048576)
  fp64: 8
  # With the flat memory model, an access to global or local memory, or an instruction miss (cycles:
  # a whole number from 1 to 1000000)
  global: 400
  # Added to an operation whose predicate guards others, since guards are read before operands
  # (cycles: a whole number from 0 to 1048576)
  guard: 9
  # Integer arithmetic, logic, comparisons and moves (cycles: a whole number from 1 to 1048576)
  int: 4
  # A load that hits in the L1 data cache (cycles: a whole number from 1 to 100000)
  l1: 33
  # Special functions, conversions and bit counts (cycles: a whole number from 1 to 1048576)
  sfu: 14
  # A shared-memory load without bank conflicts (cycles: a whole number from 1 to 100000)
  shared: 23
  # A shuffle that takes one pass; each further pass adds a cycle (cycles: a whole number from 1 to
  # 1048576)
  shuffle: 25
  # A matrix multiply-add that the unit does in one cycle; a larger one adds its other cycles
  # (cycles: a whole number from 1 to 1048576)
  tensor: 4

load_store:
  # Addresses, and 32-bit words of data, that an SM handles in a cycle (lanes: a whole number from 1
  # to 64)
  lanes: 32
  # Requests that wait between the load/store unit and each cache (lines: a whole number from 1 to
  # 4096)
  queue: 32

lowering:
  # Send one lane to memory for an integer atomic whose address is the same in all of them (true or
  # false)
  aggregate_atomics: true
  # Run integer multiplications, and moves where it helps, on the fp32 unit (true or false)
  balance_pipes: true
  # Give both sides of a move one register where that is safe (true or false)
  coalesce_moves: true
  # How often a double-precision division refines its reciprocal. Today's ptxas does it twice, and
  # the compilers of Volta's first years did it once (steps: a whole number from 1 to 2)
  division_refinements: 2
  # Time an atom whose result is never read as a red (true or false)
  drop_atomic_results: true
  # Time div, rem, rcp, sqrt and the estimates as sequences of instructions (true or false)
  expand_division: true
  # Hold a warp until its fence of GPU or system scope is done (true or false)
  expand_fences: true
  # Fold additions of constants into the offsets of accesses (true or false)
  fold_addresses: true
  # Read .const words at fixed addresses as operands (true or false)
  fold_constant_loads: true
  # Read numbers and the addresses of variables as operands (true or false)
  fold_immediates: true
  # Read the source of a mov, cvta or integer cvt that only copies (true or false)
  fold_moves: true
  # Read kernel parameters as operands, without loading them (true or false)
  fold_parameters: true
  # Issue as one the instructions that machine code fuses, such as IMAD (true or false)
  fuse: true
  # Charge latency.guard to the operations that compute guards (true or false)
  mark_guards: true
  # Merge aligned neighbouring shared loads into wide ones (true or false)
  merge_shared_loads: true
  # Lower PTX as a compiler would. Off, each instruction is one operation and no pass runs (true or
  # false)
  optimize: true
  # Registers that a thread may use to hoist loads; the most that still allow full occupancy
  # (registers: a whole number from 0 to 1024)
  register_budget: 32
  # Added to the count of optimised code: the stack pointer, and the two that Volta keeps
  # (registers: a whole number from 0 to 64)
  reserved_registers: 3
  # Hoist loads and interleave independent work, within a register budget (true or false)
  schedule: true
  # Issue a 64-bit integer operation or move as two of 32 bits (true or false)
  split_wide: true

memory:
  # What lies behind the load/store units (flat or hierarchy)
  model: hierarchy

reconvergence:
  # The side of a divergent branch that runs first; thread_frontier goes by PC instead (fall_through
  # or taken)
  first_path: fall_through
  # How lanes that a branch has parted run and meet again (dual_path, ipdom, its, none or
  # thread_frontier)
  policy: its
  # The same for a loop with an atomic, a volatile load or a call, which may be waiting for them
  # (trips: a whole number from 1 to 16777216)
  yield_after_polls: 32
  # Loop trips after which a path lets the warp's other lanes run, as far as the policy allows
  # (trips: a whole number from 1 to 16777216)
  yield_after_trips: 4096

register_file:
  # Banks of each scheduler's register file (banks: a whole number from 1 to 64)
  banks: 2
  # Operand collectors for each of a scheduler's pipes (collectors: a whole number from 1 to 64)
  collectors: 4
  # 32-bit registers that a bank reads in a cycle (registers: a whole number from 1 to 16)
  read_ports: 2
  # 32-bit registers that a bank writes in a cycle (registers: a whole number from 1 to 16)
  write_ports: 2

scheduler:
  # Warps in a group of the two_level policy (warps: a whole number from 1 to 16384)
  group_size: 4
  # Only so many of a scheduler's oldest warps may issue, not counting those at barriers; 0 is no
  # cap (warps: a whole number from 0 to 16384)
  max_active_warps: 0
  # Which of the ready warps issues (gto, gty, lrr, oldest or two_level)
  policy: gto

shared_memory:
  # Time for which each pass of an atomic holds the banks, to read and then write (cycles: a whole
  # number from 1 to 1000)
  atomic_cycles: 2
  # The word of one bank (bytes: a power of two from 4 to 32)
  bank_width: 4
  # Banks, each of which serves one word in a pass (banks: a power of two from 1 to 64)
  banks: 32
  # Shared memory that has storage of its own, apart from the L1 (bytes: a whole number from 0 to
  # 16777216)
  dedicated: 0
  # Latency that each further pass through the banks adds (cycles: a whole number from 1 to 1000)
  pass_latency: 2

shuffle:
  # What a shuffle reads from a lane that takes no part. PTX leaves it undefined (own or zero)
  dead_source: own
  # Words that a shuffle unit moves in a cycle (lanes: a power of two from 1 to 64)
  lanes: 32
  # Whom a shuffle unit serves (sm or scheduler)
  scope: sm
  # The network that moves words between lanes (butterfly, crossbar, narrow_crossbar, ring or
  # shared_memory)
  topology: ring

simt_stack:
  # Entries that a warp keeps on chip; older ones spill to memory (entries: a whole number from 1 to
  # 4096)
  entries: 16
  # Added for each entry popped (cycles: a whole number from 0 to 1048576)
  pop_latency: 1
  # Added for each entry pushed (cycles: a whole number from 0 to 1048576)
  push_latency: 1
  # Added for each entry that spills, and again when it comes back (cycles: a whole number from 0 to
  # 1048576)
  spill_latency: 28

simulator:
  # Give each unit its own SC_METHOD. On race-free kernels the counters are the same (true or false)
  process_per_unit: false
  # Simulate each SM alone for as long as nothing can reach it. On race-free kernels the counters
  # are the same without (true or false)
  run_ahead: true
  # Skip the ticks of idle units. The counters are the same without (true or false)
  sleep: true
  # If not 0, shuffles the order in which units tick. On race-free kernels the counters are the same
  # (a whole number from 0 to 4294967295)
  tick_order_seed: 0
  # Compute with the host's vector instructions if it has them. Results are the same without (true
  # or false)
  vectorize: true

sm:
  # Blocks resident on one SM (blocks: a whole number from 1 to 1024)
  max_blocks: 32
  # Threads resident on one SM (threads: a whole number from 1 to 16384)
  max_threads: 2048
  # A thread's registers are rounded up to a multiple of this (registers: a whole number from 1 to
  # 256)
  register_granularity: 8
  # 32-bit registers per SM, split evenly among its schedulers (registers: a whole number from 1 to
  # 16777216)
  registers: 65536
  # Warp schedulers per SM, each with its own fetch, decode, registers and execution units
  # (schedulers: a whole number from 1 to 64)
  schedulers: 4
  # Shared memory that one SM's blocks can take (bytes: a whole number from 0 to 16777216)
  shared_memory: 167936
  # A block's shared memory is rounded up to a multiple of this (bytes: a whole number from 1 to
  # 65536)
  shared_memory_granularity: 128

thread:
  # Stack for a thread's recursive calls, beyond one frame of each function that it can call (bytes:
  # a whole number from 0 to 524288)
  stack_size: 32768

uniform_cache:
  # The wait of a fetch unit for a line that hits here (cycles: a whole number from 1 to 100000)
  code_latency: 16
  # A load of a constant that misses the constant cache and hits here (cycles: a whole number from 1
  # to 100000)
  latency: 89
  # Lines that can be on their way from L2 (lines: a whole number from 1 to 1024)
  miss_registers: 32
  # Lines of instructions that are asked for ahead of a fetch (lines: a whole number from 0 to 64)
  prefetch_lines: 8
  # The cache behind an SM's constant and instruction caches (bytes: a whole number from 128 to
  # 16777216)
  size: 131072
  # Lines in a set (lines: a whole number from 1 to 1024)
  ways: 8

warp:
  # Lanes that the program sees as a warp, in WARP_SZ, %laneid, masks and collectives (lanes: a
  # power of two from 1 to 64)
  logical_width: 32
  # Lanes that share a reconvergence stack and issue together (lanes: a power of two from 1 to 64)
  width: 16
