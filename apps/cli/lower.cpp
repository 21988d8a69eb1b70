#include "apps/cli/common_options.hpp"
#include "arch/lowering/listing.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/workload/loaded_workload.hpp"
#include "support/file.hpp"

namespace heddle::cli {
namespace {

int lower(const Arguments& arguments) {
  const Config config = read_config_options(arguments);
  std::vector<PtxSource> sources;
  sources.reserve(arguments.operands.size());
  for (const std::string& path : arguments.operands) {
    sources.push_back({path, read_text_file(path, kMaxPtxBytes)});
  }
  GlobalMemory memory(address_bits_for(sources));
  Module module(std::move(sources), memory, config);
  std::vector<Signature> kernels = module.kernels();
  if (arguments.has("kernel") || kernels.empty()) {
    kernels = {find_kernel(module.kernels(), arguments.value("kernel"))};
  }
  for (const Signature& kernel : kernels) {
    print((&kernel == kernels.data() ? "" : "\n") + listing(*module.kernel(kernel.name)));
  }
  return kExitOk;
}

const Command::Add kLower{{
    .name = "lower",
    .usage = "FILE.ptx... [options]",
    .summary = "Print the machine operations that PTX is lowered to",
    .details = R"(
Several files are linked as one module. Each line shows an operation's unit, the 32-bit words that
it writes and reads, and the PTX instruction that it came from. R is a register, P a predicate and
FP the frame pointer. The lowering.* parameters switch the passes on and off.

  heddle lower kernel.ptx --set lowering.optimize=false)",
    .options = {{"kernel", "NAME", "Only this kernel"}, kConfigOption, kSetOption, kPluginOption},
    .min_operands = 1,
    .max_operands = Command::kAny,
    .run = lower,
}};

}  // namespace
}  // namespace heddle::cli
