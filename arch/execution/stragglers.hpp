// Under a stack, a barrier or a collective goes ahead without the lanes that are elsewhere in its
// hardware warp. That is right if they never come, as when they are about to exit. If they do come,
// on their own, the machine has made two meetings of one, and the run is invalid.
#pragma once

#include <unordered_map>
#include <vector>

#include "arch/isa/context.hpp"

namespace heddle {

class Stragglers {
 public:
  /// The context's lanes have reached its barrier or collective.
  void note(const Context& context);

 private:
  /// The masks are in hardware lanes.
  struct Meeting {
    uint64_t block;
    const Operation* operation;
    uint64_t name;  ///< The barrier's number, or the member mask.
    LaneMask ahead;
    LaneMask behind;
  };

  void note(const Context& context, const Meeting& meeting);

  std::unordered_map<const Warp*, std::vector<Meeting>> incomplete_;
};

}  // namespace heddle
