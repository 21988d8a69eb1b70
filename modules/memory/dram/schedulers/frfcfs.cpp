// First ready, first come, first served (Rixner et al., ISCA 2000).
#include <heddle/dram.hpp>

namespace heddle {
namespace {

class FirstReady final : public DramScheduler {
 public:
  size_t pick(const DramQueueView& queue) override {
    for (size_t i = 0; i < queue.size(); ++i) {
      if (queue.is_row_hit(i)) return i;
    }
    size_t soonest = 0;
    MemoryClock shortest = queue.wait(0);
    for (size_t i = 1; i < queue.size() && shortest != 0; ++i) {
      if (const MemoryClock wait = queue.wait(i); wait < shortest) {
        soonest = i;
        shortest = wait;
      }
    }
    return soonest;
  }

  bool is_blind() const override { return true; }
};

const Registry<DramScheduler>::Add<FirstReady> kFrFcfs{
    "frfcfs", "The oldest request to an open row, else the oldest whose bank is ready"};

}  // namespace
}  // namespace heddle
