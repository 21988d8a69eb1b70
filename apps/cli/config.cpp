#include "apps/cli/common_options.hpp"
#include "runtime/config_file.hpp"
#include "runtime/exit_status.hpp"

namespace heddle::cli {
namespace {

int print_config(const Arguments& arguments) {
  if (arguments.has("config") && !arguments.operands.empty())
    throw InputError("name one config, not two");
  const Config config = arguments.operands.empty()
                            ? read_config_options(arguments)
                            : load_config(arguments.operands[0], arguments.values("set"));
  print(config_as_yaml(config));
  return kExitOk;
}

const Command::Add kConfig{{
    .name = "config",
    .usage = "[NAME|FILE] [--set KEY=VALUE]...",
    .summary = "Print a resolved config as commented YAML",
    .details = R"(
The output has every parameter with its meaning and legal values, and loads again:

  heddle config v100 --set warp.width=16 > mine.yaml
  heddle run scan --config mine.yaml)",
    .options = {kConfigOption, kSetOption, kPluginOption},
    .max_operands = 1,
    .run = print_config,
}};

}  // namespace
}  // namespace heddle::cli
