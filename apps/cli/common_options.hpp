// The options that several commands share.
#pragma once

#include <vector>

#include "apps/cli/command.hpp"
#include "runtime/session/session_options.hpp"

namespace heddle::cli {

inline constexpr Option kConfigOption{"config", "NAME|FILE",
                                      "A bundled config or a YAML file; the default is v100"};
inline constexpr Option kSetOption{"set", "KEY=VALUE", "Override one parameter; may be repeated",
                                   true};
/// The plug-ins are loaded before a command that has this option runs.
inline constexpr Option kPluginOption{
    "plugin", "FILE.so", "Load a plug-in's policies, parameters and observers; may be repeated",
    true};
inline constexpr Option kThreadsOption{
    "threads", "N",
    "Host threads; the default is 1 with a plug-in, and else $HEDDLE_THREADS or the usable cores"};

unsigned read_threads_option(const Arguments& arguments);

/// The config that --config and --set give. `files` is as for load_config.
Config read_config_options(const Arguments& arguments, std::vector<std::string>* files = nullptr);

/// The options of every command that simulates, followed by the command's `own`.
std::vector<Option> session_options(const std::vector<Option>& own = {});
/// Throws an InputError for a bad value or an output that cannot be written.
SessionOptions read_session_options(const Arguments& arguments);

}  // namespace heddle::cli
