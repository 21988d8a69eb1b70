// The lines of global memory that untimed accesses reach, in order. Neighbouring lanes that lie in
// one line make one touch. Its holders are the home and the side of its SM.
#pragma once

#include <span>
#include <vector>

#include "arch/program/operation.hpp"
#include "arch/state/cached_line.hpp"
#include "arch/state/footprint.hpp"

namespace heddle {

class Touches {
 public:
  /// Those of an access from that SM.
  void add(const Operation& op, const Footprint& footprint, unsigned sm);
  /// The same for a plain access, from the bytes of its lanes in their order.
  void add(const Operation& op, std::span<const ByteRange> ranges, unsigned sm);

  std::span<const CachedLine> list() const { return list_; }
  void clear() { list_.clear(); }

 private:
  std::vector<CachedLine> list_;
};

}  // namespace heddle
