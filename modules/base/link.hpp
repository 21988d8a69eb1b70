// The one SystemC channel between units: a bounded queue of time-stamped messages.
//
// A message pushed in cycle t can be popped from cycle t + latency + delay, in order. Its slot is
// the writer's again a cycle after the pop, or `latency` cycles after it between partitions, where
// the credit has to travel back. So a link carries a message every cycle only if its capacity
// covers that round trip.
#pragma once

#include <sysc/communication/sc_interface.h>

#include <algorithm>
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

/// The part of a link that does not depend on what it carries.
class LinkBase : public sc_core::sc_interface {
 public:
  LinkBase(LinkTiming timing, Cycle credit_latency, const Alarm& writer, const Alarm& reader);

  /// Keeps `bit` set in `word` while the link holds a message.
  void flag_in(uint64_t& word, uint64_t bit) {
    flag_word_ = &word;
    flag_bit_ = bit;
  }
  /// Another unit of the writer's partition asks for room on its behalf, and is woken instead.
  void delegate_waiting(const Alarm& alarm) { writer_ = &alarm; }
  /// For the clock domain, once every unit has its place.
  void elaborate();

  /// Whether the oldest message has arrived. A reader that leaves it there must wake itself.
  bool ready(Cycle now) const { return front_arrives_ <= now; }
  /// When the oldest message arrived.
  Cycle arrival() const { return front_arrives_; }

 protected:
  void wake_reader(Cycle now, Cycle wait) const {
    if (wait < near_) [[likely]] {
      reader_wheel_[(now + wait) % Partition::kWheelCycles] |= reader_bit_;
    } else {
      reader_->set(now + wait);
    }
  }

  // Positions count up for ever. The storage is a ring of mask_ + 1 slots.
  Cycle front_arrives_ = kNever;
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
  uint32_t mask_ = 0;
  uint32_t window_ = 1;  ///< The capacity, or the storage while that is smaller.
  uint32_t latency_;
  uint32_t credit_latency_;
  uint32_t capacity_;
  uint16_t near_ = 0;  ///< A shorter wait can go straight into the reader's timing wheel.
  bool writer_waits_ = false;
  uint64_t* flag_word_ = &flag_bit_;
  uint64_t flag_bit_ = 0;
  uint64_t* reader_wheel_ = nullptr;
  uint64_t reader_bit_ = 0;
  const Alarm* reader_;
  const Alarm* writer_;
};

template <class Message>
class Link final : public LinkBase {
 public:
  using LinkBase::LinkBase;

  /// If not, the writer is woken when there is room.
  bool can_push(Cycle now) {
    if (tail_ - head_ >= window_) {
      writer_waits_ = window_ == capacity_;
      return !writer_waits_;
    }
    const Cycle free_at = slot(tail_ - window_).cycle;
    if (free_at <= now || window_ != capacity_) return true;
    writer_->set(free_at);
    return false;
  }

  /// There must be room, and `now` must be the present cycle: put any later start in `delay`.
  [[gnu::always_inline]] void push(Cycle now, const Message& message, Cycle delay = 0) {
    if (tail_ - head_ > mask_ || slot(tail_).cycle > now) [[unlikely]] {
      grow();
    }
    const Cycle wait = latency_ + delay;
    const uint32_t position = tail_++;
    if (position == head_) front_arrives_ = now + wait;
    *flag_word_ |= flag_bit_;
    wake_reader(now, wait);
    slot(position) = {now + wait, message};
  }

  const Message& front() const { return slot(head_).message; }

  /// A reader that already knows when it will get to the message may pass that later cycle as
  /// `when`: the slot stays taken until then. It must not fall from one pop to the next.
  [[gnu::always_inline]] Message pop(Cycle when) {
    Slot& popped = slot(head_++);
    if (head_ == tail_) {
      front_arrives_ = kNever;
      *flag_word_ &= ~flag_bit_;
    } else {
      front_arrives_ = slot(head_).cycle;
    }
    popped.cycle = when + credit_latency_;
    if (writer_waits_) [[unlikely]] {
      writer_waits_ = false;
      writer_->set(popped.cycle);
    }
    return popped.message;
  }

 private:
  struct Slot {
    Cycle cycle = 0;  ///< When the message arrives; once it is popped, when the slot is free.
    Message message{};
  };

  Slot& slot(uint32_t position) const { return slots_[position & mask_]; }

  [[gnu::noinline]] void grow() {
    const uint32_t size = mask_ + 1;
    auto slots = std::make_unique<Slot[]>(size_t{2} * size);
    for (uint32_t i = tail_ - size; i != tail_; ++i) slots[i & (2 * size - 1)] = slot(i);
    grown_ = std::move(slots);
    slots_ = grown_.get();
    mask_ = 2 * size - 1;
    window_ = std::min(capacity_, 2 * size);
  }

  Slot* slots_ = &first_;
  Slot first_;  ///< Many links never hold more than one message.
  std::unique_ptr<Slot[]> grown_;
};

}  // namespace heddle
