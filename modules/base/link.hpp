// The one SystemC channel between units: a bounded queue of time-stamped messages.
//
// A message pushed in cycle t can be popped from cycle t + latency + delay, in order. Its slot is
// the writer's again a cycle after the pop, or `latency` cycles after it between partitions, where
// the credit has to travel back. So a link carries a message every cycle only if its capacity
// covers that round trip.
#pragma once

#include <sysc/communication/sc_interface.h>

#include <cstdint>
#include <memory>

#include "modules/base/partition.hpp"

namespace heddle {

struct LinkTiming {
  Cycle latency = 1;
  uint32_t capacity = kUnbounded;

  /// For links whose traffic something else limits. Storage grows only with use.
  static constexpr uint32_t kUnbounded = uint32_t{1} << 30;
};

template <class Message>
class Link final : public sc_core::sc_interface {
 public:
  Link(LinkTiming timing, Cycle credit_latency, const Alarm& writer, const Alarm& reader)
      : reader_(&reader),
        latency_(static_cast<uint32_t>(timing.latency)),
        credit_latency_(static_cast<uint32_t>(credit_latency)),
        capacity_(timing.capacity),
        writer_(&writer) {}

  /// Keeps `bit` set in `word` while the link holds a message.
  void flag_in(uint64_t& word, uint64_t bit) {
    flag_word_ = &word;
    flag_bit_ = bit;
  }

  /// If not, the writer is woken when there is room.
  bool can_push(Cycle now) { return tail_ - freed_ < capacity_ || reclaim_or_wait(now); }

  /// There must be room.
  void push(Cycle now, const Message& message, Cycle delay = 0) {
    if (tail_ - freed_ == size_) [[unlikely]] {
      make_room(now);
    }
    const Cycle arrival = now + latency_ + delay;
    slot(tail_++) = {arrival, message};
    *flag_word_ |= flag_bit_;
    reader_->set(arrival);
  }

  /// Whether the oldest message has arrived. A reader that leaves it there must wake itself.
  bool ready(Cycle now) const { return head_ != tail_ && slot(head_).cycle <= now; }
  const Message& front() const { return slot(head_).message; }
  /// When the oldest message arrived.
  Cycle arrival() const { return slot(head_).cycle; }

  Message pop(Cycle now) {
    Slot& popped = slot(head_++);
    popped.cycle = now + credit_latency_;
    if (head_ == tail_) *flag_word_ &= ~flag_bit_;
    if (writer_waits_) [[unlikely]] {
      writer_waits_ = false;
      writer_->set(popped.cycle);
    }
    return popped.message;
  }

 private:
  struct Slot {
    Cycle cycle;  ///< When the message arrives; once it is popped, when the slot is free.
    Message message;
  };

  Slot& slot(uint32_t position) const { return slots_[position & (size_ - 1)]; }

  void reclaim(Cycle now) {
    while (freed_ != head_ && slot(freed_).cycle <= now) ++freed_;
  }

  bool reclaim_or_wait(Cycle now) {
    reclaim(now);
    if (tail_ - freed_ < capacity_) return true;
    if (freed_ != head_) {
      writer_->set(slot(freed_).cycle);
    } else {
      writer_waits_ = true;
    }
    return false;
  }

  void make_room(Cycle now) {
    reclaim(now);
    if (tail_ - freed_ == size_) grow();
  }

  [[gnu::noinline]] void grow() {
    const uint32_t size = size_ == 0 ? 2 : size_ * 2;
    auto slots = std::make_unique<Slot[]>(size);
    for (uint32_t i = freed_; i != tail_; ++i) slots[i & (size - 1)] = slot(i);
    slots_ = std::move(slots);
    size_ = size;
  }

  // Positions count up for ever, with freed_ <= head_ <= tail_.
  std::unique_ptr<Slot[]> slots_;
  const Alarm* reader_;
  uint64_t* flag_word_ = &flag_bit_;
  uint64_t flag_bit_ = 0;
  uint32_t size_ = 0;
  uint32_t freed_ = 0;
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
  uint32_t latency_;
  uint32_t credit_latency_;
  uint32_t capacity_;
  bool writer_waits_ = false;
  const Alarm* writer_;
};

}  // namespace heddle
