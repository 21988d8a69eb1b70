// The arrays, textures and surfaces that a program has made.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "apps/cudart/texture_abi.hpp"

namespace heddle::cudart {

class Runtime;

/// Its rows lie in device memory like those of cudaMalloc3D.
struct Array {
  ChannelFormat format;
  Extent extent;  ///< In elements, with 0 for a dimension that it lacks.
  unsigned flags;
  size_t element_bytes;
  size_t pitch;
  Address base = 0;
  bool is_level = false;  ///< A mipmap owns it.

  size_t row_bytes() const { return extent.width * element_bytes; }
  size_t rows() const { return extent.height != 0 ? extent.height : 1; }
  size_t planes() const { return extent.depth != 0 ? extent.depth : 1; }
  bool has_layers() const { return (flags & (kLayered | kCubemap)) != 0; }
};

/// A texture object or a surface object, as the program described it.
struct ImageObject {
  ResourceDescription resource;
  TextureDescription texture{};
  std::optional<ViewDescription> view{};
};

struct Textures {
  std::map<ArrayId, Array> arrays;
  std::map<MipmapId, std::vector<ArrayId>> mipmaps;  ///< The levels share one allocation.
  std::map<ImageId, ImageObject> textures;
  std::map<ImageId, ImageObject> surfaces;
};

}  // namespace heddle::cudart
