#include "modules/base/link.hpp"

namespace heddle {

LinkBase::LinkBase(LinkTiming timing, Cycle credit_latency, const Alarm& writer,
                   const Alarm& reader)
    : reader_(&reader),
      writer_(&writer),
      latency_(static_cast<uint32_t>(timing.latency)),
      credit_latency_(static_cast<uint32_t>(credit_latency)),
      spare_capacity_(timing.capacity - 1) {}

void LinkBase::wake_reader(Cycle cycle) const { reader_->set(cycle); }

void LinkBase::wake_writer(Cycle cycle) {
  writer_waits_ = false;
  writer_->set(cycle);
}

void LinkBase::elaborate() {
  // While a partition runs, its wheel starts at the present cycle.
  if (reader_->partition != writer_->partition) return;
  reader_wheel_ = reader_->wheel;
  reader_bit_ = reader_->bit;
  near_ = Partition::kWheelCycles;
}

}  // namespace heddle
