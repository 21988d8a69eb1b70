#include "apps/cli/nvcc.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "apps/cli/child_process.hpp"
#include "apps/cli/command.hpp"
#include "apps/cli/cuda_program.hpp"
#include "support/file.hpp"
#include "support/terminal.hpp"

namespace heddle::cli {
namespace {

using Words = std::vector<std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

std::string find_nvcc() {
  if (const char* chosen = std::getenv("HEDDLE_NVCC")) {
    std::string path = find_program(chosen);
    if (path.empty())
      throw InputError(fmt::format("HEDDLE_NVCC is '{}', which is no program", chosen));
    return path;
  }
  const char* home = std::getenv("CUDA_HOME");
  for (const std::string& name :
       {std::string("nvcc"),
        std::string(home != nullptr ? home : "/usr/local/cuda") + "/bin/nvcc"}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  throw InputError("cannot find nvcc; put it on the PATH or set HEDDLE_NVCC. It needs no GPU");
}

/// "80" and "90a" for "arch=compute_80,code=sm_90a".
std::set<std::string> targets_in(std::string_view text) {
  std::set<std::string> targets;
  for (size_t at = text.find('_'); at != std::string_view::npos; at = text.find('_', at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    const std::string_view target = rest.substr(0, rest.find_first_not_of("0123456789af"));
    if (!target.empty() && std::isdigit(target[0]) != 0) targets.emplace(target);
  }
  return targets;
}

long number_of(const std::string& target) { return std::strtol(target.c_str(), nullptr, 10); }

/// "" if this nvcc does not say.
std::string oldest_target(const std::string& nvcc) {
  const ScratchFolder folder;
  const int listing = creat((folder / "targets").c_str(), 0600);
  run_child({nvcc, {nvcc, "--list-gpu-arch"}, {}, listing});
  close(listing);
  const std::set<std::string> targets = targets_in(read_file(folder / "targets", 1 << 20));
  return targets.empty() ? "" : std::ranges::min(targets, {}, number_of);
}

/// The user's command line, with the options that Heddle must control set apart.
struct Request {
  explicit Request(const Words& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string& word = arguments[i];
      const std::string option = word.substr(0, word.find('='));
      const auto value = [&] {
        if (option != word) return word.substr(option.size() + 1);
        if (i + 1 == arguments.size()) throw InputError(fmt::format("{} needs a value", word));
        return arguments[++i];
      };
      if (is_one_of(option, {"-arch", "--gpu-architecture"})) {
        targets.merge(targets_in(value()));
      } else if (is_one_of(option, {"-gencode", "--generate-code"})) {
        const std::string pair = value();
        const std::string arch = pair.substr(std::min(pair.find("arch="), pair.size()));
        targets.merge(targets_in(arch.substr(0, arch.find(','))));
      } else if (is_one_of(option, {"-code", "--gpu-code", "-cudart", "--cudart"})) {
        value();
      } else if (option == word && word.starts_with("-X")) {
        kept.insert(kept.end(), {word, value()});  // It is another tool's, whatever it looks like.
      } else if (!is_one_of(word, {"-dlto", "--dlink-time-opt"})) {
        kept.push_back(word);
        makes_a_program &=
            !is_one_of(word, {"-ptx", "--ptx", "-cubin", "--cubin", "-E", "--preprocess"});
      }
    }
  }

  Words kept;
  std::set<std::string> targets;
  bool makes_a_program = true;
};

/// Old makefiles name targets that nvcc has dropped. Their code runs as well on its oldest.
std::set<std::string> supported(const std::set<std::string>& targets, const std::string& nvcc) {
  if (targets.empty()) return targets;
  const std::string oldest = oldest_target(nvcc);
  std::set<std::string> result;
  for (const std::string& target : targets) {
    const bool is_dropped = number_of(target) < number_of(oldest);
    if (is_dropped) {
      print_message("note",
                    fmt::format("this nvcc has no sm_{}; building for sm_{}", target, oldest));
    }
    result.insert(is_dropped ? oldest : target);
  }
  return result;
}

Words simulable(const Words& arguments, const std::string& nvcc) {
  const Request request(arguments);
  if (!request.makes_a_program || arguments.empty()) return arguments;
  Words words = request.kept;
  words.insert(words.end(), {"-cudart", "shared"});
  for (const std::string& target : supported(request.targets, nvcc)) {
    for (const char* kind : {"sm", "compute"}) {
      words.push_back(fmt::format("-gencode=arch=compute_{0},code={1}_{0}", target, kind));
    }
  }
  // These serve -lcuda and -lcudart_static, and let the program run without `heddle exec`. nvcc
  // hands them to a shell, so a path that would need quoting is left out.
  const std::string folder = cudart_folder();
  if (std::ranges::all_of(folder, [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("/._-+").find(c) != std::string_view::npos;
      })) {
    words.insert(words.begin(), {"-L" + folder, "-Xlinker", "-rpath=" + folder});
  }
  return words;
}

const Command::Add kNvcc{{
    .name = "nvcc",
    .usage = "ARGS...",
    .summary = "Compile with nvcc so that the program can be simulated",
    .details = R"(
All arguments go to nvcc: $HEDDLE_NVCC, or else the one on the PATH, in $CUDA_HOME or in
/usr/local/cuda. Heddle adds -cudart shared, and keeps the PTX of every target.

  heddle nvcc -O2 app.cu -o app
  make NVCC="heddle nvcc")",
    .max_operands = Command::kAny,
    .parsing = Command::Parsing::none,
    .run = [](const Arguments& arguments) { return run_nvcc(arguments.operands); },
}};

}  // namespace

int run_nvcc(const Words& arguments, int output) {
  const std::string nvcc = find_nvcc();
  Words words = simulable(arguments, nvcc);
  words.insert(words.begin(), nvcc);
  return run_child({nvcc, words, {}, output});
}

}  // namespace heddle::cli
