// What the front end tells a store about its operands.
#pragma once

#include "arch/isa/decoder.hpp"

namespace heddle::isa {

/// The element whose source rows start at `first_row` is written `_`: its bytes stay as they are.
void omit_from_store(Decoder& d, unsigned first_row, Type type);

}  // namespace heddle::isa
