#include "arch/lowering/shared_layout.hpp"

#include <algorithm>
#include <heddle/bits.hpp>

namespace heddle::lowering {

SharedLayout::SharedLayout(const std::vector<const Routine*>& routines) {
  constexpr uint64_t kMaxBytes = uint64_t{1} << 30;
  unsigned dynamic_alignment = 1;
  for (const Routine* routine : routines) {
    std::vector<const ptx::Variable*> variables = routine->shared_variables;
    std::stable_sort(variables.begin(), variables.end(), [](const auto* a, const auto* b) {
      return std::pair(a->place.line, a->place.column) < std::pair(b->place.line, b->place.column);
    });
    for (const ptx::Variable* variable : variables) {
      const uint64_t address = round_up(bytes, variable->alignment);
      if (!addresses.try_emplace(variable, address).second) continue;
      if (variable->count == 0) {
        dynamic_alignment =
            std::max({dynamic_alignment, variable->alignment, kDynamicSharedAlignment});
      } else if (address + variable->bytes() <= kMaxBytes) {
        bytes = static_cast<unsigned>(address + variable->bytes());
      } else {
        throw InputError(
            {routine->symbol->file->name, variable->place.line, variable->place.column},
            "the kernel's .shared variables take more than 1 GiB");
      }
    }
  }
  bytes = static_cast<unsigned>(round_up(bytes, dynamic_alignment));
  for (auto& [variable, address] : addresses) {
    if (variable->count == 0) address = bytes;
  }
}

}  // namespace heddle::lowering
