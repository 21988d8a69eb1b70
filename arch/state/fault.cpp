#include "arch/state/fault.hpp"

#include <array>

namespace heddle {

std::string_view name(FaultKind kind) {
  static constexpr std::array kNames = {"bad_address",
                                        "misaligned_address",
                                        "illegal_instruction",
                                        "stack_overflow",
                                        "trap",
                                        "assertion",
                                        "deadlock",
                                        "livelock",
                                        "cycle_limit"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace heddle
