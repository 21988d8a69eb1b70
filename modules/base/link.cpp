#include "modules/base/link.hpp"

#include <bit>
#include <stdexcept>

namespace heddle {

LinkBase::LinkBase(LinkTiming timing, Cycle credit_latency, const Alarm& writer,
                   const Alarm& reader)
    : reader_(&reader),
      writer_(&writer),
      capacity_(timing.capacity),
      latency_(static_cast<uint32_t>(timing.latency)),
      credit_latency_(static_cast<uint32_t>(credit_latency)),
      can_grow_(capacity_ > 1) {}

void LinkBase::elaborate() {
  // While a partition runs, its wheel starts at the present cycle.
  if (reader_->partition != writer_->partition) return;
  reader_wheel_ = reader_->wheel;
  reader_bit_ = static_cast<uint8_t>(std::countr_zero(reader_->bit));
  near_ = Partition::kWheelCycles;
}

void LinkBase::list_state(WorkingSet& set) const {
  // One member stands for each cache line. The first line is needed only to wake a unit slowly.
  if (near_ == 0 || !can_grow_) set.add_object(capacity_);
  set.add_object(latency_);
  // A visit uses only part of a long ring between partitions, which its ends prefetch as they go.
  constexpr size_t kLongestRingBytes = 512;
  const size_t bytes = static_cast<char*>(end_) - static_cast<char*>(begin_);
  if (near_ != 0 || bytes <= kLongestRingBytes) set.add_bytes(begin_, bytes);
}

void LinkBase::wake_reader(Cycle cycle) const {
  reader_->set(cycle);
  // Another partition's wheel is cold, and the next messages will need the cycles that follow.
  constexpr Cycle kCyclesPerLine = kHostLineBytes / sizeof(uint64_t);
  prefetch(&reader_->wheel[(cycle + kCyclesPerLine) % Partition::kWheelCycles]);
}

void LinkBase::wake_writer(Cycle cycle) {
  writer_waits_ = false;
  if (credit_ != nullptr) *credit_ = cycle;
  writer_->set(cycle);
}

void LinkBase::use_storage(void* begin, void* end, void* head) {
  if (!can_grow_ && begin_ != nullptr)
    throw std::logic_error("a message was pushed on a full link");
  tail_ = begin_ = begin;
  end_ = end;
  head_ = head;
}

}  // namespace heddle
