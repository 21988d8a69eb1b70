// PTX: parsed, lowered with and without the passes, and run for a moment, since an instruction that
// was decoded wrongly shows only then.
#include <cstring>

#include "arch/execution/functional_run.hpp"
#include "arch/lowering/listing.hpp"
#include "arch/lowering/module.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"
#include "support/file.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {
namespace {

constexpr Cycle kOperations = 200;
constexpr unsigned kBufferBytes = 1 << 16;
constexpr unsigned kMostSharedBytes = 1 << 20;

/// Parameters that can hold an address get that of `buffer`, and the others a small number.
std::vector<std::byte> arguments_for(const Signature& kernel, Address buffer) {
  std::vector<std::byte> bytes(kernel.parameter_bytes);
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.bytes == sizeof buffer) {
      std::memcpy(&bytes[parameter.offset], &buffer, sizeof buffer);
    } else if (parameter.bytes != 0) {
      bytes[parameter.offset] = std::byte{5};
    }
  }
  return bytes;
}

void run(const std::shared_ptr<const Program>& program, Environment& device) {
  if (program->static_shared_bytes > kMostSharedBytes) return;  // A launch would be refused.
  Launch launch;
  launch.program = program;
  launch.block = {32};
  launch.dynamic_shared_bytes = 1024;
  launch.parameters = arguments_for(program->signature, device.memory.allocate(kBufferBytes, "b"));
  Grid grid(std::move(launch), device);
  try {
    FunctionalRun(grid, 1, 0).advance_to(kOperations);
  } catch (const Fault&) {
    return;  // The kernel's mistake, not ours.
  }
}

void load(const std::string& text, const Config& config) {
  std::vector<PtxSource> sources = {{"fuzz.ptx", text}};
  GlobalMemory memory(address_bits_for(sources));
  Module module(std::move(sources), memory, config);
  Environment device{config, memory, {}, [](std::string_view) {}};
  for (const Signature& kernel : module.kernels()) {
    const std::shared_ptr<const Program> program = module.kernel(kernel.name);
    listing(*program);
    run(program, device);
  }
}

}  // namespace

void read_input(std::string_view bytes) {
  const std::string text = decode_text(std::string(bytes), "fuzz.ptx");
  load(text, Config::defaults());
  load(text, Config::defaults().set("lowering.optimize", "false"));
}

}  // namespace heddle::fuzz
