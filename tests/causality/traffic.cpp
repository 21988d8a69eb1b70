#include "tests/causality/traffic.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <functional>

namespace heddle::test {
namespace {

constexpr unsigned kCellBytes = 16;
constexpr unsigned kCellsAt = 128;  ///< The grid barrier's word comes first.
constexpr unsigned kValues = 8;

/// In the kernel the values are %r10-17, the hash is %r2, and the cell is at %rd1.
struct Thread {
  std::array<uint32_t, kValues> values{};
  uint32_t hash = 0;
  std::byte* cell = nullptr;
};

/// Some PTX, and the same in C++.
struct Step {
  std::string ptx;
  std::function<void(Thread&)> run = [](Thread& /*thread*/) {};
};

Step operator+(const Step& first, const Step& second) {
  return {first.ptx + " " + second.ptx, [=](Thread& thread) {
            first.run(thread);
            second.run(thread);
          }};
}

/// Some bytes of the cell, and the values that they go to or come from.
struct Piece {
  Piece(Dice& dice, unsigned size)
      : bytes(size),
        count(std::max(1U, size / 4)),
        offset(dice.below(kCellBytes / size) * size),
        first(dice.below(kValues / count) * count) {}

  std::string address() const { return fmt::format("[%rd1+{}]", offset); }
  std::string type() const {
    return count == 1 ? fmt::format(".u{}", 8 * bytes) : fmt::format(".v{}.u32", count);
  }
  std::string registers() const {
    std::string list = fmt::format("%r1{}", first);
    for (unsigned i = 1; i < count; ++i) list += fmt::format(", %r1{}", first + i);
    return count == 1 ? list : "{" + list + "}";
  }

  void read(Thread& thread) const {
    thread.values[first] = 0;
    std::memcpy(&thread.values[first], thread.cell + offset, bytes);
  }
  void write(Thread& thread) const {
    std::memcpy(thread.cell + offset, &thread.values[first], bytes);
  }

