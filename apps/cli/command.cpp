#include "apps/cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <heddle/error.hpp>

#include "support/number.hpp"
#include "support/output_file.hpp"
#include "support/suggest.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

std::map<std::string, Command>& commands() {
  static std::map<std::string, Command> all;
  return all;
}

std::string spelling(const Option& option) {
  const std::vector<std::string> names = split(option.name, ',');
  std::string text = (names.size() > 1 ? "-" + names[1] + ", --" : "--") + names[0];
  if (option.value == nullptr) return text;
  return text + (option.implicit == nullptr ? fmt::format(" {}", option.value)
                                            : fmt::format("[={}]", option.value));
}

}  // namespace

Command::Add::Add(Command command) {
  command.options.push_back({"help,h", nullptr, "Show this help"});
  commands().emplace(command.name, command);
}

const std::map<std::string, Command>& Command::all() { return commands(); }

std::string Arguments::value(const std::string& option, const std::string& fallback) const {
  return has(option) ? options.at(option).back() : fallback;
}

std::vector<std::string> Arguments::values(const std::string& option) const {
  return has(option) ? options.at(option) : std::vector<std::string>{};
}

uint64_t Arguments::number(const std::string& option, uint64_t fallback, uint64_t min,
                           uint64_t max) const {
  if (!has(option)) return fallback;
  const std::optional<uint64_t> parsed = parse_unsigned(value(option));
  if (parsed && *parsed >= min && *parsed <= max) return *parsed;
  const std::string range = max == UINT64_MAX ? fmt::format(", {} or more", min)
                                              : fmt::format(" from {} to {}", min, max);
  throw InputError(
      fmt::format("--{} must be a whole number{}, not '{}'", option, range, value(option)));
}

size_t Arguments::choice(const std::string& option, const std::vector<std::string>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), to_lower(value(option)));
  if (found != choices.end()) return found - choices.begin();
  throw InputError(
      fmt::format("--{} must be {}, not '{}'", option, list_alternatives(choices), value(option)));
}

std::string help(const Command& command) {
  constexpr size_t kHelpColumns = 68;
  std::string text =
      fmt::format("Usage: heddle {} {}\n\n{}.\n", command.name, command.usage, command.summary);
  if (*command.details != 0) text += fmt::format("\n{}\n", trim(command.details));
  Table table("ll");
  for (const Option& option : command.options) {
    std::string left = spelling(option);
    for (const std::string& line : wrap(option.help, kHelpColumns))
      table.add({std::exchange(left, ""), line});
  }
  return text + "\nOptions:\n" + table.text();
}

void print(const std::string& text) { write_file("-", text); }

}  // namespace heddle::cli
