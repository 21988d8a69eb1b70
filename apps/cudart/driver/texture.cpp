// Arrays, textures and surfaces. The driver names a format by a code and a number of channels, and
// keeps a texture's switches in one word.
#include <algorithm>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/driver/objects.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"
#include "apps/cudart/runtime.hpp"
#include "apps/cudart/texture_abi.hpp"

namespace heddle::cudart::driver {
namespace {

struct DriverFormat {
  int code;
  unsigned channels;
};

struct FormatName {
  enum Kind : int { signed_integer, unsigned_integer, floating };

  int code;
  int bits;
  Kind kind;
};

constexpr auto kFormats = std::to_array<FormatName>({{0x01, 8, FormatName::unsigned_integer},
                                                     {0x02, 16, FormatName::unsigned_integer},
                                                     {0x03, 32, FormatName::unsigned_integer},
                                                     {0x08, 8, FormatName::signed_integer},
                                                     {0x09, 16, FormatName::signed_integer},
                                                     {0x0a, 32, FormatName::signed_integer},
                                                     {0x10, 16, FormatName::floating},
                                                     {0x20, 32, FormatName::floating}});

struct FlatArray {
  size_t width;
  size_t height;
  DriverFormat format;
};

struct ArrayShape {
  Extent extent;
  DriverFormat format;
  unsigned flags;
};

/// The two APIs differ only in the format. The first member is an array, or a pointer.
template <class Format>
struct ResourceWith {
  enum Type : int { array, mipmapped_array, linear, pitched };

  int type;
  uintptr_t storage;
  Format format;
  std::array<size_t, 3> sizes;
};

/// With the room that CUDA 13 reserves.
template <class Format>
struct PaddedResource : ResourceWith<Format> {
  std::array<std::byte, 144 - sizeof(ResourceWith<Format>)> zeros{};
};

using DriverResource = PaddedResource<DriverFormat>;
using RuntimeResource = PaddedResource<ChannelFormat>;

struct DriverSampling {
  enum Flag : unsigned {
    as_integers = 1,
    normalized = 2,
    srgb = 0x10,
    exact_trilinear = 0x20,
    seamless = 0x40
  };

