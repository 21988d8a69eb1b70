#include "apps/cudart/descriptors.hpp"

#include "apps/cudart/arrays.hpp"
#include "apps/cudart/runtime.hpp"
#include "apps/cudart/texel_formats.hpp"
#include "apps/cudart/texture_limits.hpp"

namespace heddle::cudart {
namespace {

using isa::AddressMode;
using isa::Descriptor;
using Kind = isa::TexelFormat::Kind;
using Type = ResourceDescription::Type;

/// That of cudaMalloc here, whose results must do. textureAlignment is a multiple of it.
constexpr Address kBaseAlignment = 256;

Dim3 size_of(size_t width, size_t height, size_t depth) {
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(height),
          static_cast<uint32_t>(depth)};
}

Descriptor of_memory(Runtime& runtime, const ResourceDescription::Memory& memory, bool is_pitched) {
  using namespace texture_limits;
  Descriptor image{.format = texel_format(runtime, memory.format)};
  require(memory.base % kBaseAlignment == 0 && runtime.memory().find(memory.base) != nullptr);
  const size_t bytes = image.format.bytes();
  if (is_pitched) {
    require(memory.width != 0 && memory.width <= kPitched[0]);
    require(memory.height != 0 && memory.height <= kPitched[1]);
    require(memory.pitch % kPitchAlignment == 0 && memory.pitch >= memory.width * bytes &&
            memory.pitch <= kPitched[2]);
    image.size = size_of(memory.width, memory.height, 1);
  } else {
    require(memory.width >= bytes && memory.width / bytes <= kLinearWidth);
    image.size = size_of(memory.width / bytes, 1, 1);
  }
  image.levels[0] = {memory.base, is_pitched ? memory.pitch : memory.width};
  return image;
}

Descriptor of_arrays(Runtime& runtime, std::span<const ArrayId> levels) {
  const Array& first = array_of(runtime, levels.front());
  Descriptor image{
      .format = texel_format(runtime, first.format),
      .level_count = static_cast<uint8_t>(levels.size()),
      .is_array = true,
      .is_layered = (first.flags & kLayered) != 0,
      .is_cube = (first.flags & kCubemap) != 0,
      .size = size_of(first.extent.width, first.rows(), first.has_layers() ? 1 : first.planes()),
      .layers = static_cast<uint32_t>(first.has_layers() ? first.planes() : 1)};
  for (size_t level = 0; level < levels.size(); ++level) {
    const Array& array = array_of(runtime, levels[level]);
    image.levels.at(level) = {array.base, array.pitch};
  }
  return image;
}

Descriptor of_view(Runtime& runtime, std::span<const ArrayId> levels, const ViewDescription& view) {
  const Array& whole = array_of(runtime, levels.front());
  require(view.first_level <= view.last_level && view.last_level < levels.size());
  Descriptor image =
      of_arrays(runtime, levels.subspan(view.first_level, view.last_level - view.first_level + 1));
  if (view.format != 0) image.format = view_format(runtime, view.format);
  require(image.format.bytes() == whole.element_bytes);
  require(view.extent.width == whole.extent.width && view.extent.height == whole.extent.height &&
          view.extent.depth == whole.extent.depth);
  require(view.first_layer <= view.last_layer &&
          view.last_layer < (image.is_layered ? image.layers : 1));
  if (!image.is_layered) return image;
  image.layers = view.last_layer - view.first_layer + 1;
  require(!image.is_cube || image.layers % isa::kCubeFaces == 0);
  for (unsigned level = 0; level < image.level_count; ++level)
    image.levels[level].base = image.row_at(level, 0, view.first_layer);
  return image;
}

Descriptor of_resource(Runtime& runtime, const ImageObject& object) {
  const ResourceDescription& resource = object.resource;
  if (resource.type == Type::linear || resource.type == Type::pitched) {
    require(!object.view);
    return of_memory(runtime, resource.memory, resource.type == Type::pitched);
  }
  require(resource.type == Type::array || resource.type == Type::mipmap);
  std::span<const ArrayId> levels(&resource.array, 1);
  if (resource.type == Type::mipmap) {
    levels = look_up(runtime.resources().textures.mipmaps, resource.mipmap,
                     Error::invalid_resource_handle);
  }
  Descriptor image =
      object.view ? of_view(runtime, levels, *object.view) : of_arrays(runtime, levels);
  image.is_mipmapped = resource.type == Type::mipmap;
  return image;
}

Kind kind_as_read(isa::TexelFormat format, const TextureDescription& texture) {
  Kind kind = format.kind;
  if (texture.read_mode != 0 && format.gives_integers() && format.channel_bytes < 4)
    kind = kind == Kind::signed_integer ? Kind::snorm : Kind::unorm;
  return texture.is_srgb != 0 && kind == Kind::unorm && format.channel_bytes == 1 ? Kind::srgb
                                                                                  : kind;
}

isa::Sampler sampler_of(const TextureDescription& texture, bool is_mipmapped) {
  isa::Sampler sampler{.is_normalized = texture.is_normalized != 0,
                       .blends_texels = texture.filter != 0,
                       .blends_levels = is_mipmapped && texture.mipmapping.level_filter != 0,
                       .is_seamless = texture.is_seamless != 0,
                       .level_bias = texture.mipmapping.level_bias,
                       .min_level = texture.mipmapping.min_level,
                       .max_level = texture.mipmapping.max_level,
                       .border = texture.border};
  for (size_t axis = 0; axis < sampler.address_modes.size(); ++axis) {
    require(texture.address_modes[axis] <= static_cast<unsigned>(AddressMode::border));
    const auto mode = static_cast<AddressMode>(texture.address_modes[axis]);
    sampler.address_modes[axis] =
        sampler.is_normalized || mode == AddressMode::border ? mode : AddressMode::clamp;
  }
  return sampler;
}

}  // namespace

Descriptor describe_texture(Runtime& runtime, const ImageObject& object) {
  const TextureDescription& texture = object.texture;
  Descriptor image = of_resource(runtime, object);
  require(texture.read_mode <= 1);
  image.format.kind = kind_as_read(image.format, texture);
  if (object.resource.type == Type::linear) {
    image.sampler.address_modes.fill(AddressMode::border);
    return image;
  }
  require(texture.filter <= 1 && (!image.is_mipmapped || texture.mipmapping.level_filter <= 1));
  image.sampler = sampler_of(texture, image.is_mipmapped);
  const isa::Sampler& sampler = image.sampler;
  require(!image.format.gives_integers() || !(sampler.blends_texels || sampler.blends_levels),
          Error::invalid_filter_setting);
  require((sampler.is_normalized || !image.is_mipmapped) &&
          (image.is_cube || !sampler.is_seamless));
  if (image.is_mipmapped && texture.mipmapping.max_anisotropy > 1) {
    runtime.reporter().warn("anisotropy",
                            "anisotropic filtering is not modelled: maxAnisotropy counts as 1");
  }
  return image;
}

Descriptor describe_surface(Runtime& runtime, const ImageObject& object) {
  require(object.resource.type == Type::array);
  Descriptor image = of_resource(runtime, object);
  image.kind = Descriptor::Kind::surface;
  return image;
}

}  // namespace heddle::cudart
