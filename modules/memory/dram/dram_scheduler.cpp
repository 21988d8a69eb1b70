#include "modules/memory/dram/dram_scheduler.hpp"

#include "modules/memory/dram/dram_banks.hpp"

namespace heddle {

const ChoiceParameter kDramScheduler{"dram.scheduler", "frfcfs", Registry<DramScheduler>::choices,
                                     "Which waiting request a channel serves next"};

DramQueueView::DramQueueView(std::span<const DramLocation> requests, const DramBanks& banks,
                             MemoryClock now, std::span<const DramOrigin> origins)
    : requests_(requests),
      origins_(origins),
      open_rows_(banks.open_rows()),
      banks_(banks),
      now_(now) {}

MemoryClock DramQueueView::wait(size_t index) const {
  return banks_.wait_for(requests_[index], now_);
}

const DramOrigin& DramQueueView::origin(size_t index) const {
  if (origins_.empty()) throw Error("a policy that is_blind() has no origin()");
  return origins_[index];
}

}  // namespace heddle
