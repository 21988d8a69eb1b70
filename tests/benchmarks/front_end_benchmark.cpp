// How long the front end takes on a large file, and what a kernel with many registers costs.
#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "arch/lowering/module.hpp"
#include "arch/state/global_memory.hpp"
#include "support/config.hpp"

namespace {

using namespace heddle;

constexpr std::string_view kHead = ".version 8.0\n.target sm_75\n.address_size 64\n";

/// An unrolled stencil in nvcc's style: each value has a register of its own, and the last `live`
/// sums are still needed.
std::string kernel(const std::string& name, unsigned steps, unsigned live) {
  std::string text = fmt::format(
      ".visible .entry {0}(.param .u64 {0}_param_0)\n{{\n\t.reg .pred %p<2>;\n"
      "\t.reg .f32 %f<{1}>;\n\t.reg .b64 %rd<3>;\n\tld.param.u64 \t%rd1, [{0}_param_0];\n"
      "\tcvta.to.global.u64 \t%rd2, %rd1;\n",
      name, 2 * steps);
  for (unsigned i = 0; i < steps; ++i) {
    text += fmt::format("\tld.volatile.global.f32 \t%f{}, [%rd2+{}];\n", 2 * i, 4 * i);
    text += fmt::format("\tfma.rn.f32 \t%f{}, %f{}, 0f3F000000, %f{};\n", 2 * i + 1, 2 * i,
                        i < live ? 2 * i : 2 * (i - live) + 1);
    if (i % 16 != 15) continue;
    text += fmt::format(
        "\tsetp.lt.f32 \t%p1, %f{1}, 0f00000000;\n\t@%p1 bra \t$L__BB0_{0};\n"
        "\tst.global.f32 \t[%rd2], %f{1};\n$L__BB0_{0}:\n",
        i, 2 * i + 1);
  }
  for (unsigned i = steps - live; i < steps; ++i) {
    text += fmt::format("\tst.global.f32 \t[%rd2+{}], %f{};\n", 4 * i, 2 * i + 1);
  }
  return text + "\tret;\n}\n";
}

/// CPU seconds, the best of three.
template <class Work>
double seconds(const Work& work) {
  double best = 1e9;
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

void large_file() {
  std::string text(kHead);
  unsigned kernels = 0;
  while (text.size() < 4 << 20) text += kernel(fmt::format("kernel{}", kernels++), 200, 16);
  GlobalMemory memory;
  const double load = seconds([&] { Module({{"large.ptx", text}}, memory, Config::defaults()); });
  const double lower = seconds([&] {
    Module module({{"large.ptx", text}}, memory, Config::defaults());
    for (const Signature& signature : module.kernels()) module.kernel(signature.name);
  });
  fmt::print("{:.1f} MB, {} kernels: {:.3f} s to load, {:.3f} s to load and lower them all\n",
             static_cast<double>(text.size()) / 1e6, kernels, load, lower);
}

void many_registers() {
  constexpr unsigned kDeclared = 35'000;
  constexpr unsigned kLive = 200;
  const std::string text = std::string(kHead) + kernel("k", kDeclared / 2, kLive);
  GlobalMemory memory;
  std::shared_ptr<const Program> program;
  const double lower = seconds(
      [&] { program = Module({{"wide.ptx", text}}, memory, Config::defaults()).kernel("k"); });
  fmt::print("{} registers declared, {} live: {} allocated, {} bytes a thread, {:.3f} s to lower\n",
             kDeclared, kLive, program->registers, program->warp_rows * sizeof(Word), lower);
}

}  // namespace

int main() {
  large_file();
  many_registers();
}
