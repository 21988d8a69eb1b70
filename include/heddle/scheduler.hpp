// scheduler.policy: which ready warp issues, if any.
#pragma once

#include <algorithm>
#include <bit>
#include <heddle/policy.hpp>
#include <heddle/slot_set.hpp>
#include <span>

namespace heddle {

/// What a warp would issue.
struct NextOperation {
  Pipe pipe = Pipe::integer;
  AccessKind access = AccessKind::none;
  /// A load that may look in the L1 data cache. A generic one may turn out not to.
  bool reads_l1 = false;
  LaneMask lanes{};  ///< Of its path, whatever the guard.
};

/// The warps that have their operands, and room in their unit, in order of slot. There is at least
/// one. It is valid during the call only.
class ReadyWarps {
 public:
  /// What is looked up only if a policy asks. A testbench can have its own.
  class Details {
   public:
    virtual ~Details() = default;
    virtual Requester who(unsigned slot) const = 0;
    virtual NextOperation operation(unsigned slot) const = 0;
  };

  /// `arrivals` is by slot. So are `elders`, which only make oldest() quicker: for each of up to 64
  /// slots, a bit for each whose warp arrived earlier.
  ReadyWarps(const SlotSet& slots, std::span<const uint64_t> arrivals, const Details& details,
             Cycle cycle, const uint64_t* elders = nullptr)
      : slots_(slots),
        arrivals_(arrivals.data()),
        elders_(elders),
        details_(details),
        cycle_(cycle) {}
  ReadyWarps(const ReadyWarps&) = delete;

  size_t size() const { return slots_.size(); }
  Cycle cycle() const { return cycle_; }

  /// The warp's place in this scheduler, which a later warp inherits when it exits. Under the
  /// dual_path policy each of a warp's two paths has a slot.
  unsigned slot(size_t index) const { return index == last_index_ ? last_slot_ : find(index); }
  /// How many warps reached this scheduler before this one did, so the oldest has the least.
  uint64_t arrival(size_t index) const { return arrivals_[slot(index)]; }
  Requester who(size_t index) const { return details_.who(slot(index)); }
  NextOperation operation(size_t index) const { return details_.operation(slot(index)); }

  /// All their slots, and the index of one of those.
  const SlotSet& slots() const { return slots_; }
  size_t index_of(unsigned ready_slot) const {
    last_slot_ = ready_slot;
    return last_index_ =
               slots_.has(ready_slot) ? slots_.count_below(ready_slot) : refuse(ready_slot);
  }

  size_t oldest() const {
    if (elders_ == nullptr) return lowest(0);
    unsigned found = 0;
    for (uint64_t older = slots_.first_word(); older != 0; older &= elders_[found])
      found = std::countr_zero(older);
    return index_of(found);
  }
  size_t youngest() const { return lowest(~uint64_t{0}); }

 private:
  static constexpr size_t kNoIndex = SIZE_MAX / 2;

  /// Both throw an InputError if there is no such warp.
  unsigned find(size_t index) const;
  [[noreturn]] static size_t refuse(unsigned slot);

  /// The warp for which arrival ^ `flip` is lowest, and of two such the first.
  [[gnu::noinline]] size_t lowest(uint64_t flip) const {
    constexpr unsigned kSlotBits = 16;
    uint64_t best = UINT64_MAX;
    slots_.for_each([&](unsigned each) {
      best = std::min(best, (arrivals_[each] ^ flip) << kSlotBits | each);
    });
    return index_of(best % (1U << kSlotBits));
  }

  const SlotSet& slots_;
  const uint64_t* const arrivals_;
  const uint64_t* const elders_;
  const Details& details_;
  const Cycle cycle_;
  // The warp that was last looked up is mostly the one that is picked.
  mutable size_t last_index_ = kNoIndex;
  mutable unsigned last_slot_ = 0;
};

/// Each scheduler of each SM has an instance of its own.
class WarpScheduler : public Policy {
 public:
  /// Leaves the slot empty, and charges it to `throttled`. The policy is asked again in the next
  /// cycle, and in this one too if spinning warps were kept from it.
  static constexpr size_t kDecline = SIZE_MAX;

  /// Returns the index in `ready` of the warp that issues in this cycle, or kDecline.
  virtual size_t pick(const ReadyWarps& ready) = 0;
};

template <class Scheduler>
using AddScheduler = Registry<WarpScheduler>::Add<Scheduler>;

}  // namespace heddle
