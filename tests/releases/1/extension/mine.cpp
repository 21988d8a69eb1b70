// A parameter, a warp scheduler and an observer, as the manual of release one describes them.
#include <bit>
#include <cstdio>
#include <heddle/plugin.hpp>
#include <string>

namespace {

const heddle::IntegerParameter kSkip{"scheduler.skip", 0, 0, 8, "Ready warps that are passed over"};

class Skipping final : public heddle::WarpScheduler {
 public:
  explicit Skipping(const heddle::Config& config) : skip_(config[kSkip]) {}

  size_t pick(const heddle::ReadyWarps& ready) override { return skip_ % ready.size(); }

 private:
  const uint64_t skip_;
};

class Stores final : public heddle::Observer {
 public:
  void begin_launch(const heddle::LaunchEvent& launch) override {
    width_ = launch.warp_width();
    lanes_ = 0;
  }
  void instruction(const heddle::InstructionEvent& event) override {
    if (std::string(event.text()).starts_with("st.")) lanes_ += std::popcount(event.enabled());
  }
  void end_launch() override { std::printf("%d of %u lanes stored\n", lanes_, width_); }

 private:
  unsigned width_ = 0;
  int lanes_ = 0;
};

const heddle::AddScheduler<Skipping> kSkipping{"skipping", "Not the first ready warp"};
const heddle::AddObserver<Stores> kStores;

}  // namespace
