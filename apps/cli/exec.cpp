#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "apps/cli/child_process.hpp"
#include "apps/cli/common_options.hpp"
#include "apps/cli/cuda_program.hpp"
#include "apps/cli/nvcc.hpp"
#include "apps/cudart/shared/exec_options.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/session.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

using cudart::ExecOptions;

/// SystemC fills 3 MiB of the heap as it loads, before the runtime can ask for huge pages.
constexpr const char* kHugePageTunables =
    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x1000000:glibc.malloc.top_pad=0x1000000";

/// The program to run: the one named, or one compiled from it into `scratch`.
std::string prepare_program(const Arguments& arguments, const ScratchFolder& scratch) {
  const std::string& named = arguments.operands[0];
  if (!has_extension(named, ".cu")) {
    if (arguments.has("nvcc-flag")) throw InputError("--nvcc-flag is for a .cu file");
    std::string path = find_program(named);
    if (!path.empty()) return path;
    throw InputError(fmt::format("there is no program '{}'{}", named,
                                 file_exists(named) ? "; did you mean './" + named + "'?" : ""));
  }
  if (!file_exists(named)) throw InputError(fmt::format("there is no file '{}'", named));
  std::vector<std::string> words = arguments.values("nvcc-flag");
  std::string program = scratch / path_stem(named);
  words.insert(words.end(), {named, "-o", scratch / "a.out"});
  if (run_nvcc(words, STDERR_FILENO) != 0) throw InputError({named}, "nvcc could not compile it");
  std::filesystem::rename(scratch / "a.out", program);
  return program;
}

std::string prepare_capture(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError(fmt::format("cannot make the folder '{}': {}", folder, error.message()));
  check_writable(folder + "/1.yaml");
  return absolute_path(folder);
}

std::string prepend(const std::string& item, const char* variable) {
  const char* rest = std::getenv(variable);
  return rest != nullptr && *rest != 0 ? item + ":" + rest : item;
}

/// The search path serves most programs. Preloading also beats a path built into the program.
std::map<std::string, std::string> variables_for(const CudaProgram& program,
                                                 const ExecOptions& options) {
  const std::string folder = cudart_folder();
  std::vector<std::string> runtimes = program.runtimes;
  for (std::string& name : runtimes) name = fmt::format("{}/{}", folder, name);
  if (!file_exists(runtimes[0]))
    throw InputError(fmt::format("Heddle's {} is missing", runtimes[0]));
  std::map<std::string, std::string> variables = {
      {cudart::kOptionsVariable, options.serialize()},
      {"HEDDLE_CUDART", runtimes[0]},
      {"GLIBC_TUNABLES", prepend(kHugePageTunables, "GLIBC_TUNABLES")},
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

/// The runtime reports only if it simulated something, and a record is owed all the same.
void report_nothing(const ExecOptions& options, int program_status) {
  const bool was_killed = program_status > 128;
  print_message("warning", was_killed ? "the program was killed, and left no results"
                                      : "the program launched no kernel");
  SessionOptions quiet = options.session;
  quiet.quiet = true;
  Session session(quiet, {.target = options.target});
  session.record().interrupted = was_killed;
  session.finish();
}

int exec(const Arguments& arguments) {
  const ScratchFolder scratch;
  ExecOptions options;
  options.session = read_session_options(arguments);
  options.target = path_stem(arguments.operands[0]);
  options.timed = {arguments.values("time-kernel"), arguments.value("time-launches")};
  options.status_file = scratch / ".status";
  for (const auto& [option, output] : options.session.outputs()) {
    for (const std::string& input : {arguments.operands[0], arguments.value("config")}) {
      if (!same_file(output, input)) continue;
      throw InputError(fmt::format("--{} would overwrite the input '{}'", option, input));
    }
  }

  Child child{prepare_program(arguments, scratch), arguments.operands};
  if (has_extension(child.arguments[0], ".cu")) child.arguments[0] = options.target;
  const CudaProgram program(child.path);
  if (arguments.has("capture"))
    options.capture_directory = prepare_capture(arguments.value("capture"));
  child.variables = variables_for(program, options);
  write_file(options.status_file, "");
  const int status = run_child(child);

  const std::string reports = read_file(options.status_file, 1 << 30);
  if (reports.empty()) report_nothing(options, status);
  if (status != kExitOk || reports.empty()) return status;
  return static_cast<unsigned char>(
      std::ranges::max(reports, {}, [](unsigned char c) { return c; }));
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
after a bad address or a hang, 2 if a kernel could not be loaded, and 1 if the sanitizer found
something.)",
    .options = session_options({
        {"time-kernel", "PATTERN", "Time only the kernels whose names match; may be repeated",
         true},
        {"time-launches", "RANGES", "Time only these launches, counted from 0, as in 0,4-6,10-"},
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
