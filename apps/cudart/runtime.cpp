#include "apps/cudart/runtime.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "apps/cudart/lifetime.hpp"
#include "apps/cudart/properties.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/report/page.hpp"
#include "support/huge_pages.hpp"
#include "support/output_file.hpp"
#include "support/terminal.hpp"

namespace heddle::cudart {
namespace {

Error error_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::bad_address:
      return Error::illegal_address;
    case FaultKind::misaligned_address:
      return Error::misaligned_address;
    case FaultKind::illegal_instruction:
      return Error::illegal_instruction;
    case FaultKind::stack_overflow:
      return Error::hardware_stack_error;
    case FaultKind::trap:
      return Error::launch_failure;
    case FaultKind::assertion:
      return Error::assertion;
    default:
      return Error::launch_timeout;
  }
}

/// A trap or an assertion is the program's own doing, so its exit status is the program's to
/// choose.
bool is_accident(const RecordedLaunch& launch) {
  return launch.fault && launch.fault->kind() != FaultKind::trap &&
         launch.fault->kind() != FaultKind::assertion;
}

/// Appends the status, and tells how many processes have now done so.
off_t append_status(const std::string& path, int status) {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return 1;
  const auto byte = static_cast<unsigned char>(status);
  const off_t count = write(file, &byte, 1) == 1 ? lseek(file, 0, SEEK_CUR) : 1;
  close(file);
  return count;
}

bool is_file(const std::string& output) { return !output.empty() && output != "-"; }

/// The runtime writes these itself, since only at the end does it know their names.
SessionOptions without_files(SessionOptions options) {
  if (is_file(options.json)) options.json.clear();
  if (is_file(options.csv)) options.csv.clear();
  options.record_warp |= !options.html.empty();
  if (is_file(options.html)) options.html.clear();
  return options;
}

/// When a script runs several CUDA programs, the second one's record is out.2.json.
std::string numbered(const std::string& path, off_t ordinal) {
  if (ordinal == 1 || path.starts_with("/dev/")) return path;
  const size_t dot = path.rfind('.');
  const size_t end = dot != std::string::npos && dot > path.rfind('/') ? dot : path.size();
  return fmt::format("{}.{}{}", path.substr(0, end), ordinal, path.substr(end));
}

}  // namespace

Runtime& Runtime::instance() {
  static Runtime* const runtime = [] {
    try {
      auto* made = new Runtime(ExecOptions::from_environment());
      watch_for_the_end();
      return made;
    } catch (const InputError& error) {
      print_message("error", error.what());
      std::_Exit(kExitBadInput);
    }
  }();
  return *runtime;
}

Runtime::Runtime(ExecOptions options)
    : options_(std::move(options)),
      session_(
          without_files(options_.session),
          {.target = options_.target, .program_owns_output = true, .interrupt = &interrupt_flag()}),
      code_(session_.device()),
      capture_(options_.capture_directory) {
  memory().set_near_miss(options_.session.sanitize == Sanitize::off ? NearMiss::warning
                                                                    : NearMiss::finding);
}

StreamState Runtime::stream(Stream handle) const {
  constexpr uintptr_t kLastBuiltIn = 2;  // The default, the legacy and the per-thread stream.
  if (static_cast<uintptr_t>(handle) <= kLastBuiltIn) return {};
  const auto found = resources_.streams.find(handle);
  require(found != resources_.streams.end(), Error::invalid_resource_handle);
  return found->second;
}

void Runtime::launch(const Kernel& kernel, Launch request) {
  owner_ = getpid();
  // No sooner, so that the program's own set-up meets the allocator that it is used to.
  put_heap_on_huge_pages();
  const uint64_t number = session_.record().launches.size();
  const bool chosen = options_.timed.allows(kernel.name, number);
  has_timed_choice_ |= chosen;
  const bool captured = !options_.capture_directory.empty() && chosen &&
                        (!options_.timed.allows_all() || !capture_.has(kernel.name));
  if (captured) capture_.begin(number, *kernel.image, request, memory());
  const LaunchResult result =
      session_.launch(std::move(request), chosen ? Timing::timed : Timing::functional);
  std::fflush(stdout);
  if (captured) capture_.end(result, memory());
  if (result.fault) resources_.fault = error_of(result.fault->kind());
}

double Runtime::seconds() {
  return static_cast<double>(device().cycles()) / core_hertz(config()) + copy_seconds_;
}

void Runtime::reset() {
  for (const auto& [base, buffer] : resources_.buffers) memory().free(base);
  memory().free(resources_.grid_workspace);
  memory().heap().reset();
  code_.reset();
  resources_ = {};
}

void Runtime::warn_once(const std::string& message) {
  if (said_.insert(message).second) print_message("warning", message);
}

void Runtime::reject_input(const InputError& error) {
  owner_ = getpid();
  if (!session_.record().refusal) session_.record().refusal = error;
  if (said_.insert(error.what()).second) print_message("error", error.what());
}

int Runtime::exit_status() {
  const Record& record = session_.record();
  if (record.interrupted) return kExitInterrupted;
  if (std::ranges::any_of(record.launches, is_accident)) return kExitFault;
  if (record.refusal) return kExitBadInput;
  const auto is_error = [](const LocatedFinding& located) {
    return located.finding.severity == Finding::Severity::error;
  };
  return std::ranges::any_of(record.findings, is_error) ? kExitFailed : kExitOk;
}

void Runtime::finish(bool interrupted) {
  if (owner_ != getpid()) return;
  owner_ = 0;
  std::fflush(stdout);
  session_.record().interrupted |= interrupted;
  if (!has_timed_choice_ && !options_.timed.allows_all()) {
    warn_once("no launch matched --time-kernel and --time-launches, so none was timed");
  }
  const off_t ordinal = append_status(options_.status_file, exit_status());
  // One output that fails must not cost the others.
  bool written = true;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const std::exception& error) {
      print_message("error", error.what());
      written = false;
    }
  };
  const SessionOptions& paths = options_.session;
  const Record& record = session_.record();
  attempt([&] { written = session_.finish() != kExitBadInput; });
  if (is_file(paths.json)) attempt([&] { write_json(numbered(paths.json, ordinal), record); });
  if (is_file(paths.csv))
    attempt([&] { write_file(numbered(paths.csv, ordinal), to_csv(record)); });
  if (is_file(paths.html))
    attempt([&] { write_file(numbered(paths.html, ordinal), run_page(record)); });
  if (!written) append_status(options_.status_file, kExitBadInput);
}

Error& last_error() {
  thread_local Error error = Error::success;
  return error;
}

Error call(Reach reach, const std::function<void(Runtime&)>& body) {
  const CallGuard guard;
  Runtime& runtime = Runtime::instance();
  try {
    Resources& resources = runtime.resources();
    if (reach == Reach::device && resources.fault != Error::success) {
      resources.fault_is_known = true;
      return last_error() = resources.fault;
    }
    body(runtime);
    return Error::success;
  } catch (const Failure& failure) {
    if (failure.bad_input) runtime.reject_input(*failure.bad_input);
    return last_error() = failure.error;
  } catch (const std::exception& error) {
    runtime.reject_input(InputError(error.what()));
    return last_error() = Error::unknown;
  }
}

void refuse(Runtime& runtime, const std::string& what) {
  runtime.warn_once(what + " is not supported; it returns cudaErrorNotSupported");
  throw Failure{Error::not_supported};
}

}  // namespace heddle::cudart
