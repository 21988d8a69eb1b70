// PTX's special registers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace heddle {
struct Grid;
struct SpecialRow;
struct Warp;
}  // namespace heddle

namespace heddle::isa {

struct SpecialRegister {
  /// One that varies by lane depends on nothing but the thread's number in its block.
  enum class Varies : uint8_t { by_block, by_lane, with_time };

  std::string_view name;  ///< With its component: "%tid.x".
  unsigned bits;
  Varies varies;
  uint64_t (*value)(const Warp& warp, unsigned lane);

  /// Null if there is none of that name.
  static const SpecialRegister* find(std::string_view register_name);
};

/// A block's shared memory, with the system's part behind it if the program asks where that is.
/// Cooperative groups keep the scratch of their multi-warp tiles there.
uint64_t shared_bytes_with_reserve(const Grid& grid);

/// Sets the rows to their registers' present values. They are a Program's specials, for warps of
/// one block, or its clocks, for one warp.
void load_special_rows(std::span<Warp> warps, std::span<const SpecialRow> rows);

}  // namespace heddle::isa
