// What lowering may ask of atom and red.
#pragma once

#include <cstdint>

namespace heddle::isa {

/// In AccessMode::variant. All lanes have one address, and memory sees only one of them, as if it
/// had combined their operands. The values are still those of lanes that take turns.
inline constexpr uint8_t kAggregated = 0x40;

}  // namespace heddle::isa
