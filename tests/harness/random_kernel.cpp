#include "tests/harness/random_kernel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "tests/harness/random_program.hpp"

namespace heddle::test {
namespace {

using Op = RandomProgram::Op;
using Step = RandomProgram::Step;
constexpr unsigned kCells = RandomProgram::kCells;

/// One thread, run from start to end on its own.
class Thread {
 public:
  Thread(const RandomProgram& program, uint32_t id, uint32_t bias, uint32_t* out)
      : program_(program), id_(id), bias_(bias), out_(out) {}

  /// Nothing if the thread has ended inside.
  std::optional<uint32_t> run(unsigned function, uint32_t a, uint32_t b, uint32_t depth) {
    Frame frame;
    for (unsigned i = 0; i < frame.v.size(); ++i) frame.v[i] = RandomProgram::first_value(i, a, b);
    uint32_t fuel = RandomProgram::kFuel;
    for (size_t next = 0;;) {
      const Step& step = program_.functions[function][next++];
      if (step.guarded && ((frame.v[step.tested] >> step.bit & 1) != 0) != step.wanted) continue;
      if (step.op < Op::jump) {
        frame.v[step.d] = step.op < Op::load ? compute(step, frame) : access(step, frame);
      } else if (step.op == Op::jump && (step.n >= next || fuel > 0)) {
        if (step.n < next) --fuel;
        next = step.n;
      } else if (step.op == Op::jump_table) {
        next = step.targets[frame.v[step.a] % step.targets.size()];
      } else if (step.op == Op::call && depth > 0) {
        const unsigned callee = step.n + (step.indirect ? frame.v[step.c] % 2 * 2 : 0);
        const auto result = run(callee, frame.v[step.a], frame.v[step.b], depth - 1);
        if (!result) return std::nullopt;
        frame.v[step.d] = *result;
      } else if (step.op == Op::leave) {
        if (function == 0) std::copy(frame.v.begin(), frame.v.end(), out_);
        return std::accumulate(frame.v.begin(), frame.v.end(), 0U);
      } else if (step.op == Op::quit) {
        return std::nullopt;
      }
    }
  }

 private:
  struct Frame {
    std::array<uint32_t, RandomProgram::kVariables> v{};
    std::array<uint32_t, kCells> cells{};
    uint64_t wide = 0;
  };

  uint32_t compute(const Step& step, Frame& frame) const {
    const uint32_t a = frame.v[step.a];
    const uint32_t b = frame.v[step.b];
    const uint32_t c = frame.v[step.c];
    const auto widen = [](uint32_t word) { return int64_t{static_cast<int32_t>(word)}; };
    switch (step.op) {
      case Op::move:
        return a;
      case Op::constant:
        return step.n;
      case Op::add:
        return a + b;
      case Op::add_constant:
        return a + step.n;
      case Op::subtract:
        return a - b;
      case Op::multiply_add:
        return a * b + c;
      case Op::exclusive_or:
        return a ^ ~b;
      case Op::shift:
        return b + (a << step.n % 32);
      case Op::select:
        return widen(a) < widen(b) ? c : step.n;
      case Op::divide:
        return a / (b | 1);
      case Op::divide_by_constant:
        return widen(a) / (step.n % 64 + 1);
      case Op::remainder:
        return a % (b | 1);
      case Op::wide_product:
        return (widen(a) * widen(b) + frame.wide) >> 32;
      case Op::wide_sum:
        frame.wide = (uint64_t{b} << 32 | a) + (static_cast<uint64_t>(widen(c)) << step.n % 64);
        return frame.v[step.d];
      case Op::swap_halves:
        return frame.wide = std::rotl(frame.wide, 32);
      case Op::bias:
        return a ^ bias_;
      default:
        return a + id_;
    }
  }

  uint32_t access(const Step& step, Frame& frame) {
    const std::array spaces = {out_ + RandomProgram::kVariables, shared_.data(),
                               frame.cells.data()};
    uint32_t* cells = spaces.at(static_cast<size_t>(step.memory));
    if (step.op == Op::load_pair) return cells[0] - cells[1];
    if (step.op == Op::load_indexed) return cells[step.n % kCells];
    uint32_t& cell = cells[(frame.v[step.a] + step.n) % kCells];
    if (step.op == Op::load) return cell;
    cell = frame.v[step.b];
    return frame.v[step.d];
  }

  const RandomProgram& program_;
  uint32_t id_;
  uint32_t bias_;
  uint32_t* out_;
  std::array<uint32_t, kCells> shared_{};
};

}  // namespace

RandomKernel::RandomKernel(uint32_t seed, const RandomKernelOptions& options)
    : program_(std::make_shared<RandomProgram>(generate_program(seed, options))),
      ptx_(print_ptx(*program_)) {}

std::vector<uint32_t> RandomKernel::expected(unsigned threads, uint32_t bias) const {
  std::vector<uint32_t> out(threads * kWordsPerThread);
  for (uint32_t id = 0; id < threads; ++id) {
    Thread(*program_, id, bias, &out[id * kWordsPerThread]).run(0, id, bias, RandomProgram::kDepth);
  }
  return out;
}

}  // namespace heddle::test
