#include "modules/memory/dram/dram_scheduler.hpp"

namespace heddle {
namespace {

class FirstComeFirstServed final : public DramScheduler {
 public:
  size_t pick(const DramQueueView& /*queue*/) override { return 0; }
};

const Registry<DramScheduler>::Add<FirstComeFirstServed> kFcfs{"fcfs", "First come, first served"};

}  // namespace
}  // namespace heddle
