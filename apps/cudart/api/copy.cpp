// Copies and memsets. Each is a case of one on a box of rows.
#include <bit>
#include <cstring>

#include "apps/cudart/properties.hpp"
#include "apps/cudart/runtime.hpp"
#include "runtime/host_view.hpp"

namespace heddle::cudart {
namespace {

/// One side of a copy, checked, as the host sees it.
class Box {
 public:
  Box(Runtime& runtime, const PitchedPointer& memory, Position at, Extent extent,
      bool must_be_device)
      : device_(runtime.device()),
        pitch_(memory.pitch),
        slice_(memory.pitch * memory.height),
        extent_(extent) {
    const bool has_rows = extent.height > 1 || extent.depth > 1;
    require(!has_rows || at.x + extent.width <= pitch_, Error::invalid_pitch_value);
    require(extent.depth == 1 || at.y + extent.height <= memory.height);
    require(memory.pointer != nullptr);
    address_ = std::bit_cast<Address>(memory.pointer) + at.x + at.y * pitch_ + at.z * slice_;

    const AddressMap map = AddressMap::of(64);
    const GlobalMemory::Allocation* allocation = runtime.memory().find(address_);
    if (address_ < map.global_begin || address_ >= map.global_end) {
      require(!must_be_device || allocation != nullptr);
      data_ = std::bit_cast<std::byte*>(address_);
      return;
    }
    using Wide = unsigned __int128;
    const Wide span =
        Wide{extent.depth - 1} * slice_ + Wide{extent.height - 1} * pitch_ + extent.width;
    if (allocation == nullptr || span > allocation->base + allocation->bytes - address_) {
      runtime.reporter().warn(
          "failed_call", "a copy or a memset that does not lie within one allocation was not made");
      throw Failure{Error::invalid_value};
    }
    data_ = allocation->data + (address_ - allocation->base);
    on_device_ = allocation->kind != GlobalMemory::Kind::pinned;
  }

  bool on_device() const { return on_device_; }
  const std::byte* row(size_t y, size_t z) const { return data_ + y * pitch_ + z * slice_; }

  /// Calls write(bytes, y, z) on each row, and tells the caches.
  void write_rows(const auto& write) const {
    for (size_t z = 0; z < extent_.depth; ++z) {
      for (size_t y = 0; y < extent_.height; ++y) {
        const size_t offset = y * pitch_ + z * slice_;
        write(data_ + offset, y, z);
        if (on_device_) device_.note_host_write(address_ + offset, extent_.width);
      }
    }
  }

 private:
  Device& device_;
  size_t pitch_;
  size_t slice_;
  Extent extent_;
  Address address_ = 0;
  std::byte* data_ = nullptr;
  bool on_device_ = false;
};

double bytes_in(Extent extent) {
  return static_cast<double>(extent.width) * static_cast<double>(extent.height) *
         static_cast<double>(extent.depth);
}

void copy(Runtime& runtime, const Copy3D& request, Stream stream) {
  using enum CopyKind;
  runtime.stream(stream);
  const CopyKind kind = request.kind;
  require(kind >= host_to_host && kind <= inferred, Error::invalid_memcpy_direction);
  if (request.from.array != nullptr || request.to.array != nullptr) {
    refuse(runtime, "cudaMemcpy3D with a CUDA array");
  }
  const double bytes = bytes_in(request.extent);
  if (bytes == 0) return;
  const Box from(runtime, request.from.memory, request.from.position, request.extent,
                 kind == device_to_host || kind == device_to_device);
  const Box to(runtime, request.to.memory, request.to.position, request.extent,
               kind == host_to_device || kind == device_to_device);
  to.write_rows([&](std::byte* row, size_t y, size_t z) {
    std::memmove(row, from.row(y, z), request.extent.width);
  });
  if (from.on_device() && to.on_device()) {
    runtime.spend(2 * bytes / dram_bytes_per_second(runtime.config()));
  } else if (from.on_device() || to.on_device()) {
    runtime.spend(bytes / (runtime.config()[kHostLinkBandwidth] * 1e9));
  }
}

CopySide rows_at(const void* pointer, size_t pitch = 0) {
  return {nullptr, {}, {const_cast<void*>(pointer), pitch, 0, 0}};
}

CopySide in_symbol(Runtime& runtime, const void* symbol, size_t offset, size_t bytes) {
  const Module::Variable variable = runtime.code().variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return rows_at(std::bit_cast<void*>(variable.address + offset));
}

void require_direction(CopyKind kind, CopyKind across) {
  require(kind == across || kind == CopyKind::device_to_device || kind == CopyKind::inferred,
          Error::invalid_memcpy_direction);
}

}  // namespace

CUDA_API Error cudaMemcpy3DAsync(const Copy3D* request, Stream stream) {
  return call([&](Runtime& runtime) {
    require(request != nullptr);
    copy(runtime, *request, stream);
  });
}

CUDA_API Error cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                 size_t width, size_t height, CopyKind kind, Stream stream) {
  return call([&](Runtime& runtime) {
    require(width <= to_pitch && width <= from_pitch, Error::invalid_pitch_value);
    copy(runtime, {rows_at(from, from_pitch), rows_at(to, to_pitch), {width, height, 1}, kind},
         stream);
  });
}

