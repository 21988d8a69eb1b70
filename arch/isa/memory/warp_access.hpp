// Where the access of every enabled lane lies in the host's memory. Nearly always all lanes stay in
// one buffer, and then one lookup and one vector check serve the warp. Otherwise each lane goes
// through access.hpp, which also words the faults. All checks come before any byte is moved.
//
// Global lanes may have to go through the share's MemoryPort. They then get a private copy of their
// bytes, or are sent to take effect later.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "arch/isa/memory/access.hpp"

namespace heddle {
class MemoryPort;
}

namespace heddle::isa {

/// Operation::mode of an instruction whose first two source rows are an address.
struct AccessMode {
  Space space = Space::generic;
  uint8_t bytes = 0;    ///< Per lane.
  uint8_t variant = 0;  ///< For the instruction's own use.
  bool vectorize = false;

  static AccessMode of(const Context& context) {
    return std::bit_cast<AccessMode>(context.operation->mode);
  }
};

/// Addresses in global memory that an instruction has worked out itself.
struct LaneAddresses {
  LaneMask lanes;
  unsigned bytes = 0;
  bool reads_at_issue = false;  ///< It cannot be run again at L2.
  std::array<Address, kMaxLanes> addresses;
};

struct Region;

class WarpAccess {
 public:
  /// Faults if any lane's access is bad, and fills in the footprint.
  WarpAccess(const Context& context, Direction direction);
  /// The same for these addresses, which replace any that the footprint has.
  WarpAccess(const Context& context, Direction direction, const LaneAddresses& given);

  /// Those of the context's lanes that the handler is to run. There may be none.
  LaneMask lanes() const { return lanes_; }
  /// A store calls this last. Bit i of `kept` is set if it has written byte i of each lane.
  void post(const Context& context, uint32_t kept) const;

  std::byte* operator[](unsigned lane) const {
    return base_ != nullptr ? base_ + offsets_[lane] : scattered_[lane];
  }
  /// Calls visit(lane, place) for each of lanes(), in order. It is quicker than asking for each.
  void for_each(auto visit) const {
    if (std::byte* const base = base_; base != nullptr && lanes_ == kUsualLanes) {
#pragma GCC unroll 4
      for (unsigned lane = 0; lane < kUsualWidth; ++lane) visit(lane, base + offsets_[lane]);
    } else {
      for (const unsigned lane : lanes_) visit(lane, (*this)[lane]);
    }
  }
  /// True only if the enabled lanes are neighbours and their bytes follow one another.
  bool is_contiguous() const { return contiguous_; }

  /// If all lanes lie in one piece of host memory, its start, and else null. It is
  /// found only on a host that can run what is marked HEDDLE_VECTOR_TARGET.
  std::byte* base() const { return base_; }
  const Word* offsets() const { return offsets_.data(); }

 private:
  bool resolve_together(const Context& context, AccessMode mode, Direction direction);
  bool resolve_in(const Region& region, const Context& context, LaneMask lanes, unsigned bytes);
  bool resolve_local(const Context& context, Address region_address, unsigned bytes);
  void resolve_each(const Context& context, AccessMode mode, Direction direction);
  void resolve_lane(const Context& context, unsigned lane, Location at, unsigned bytes,
                    Direction direction);
  void go_through(MemoryPort& port, const Context& context, bool reads_at_issue = false);
  void read_through(MemoryPort& port, const Context& context, LaneMask lanes);
  /// Points the lanes at their places in copies_.
  void redirect(LaneMask lanes, unsigned bytes);

  LaneMask lanes_;
  LaneMask forgiven_;  ///< Global lanes that miss their allocation.
  MemoryPort* posts_to_ = nullptr;
  std::byte* base_ = nullptr;
  bool contiguous_ = false;
  alignas(32) std::array<Word, kMaxLanes> offsets_;
  std::array<std::byte*, kMaxLanes> scattered_;
  alignas(32) std::array<std::byte, kMaxLanes * kMaxAccessBytes> copies_;
};

}  // namespace heddle::isa
