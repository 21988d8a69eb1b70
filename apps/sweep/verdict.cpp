#include "apps/sweep/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "apps/sweep/result_table.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/results/record/verdict.hpp"
#include "support/csv.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr size_t kLongestCause = 400;
constexpr size_t kLongestWarnings = 2000;
constexpr int kSignalBase = 128;  // heddle exec reports a killed program as a shell does.

/// The first line of the log that holds `text`, from there on.
std::optional<std::string> find_in_log(const std::string& path, const std::string& text) {
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    if (const size_t at = line.find(text); at != std::string::npos)
      return line.substr(at + text.size());
  }
  return std::nullopt;
}

std::optional<Outcome> read_totals(const std::string& path) {
  if (!file_exists(path)) return std::nullopt;
  const auto rows = parse_csv(read_file(path, uint64_t{1} << 30));
  if (rows.size() != 2 || rows[0].size() != rows[1].size()) return std::nullopt;
  return outcome_of(rows[0], rows[1]);
}

bool has_cycles(const Outcome& outcome) {
  return std::ranges::any_of(outcome.figures, [](const auto& figure) {
    return figure.first == "cycles" && !figure.second.empty() && figure.second != "0";
  });
}

/// A program that was stopped has not come to print its verdict.
bool was_stopped(const Outcome& outcome) {
  return std::ranges::any_of(outcome.figures,
                             [](const auto& figure) { return figure.first == kStopped; });
}

std::optional<Outcome> killed(host::ExitStatus status) {
  const bool reports_signal = status.code > kSignalBase && status.code < kSignalBase + SIGRTMIN;
  const int signal = reports_signal ? status.code - kSignalBase : status.signal;
  if (signal == 0) return std::nullopt;
  if (signal == SIGINT || signal == SIGTERM) return Outcome{"interrupted", "stopped from outside"};
  return Outcome{"crash", fmt::format("killed by signal {} ({})", signal, strsignal(signal))};
}

/// Heddle stopped before it could give a verdict, and has only said why.
Outcome without_totals(host::ExitStatus status, const std::string& log) {
  if (const auto outcome = killed(status)) return *outcome;
  if (const auto cause = find_in_log(log, "heddle: internal error: ")) return {"crash", *cause};
  return {"error", find_in_log(log, "heddle: error: ").value_or("the run wrote no record")};
}

Outcome with_totals(const Job& job, host::ExitStatus status, const Outcome& totals,
                    const std::string& log) {
  // A program may die of what Heddle found, but one that dies early has not failed for want of a
  // kernel.
  const bool is_invalid = totals.status == "invalid";
  if (!totals.ok() && !is_invalid && totals.status != "interrupted") return totals;
  if (const auto outcome = killed(status)) return *outcome;
  if (status.code != kExitOk && (!is_invalid || totals.cause.find(kNoKernel) != std::string::npos))
    return {"failed", fmt::format("the program exited with status {}", status.code)};
  if (!totals.ok()) return totals;
  if (!has_cycles(totals)) return {"invalid", "no cycle was simulated"};
  if (!job.expected_output.empty() && !was_stopped(totals) &&
      !find_in_log(log, job.expected_output))
    return {"mismatch", fmt::format("the program did not print '{}'", job.expected_output)};
  return totals;
}

}  // namespace

Outcome judge(const Job& job, host::ExitStatus status, const std::string& files) {
  const std::optional<Outcome> totals = read_totals(files + ".totals");
  Outcome outcome = totals ? with_totals(job, status, *totals, files + ".log")
                           : without_totals(status, files + ".log");
  outcome.cause = shorten(outcome.cause, kLongestCause);
  if (totals) outcome.warnings = shorten(totals->warnings, kLongestWarnings);
  if (!outcome.ok()) outcome.figures.clear();
  return outcome;
}

Outcome timed_out(double seconds) {
  return {"timeout", fmt::format("still running after {} s", seconds)};
}

bool deserves_retry(const Outcome& outcome, double timeout_seconds) {
  if (outcome.inputs == kUnknownInputs) return true;
  if (outcome.status == "timeout") return outcome.cause != timed_out(timeout_seconds).cause;
  return !outcome.ok() && outcome.status != "mismatch" && outcome.status != "fault" &&
         outcome.status != "invalid";
}

}  // namespace heddle::sweep
