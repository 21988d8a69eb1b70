#include "tests/harness/issue_log.hpp"

#include "arch/execution/observer.hpp"
#include "arch/state/block.hpp"

namespace heddle::test {
namespace {

struct Recorder final : Observer {
  void issue(const Warp& warp, const Operation& /*operation*/, LaneMask /*enabled*/) override {
    issues.push_back(
        {warp.now, warp.block->number, warp.index, warp.path.at.pc, warp.path.lanes.bits()});
  }
  std::vector<IssueLog::Issue> issues;
};

}  // namespace

IssueLog::IssueLog(const std::string& body, const Settings& settings, const Shape& shape) {
  Recorder recorder;
  TestGpu gpu(settings);
  gpu.device.observe(recorder);
  LaunchResult result = gpu.run(kernel_with(body), shape, {gpu.zeros(1 << 16)}, Timing::timed);
  issues = std::move(recorder.issues);
  statistics = std::move(result.statistics);
  profile = std::move(result.profile);
}

std::vector<Cycle> IssueLog::cycles() const {
  std::vector<Cycle> all;
  all.reserve(issues.size());
  for (const Issue& issue : issues) all.push_back(issue.cycle);
  return all;
}

std::vector<unsigned> IssueLog::warps() const {
  std::vector<unsigned> all;
  all.reserve(issues.size());
  for (const Issue& issue : issues) all.push_back(issue.warp);
  return all;
}

std::vector<Cycle> IssueLog::cycles_at(Pc pc) const {
  std::vector<Cycle> all;
  for (const Issue& issue : issues) {
    if (issue.pc == pc) all.push_back(issue.cycle);
  }
  return all;
}

std::string repeat(unsigned count, const std::string& line) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += line + "\n";
  return text;
}

}  // namespace heddle::test
