// Shell completion. It reads the declarations that parsing and --help read: the name that --help
// gives a value or an operand, such as NAME|FILE, also says what can stand there.
#include <algorithm>
#include <cctype>
#include <heddle/parameter.hpp>

#include "apps/cli/command.hpp"
#include "apps/sweep/axis.hpp"
#include "apps/sweep/sweep.hpp"
#include "runtime/bundled.hpp"
#include "runtime/exit_status.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

using Words = std::vector<std::string>;

struct Candidates {
  Words words;
  const char* paths = "none";  ///< What the shell adds; see completion.bash.
};

/// As the shell would split it. The last word is the one being typed, and may be empty.
Words split_line(const std::string& line) {
  Words words(1);
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\\' && quote != '\'' && i + 1 < line.size()) {
      words.back() += line[++i];
    } else if (quote != 0 ? c == quote : c == '\'' || c == '"') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

Words prefixed(const std::string& prefix, Words words) {
  for (std::string& word : words) word.insert(0, prefix);
  return words;
}

Words settings(const std::string& typed) {
  if (const size_t equals = typed.find('='); equals != std::string::npos) {
    const std::string key = typed.substr(0, equals);
    return prefixed(key + "=", sweep::named_values(Parameter::find(key)));
  }
  Words keys;
  for (const Parameter* parameter : Parameter::all()) keys.push_back(parameter->key() + "=");
  return keys;
}

Candidates for_placeholder(const std::string& name, const std::string& typed) {
  if (name == "KEY=VALUE") return {settings(typed)};
  if (name == "NAME|FILE") return {bundled_names(Bundle::config), "files"};
  if (name == "TARGET") return {bundled_names(Bundle::workload), "files"};
  if (name == "SWEEP.yaml") return {bundled_names(Bundle::study), "files"};
  if (name == "COST") return {sweep::cost_names()};
  if (name == "DIR") return {{}, "folders"};
  if (name == "PROGRAM") return {{}, "programs"};
  if (name.starts_with("FILE") || name.find('.') != std::string::npos) return {{}, "files"};
  const bool is_literal = !name.empty() && name[0] >= 'a' && name[0] <= 'z';
  return {is_literal ? split(name, '|') : Words{}};
}

/// "NAME|FILE" for the usage "[NAME|FILE]... [options]".
std::string operand_of(const Command& command) {
  for (std::string word : split(command.usage, ' ')) {
    if (word.ends_with("...")) word.resize(word.size() - 3);
    std::erase_if(word, [](char c) { return c == '[' || c == ']'; });
    if (word != "options" && word != "--") return word;
  }
  return "";
}

/// The option that `word` names, if it takes a value.
const Option* valued_option(const Command& command, const std::string& word) {
  for (const Option& option : command.options) {
    const Words names = split(option.name, ',');
    if (word == "--" + names[0] || (names.size() > 1 && word == "-" + names[1]))
      return option.value != nullptr ? &option : nullptr;
  }
  return nullptr;
}

Candidates for_option(const Command& command, const std::string& typed) {
  Candidates candidates;
  if (const size_t equals = typed.find('='); equals != std::string::npos) {
    if (const Option* option = valued_option(command, typed.substr(0, equals)))
      candidates = for_placeholder(option->value, typed.substr(equals + 1));
    candidates.words = prefixed(typed.substr(0, equals + 1), candidates.words);
    return candidates;
  }
  for (const Option& option : command.options)
    candidates.words.push_back("--" + split(option.name, ',')[0]);
  return candidates;
}

Candidates for_command(const Command& command, const Words& before, const std::string& typed) {
  if (command.parsing == Command::Parsing::none) return {{}, "files"};
  size_t operands = 0;
  bool takes_options = true;
  for (size_t i = 0; i < before.size(); ++i) {
    const Option* option = takes_options ? valued_option(command, before[i]) : nullptr;
    if (option != nullptr && option->implicit == nullptr) {
      if (++i == before.size()) return for_placeholder(option->value, typed);
    } else if (takes_options && before[i].starts_with('-')) {
      takes_options = before[i] != "--";
    } else {
      ++operands;
      takes_options &= command.parsing == Command::Parsing::anywhere;
    }
  }
  if (takes_options && (typed.starts_with('-') || operands >= command.max_operands))
    return for_option(command, typed);
  if (operands > 0 && command.parsing == Command::Parsing::options_first) return {{}, "files"};
  return for_placeholder(operand_of(command), typed);
}

Candidates for_line(const Words& words) {
  if (words.size() == 2 && words[1].starts_with('-')) return {{"--help", "--version"}};
  if (words.size() == 2 || (words.size() == 3 && words[1] == "help")) {
    Candidates commands;
    for (const auto& [name, command] : Command::all()) {
      if (*command.summary != 0) commands.words.push_back(name);
    }
    return commands;
  }
  if (words.size() < 2 || !Command::all().contains(words[1])) return {};
  return for_command(Command::all().at(words[1]), {words.begin() + 2, words.end() - 1},
                     words.back());
}

/// Bash breaks words at '=' too, and replaces only the piece that it calls the current word.
int complete(const Arguments& arguments) {
  const Words words = split_line(arguments.operands[0]);
  const std::string& typed = words.back();
  const size_t kept = typed.size() - std::min(typed.size(), arguments.operands[1].size());
  const Candidates candidates = for_line(words);
  std::string answer = std::string(candidates.paths) + "\n";
  for (const std::string& word : candidates.words) {
    if (word.starts_with(typed)) answer += word.substr(kept) + "\n";
  }
  print(answer);
  return kExitOk;
}

int print_script(const Arguments& /*arguments*/) {
  print(read_file(data_directory() + "/completion.bash", 1 << 20));
  return kExitOk;
}

const Command::Add kCompletion{{
    .name = "completion",
    .usage = "[options]",
    .summary = "Print the script that makes bash complete heddle's command lines",
    .details = R"(
Tab then completes commands, options, and the names of configs, workloads, studies, parameters and
policies. An installation has the script where bash-completion finds it. Otherwise, in ~/.bashrc:

  source <(heddle completion))",
    .run = print_script,
}};

/// What the script calls. Without a summary, it stays out of the list of commands.
const Command::Add kComplete{{
    .name = "complete",
    .usage = "LINE WORD",
    .min_operands = 2,
    .max_operands = 2,
    .parsing = Command::Parsing::none,
    .run = complete,
}};

}  // namespace
}  // namespace heddle::cli
