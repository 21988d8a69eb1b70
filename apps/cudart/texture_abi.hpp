// The types of the runtime's binary interface for arrays, textures and surfaces. CUDA 13 has added
// to the ends of two of the structures; these are the parts that both versions have.
#pragma once

#include "apps/cudart/abi.hpp"

namespace heddle::cudart {

enum class ArrayId : uintptr_t {};
enum class MipmapId : uintptr_t {};
/// The address of a descriptor in device memory.
enum class ImageId : uint64_t {};

enum ArrayFlag : unsigned {
  kLayered = 0x01,
  kSurfaceAccess = 0x02,
  kCubemap = 0x04,
  kGather = 0x08,
  kColorAttachment = 0x20,
  kSparse = 0x40,
  kDeferredMapping = 0x80,
};

struct ResourceDescription {
  enum class Type : int { array, mipmap, linear, pitched };

  /// Of linear memory, only the first three count, and `width` is in bytes.
  struct Memory {
    Address base;
    ChannelFormat format;
    size_t width;
    size_t height;
    size_t pitch;
  };

  Type type;
  union {
    ArrayId array;
    MipmapId mipmap;
    Memory memory;
  };
};

struct Mipmapping {
  unsigned max_anisotropy;
  unsigned level_filter;
  float level_bias;
  float min_level;
  float max_level;
};

struct TextureDescription {
  std::array<unsigned, 3> address_modes;
  unsigned filter;
  unsigned read_mode;
  int is_srgb;
  std::array<Word, 4> border;
  int is_normalized;
  Mipmapping mipmapping;
  int is_trilinear_exact;
  int is_seamless;
};

struct ViewDescription {
  unsigned format;
  Extent extent;
  unsigned first_level;
  unsigned last_level;
  unsigned first_layer;
  unsigned last_layer;
};

}  // namespace heddle::cudart
