#include <heddle/dram.hpp>

namespace heddle {
namespace {

class FirstComeFirstServed final : public DramScheduler {
 public:
  size_t pick(const DramQueueView& /*queue*/) override { return 0; }
  bool is_blind() const override { return true; }
};

const Registry<DramScheduler>::Add<FirstComeFirstServed> kFcfs{"fcfs", "First come, first served"};

}  // namespace
}  // namespace heddle
