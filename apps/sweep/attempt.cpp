#include "apps/sweep/attempt.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "apps/sweep/fingerprint.hpp"
#include "runtime/exit_status.hpp"
#include "support/csv.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr size_t kLongestCause = 400;
constexpr int kSignalBase = 128;  // heddle exec reports a killed program as a shell does.

std::string timeout_cause(double seconds) {
  return fmt::format("still running after {} s", seconds);
}

/// The first line of the log that holds `text`, from there on.
std::optional<std::string> find_in_log(const std::string& path, const std::string& text) {
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    if (const size_t at = line.find(text); at != std::string::npos)
      return line.substr(at + text.size());
  }
  return std::nullopt;
}

/// The status and the figures in the last row of a record's CSV form. The file is removed.
std::optional<Outcome> take_totals(const std::string& path) {
  std::ifstream file(path);
  std::string header;
  std::string last;
  std::getline(file, header);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("total,") || !last.empty()) last += line + '\n';
  }
  unlink(path.c_str());
  const auto rows = parse_csv(header + '\n' + last);
  if (rows.size() != 2 || rows[0].size() != rows[1].size()) return std::nullopt;
  Outcome outcome;
  bool in_figures = false;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    const std::string& column = rows[0][i];
    if (column == "status") outcome.status = rows[1][i];
    in_figures |= column == "cycles";
    if (in_figures) outcome.figures.emplace_back(column, rows[1][i]);
  }
  return outcome;
}

}  // namespace

Attempt::Attempt(Job job, const Store& store)
    : job_(std::move(job)), files_(store.scratch(job_.key)) {
  std::vector<std::string> words = {own_program(), job_.words[0], "--quiet",
                                    "--json=" + files_ + ".json", "--csv=" + files_ + ".csv"};
  words.insert(words.end(), job_.words.begin() + 1, job_.words.end());
  const int log = open((files_ + ".log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (log < 0)
    throw InputError(fmt::format("cannot write '{}.log': {}", files_, std::strerror(errno)));
  process_.emplace(words, job_.directory, log);
  close(log);
}

std::optional<Outcome> Attempt::poll() {
  const std::optional<ExitStatus> status = process_->poll();
  if (!status && clock_.seconds() < job_.timeout_seconds) return std::nullopt;
  process_.reset();
  if (hash_files(job_.inputs) != job_.input_hash)
    return Outcome{"error", "an input file changed during the sweep"};
  return status ? judge(*status) : Outcome{"timeout", timeout_cause(job_.timeout_seconds)};
}

Outcome Attempt::judge(ExitStatus status) const {
  const std::string log = files_ + ".log";
  const auto said = [&](std::string_view label) {
    return find_in_log(log, fmt::format("heddle: {}: ", label));
  };
  const auto failure = [](const std::string& kind, const std::string& cause) {
    return Outcome{kind, shorten(cause, kLongestCause)};
  };
  std::optional<Outcome> totals = take_totals(files_ + ".csv");

  const bool reports_signal = status.code > kSignalBase && status.code < kSignalBase + SIGRTMIN;
  const int signal = reports_signal ? status.code - kSignalBase : status.signal;
  // A program whose kernel could not load has the status fault too, but it says "error".
  if (totals && (totals->status == "mismatch" || (totals->status == "fault" && said("fault")))) {
    return failure(totals->status, said(totals->status).value_or(totals->status));
  }
  if (signal == SIGINT || signal == SIGTERM) return {"interrupted", "stopped from outside"};
  if (signal != 0)
    return failure("crash", fmt::format("killed by signal {} ({})", signal, strsignal(signal)));
  if (status.code != kExitOk || !totals) {
    if (const auto cause = said("internal error")) return failure("crash", *cause);
    if (const auto cause = said("error")) return failure("error", *cause);
  }
  if (status.code != kExitOk)
    return failure("failed", fmt::format("the program exited with status {}", status.code));
  if (!totals) return {"error", "the run wrote no record"};
  if (!job_.expected_output.empty() && !find_in_log(log, job_.expected_output)) {
    return failure("mismatch", fmt::format("the program did not print '{}'", job_.expected_output));
  }
  return *totals;
}

bool deserves_retry(const Outcome& outcome, double timeout_seconds) {
  if (outcome.status == "timeout") return outcome.cause != timeout_cause(timeout_seconds);
  return !outcome.ok() && outcome.status != "mismatch" && outcome.status != "fault";
}

}  // namespace heddle::sweep
