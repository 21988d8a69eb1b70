#include "apps/cli/program_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <set>
#include <thread>

#include "apps/cudart/shared/report_channel.hpp"
#include "apps/host/foreground.hpp"
#include "runtime/results/record/sampled.hpp"
#include "runtime/session/session.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

using cudart::ExecOptions;
using cudart::ProcessReport;
using Severity = Finding::Severity;

/// How long a process that the program left behind has to start simulating. It may be a daemon.
constexpr double kSecondsToStart = 2;

bool is_simulating(const ProcessReport& report) {
  return !report.totals && kill(report.process, 0) == 0;
}

/// A script may end before its programs do: it started them with &, or a signal ended it first.
void wait_for_stragglers(const std::string& channel) {
  std::set<pid_t> signalled;
  for (Stopwatch idle; host::has_descendants();) {
    for (const ProcessReport& report : cudart::read_reports(channel)) {
      if (!is_simulating(report)) continue;
      idle = {};
      if (host::relayed_signal() != 0 && signalled.insert(report.process).second)
        kill(report.process, host::relayed_signal());
    }
    if (idle.seconds() > kSecondsToStart) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// Writes the outputs that are owed for a process that left none, so that no older ones stay.
Totals stand_in(const ExecOptions& options, unsigned ordinal, const Finding& reason) {
  SessionOptions quiet = options.session.numbered(ordinal);
  quiet.quiet = true;
  quiet.totals.clear();
  Session session(quiet, {.target = options.target});
  session.record().interrupted = host::relayed_signal() != 0;
  if (!session.record().interrupted) session.note({reason});
  Totals totals(session.record());
  totals.verdict.exit_status = session.finish();
  return totals;
}

Finding why_nothing_ran(int program_status) {
  const std::string how =
      program_status == kExitOk
          ? ""
          : fmt::format(", and the program ended with status {}", program_status);
  return {Severity::warning, "no_kernel", 0, kNoKernel + how, true};
}

Totals gather(const ExecOptions& options, int program_status) {
  const std::vector<ProcessReport> reports = cudart::read_reports(options.report_channel);
  if (reports.empty()) return stand_in(options, 1, why_nothing_ran(program_status));
  const Finding lost{
      Severity::error, "lost_process", 0,
      "a process was killed or replaced after it had launched a kernel, and left no results", true};
  Totals totals;
  for (const ProcessReport& report : reports)
    totals += report.totals ? *report.totals : stand_in(options, totals.processes + 1, lost);
  return totals;
}

}  // namespace

int conclude(const ExecOptions& options, int program_status) {
  wait_for_stragglers(options.report_channel);
  Totals totals = gather(options, program_status);
  // Between two of a script's programs, a signal finds no process that could record it.
  if (host::relayed_signal() != 0 && program_status != kExitOk) totals.verdict += interruption();
  const SessionOptions& session = options.session;
  if (totals.processes > 1 && !session.quiet) {
    const Sampled sampled(totals.counters);
    print_message("note", fmt::format("{} processes took {} in all{}: {}", totals.processes,
                                      format_count(totals.counters["cycles"], "cycle"),
                                      sampled.is_estimate()
                                          ? fmt::format(" (an estimate, {})", sampled.interval())
                                          : "",
                                      name(totals.verdict.status)));
  }
  if (!session.totals.empty()) write_file(session.totals, to_csv(totals, session.config));
  return program_status != kExitOk ? program_status : totals.verdict.exit_status;
}

}  // namespace heddle::cli
