// Making arrays, and copying to and from them.
#pragma once

#include "apps/cudart/textures.hpp"

namespace heddle::cudart {

const Array& array_of(Runtime& runtime, ArrayId handle);

/// The levels of a mipmap, or with no count of levels an array that stands alone.
std::vector<ArrayId> make_arrays(Runtime& runtime, const char* function,
                                 const ChannelFormat* format, Extent extent, unsigned flags,
                                 std::optional<unsigned> levels);

/// One side of a copy, which must lie within the array. Both x and the width count bytes.
CopySide place_in(const Array& array, Position position, Extent extent);

/// The same copy, with each side that is an array given as the device memory that holds it.
Copy3D resolve_arrays(Runtime& runtime, Copy3D request);

}  // namespace heddle::cudart