  std::array<unsigned, 3> address_modes;
  unsigned filter;
  unsigned flags;
  Mipmapping mipmapping;
  std::array<Word, 4> border;
  std::array<int, 12> reserved;
};

[[noreturn]] void refuse_format() {
  check(call([](Runtime& runtime) {
    refuse(runtime, "a packed, normalized or compressed CUarray_format");
  }));
  throw Failure{Error::not_supported};
}

ChannelFormat translate(DriverFormat format) {
  const auto* name = std::ranges::find(kFormats, format.code, &FormatName::code);
  if (format.code > kFormats.back().code) refuse_format();
  require(name != kFormats.end());
  require(format.channels == 1 || format.channels == 2 || format.channels == 4);
  ChannelFormat result{{}, name->kind};
  std::fill_n(result.bits.begin(), format.channels, name->bits);
  return result;
}

DriverFormat translate(const ChannelFormat& format) {
  for (const FormatName& name : kFormats) {
    if (name.kind == format.kind && name.bits == format.bits[0])
      return {name.code, static_cast<unsigned>(std::ranges::count(format.bits, name.bits))};
  }
  refuse_format();
}

template <class To, class From>
To translate_resource(const From* resource) {
  require(resource != nullptr);
  To result{{resource->type, resource->storage, {}, {}}};
  if (resource->type >= From::linear) {
    result.format = translate(resource->format);
    result.sizes = resource->sizes;
  }
  return result;
}

ArrayShape shape_of(uintptr_t array) {
  ChannelFormat format{};
  ArrayShape shape{};
  check(cudaArrayGetInfo(&format, &shape.extent, &shape.flags, array));
  shape.format = translate(format);
  return shape;
}

/// The driver reads integers of 8 and 16 bits as fractions unless it is told not to, and no others.
bool can_be_fractions(const RuntimeResource& resource) {
  uintptr_t array = resource.storage;
  if (resource.type == RuntimeResource::mipmapped_array)
    check(cudaGetMipmappedArrayLevel(&array, resource.storage, 0));
  const ChannelFormat format = resource.type >= RuntimeResource::linear
                                   ? resource.format
                                   : translate(shape_of(array).format);
  return format.kind != FormatName::floating && format.bits[0] <= 16;
}

Error describe_resource(DriverResource* result, Error (*ask)(void*, uintptr_t), uintptr_t object) {
  return drive(Need::context, [&] {
    RuntimeResource resource{};
    check(ask(&resource, object));
    put(result, translate_resource<DriverResource>(&resource));
  });
}

}  // namespace

CUDA_API Error cuArray3DCreate_v2(uintptr_t* result, const ArrayShape* shape) {
  return create(Object::Kind::array, result, [&] {
    require(shape != nullptr);
    const ChannelFormat format = translate(shape->format);
    return cudaMalloc3DArray(result, &format, shape->extent, shape->flags);
  });
}

CUDA_API Error cuArrayCreate_v2(uintptr_t* result, const FlatArray* flat) {
  if (flat == nullptr) return cuArray3DCreate_v2(result, nullptr);
  const ArrayShape shape{{flat->width, flat->height, 0}, flat->format, 0};
  return cuArray3DCreate_v2(result, &shape);
}

CUDA_API Error cuMipmappedArrayCreate(uintptr_t* result, const ArrayShape* shape, unsigned levels) {
  return create(Object::Kind::mipmapped_array, result, [&] {
    require(shape != nullptr);
    const ChannelFormat format = translate(shape->format);
    return cudaMallocMipmappedArray(result, &format, shape->extent, levels, shape->flags);
  });
}

CUDA_API Error cuArray3DGetDescriptor_v2(ArrayShape* result, uintptr_t array) {
  return drive(Need::context, [&] { put(result, shape_of(array)); });
}

CUDA_API Error cuArrayGetDescriptor_v2(FlatArray* result, uintptr_t array) {
  return drive(Need::context, [&] {
    const ArrayShape shape = shape_of(array);
    require(shape.extent.depth == 0);
    put(result, FlatArray{shape.extent.width, shape.extent.height, shape.format});
  });
}

CUDA_API Error cuArrayDestroy(uintptr_t array) { return destroy({Object::Kind::array, array}); }
CUDA_API Error cuMipmappedArrayDestroy(uintptr_t mipmap) {
  return destroy({Object::Kind::mipmapped_array, mipmap});
}

CUDA_API Error cuDeviceGetTexture1DLinearMaxWidth(size_t* width, int code, unsigned channels,
                                                  int device) {
  return drive(Need::driver, [&] {
    const ChannelFormat format = translate(DriverFormat{code, channels});
    check(cudaDeviceGetTexture1DLinearMaxWidth(width, &format, device));
  });
}

CUDA_API Error cuTexObjectCreate(uintptr_t* result, const DriverResource* given,
                                 const DriverSampling* wanted, const void* view) {
  using enum DriverSampling::Flag;
  return create(Object::Kind::texture, result, [&] {
    const auto resource = translate_resource<RuntimeResource>(given);
    require(wanted != nullptr);
    const auto has = [&](unsigned flag) { return (wanted->flags & flag) != 0 ? 1 : 0; };
    const TextureDescription sampling{wanted->address_modes,
                                      wanted->filter,
                                      can_be_fractions(resource) && has(as_integers) == 0 ? 1U : 0U,
                                      has(srgb),
                                      wanted->border,
                                      has(normalized),
                                      wanted->mipmapping,
                                      has(exact_trilinear),
                                      has(seamless)};
    return cudaCreateTextureObject(result, &resource, &sampling, view);
  });
}

CUDA_API Error cuTexObjectGetTextureDesc(DriverSampling* result, uintptr_t texture) {
  using enum DriverSampling::Flag;
  return drive(Need::context, [&] {
    RuntimeResource resource{};
    TextureDescription found{};
    check(cudaGetTextureObjectResourceDesc(&resource, texture));
    check(cudaGetTextureObjectTextureDesc(&found, texture));
    const auto flag = [](int is_set, unsigned value) { return is_set != 0 ? value : 0; };
    const unsigned flags = (can_be_fractions(resource) && found.read_mode == 0 ? as_integers : 0U) |
                           flag(found.is_normalized, normalized) | flag(found.is_srgb, srgb) |
                           flag(found.is_trilinear_exact, exact_trilinear) |
                           flag(found.is_seamless, seamless);
    put(result, DriverSampling{
                    found.address_modes, found.filter, flags, found.mipmapping, found.border, {}});
  });
}

CUDA_API Error cuTexObjectGetResourceDesc(DriverResource* result, uintptr_t texture) {
  return describe_resource(result, cudaGetTextureObjectResourceDesc, texture);
}

CUDA_API Error cuTexObjectDestroy(uintptr_t texture) {
  return destroy({Object::Kind::texture, texture});
}

CUDA_API Error cuSurfObjectCreate(uintptr_t* result, const DriverResource* given) {
  return create(Object::Kind::surface, result, [&] {
    const auto resource = translate_resource<RuntimeResource>(given);
    return cudaCreateSurfaceObject(result, &resource);
  });
}

CUDA_API Error cuSurfObjectGetResourceDesc(DriverResource* result, uintptr_t surface) {
  return describe_resource(result, cudaGetSurfaceObjectResourceDesc, surface);
}

CUDA_API Error cuSurfObjectDestroy(uintptr_t surface) {
  return destroy({Object::Kind::surface, surface});
}

}  // namespace heddle::cudart::driver
