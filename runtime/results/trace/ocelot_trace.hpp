// `--trace ocelot`: the reconvergence stack's events in the notation of the Ocelot emulator, which
// much of the literature on divergence uses. docs/warps.md has the rules.
#pragma once

#include <iosfwd>
#include <memory>

#include "arch/execution/observer.hpp"

namespace heddle {

/// `out` must outlive the observer.
std::unique_ptr<Observer> make_ocelot_trace(std::ostream& out);

}  // namespace heddle