CUDA_API Error cudaMemcpyAsync(void* to, const void* from, size_t bytes, CopyKind kind,
                               Stream stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

CUDA_API Error cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                       size_t offset, CopyKind kind, Stream stream) {
  return call([&](Runtime& runtime) {
    require_direction(kind, CopyKind::host_to_device);
    copy(runtime, {rows_at(from), in_symbol(runtime, symbol, offset, bytes), {bytes, 1, 1}, kind},
         stream);
  });
}

CUDA_API Error cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                         CopyKind kind, Stream stream) {
  return call([&](Runtime& runtime) {
    require_direction(kind, CopyKind::device_to_host);
    copy(runtime, {in_symbol(runtime, symbol, offset, bytes), rows_at(to), {bytes, 1, 1}, kind},
         stream);
  });
}

CUDA_API Error cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                   size_t bytes, Stream stream) {
  return call([&](Runtime& runtime) {
    require(to_device == 0 && from_device == 0, Error::invalid_device);
    copy(runtime, {rows_at(from), rows_at(to), {bytes, 1, 1}, CopyKind::device_to_device}, stream);
  });
}

CUDA_API Error cudaMemcpy3DPeerAsync(const PeerCopy3D* request, Stream stream) {
  return call([&](Runtime& runtime) {
    require(request != nullptr);
    require(request->to_device == 0 && request->from_device == 0, Error::invalid_device);
    copy(runtime, {request->from, request->to, request->extent, CopyKind::device_to_device},
         stream);
  });
}

CUDA_API Error cudaMemset3DAsync(PitchedPointer memory, int value, Extent extent, Stream stream) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    if (bytes_in(extent) == 0) return;
    Box(runtime, memory, {}, extent, true)
        .write_rows([&](std::byte* row, size_t /*y*/, size_t /*z*/) {
          std::memset(row, value, extent.width);
        });
    runtime.spend(bytes_in(extent) / dram_bytes_per_second(runtime.config()));
  });
}

CUDA_API Error cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                 Stream stream) {
  return cudaMemset3DAsync({to, pitch, width, height}, value, {width, height, 1}, stream);
}

CUDA_API Error cudaMemsetAsync(void* to, int value, size_t bytes, Stream stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

// The same on the default stream.

CUDA_API Error cudaMemcpy3D(const Copy3D* request) { return cudaMemcpy3DAsync(request, {}); }

CUDA_API Error cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, CopyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, {});
}

CUDA_API Error cudaMemcpy(void* to, const void* from, size_t bytes, CopyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind, {});
}

CUDA_API Error cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                  CopyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, {});
}

CUDA_API Error cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                    CopyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, {});
}

CUDA_API Error cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                              size_t bytes) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, {});
}

CUDA_API Error cudaMemcpy3DPeer(const PeerCopy3D* request) {
  return cudaMemcpy3DPeerAsync(request, {});
}

CUDA_API Error cudaMemset3D(PitchedPointer memory, int value, Extent extent) {
  return cudaMemset3DAsync(memory, value, extent, {});
}

CUDA_API Error cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, {});
}

CUDA_API Error cudaMemset(void* to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, {});
}

}  // namespace heddle::cudart
