#include "apps/sweep/store/input_list.hpp"

#include <algorithm>
#include <array>
#include <heddle/error.hpp>

#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr std::array kKindNames = {"file",    "updated", "output",  "listing", "variable", "words",
                                   "letters", "command", "program", "library", "installed"};

[[noreturn]] void refuse() { throw InputError("this list of inputs is damaged"); }

/// Paths are bytes, which CSV would take for UTF-8.
std::string escaped(std::string_view field) {
  std::string text;
  for (const char c : field)
    text += c == '\t' ? "\\t" : c == '\n' ? "\\n" : c == '\\' ? "\\\\" : std::string(1, c);
  return text;
}

std::string unescaped(std::string_view text) {
  std::string field;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '\\' && i + 1 < text.size();
    const char c = text[is_escape ? ++i : i];
    field += is_escape && c == 't' ? '\t' : is_escape && c == 'n' ? '\n' : c;
  }
  return field;
}

std::string line_of(const std::string& kind, std::string_view name, std::string_view state) {
  return kind + '\t' + escaped(name) + '\t' + escaped(state) + '\n';
}

}  // namespace

// The line of the run comes last, so that a list that is cut short lacks it.
std::string to_text(const InputList& list) {
  std::string text;
  for (const auto& [kind, name, state] : list.inputs)
    text += line_of(kKindNames.at(static_cast<size_t>(kind)), name, state);
  return text + line_of("run", list.host, list.directory);
}

InputList parse_input_list(std::string_view text) {
  if (!text.ends_with('\n')) refuse();
  std::vector<Input> inputs;
  for (const std::string& line : split(text.substr(0, text.size() - 1), '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() != 3) refuse();
    if (fields[0] == "run") return {unescaped(fields[1]), unescaped(fields[2]), std::move(inputs)};
    const auto* kind = std::ranges::find(kKindNames, fields[0]);
    if (kind == kKindNames.end()) refuse();
    inputs.push_back({static_cast<Input::Kind>(kind - kKindNames.begin()), unescaped(fields[1]),
                      unescaped(fields[2])});
  }
  refuse();
}

}  // namespace heddle::sweep
