// A warp's access while its lines are away. The load/store unit opens it, requests point to it, and
// the result collector closes it.
#pragma once

#include <cstdint>

#include "arch/program/types.hpp"
#include "modules/messages/in_flight.hpp"
#include "support/pool.hpp"

namespace heddle {

struct PendingAccess {
  InFlight message;
  Cycle accepted = 0;
  uint32_t parts = 0;  ///< Still to complete: its lines, and its lanes in shared memory as one.
  bool is_global_load = false;

  // For the L1, which reports together the lines that had to wait for L2.
  DataSource farthest = DataSource::l1;
  uint16_t sent = 0;
  uint16_t answered = 0;
};

/// One for each SM.
using PendingAccesses = Pool<PendingAccess>;

/// Says that some parts of an access are done.
struct Completion {
  PendingAccess* access = nullptr;
  uint16_t parts = 1;
  DataSource source = DataSource::l1;
};

}  // namespace heddle
