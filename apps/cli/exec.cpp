#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "apps/cli/common_options.hpp"
#include "apps/cli/nvcc.hpp"
#include "apps/cli/program_results.hpp"
#include "apps/cudart/shared/cuda_program.hpp"
#include "apps/cudart/shared/exec_options.hpp"
#include "apps/host/foreground.hpp"
#include "apps/host/process.hpp"
#include "apps/host/temporary.hpp"
#include "runtime/exit_status.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

using cudart::ExecOptions;

std::string locate(const Arguments& arguments) {
  const std::string& named = arguments.operands[0];
  if (arguments.has("nvcc-flag")) throw InputError("--nvcc-flag is for a .cu file");
  std::string path = host::find_program(named);
  if (!path.empty()) return path;
  throw InputError(fmt::format("there is no program '{}'{}", named,
                               file_exists(named) ? "; did you mean './" + named + "'?" : ""));
}

/// Returns the program, or "" after an interrupt.
std::string compile(const Arguments& arguments, const Config& config,
                    const host::ScratchFolder& scratch) {
  const std::string& named = arguments.operands[0];
  if (!file_exists(named)) throw InputError(fmt::format("there is no file '{}'", named));
  std::vector<std::string> words = arguments.values("nvcc-flag");
  std::string program = scratch / path_stem(named);
  words.insert(words.end(), {named, "-o", scratch / "a.out"});
  const int status = compile_for(config, words);
  if (host::relayed_signal() != 0) return "";
  if (status != 0) throw InputError({named}, "nvcc could not compile it");
  std::filesystem::rename(scratch / "a.out", program);
  return program;
}

/// Whatever the command line may hand to the program as a file: a word, the value of an option, a
/// part of a shell's command, or standard input.
std::vector<std::string> possible_inputs(const Arguments& arguments) {
  constexpr std::string_view kSeparators = " \t\n=,:;<|&()'\"@";
  std::vector<std::string> paths = arguments.operands;
  paths.insert(paths.end(), {host::find_program(paths[0]), "/dev/stdin"});
  for (std::string word : arguments.operands) {
    if (word.starts_with('-') && word.size() > 2) paths.push_back(word.substr(2));
    paths.push_back(word.substr(word.find('=') + 1));
    std::ranges::replace_if(
        word, [&](char c) { return kSeparators.find(c) != std::string_view::npos; }, ' ');
    for (std::string& part : split(word, ' ')) paths.push_back(std::move(part));
  }
  return paths;
}

std::string prepare_capture(const std::string& folder) {
  make_folder(folder);
  check_writable(folder + "/1.yaml");
  return absolute_path(folder);
}

std::string prepend(const std::string& item, const char* variable, char separator = ':') {
  const char* rest = std::getenv(variable);
  return rest != nullptr && *rest != 0 ? item + separator + rest : item;
}

/// The search path serves most programs. Preloading also beats a path built into the program.
std::map<std::string, std::string> variables_for(const cudart::CudaProgram& program,
                                                 const ExecOptions& options) {
  const std::string folder = cudart::cudart_folder();
  std::vector<std::string> runtimes = program.runtimes;
  for (std::string& name : runtimes) name = fmt::format("{}/{}", folder, name);
  if (!file_exists(runtimes[0]))
    throw InputError(fmt::format("Heddle's {} is missing", runtimes[0]));
  std::map<std::string, std::string> variables = {
      {cudart::kOptionsVariable, options.serialize()},
      {"HEDDLE_CUDART", runtimes[0]},
      // A cubin that the program has nvcc make then keeps its PTX. PyCUDA's cache may have others.
      {"NVCC_APPEND_FLAGS", prepend("-lineinfo", "NVCC_APPEND_FLAGS", ' ')},
      {"PYCUDA_DISABLE_CACHE", "1"},
      {"LD_LIBRARY_PATH", prepend(folder, "LD_LIBRARY_PATH")}};
#ifdef __SANITIZE_ADDRESS__
  // A sanitized runtime needs the sanitizer's malloc. What the program itself leaks is its own
  // affair.
  if (Dl_info sanitizer{}; dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &sanitizer) != 0)
    runtimes.emplace_back(sanitizer.dli_fname);
  variables["LSAN_OPTIONS"] = "detect_leaks=0";
#endif
  if (program.allows_preloading && folder.find_first_of(" :") == std::string::npos) {
    variables["LD_PRELOAD"] = prepend(join(runtimes, ":"), "LD_PRELOAD");
  }
  return variables;
}

int exec(const Arguments& arguments) {
  host::relay_signals();
  const host::MemoryFile channel;
  ExecOptions options;
  options.session = read_session_options(arguments);
  options.session.protect(possible_inputs(arguments));
  options.target = path_stem(arguments.operands[0]);
  options.report_channel = channel.path();

  host::Child child{"", arguments.operands};
  std::optional<host::ScratchFolder> scratch;
  if (has_extension(arguments.operands[0], ".cu")) {
    child.path = compile(arguments, options.session.config, scratch.emplace());
    if (host::relayed_signal() != 0) return conclude(options, kExitInterrupted);
    child.arguments[0] = options.target;
  } else {
    child.path = locate(arguments);
  }
  const cudart::CudaProgram program(child.path);
  if (arguments.has("capture"))
    options.capture_directory = prepare_capture(arguments.value("capture"));
  child.variables = variables_for(program, options);
  return conclude(options, host::run_in_foreground(child));
}

const Command::Add kExec{{
    .name = "exec",
    .usage = "[options] -- PROGRAM [ARG...]",
    .summary = "Run a CUDA program with its kernels simulated",
    .details = R"(
PROGRAM is built with 'heddle nvcc' or 'nvcc -cudart shared', or is a .cu file to compile first.

  heddle exec --json out.json -- ./app 4096
  heddle exec --time-kernel 'reduce*' --time-launches 10-12 -- ./app
  heddle exec --capture saved app.cu

The summary goes to standard error. The exit status is the program's own. Where that is 0, it is 3
after a bad address or a hang, 2 if the program needs something that is not simulated, and 1 if it
ignored a launch that failed or the sanitizer found something.)",
    .options = session_options({
        {"capture", "DIR",
         "Save launches as workloads: those chosen for timing, or else each kernel's first"},
        {"nvcc-flag", "FLAG", "For a .cu file: one more argument to nvcc, as in --nvcc-flag=-G",
         true},
    }),
    .min_operands = 1,
    .max_operands = Command::kAny,
    .parsing = Command::Parsing::options_first,
    .run = exec,
}};

}  // namespace
}  // namespace heddle::cli
