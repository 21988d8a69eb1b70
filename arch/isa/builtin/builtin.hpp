// The functions that device code may call without defining them, which the CUDA driver would link
// in: vprintf, malloc, free, __assertfail and a few more.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "arch/isa/context.hpp"
#include "arch/program/program.hpp"

namespace heddle::isa {

struct Builtin {
  /// Runs the call for one lane. There are `argument_count` arguments, each extended with zeros;
  /// pointers are generic addresses. It leaves the footprint alone.
  using Function = uint64_t (*)(Context& context, unsigned lane,
                                std::span<const uint64_t> arguments);

  std::string_view name;
  unsigned argument_count;
  Function function;

  static std::span<const Builtin> all();
  /// Null if there is none of that name.
  static const Builtin* find(std::string_view function_name);
};

/// Whether it may call malloc or free, whose books all SMs share.
bool uses_heap(const Program& program);

}  // namespace heddle::isa
