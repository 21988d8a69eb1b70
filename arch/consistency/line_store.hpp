// Global memory by the line. Bytes outside any allocation are passed over.
#pragma once

#include "arch/consistency/line_patch.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/late_effect.hpp"

namespace heddle {

/// It remembers the allocation that it used last, so it must not outlive that.
class LineStore {
 public:
  LineStore() = default;
  explicit LineStore(const GlobalMemory& memory) : memory_(&memory) {}

  void read(Line line, ByteMask mask, LineBytes& to);
  /// All of it.
  void read(Line line, LineBytes& to);
  void write(Line line, const LinePatch& patch);
  void prefetch(Line line);
  /// Runs lanes of an atomic or a load that was sent, on memory itself.
  void perform(LateEffect& access, LaneMask lanes);

 private:
  /// The host's bytes from `address` to the end of its allocation.
  std::span<std::byte> from(Address address);
  /// Calls move(place, first, count) for each stretch of the host's memory under the mask.
  template <class Move>
  void for_each_stretch(Line line, ByteMask mask, const Move& move);

  const GlobalMemory* memory_ = nullptr;
  Address base_ = 0;
  std::span<std::byte> allocation_;
};

/// Runs lanes of an atomic or a load that was sent, on a copy of the line that they lie in.
void perform_on(LineBytes& line, LateEffect& access, LaneMask lanes);

}  // namespace heddle
