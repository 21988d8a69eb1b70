// A command of the heddle program is one file that ends with a registration:
//
//   const Command::Add kList{{.name = "list", .summary = "Show what is bundled", .run = list}};
//
// Dispatch, option parsing and --help all follow from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::cli {

struct Option {
  const char* name;   ///< Without dashes. "output,o" has a short form too.
  const char* value;  ///< What --help calls its value; null for a flag.
  const char* help;
  bool repeatable = false;
  /// The value when there is no "=VALUE". Such an option never takes the next word.
  const char* implicit = nullptr;
};

/// A command line, parsed. Options go by their long names.
struct Arguments {
  bool has(const std::string& option) const { return options.contains(option); }
  std::string value(const std::string& option, const std::string& fallback = "") const;
  std::vector<std::string> values(const std::string& option) const;
  /// Throws an InputError unless the value is a whole number in the range.
  uint64_t number(const std::string& option, uint64_t fallback, uint64_t min,
                  uint64_t max = UINT64_MAX) const;
  /// The index of the choice that the value names. Throws an InputError if it names none.
  size_t choice(const std::string& option, const std::vector<std::string>& choices) const;

  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> operands;  ///< Everything after "--" is one.
};

struct Command {
  enum class Parsing : uint8_t {
    anywhere,       ///< Options and operands mix.
    options_first,  ///< The first operand ends the options; it starts another program's line.
    none,           ///< Every word is an operand.
  };
  static constexpr size_t kAny = SIZE_MAX;

  struct Add {
    explicit Add(Command command);
  };
  static const std::map<std::string, Command>& all();

  const char* name;
  const char* usage = "";    ///< What follows the name, such as "TARGET [options]".
  const char* summary = "";  ///< One line, for the list of commands. Empty hides the command.
  const char* details = "";  ///< For --help, below the summary.
  std::vector<Option> options{};
  size_t min_operands = 0;
  size_t max_operands = 0;
  Parsing parsing = Parsing::anywhere;
  /// Returns the exit status. An InputError that it throws is printed, and the status is 2.
  int (*run)(const Arguments&) = nullptr;
};

/// Throws an InputError for words that the command does not take. With --help it checks less.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help(const Command& command);

/// Writes to standard output, and throws an InputError if that fails.
void print(const std::string& text);

}  // namespace heddle::cli
