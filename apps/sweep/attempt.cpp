#include "apps/sweep/attempt.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <heddle/error.hpp>

#include "apps/host/identity.hpp"
#include "apps/sweep/inputs/tracer.hpp"
#include "apps/sweep/inputs/usage.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "apps/sweep/verdict.hpp"

namespace heddle::sweep {
namespace {

/// Where the sweep was started from must not show in a run.
void enter(const std::string& directory) {
  if (chdir(directory.c_str()) != 0) host::fail_to_start();
  if (directory.starts_with('/')) setenv("PWD", directory.c_str(), 1);
  unsetenv("OLDPWD");
}

}  // namespace

Attempt::Attempt(Job job, unsigned threads, const Store& store)
    : job_(std::move(job)), threads_(threads), store_(store), files_(store.scratch(job_.key)) {
  start();
}

void Attempt::start() {
  std::vector<std::string> words = {host::own_program(),
                                    job_.words[0],
                                    "--quiet",
                                    fmt::format("--threads={}", threads_),
                                    "--json=" + files_ + ".json",
                                    "--totals=" + files_ + ".totals"};
  words.insert(words.end(), job_.words.begin() + 1, job_.words.end());
  const int log = open((files_ + ".log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (log < 0)
    throw InputError(fmt::format("cannot write '{}.log': {}", files_, std::strerror(errno)));
  host::Child child{.path = words[0],
                    .arguments = words,
                    .output = log,
                    .errors = log,
                    .is_detached = true,
                    .prepare = [this] { enter(job_.directory); }};
  if (job_.is_traced && untraceable_.empty())
    child.exec = [this](char* const* command) { exec_traced(command, files_ + ".accesses"); };
  clock_ = {};
  process_.emplace(child);
  close(log);
}

bool Attempt::poll() {
  status_ = process_->poll();
  if (!status_ && (job_.timeout_seconds == 0 || clock_.seconds() < job_.timeout_seconds))
    return false;
  process_.reset();
  if (!status_ || status_->code != host::kCannotRun || !untraceable_.empty()) return true;
  untraceable_ = usage().gap();
  if (untraceable_.empty()) return true;
  store_.discard(job_.key);
  start();
  return false;
}

Usage Attempt::usage() const { return {read_access_log(files_ + ".accesses"), store_}; }

// A cluster sets variables of its own, so they count as they were where the sweep was started.
std::string Attempt::save_inputs(const Usage& usage) const {
  static std::map<std::string, Environment> environments;
  if (job_.environment.empty()) return store_.save_inputs(usage.inputs(job_, Environment::own()));
  if (!environments.contains(job_.environment)) {
    const std::optional<InputList> variables = store_.find_inputs(job_.environment);
    if (!variables) throw InputError({store_.path_of_inputs(job_.environment)}, "cannot read it");
    environments.emplace(job_.environment, *variables);
  }
  return store_.save_inputs(usage.inputs(job_, environments.at(job_.environment)));
}

Outcome Attempt::conclude(const Usage& usage) const {
  Outcome outcome = status_ ? judge(job_, *status_, files_) : timed_out(job_.timeout_seconds);
  for (const char* extension : {".totals", ".accesses"}) unlink((files_ + extension).c_str());
  if (!untraceable_.empty()) {
    outcome.inputs = kUnknownInputs;
    outcome.warnings += fmt::format("{}its inputs are unknown, so it runs every time: {}",
                                    outcome.warnings.empty() ? "" : "; ", untraceable_);
  } else if (job_.is_traced) {
    outcome.inputs = save_inputs(usage);
  }
  if (hash_files(job_.inputs) != job_.input_hash)
    return {"error", "an input file changed during the sweep"};
  if (const std::string file = usage.disturbed_file(); !file.empty())
    return {"error", fmt::format("'{}' changed during the run", file)};
  return outcome;
}

}  // namespace heddle::sweep
