// The source rows of a memory operation: an address, low word first, and then its values.
#pragma once

namespace heddle::isa {

inline constexpr unsigned kAddressRows = 2;
inline constexpr unsigned kFirstValueRow = kAddressRows;

}  // namespace heddle::isa
