// The functions that device code may call without defining them, which the CUDA driver would link
// in: vprintf, malloc, free, __assertfail, the device runtime and a few more.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "arch/isa/context.hpp"
#include "arch/program/program.hpp"

namespace heddle {
struct Grid;
}

namespace heddle::isa {

struct Builtin {
  /// Runs the call for one lane. Each argument is extended with zeros to whole words of 64 bits;
  /// pointers are generic addresses. It leaves the footprint alone.
  using Function = uint64_t (*)(Context& context, unsigned lane,
                                std::span<const uint64_t> arguments);

  std::string_view name;
  unsigned argument_count;
  Function function;

  /// What it touches beyond its thread.
  enum class Reach : uint8_t { sm, device, device_runtime };
  Reach reach = Reach::sm;

  unsigned result_bytes = 0;  ///< That it stores through its first argument.

  /// Null if there is none of that name.
  static const Builtin* find(std::string_view function_name);
};

/// Whether its blocks may touch what is not their SM's: another block, or the books of malloc.
bool reaches_beyond_sm(const Grid& grid);

bool uses_device_runtime(const Program& program);

}  // namespace heddle::isa
