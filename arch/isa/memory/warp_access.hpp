// Where the access of every enabled lane lies in the host's memory. Nearly always all lanes stay in
// one buffer, and then one lookup and one vector check serve the warp. Otherwise each lane goes
// through access.hpp, which also words the faults. All checks come before any byte is moved.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "arch/isa/memory/access.hpp"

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

class WarpAccess {
 public:
  /// Faults if any lane's access is bad, and fills in the footprint.
  WarpAccess(const Context& context, Direction direction);

  std::byte* operator[](unsigned lane) const { return data_[lane]; }
  /// True only if the enabled lanes are neighbours and their bytes follow one another.
  bool is_contiguous() const { return contiguous_; }

 private:
  bool resolve_together(const Context& context, AccessMode mode, Direction direction);

  alignas(32) std::array<std::byte*, kMaxLanes> data_;
  bool contiguous_ = false;
};

}  // namespace heddle::isa
