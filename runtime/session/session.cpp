#include "runtime/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <span>

#include "arch/execution/observer.hpp"
#include "arch/sanitizer/sanitizer.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/launcher.hpp"
#include "runtime/plugin.hpp"
#include "runtime/results/record/totals.hpp"
#include "runtime/results/report/page.hpp"
#include "runtime/results/trace/ocelot_trace.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

std::vector<std::unique_ptr<Observer>> make_observers(const SessionOptions& options) {
  std::vector<std::unique_ptr<Observer>> observers = make_plugin_observers(options.config);
  if (options.trace == Trace::ocelot) observers.push_back(make_ocelot_trace(std::cout));
  if (options.sanitize != Sanitize::off) {
    observers.push_back(make_sanitizer(options.sanitize == Sanitize::portable));
  }
  return observers;
}

/// Whether an output has each launch or each copy in it.
bool lists_entries(const SessionOptions& options) {
  return !options.json.empty() || !options.csv.empty() || !options.html.empty();
}

void report(const LocatedFinding& located) {
  const bool is_error = located.finding.severity == Finding::Severity::error;
  print_message(is_error ? "error" : "warning", to_string(located));
}

}  // namespace

Session::Session(SessionOptions options, SessionHost host)
    : given_(std::move(options)),
      host_(std::move(host)),
      observers_(make_observers(options_)),
      device_(options_.config, device_options()) {
  options_.check();
  for (const auto& observer : observers_) device_.observe(*observer);
  if (lists_entries(options_))
    queue_.on_copy([this](const Copy& copy) { record_.copies.add(copy); });
}

Session::~Session() = default;

Record Session::empty_record() const {
  Record record;
  record.target = host_.target;
  record.config_name = options_.config_name;
  record.config = options_.config;
  record.is_sampled = options_.sample;
  record.sanitizer = std::array{"off", "on", "portable"}.at(static_cast<size_t>(options_.sanitize));
  if (!lists_entries(options_)) record.launches.only_count();
  return record;
}

Tracing& Session::tracing() {
  if (!tracing_) tracing_ = std::make_unique<Tracing>(options_, device_, record_.warp_steps);
  return *tracing_;
}

void Session::number_outputs(unsigned ordinal) { options_ = given_.numbered(ordinal); }

void Session::start_afresh() {
  // It is never destroyed, as that would remove files that the parent is still writing.
  if (Tracing* inherited = tracing_.release()) inherited->detach(device_);
  record_ = empty_record();
  device_.launcher().number_from(0);
  admitted_ = 0;
  clock_ = {};
}

void Session::forgive_near_misses() {
  device_.memory().set_near_miss(options_.sanitize == Sanitize::off ? NearMiss::warning
                                                                    : NearMiss::finding);
}

void Session::note(const LocatedFinding& located) {
  if (add_if_new(record_.findings, located)) report(located);
}

DeviceOptions Session::device_options() {
  DeviceOptions device;
  device.address_bits = host_.address_bits;
  device.max_cycles = options_.max_cycles;
  device.warms_caches = !options_.functional;
  device.threads = options_.threads;
  device.interrupt = host_.interrupt;
  device.early_gpu = host_.early_gpu;
  device.on_progress = [this](const Progress& progress) {
    tracing().flush();
    if (!options_.quiet && options_.trace == Trace::none) show_progress(progress);
  };
  // A record on standard output must parse, so the kernels' own output moves aside.
  const bool aside = options_.record_on_standard_output() && !host_.program_owns_output;
  device.print = [this, stream = aside ? stderr : stdout](std::string_view text) {
    status_line_.clear();
    std::fwrite(text.data(), 1, text.size(), stream);
  };
  return device;
}

void Session::show_progress(const Progress& progress) {
  if (!status_line_.due()) return;
  const uint64_t blocks = progress.launch.grid.volume();
  const double done = static_cast<double>(progress.blocks_done) / static_cast<double>(blocks);
  status_line_.show(
      fmt::format("{} [{}] {}/{} blocks{}, {}",
                  shorten(short_name(progress.launch.program->signature.name), 20),
                  format_bar(done, 16), progress.blocks_done, blocks,
                  progress.cycles == 0 ? "" : ", " + format_count(progress.cycles, "cycle"),
                  format_duration(clock_.seconds())));
}

uint64_t Session::admit(uint64_t wanted) {
  if (options_.stop_after == 0) return wanted;
  const uint64_t granted = std::min(wanted, options_.stop_after - admitted_);
  admitted_ += granted;
  if (granted < wanted) record_.stopped_after = options_.stop_after;
  return granted;
}

Timing Session::choose_timing(const Launch& launch) {
  return timed_.choose(launch.program->signature.name, launch.number) ? Timing::timed
                                                                      : Timing::functional;
}

void Session::note_unmatched_filters() {
  for (const std::string& miss : timed_.misses())
    note({{Finding::Severity::warning, "unmatched_filter", 0, miss}});
}

void Session::launch(Ticket task, Launch launch, Timing timing, WorkQueue::Listener at_end) {
  tracing();
  if (options_.sample && timing == Timing::timed) timing = Timing::sampled;
  if (options_.functional) timing = Timing::functional;
  queue_.launch(task, std::move(launch), timing, std::move(at_end));
}

void Session::add(const LaunchResult& result) {
  status_line_.clear();
  const size_t known = record_.findings.size();
  record_.add(result);
  for (const LocatedFinding& located : std::span(record_.findings).subspan(known)) report(located);
  if (result.fault) {
    print_message("fault",
                  fmt::format("{} [{}]", result.fault->what(), name(result.fault->kind())));
  }
  if (host_.on_launch) host_.on_launch(result);
}

int Session::finish() {
  std::cout.flush();
  record_.host_seconds = clock_.seconds();
  for (const Mismatch& mismatch : record_.mismatches)
    print_message("mismatch", to_string(mismatch));
  // The files come first: a reader that closes its pipe early would end the process.
  bool written = tracing().finish();
  if (!options_.html.empty())
    written &= try_to_write([&] { write_file(options_.html, run_page(record_)); });
  if (!options_.csv.empty() && options_.csv != "-")
    written &= try_to_write([&] { write_csv(options_.csv, record_); });
  if (!options_.json.empty()) written &= try_to_write([&] { write_json(options_.json, record_); });
  if (!options_.totals.empty())
    written &=
        try_to_write([&] { write_file(options_.totals, to_csv(Totals(record_), record_.config)); });
  if (options_.csv == "-") written &= try_to_write([&] { write_csv("-", record_); });
  if (!options_.quiet && !options_.record_on_standard_output()) {
    const bool aside = host_.program_owns_output || options_.trace != Trace::none;
    written &= try_to_write([&] { write_file(aside ? "/dev/stderr" : "-", summary(record_)); });
  }
  return written ? judge(record_).exit_status : kExitBadInput;
}

}  // namespace heddle
