#include "apps/cudart/shared/exec_options.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "runtime/config_file.hpp"
#include "runtime/kernel_name.hpp"
#include "support/number.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace heddle::cudart {

LaunchFilter::LaunchFilter(std::vector<std::string> patterns, std::string ranges)
    : patterns_(std::move(patterns)), ranges_(std::move(ranges)) {
  if (ranges_.empty()) return;
  for (const std::string& range : split(ranges_, ',')) {
    const size_t dash = range.find('-');
    const std::optional<uint64_t> first = parse_unsigned(trim(range.substr(0, dash)));
    std::optional<uint64_t> last = first;
    if (dash != std::string::npos) {
      const std::string_view end = trim(std::string_view(range).substr(dash + 1));
      last = end.empty() ? UINT64_MAX : parse_unsigned(end);
    }
    if (!first || !last || *last < *first) {
      throw InputError(fmt::format(
          "'{}' is not a range of launches; they count from 0, as in 2 or 4-6 or 0,10-", range));
    }
    bounds_.emplace_back(*first, *last);
  }
}

bool LaunchFilter::allows(const std::string& ptx_name, uint64_t number) const {
  const auto holds = [&](auto bound) { return bound.first <= number && number <= bound.second; };
  if (!bounds_.empty() && std::ranges::none_of(bounds_, holds)) return false;
  if (patterns_.empty()) return true;
  const std::string plain = short_name(ptx_name);
  for (const std::string& name :
       {ptx_name, demangle(ptx_name), plain, plain.substr(0, plain.find('<'))}) {
    for (const std::string& pattern : patterns_) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

std::string ExecOptions::serialize() const {
  std::string patterns;
  for (const std::string& pattern : timed.patterns()) patterns += yaml_quoted(pattern) + ", ";
  return fmt::format(
      "{{session: {}, target: {}, kernels: [{}], launches: {}, capture: {}, status: {}}}",
      yaml_quoted(session.serialize()), yaml_quoted(target), patterns, yaml_quoted(timed.ranges()),
      yaml_quoted(capture_directory), yaml_quoted(status_file));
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
  options.status_file = root.at("status").text();
  return options;
}

}  // namespace heddle::cudart
