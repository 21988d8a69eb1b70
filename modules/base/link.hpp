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
#include <vector>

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

  /// Sets `bit` in `word` with each message, so that a reader of many links need not poll them all.
  void flag_in(uint64_t& word, uint64_t bit) {
    flag_word_ = &word;
    flag_bit_ = bit;
  }
  /// Another unit of the writer's partition asks for room on its behalf, and is woken instead.
  void delegate_waiting(const Alarm& alarm) { writer_ = &alarm; }
  /// For the clock domain, once every unit has its place.
  void elaborate();

  const Alarm& reader() const { return *reader_; }
  virtual void list_state(WorkingSet& set) const = 0;

 protected:
  void announce(Cycle now, Cycle wait) const {
    if (wait < near_) [[likely]] {
      reader_wheel_[(now + wait) % Partition::kWheelCycles] |= reader_bit_;
    } else {
      wake_reader(now + wait);
    }
    *flag_word_ |= flag_bit_;
  }
  void wake_reader(Cycle cycle) const;
  void wake_writer(Cycle cycle);

  const Alarm* reader_;
  const Alarm* writer_;
  uint64_t* flag_word_ = &flag_bit_;
  uint64_t flag_bit_ = 0;
  uint64_t* reader_wheel_ = nullptr;
  uint64_t reader_bit_ = 0;
  uint32_t latency_;
  uint32_t credit_latency_;
  uint32_t spare_capacity_;  ///< Slots for which there is no storage yet.
  uint16_t near_ = 0;        ///< A shorter wait can go straight into the reader's timing wheel.
  bool writer_waits_ = false;
};

template <class Message>
class Link final : public LinkBase {
 public:
  using LinkBase::LinkBase;

  bool has_room(Cycle now) const { return (tail_->free_at() <= now) | (spare_capacity_ != 0); }
  /// The same, but if there is no room, the writer is woken when there is.
  bool can_push(Cycle now) {
    if (tail_->free_at() <= now || spare_capacity_ != 0) return true;
    if (tail_->is_taken()) {
      writer_waits_ = true;
    } else {
      wake_writer(tail_->free_at());
    }
    return false;
  }

  /// There must be room, and `now` must be the present cycle: put any later start in `delay`.
  [[gnu::always_inline]] void push(Cycle now, const Message& message, Cycle delay = 0) {
    if (tail_->free_at() > now) [[unlikely]] {
      grow();
    }
    const Cycle wait = latency_ + delay;
    *tail_ = {now + wait, message};
    tail_ = after(tail_);
    announce(now, wait);
  }

  bool empty() const { return !head_->is_taken(); }
  /// Whether the oldest message has arrived. A reader that leaves it there must wake itself.
  bool ready(Cycle now) const { return head_->stamp <= now; }
  /// When the oldest message arrives. If there is none, some time that never comes.
  Cycle arrival() const { return head_->stamp; }
  const Message& front() const { return head_->message; }

  /// A reader that already knows when it will get to the message may pass that later cycle as
  /// `when`: the slot stays taken until then. It must not fall from one pop to the next.
  [[gnu::always_inline]] Message pop(Cycle when) {
    Slot& popped = *head_;
    head_ = after(head_);
    popped.stamp = ~(when + credit_latency_);
    if (writer_waits_) [[unlikely]] {
      wake_writer(popped.free_at());
    }
    return popped.message;
  }

  void list_state(WorkingSet& set) const override {
    const auto* end = reinterpret_cast<const char*>(grown_.empty() ? &first_ + 1 : &first_);
    set.add_bytes(&reader_, end - reinterpret_cast<const char*>(&reader_));
    set.add_elements(grown_);
  }

 private:
  struct Slot {
    /// When its message arrives, or the complement of when it is free. Read the wrong way round,
    /// either lies far in the future, so one comparison answers each end of the link.
    Cycle stamp = ~Cycle{0};
    Message message{};

    Cycle free_at() const { return ~stamp; }
    bool is_taken() const { return stamp >> 63 == 0; }
  };

  /// Without a branch, which the host would mispredict at every turn of a short ring.
  Slot* after(Slot* slot) const {
    Slot* const begin = begin_;
    Slot* const next = slot + 1;
    return __builtin_expect_with_probability(next == end_, true, 0.5) ? begin : next;
  }

  /// Puts fresh slots in front of the oldest one, which is at tail_.
  [[gnu::noinline]] void grow() {
    const auto size = static_cast<size_t>(end_ - begin_);
    const size_t added = std::min<size_t>(size, spare_capacity_);
    const size_t head = empty() ? 0 : added + (head_ - tail_ + size) % size;
    std::vector<Slot> slots(added + size);
    std::rotate_copy(begin_, tail_, end_, &slots[added]);
    grown_ = std::move(slots);
    spare_capacity_ -= added;
    tail_ = begin_ = grown_.data();
    end_ = begin_ + grown_.size();
    head_ = begin_ + head;
  }

  // The storage is a ring.
  Slot* head_ = &first_;
  Slot* tail_ = &first_;
  Slot* begin_ = &first_;
  Slot* end_ = &first_ + 1;
  Slot first_;  ///< Many links never hold more than one message.
  std::vector<Slot> grown_;
};

}  // namespace heddle
