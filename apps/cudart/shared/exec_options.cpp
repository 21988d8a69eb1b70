#include "apps/cudart/shared/exec_options.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/config_file.hpp"
#include "support/yaml.hpp"

namespace heddle::cudart {

std::string ExecOptions::serialize() const {
  std::string patterns;
  for (const std::string& pattern : timed.patterns()) patterns += yaml_quoted(pattern) + ", ";
  return fmt::format(
      "{{session: {}, target: {}, kernels: [{}], launches: {}, capture: {}, channel: {}}}",
      yaml_quoted(session.serialize()), yaml_quoted(target), patterns, yaml_quoted(timed.ranges()),
      yaml_quoted(capture_directory), yaml_quoted(report_channel));
}

ExecOptions ExecOptions::from_environment() {
  ExecOptions options;
  const char* text = std::getenv(kOptionsVariable);
  if (text == nullptr) {
    options.session.config_name = kDefaultConfig;
    options.session.config = load_config(kDefaultConfig);
    options.target = program_invocation_short_name;
    return options;
  }
  const YamlNode root = YamlNode::parse(text, kOptionsVariable);
  std::vector<std::string> patterns;
  for (const YamlNode& pattern : root.at("kernels").items()) patterns.push_back(pattern.text());
  options.session = SessionOptions::deserialize(root.at("session").text());
  options.target = root.at("target").text();
  options.timed = LaunchFilter(patterns, root.at("launches").text());
  options.capture_directory = root.at("capture").text();
  options.report_channel = root.at("channel").text();
  return options;
}

}  // namespace heddle::cudart
