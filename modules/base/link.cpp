#include "modules/base/link.hpp"

#include <bit>

namespace heddle {

LinkBase::LinkBase(LinkTiming timing, Cycle credit_latency, const Alarm& writer,
                   const Alarm& reader, Arena& arena)
    : reader_(&reader),
      writer_(&writer),
      arena_(&arena),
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

bool LinkBase::can_reserve() const {
  constexpr uint32_t kMostSlots = 1 << 13;
  return capacity_ <= kMostSlots;
}

void LinkBase::announce_slowly(Cycle arrival) {
  const Notice notice{this, arrival, Notice::Kind::message};
  if (near_ != 0 || !writer_->partition->hold(notice)) deliver(notice);
}

void LinkBase::await_room() {
  if (near_ != 0 || !writer_->partition->hold({this, 0, Notice::Kind::writer_waits})) {
    writer_waits_ = true;
  }
}

void LinkBase::announce_room(Cycle cycle) {
  writer_waits_ = false;
  if (near_ != 0 || !reader_->partition->hold({this, cycle, Notice::Kind::room})) {
    wake_writer(cycle);
  }
}

void LinkBase::wake_writer(Cycle cycle) {
  if (credit_ != nullptr) *credit_ = cycle;
  writer_->set(cycle);
}

void LinkBase::deliver(const Notice& notice) {
  if (notice.kind == Notice::Kind::message) {
    reader_->set(notice.cycle);
    fill_mailbox(notice.cycle);
    // Another partition's wheel is cold, and the next messages will need the cycles that follow.
    constexpr Cycle kCyclesPerLine = kHostLineBytes / sizeof(uint64_t);
    prefetch(&reader_->wheel[(notice.cycle + kCyclesPerLine) % Partition::kWheelCycles]);
  } else if (notice.kind == Notice::Kind::room) {
    wake_writer(notice.cycle);
  } else if (const Stamp& tail = *static_cast<Stamp*>(tail_); tail.is_taken()) {
    writer_waits_ = true;
  } else {
    wake_writer(tail.free_at());  // The reader has made room meanwhile.
  }
}

void LinkBase::use_storage(void* begin, void* end, void* head) {
  tail_ = begin_ = begin;
  end_ = end;
  head_ = head;
}

}  // namespace heddle
