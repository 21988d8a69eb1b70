// The basic quantities of a simulated program.
#pragma once

#include <cstdint>
#include <heddle/types.hpp>
#include <string>

namespace heddle {

using Word = uint32_t;  ///< What one lane of one register holds.

/// Rows are padded to a multiple of this many lanes, so that vector loops need no remainder.
inline constexpr unsigned kLaneGroup = 8;

/// PTX's state spaces. `param` is a kernel's parameters; a device function's live in `local`.
enum class Space : uint8_t { generic, global, shared, local, constant, param };

/// Whether the SM serves the space without its L1 data cache.
constexpr bool is_within_sm(Space space) {
  return space == Space::shared || space == Space::constant || space == Space::param;
}

/// "(x,y,z)".
inline std::string to_string(Dim3 d) {
  return "(" + std::to_string(d.x) + "," + std::to_string(d.y) + "," + std::to_string(d.z) + ")";
}

}  // namespace heddle
