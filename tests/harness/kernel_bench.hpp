// A testbench with a block of a kernel, for the units that run warps.
#pragma once

#include <string>

#include "arch/execution/rendezvous.hpp"
#include "modules/messages/kernel.hpp"
#include "tests/harness/bench.hpp"
#include "tests/harness/gpu.hpp"

namespace heddle::test {

/// The block has two warps and a word of shared memory. It has started, but its warps have no
/// stacks yet.
struct KernelBench : Bench {
  /// Of kernel_with(body). `settings` apply on top of kTinyMachine.
  explicit KernelBench(const std::string& body, const Settings& settings = {})
      : Bench(kTinyMachine + settings),
        grid(host.prepare(kernel_with(body), {.grid = {}, .block = {64}, .shared = 4}),
             environment) {
    block.start(0, 0);
  }

  TestGpu host;
  Environment environment{config, host.device.memory(), {}, {}};
  Grid grid;
  ActiveKernel launch{grid};
  ResidentKernel kernel{launch, nullptr};
  RunningBlock block{kernel.share};
};

}  // namespace heddle::test
