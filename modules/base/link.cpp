#include "modules/base/link.hpp"

namespace heddle {

LinkBase::LinkBase(LinkTiming timing, Cycle credit_latency, const Alarm& writer,
                   const Alarm& reader)
    : latency_(static_cast<uint32_t>(timing.latency)),
      credit_latency_(static_cast<uint32_t>(credit_latency)),
      capacity_(timing.capacity),
      reader_(&reader),
      writer_(&writer) {}

void LinkBase::elaborate() {
  // While a partition runs, its wheel starts at the present cycle.
  if (reader_->partition != writer_->partition) return;
  reader_wheel_ = reader_->wheel;
  reader_bit_ = reader_->bit;
  near_ = Partition::kWheelCycles;
}

}  // namespace heddle
