#include "runtime/session_options.hpp"

#include <fmt/core.h>

#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/yaml.hpp"

namespace heddle {
namespace {

std::string portable_path(const std::string& path) {
  return yaml_quoted(path.empty() || path == "-" ? path : absolute_path(path));
}

}  // namespace

void SessionOptions::check() const {
  if (!json.empty() && json == csv) {
    throw InputError(fmt::format("--json and --csv cannot both write to '{}'", json));
  }
  if (!json.empty()) check_writable(json);
  if (!csv.empty()) check_writable(csv);
  const Parameter* policy = Parameter::find("reconvergence.policy");
  if (trace == Trace::ocelot && to_string(config.value(*policy)) != "ipdom") {
    throw InputError(
        "--trace ocelot shows a post-dominator stack; add --config minimal or --set "
        "reconvergence.policy=ipdom");
  }
}

std::string SessionOptions::serialize() const {
  std::string values;
  for (const Parameter* parameter : Parameter::all()) {
    if (config.value(*parameter) == parameter->default_value()) continue;
    values +=
        fmt::format("{}: {}, ", parameter->key(), yaml_quoted(to_string(config.value(*parameter))));
  }
  return fmt::format(
      "{{config: {{{}}}, config_name: {}, json: {}, csv: {}, functional: {}, quiet: {}, trace: {}, "
      "sanitize: {}, max_cycles: {}}}",
      values, yaml_quoted(config_name), portable_path(json), portable_path(csv), functional, quiet,
      static_cast<int>(trace), static_cast<int>(sanitize), max_cycles);
}

SessionOptions SessionOptions::deserialize(const std::string& text) {
  const YamlNode root = YamlNode::parse(text, "the session's options");
  SessionOptions options;
  for (const YamlNode& value : root.at("config").entries()) {
    options.config.set(value.key(), value.text());
  }
  options.config_name = root.at("config_name").text();
  options.json = root.at("json").text();
  options.csv = root.at("csv").text();
  options.functional = root.at("functional").flag();
  options.quiet = root.at("quiet").flag();
  options.trace = static_cast<Trace>(root.at("trace").whole_number(0, 2));
  options.sanitize = static_cast<Sanitize>(root.at("sanitize").whole_number(0, 2));
  options.max_cycles = root.at("max_cycles").whole_number();
  return options;
}

}  // namespace heddle
