#include "modules/base/link.hpp"

#include <bit>
#include <heddle/bits.hpp>
#include <utility>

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
  // A reader with a mailbox does not poll, so nobody looks at such a link until its first message.
  expect_use(mailbox_ == nullptr);
}

void LinkBase::expect_use(bool is_likely) {
  near_ = is_likely ? Partition::kWheelCycles : 0;
  arena_->expect_use(this, sizeof *this + round_up(slot_bytes_, kHostLineBytes), is_likely);
}

bool LinkBase::can_reserve() const {
  constexpr uint32_t kMostSlots = 1 << 13;
  return capacity_ <= kMostSlots;
}

void LinkBase::announce_slowly(Cycle arrival) {
  if (reader_wheel_ != nullptr) return announce_far(arrival);
  if (!writer_->partition->holds_notices() && unannounced_ != 0) {
    ++unannounced_;
  } else if (unpublished_++ == 0) {
    announce_across(arrival);
  }
}

[[gnu::noinline]] void LinkBase::announce_far(Cycle arrival) {
  if (near_ == 0) expect_use(true);
  wake_reader(arrival);
}

[[gnu::noinline]] void LinkBase::announce_across(Cycle arrival) {
  const Notice notice{this, arrival, Notice::Kind::messages};
  if (!writer_->partition->hold(notice)) deliver(notice);
}

void LinkBase::wake_reader(Cycle arrival) const {
  reader_->set(arrival);
  fill_mailbox(arrival);
}

[[gnu::flatten]] void LinkBase::announce_arrivals() {
  std::byte* slot = first_unannounced_;
  const Alarm& reader = *reader_;
  const auto arrival_in_slot = [&] { return reinterpret_cast<const Stamp*>(slot)->arrival(); };
  if (unannounced_ != 0) fill_mailbox(arrival_in_slot());
  Cycle arrival = 0;
  for (uint32_t left = std::exchange(unannounced_, 0); left != 0; --left) {
    arrival = std::max(arrival, arrival_in_slot());  // A message cannot pass those before it.
    reader.set(arrival);
    slot += slot_bytes_;
    if (slot == end_) slot = static_cast<std::byte*>(begin_);
  }
  first_unannounced_ = slot;
}

void LinkBase::prefetch_arrivals() const {
  prefetch(head_);
  prefetch_range(first_unannounced_, size_t{unannounced_} * slot_bytes_);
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
  if (notice.kind == Notice::Kind::messages) {
    const bool is_expected = unannounced_ != 0;
    unannounced_ += std::exchange(unpublished_, 0);
    if (!is_expected) reader_->partition->expect(*this, notice.cycle);
  } else if (notice.kind == Notice::Kind::room) {
    wake_writer(notice.cycle);
  } else if (const Stamp& tail = *static_cast<Stamp*>(tail_); tail.is_taken()) {
    writer_waits_ = true;
  } else {
    wake_writer(tail.free_at());  // The reader has made room meanwhile.
  }
}

void LinkBase::use_storage(void* begin, void* end, void* head, size_t slot_bytes) {
  tail_ = begin_ = begin;
  end_ = end;
  head_ = head;
  slot_bytes_ = slot_bytes;
  const size_t newest = unannounced_ + unpublished_;
  first_unannounced_ = newest == 0 ? static_cast<std::byte*>(begin)
                                   : static_cast<std::byte*>(end) - newest * slot_bytes;
}

}  // namespace heddle
