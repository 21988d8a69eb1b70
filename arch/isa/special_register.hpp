// PTX's special registers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace heddle {
struct SpecialRow;
struct Warp;
}  // namespace heddle

namespace heddle::isa {

struct SpecialRegister {
  enum class Varies : uint8_t { by_warp, by_lane, with_time };

  std::string_view name;  ///< With its component: "%tid.x".
  unsigned bits;
  Varies varies;
  uint64_t (*value)(const Warp& warp, unsigned lane);

  /// Null if there is none of that name.
  static const SpecialRegister* find(std::string_view register_name);
};

/// Sets the rows to their registers' present values.
void load_special_rows(Warp& warp, std::span<const SpecialRow> rows);

}  // namespace heddle::isa
