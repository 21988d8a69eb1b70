// Sectors that an L2 slice reads from a DRAM channel or writes back to it. A read comes back.
#pragma once

#include "modules/memory/messages/line_request.hpp"

namespace heddle {

struct DramRequest {
  Line line = 0;        ///< Numbered within the slice.
  uint16_t member = 0;  ///< Which of the controller's slices asks.
  Sectors sectors = 0;
  bool is_write = false;
  Account account{};                   ///< For a write, that of the access which evicted the line.
  const CacheAccess* cause = nullptr;  ///< Of a read, where requests have an Escort.
};

}  // namespace heddle
