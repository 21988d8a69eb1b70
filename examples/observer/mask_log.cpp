// An observer that prints every instruction with its masks, and counts the branches that part a
// warp. It works on workloads and on CUDA programs alike.
//
//   heddle run nested_branch --config minimal --quiet --plugin mask_log.so
#include <cinttypes>
#include <cstdio>
#include <heddle/plugin.hpp>
#include <string>

namespace {

class MaskLog final : public heddle::Observer {
 public:
  void begin_launch(const heddle::LaunchEvent& launch) override {
    kernel_ = launch.kernel();
    digits_ = static_cast<int>(launch.warp_width() + 3) / 4;
    instructions_ = divergences_ = 0;
  }

  void instruction(const heddle::InstructionEvent& event) override {
    const std::string text(event.text());
    std::printf("block %" PRIu64 " warp %u active %0*" PRIx64 " enabled %0*" PRIx64 " %s\n",
                event.block(), event.warp(), digits_, event.active(), digits_, event.enabled(),
                text.c_str());
    ++instructions_;
    const bool is_branch = text.find(" bra") != std::string::npos;
    if (is_branch && event.enabled() != 0 && event.enabled() != event.active()) ++divergences_;
  }

  void end_launch() override {
    std::printf("%s: %" PRIu64 " instructions, %" PRIu64 " divergent branches\n", kernel_.c_str(),
                instructions_, divergences_);
    std::fflush(stdout);
  }

 private:
  std::string kernel_;
  int digits_ = 0;
  uint64_t instructions_ = 0;
  uint64_t divergences_ = 0;
};

const heddle::AddObserver<MaskLog> kMaskLog;

}  // namespace
