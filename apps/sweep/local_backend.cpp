#include <sys/stat.h>

#include <list>
#include <tuple>

#include "apps/sweep/attempt.hpp"
#include "apps/sweep/backend.hpp"
#include "apps/sweep/fingerprint.hpp"
#include "apps/sweep/progress.hpp"

namespace heddle::sweep {
namespace {

constexpr double kTimeoutResolution = 0.05;

/// Notices when Heddle is rebuilt, after which new children would not be the build in their keys.
class BuildWatch {
 public:
  void check() {
    const auto now = stamps();
    if (now == checked_) return;
    if (hash_files(build_files()) != build_hash()) {
      throw InputError("Heddle was rebuilt during the sweep; start the sweep again");
    }
    checked_ = now;
  }

 private:
  using Stamps = std::vector<std::tuple<ino_t, time_t, long>>;

  static Stamps stamps() {
    Stamps all;
    for (const std::string& path : build_files()) {
      struct stat status{};
      stat(path.c_str(), &status);
      all.emplace_back(status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return all;
  }

  Stamps checked_;
};

}  // namespace

void run_locally(const JobList& jobs, const Store& store, size_t at_once) {
  const std::atomic<bool>& interrupted = catch_interrupts();
  ProgressBar progress(jobs.keys.size());
  BuildWatch build;
  std::list<Attempt> running;
  size_t next = 0;
  size_t failed = 0;
  while (!interrupted) {
    for (; running.size() < at_once && next < jobs.keys.size(); ++next) {
      // Another sweep into this folder may have got there first.
      if (!store.find(jobs.keys[next])) running.emplace_back(jobs.make(next), store);
    }
    if (running.empty()) return;
    progress.update(next - running.size(), failed);
    wait_for_children(kTimeoutResolution);
    running.remove_if([&](Attempt& attempt) {
      const std::optional<Outcome> outcome = attempt.poll();
      if (!outcome || interrupted) return false;
      build.check();
      store.commit(attempt.job().key, *outcome);
      failed += outcome->ok() ? 0 : 1;
      return true;
    });
  }
}

}  // namespace heddle::sweep
