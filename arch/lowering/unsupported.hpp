// Tells PTX that is legal but beyond Heddle from PTX that is wrong.
#pragma once

#include <optional>
#include <string_view>

#include "arch/isa/special_register.hpp"
#include "arch/ptx/syntax.hpp"

namespace heddle::lowering {

/// The feature that the statement belongs to, if it is one that Heddle does not model at all.
std::optional<std::string_view> unsupported_feature(const ptx::Statement& statement);

/// Whether the PTX manual has an instruction of this name.
bool is_in_the_isa(std::string_view opcode);

/// Whether the PTX manual has a special register of this name, which Heddle may lack.
bool is_unsupported_special(std::string_view name);

/// The special register `name` or `name.component`, or null.
const isa::SpecialRegister* find_special(std::string_view name, std::string_view component);

}  // namespace heddle::lowering