  unsigned bytes;
  unsigned count;
  unsigned offset;
  unsigned first;
};

/// Adds values to the hash, and gives them new ones. A load's value gets here only when its
/// register is next needed, so several accesses are in flight at once.
Step digest(unsigned first, unsigned count) {
  std::string ptx;
  for (unsigned i = first; i < first + count; ++i) {
    ptx += fmt::format("mad.lo.u32 %r2, %r2, 40503, %r1{0}; add.u32 %r1{0}, %r2, {0}; ", i);
  }
  return {ptx, [=](Thread& thread) {
            for (unsigned i = first; i < first + count; ++i) {
              thread.hash = thread.hash * 40503 + thread.values[i];
              thread.values[i] = thread.hash + i;
            }
          }};
}

Step load(Dice& dice) {
  const Piece piece(dice, 1U << dice.below(5));
  const char* kind = dice.pick({"", ".global", ".global", ".global.cg", ".global.cv", ".volatile",
                                ".relaxed.cta.global", ".relaxed.gpu", ".acquire.sys.global"});
  Step access{fmt::format("ld{}{} {}, {};", kind, piece.type(), piece.registers(), piece.address()),
              [=](Thread& thread) { piece.read(thread); }};
  return dice.one_in(8) ? access : digest(piece.first, piece.count) + access;
}

Step store(Dice& dice) {
  const Piece piece(dice, 1U << dice.below(5));
  const char* kind = dice.pick({"", ".global", ".global", ".global.cg", ".global.wt", ".volatile",
                                ".relaxed.cta.global", ".relaxed.gpu", ".release.gpu.global"});
  return {fmt::format("st{}{} {}, {};", kind, piece.type(), piece.address(), piece.registers()),
          [=](Thread& thread) { piece.write(thread); }};
}

Step copy(Dice& dice) {
  const Piece piece(dice, 4U << dice.below(3));
  const char* cache = piece.bytes == 16 && dice.one_in(2) ? "cg" : "ca";
  return digest(piece.first, piece.count) +
         Step{fmt::format("cp.async.{}.shared.global [%r3], {}, {}; cp.async.wait_all; "
                          "ld.shared{} {}, [%r3];",
                          cache, piece.address(), piece.bytes, piece.type(), piece.registers()),
              [=](Thread& thread) { piece.read(thread); }};
}

Step atomic(Dice& dice) {
  struct Kind {
    const char* ptx;
    uint32_t (*apply)(uint32_t old, uint32_t operand, uint32_t hash);
  };
  static constexpr std::array<Kind, 5> kKinds{{
      {"add.u32 {0}, {1}, {0}", [](auto old, auto operand, auto) { return old + operand; }},
      {"xor.b32 {0}, {1}, {0}", [](auto old, auto operand, auto) { return old ^ operand; }},
      {"max.u32 {0}, {1}, {0}",
       [](auto old, auto operand, auto) { return std::max(old, operand); }},
      {"exch.b32 {0}, {1}, {0}", [](auto, auto operand, auto) { return operand; }},
      {"cas.b32 {0}, {1}, {0}, %r2",
       [](auto old, auto operand, auto hash) { return old == operand ? hash : old; }},
  }};
  const Piece piece(dice, 4);
  const Kind kind = kKinds[dice.below(kKinds.size())];
  const char* order = dice.pick({"", ".global", ".cta.global", ".acquire.gpu", ".acq_rel.sys"});
  Step access{fmt::format("atom{}.{};", order,
                          fmt::format(fmt::runtime(kind.ptx), piece.registers(), piece.address())),
              [=](Thread& thread) {
                const uint32_t operand = thread.values[piece.first];
                piece.read(thread);
                const uint32_t next = kind.apply(thread.values[piece.first], operand, thread.hash);
                std::memcpy(thread.cell + piece.offset, &next, sizeof next);
              }};
  if (dice.one_in(2)) return access;
  // A compare-and-swap succeeds only with an operand that was read from its word.
  return Step{fmt::format("ld.global.u32 {}, {};", piece.registers(), piece.address()),
              [=](Thread& thread) { piece.read(thread); }} +
         access;
}

Step wide_reduction(Dice& dice) {
  const Piece piece(dice, 8);
  return {fmt::format("mov.b64 %rd2, {}; red{}.add.u64 {}, %rd2;", piece.registers(),
                      dice.pick({"", ".global", ".release.gpu"}), piece.address()),
          [=](Thread& thread) {
            uint64_t sum = 0;
            std::memcpy(&sum, thread.cell + piece.offset, sizeof sum);
            sum += uint64_t{thread.values[piece.first + 1]} << 32 | thread.values[piece.first];
            std::memcpy(thread.cell + piece.offset, &sum, sizeof sum);
          }};
}

Step pause(Dice& dice) {
  return {dice.pick({"membar.cta;", "membar.gl;", "fence.acq_rel.gpu;", "fence.sc.sys;",
                     "nanosleep.u32 13;", "nanosleep.u32 170;"})};
}

/// Lanes skip the step if a bit of their hash is set.
Step sometimes(const Step& step, Dice& dice) {
  const uint32_t bit = 1U << dice.below(32);
  return {
      fmt::format("{{ and.b32 %r4, %r2, {}; setp.ne.u32 %p0, %r4, 0; @%p0 bra SKIP; {} SKIP: }}",
                  bit, step.ptx),
      [=](Thread& thread) {
        if ((thread.hash & bit) == 0) step.run(thread);
      }};
}

Step random_step(Dice& dice) {
  static constexpr std::array kMakers{load,   load,   load,           store, store, store,
                                      atomic, atomic, wide_reduction, copy,  pause};
  const Step step = kMakers[dice.below(kMakers.size())](dice);
  return dice.one_in(4) ? sometimes(step, dice) : step;
}

/// %r0 is the thread's number in the grid, and %r3 its 16 bytes of shared memory.
std::string prologue() {
  std::string ptx = R"(.shared .align 16 .b8 tile[1024]; .local .align 8 .u32 arguments[2];
      ld.param.u64 %rd0, [a]; mov.u32 %r1, %tid.x; mov.u32 %r4, %ctaid.x; mov.u32 %r5, %ntid.x;
      mad.lo.u32 %r0, %r4, %r5, %r1; mov.u32 %r3, tile; mad.lo.u32 %r3, %r1, 16, %r3;
      mov.u32 %r60, 0; mov.u32 %r2, %r0;)";
  for (unsigned i = 0; i < kValues; ++i) ptx += fmt::format(" mov.u32 %r1{0}, {0};", i);
  return ptx + digest(0, kValues).ptx + "\n";
}

Thread thread_after_prologue(uint32_t number) {
  Thread thread{.values = {0, 1, 2, 3, 4, 5, 6, 7}, .hash = number};
  digest(0, kValues).run(thread);
  return thread;
}

/// Points %rd1 at the cell whose number is in %r4.
const std::string kToCell = fmt::format(
    " mad.wide.u32 %rd1, %r4, {}, %rd0; add.u64 %rd1, %rd1, {};\n", kCellBytes, kCellsAt);

/// Leaves the hashes after the cells.
std::string epilogue(unsigned cells) {
  return digest(0, kValues).ptx +
         fmt::format("mad.wide.u32 %rd1, %r0, 4, %rd0; st.global.u32 [%rd1+{}], %r2;",
                     kCellsAt + cells * kCellBytes);
}

Trial empty_trial(Dice& dice, unsigned blocks) {
  const unsigned threads = std::array{1U, 3U, 33U, 64U}[dice.below(4)];
  return {.ptx = prologue(),
          .machine = random_machine(dice),
          .shape = {{blocks}, {threads}},
          .words = (kCellsAt + blocks * threads * (kCellBytes + 4)) / 4};
}

/// A functional run gives blocks to other threads only if they read no clock and no atomic's
/// result.
std::string racy_step(Dice& dice, unsigned cells, bool may_run_early) {
  switch (dice.below(16)) {
    case 0:
    case 1:
      return fmt::format("shr.u32 %r4, %r2, 9; rem.u32 %r4, %r4, {};", cells) + kToCell;
    case 2:
      return "bar.sync 0;";
    case 3:
      if (may_run_early) return "";
      return "mov.u32 %r4, %clock; add.u32 %r2, %r2, %r4;";
    case 4:
      return R"({ .param .b64 f, v; .param .b32 n; setp.ne.u32 %p0, %r1, 0; @%p0 bra SKIP;
          st.local.v2.u32 [arguments], {%r0, %r2}; cvta.local.u64 %rd2, arguments;
          cvta.global.u64 %rd3, format; st.param.b64 [f], %rd3; st.param.b64 [v], %rd2;
          call (n), vprintf, (f, v); SKIP: })";
    default:
      break;
  }
  const std::string ptx = random_step(dice).ptx;
  return may_run_early && ptx.find("atom") != std::string::npos ? "" : ptx;
}

}  // namespace

