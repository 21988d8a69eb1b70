// The basic quantities of a simulated program.
#pragma once

#include <cstdint>
#include <string>

namespace heddle {

using Word = uint32_t;     ///< What one lane of one register holds.
using Address = uint64_t;  ///< A byte address in a simulated state space.
using Pc = uint32_t;       ///< An index into Program::operations.
using Cycle = uint64_t;    ///< Time, in periods of the core clock.

inline constexpr Cycle kNever = ~Cycle{0};

inline constexpr Pc kNoPc = ~Pc{0};

/// PTX's state spaces. `param` is a kernel's parameters; a device function's live in `local`.
enum class Space : uint8_t { generic, global, shared, local, constant, param };

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The coordinates of the `index`-th point of this box, x running fastest.
  constexpr Dim3 point(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
  constexpr bool operator==(const Dim3&) const = default;
};

/// "(x,y,z)".
inline std::string to_string(Dim3 d) {
  return "(" + std::to_string(d.x) + "," + std::to_string(d.y) + "," + std::to_string(d.z) + ")";
}

}  // namespace heddle
