#include "modules/memory/common/memory_system.hpp"

#include "modules/base/clock_domain.hpp"

namespace heddle {

MemorySystem::MemorySystem(ClockDomain& domain, Cycle trip, Cycle lag, Cycle reach)
    : values_(trip, lag) {
  domain.share({[this](Cycle from, Cycle end) { values_.settle(from, end); }, reach});
}

}  // namespace heddle