Traffic orderly_traffic(Dice& dice) {
  Trial trial = empty_trial(dice, 2 + dice.below(kResidentBlocks - 1));
  const unsigned blocks = trial.shape.grid.x;
  const unsigned width = trial.shape.block.x;
  const unsigned cells = blocks * width;
  std::vector<uint32_t> memory(trial.words);
  std::vector<Thread> threads(cells);
  for (unsigned i = 0; i < cells; ++i) threads[i] = thread_after_prologue(i);

  // Neighbouring cells belong to neighbouring lanes, or to different blocks.
  const auto [thread_step, block_step] =
      dice.one_in(2) ? std::pair(1U, width) : std::pair(blocks, 1U);
  unsigned block_turn = 0;
  for (unsigned phase = 0; phase < 3; ++phase) {
    if (phase > 0 && dice.one_in(3)) {
      trial.ptx += "bar.sync 0;\n";
    } else if (phase > 0) {
      trial.ptx += grid_barrier(fmt::format("PHASE{}", phase), dice);
      memory[0] += blocks;
      ++block_turn;
    }
    const unsigned thread_turn = dice.one_in(2) ? 0 : dice.below(width);
    trial.ptx += fmt::format(R"(add.u32 %r4, %r1, {}; rem.u32 %r4, %r4, {}; mul.lo.u32 %r4, %r4, {};
        mov.u32 %r5, %ctaid.x; add.u32 %r5, %r5, {}; rem.u32 %r5, %r5, {};
        mad.lo.u32 %r4, %r5, {}, %r4;)",
                             thread_turn, width, thread_step, block_turn, blocks, block_step) +
                 kToCell;
    for (unsigned i = 0; i < cells; ++i) {
      const unsigned cell =
          (i + thread_turn) % width * thread_step + (i / width + block_turn) % blocks * block_step;
      threads[i].cell = &std::as_writable_bytes(std::span(memory))[kCellsAt + cell * kCellBytes];
    }
    for (unsigned count = 0; count < 10; ++count) {
      const Step step = random_step(dice);
      trial.ptx += step.ptx + "\n";
      for (Thread& thread : threads) step.run(thread);
    }
  }

  trial.ptx = kernel_with(trial.ptx + epilogue(cells));
  for (unsigned i = 0; i < cells; ++i) {
    digest(0, kValues).run(threads[i]);
    memory[(kCellsAt + cells * kCellBytes) / 4 + i] = threads[i].hash;
  }
  return {trial, memory};
}

Trial racy_traffic(Dice& dice, Timing timing) {
  const bool is_timed = timing == Timing::timed;
  Trial trial = empty_trial(dice, 2 + dice.below(is_timed ? 10 : 60));
  trial.timing = timing;
  const bool may_run_early = !is_timed && !dice.one_in(4);
  const unsigned threads = trial.shape.grid.x * trial.shape.block.x;
  const unsigned cells = std::min(threads, 1U << dice.below(is_timed ? 6 : 12));
  trial.ptx += fmt::format("rem.u32 %r4, %r0, {};", cells) + kToCell;
  for (unsigned count = 0; count < 20; ++count)
    trial.ptx += racy_step(dice, cells, may_run_early) + "\n";
  // Now and then a thread or two fault.
  if (dice.one_in(4)) {
    trial.ptx += fmt::format(
        "shr.u32 %r4, %r2, 5; rem.u32 %r4, %r4, {}; setp.eq.u32 %p0, %r4, 1; @%p0 trap;", threads);
  }
  if (dice.one_in(8)) trial.max_cycles = 200 + dice.below(3000);
  // The format is "%u %x\n".
  trial.ptx = kernel_with(trial.ptx + epilogue(threads), R"(
      .extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 arguments);
      .global .b8 format[7] = {37, 117, 32, 37, 120, 10, 0};)");
  // Blocks that wait for a place start when the races let others end.
  if (dice.one_in(2)) trial.machine.emplace_back("sm.max_blocks=1");
  trial.launches = 1 + dice.below(2);
  return trial;
}

}  // namespace heddle::test
