// Where one unit stands and how it is connected. It is needed while the machine is built, but not
// in a tick, and is kept apart so that the units' own state lies close together.
#pragma once

#include <sysc/communication/sc_port.h>

#include <memory>

#include "modules/base/unit.hpp"

namespace heddle {

class Port;

struct Wiring : InArena {
  using SystemcPort = sc_core::sc_port<sc_core::sc_interface, 0, sc_core::SC_ZERO_OR_MORE_BOUND>;

  struct PortRecord {
    const Port* port;
    const char* name;
    bool needs_link;
    std::unique_ptr<SystemcPort> systemc_port{};
  };

  Site site;
  Stage stage;
  ArenaVector<PortRecord> ports{};
};

}  // namespace heddle
