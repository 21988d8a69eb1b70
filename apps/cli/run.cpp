#include <fmt/format.h>

#include <cstdlib>
#include <future>
#include <memory>

#include "apps/cli/common_options.hpp"
#include "runtime/bundled.hpp"
#include "runtime/early_gpu.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/plugin.hpp"
#include "runtime/session/session.hpp"
#include "runtime/workload/loaded_workload.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/own_threads.hpp"

namespace heddle::cli {
namespace {

Workload read_target(const Arguments& arguments) {
  const std::string& target = arguments.operands[0];
  if (has_extension(target, ".ptx")) {
    return bare_workload(
        target, {arguments.value("kernel"), arguments.value("grid"), arguments.value("block"),
                 arguments.value("shared"), arguments.values("arg")});
  }
  if (has_extension(target, ".cu")) {
    throw InputError({target},
                     "this is CUDA source; compile it and run the program with 'heddle exec'");
  }
  for (const char* option : {"kernel", "grid", "block", "shared", "arg"}) {
    if (!arguments.has(option)) continue;
    throw InputError(
        fmt::format("--{} is for a bare .ptx file; a workload has its own launches", option));
  }
  return read_workload(find_input(Bundle::workload, target));
}

/// Results must not replace the files that they came from, or each other.
void protect_inputs(const Workload& workload, const SessionOptions& options) {
  options.protect(workload.inputs);
  for (const auto* buffers : {&workload.buffers, &workload.variables}) {
    for (const Buffer& buffer : *buffers) {
      if (buffer.save.empty()) continue;
      check_not_an_input("saving", buffer.save, options.machine_files, buffer.save_where);
      for (const auto& [option, output] : options.outputs()) {
        if (normal_path(output) != normal_path(buffer.save)) continue;
        throw InputError(fmt::format("--{} and the 'save' of buffer '{}' cannot both write to '{}'",
                                     option, buffer.name, output));
      }
    }
  }
}

Workload read_protected(const Arguments& arguments, const SessionOptions& options) {
  Workload workload = read_target(arguments);
  protect_inputs(workload, options);
  return workload;
}

/// A run that is ready for its first launch.
struct PreparedRun {
  PreparedRun(const Arguments& arguments, const SessionOptions& options, EarlyGpu& early_gpu)
      : workload(read_protected(arguments, options)),
        session(options, {.target = workload.name,
                          .address_bits = address_bits_for(workload.ptx),
                          .interrupt = &catch_interrupts(),
                          .early_gpu = &early_gpu}),
        loaded(workload, session.device()),
        is_saving(!arguments.has("no-save")) {
    if (is_saving) loaded.check_saves();
    loaded.fill();
  }

  const Workload workload;
  Session session;
  const LoadedWorkload loaded;
  const bool is_saving;
};

std::unique_ptr<PreparedRun> prepare_run(const Arguments& arguments, EarlyGpu& early_gpu) {
  const SessionOptions options = read_session_options(arguments);
  const auto prepare = [&] { return std::make_unique<PreparedRun>(arguments, options, early_gpu); };
  // A plug-in may expect the thread that loaded it, and a sampled run builds other GPUs first.
  if (options.threads == 1 || options.functional || options.sample || !loaded_plugins().empty())
    return prepare();
  // This way round, the GPU is built in the cache of the core that runs it.
  std::packaged_task task(prepare);
  std::future prepared = task.get_future();
  const std::jthread loader = start_own_thread([&](const std::stop_token&) { task(); });
  early_gpu.build(options.config, {options.threads});
  return prepared.get();
}

int run(const Arguments& arguments) {
  EarlyGpu early_gpu;
  const std::unique_ptr<PreparedRun> prepared = prepare_run(arguments, early_gpu);
  const bool complete = prepared->loaded.run(prepared->session);
  const int status = prepared->session.finish();
  if (complete && prepared->is_saving && !prepared->loaded.save_buffers()) return kExitBadInput;
  // All output is closed, and taking the machine apart would add a third to a small run. A
  // plug-in's destructors may have more to do.
  if (status == kExitOk && loaded_plugins().empty()) std::exit(status);
  return status;
}

const Command::Add kRun{{
    .name = "run",
    .usage = "TARGET [options]",
    .summary = "Simulate a workload or a PTX file",
    .details = R"(
TARGET is a workload file, the name of a bundled workload, or a bare .ptx file.

  heddle run matmul --set scheduler.policy=lrr --json matmul.json
  heddle run nested_branch --config minimal --trace masks
  heddle run scale.ptx --grid 4 --block 256 --arg 'f32[1024]' --arg 2.5

The exit status is 0 if every expectation held, 1 if one failed or the sanitizer found something,
2 for bad input, 3 if a kernel faulted, and 130 after Ctrl-C.)",
    .options = session_options({
        {"no-save", nullptr, "Ignore the workload's 'save' keys"},
        {"kernel", "NAME", "For a .ptx file: the kernel, if it has several"},
        {"grid", "X[,Y[,Z]]", "For a .ptx file: the blocks; the default is 1"},
        {"block", "X[,Y[,Z]]",
         "For a .ptx file: the threads of a block; the default is its .reqntid, or one warp"},
        {"shared", "BYTES", "For a .ptx file: dynamic shared memory"},
        {"arg", "VALUE",
         "For a .ptx file: the next argument. A number, a typed value such as '{f32: 2}', or a "
         "buffer such as 'f32[64]' or '{type: f32, count: 64, init: iota, save: out.npy}'",
         true},
    }),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
}};

}  // namespace
}  // namespace heddle::cli
