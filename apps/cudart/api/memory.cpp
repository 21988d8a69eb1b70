// Allocation: device, pitched, pinned, mapped, registered and managed memory, and symbols.
#include <bit>

#include "apps/cudart/allocation.hpp"
#include "apps/cudart/runtime.hpp"
#include "runtime/host_view.hpp"

namespace heddle::cudart {
namespace {

using Kind = GlobalMemory::Kind;

constexpr size_t kPitchAlignment = 512;

Address address_of(const void* pointer) { return std::bit_cast<Address>(pointer); }

/// These calls may wait for the device, so a capture may forbid them.
void allocate_now(Runtime& runtime, void** result, const AllocationRequest& request) {
  runtime.resources().captures.admit_unsafe_call();
  allocate(runtime, result, request);
}

Error release_now(void* pointer, std::initializer_list<Kind> kinds) {
  return call([&](Runtime& runtime) {
    if (pointer == nullptr) return;
    runtime.resources().captures.admit_unsafe_call();
    runtime.pacer().wait_for_device();
    release(runtime, pointer, kinds);
  });
}

/// Returns the pitch.
size_t allocate_rows(Runtime& runtime, void** result, Extent extent, const char* function) {
  const size_t pitch = round_up(extent.width, kPitchAlignment);
  size_t bytes = 0;
  require(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          Error::memory_allocation);
  allocate_now(runtime, result, {function, bytes, Kind::device});
  return pitch;
}

/// The pinned or registered buffer that holds `pointer`.
const Buffer& host_buffer(Runtime& runtime, const void* pointer) {
  const GlobalMemory::Allocation* allocation = runtime.memory().find(address_of(pointer));
  require(allocation != nullptr &&
          (allocation->kind == Kind::pinned || allocation->kind == Kind::borrowed));
  return runtime.resources().buffers.at(allocation->base);
}

/// Pages do not migrate in the model, so advice about them only has to be well formed.
Error advise(const void* pointer, size_t bytes) {
  return call([&](Runtime& runtime) {
    require(runtime.memory().data(address_of(pointer), bytes) != nullptr);
  });
}

}  // namespace

CUDA_API Error cudaMalloc(void** result, size_t bytes) {
  return call([&](Runtime& runtime) {
    allocate_now(runtime, result, {"cudaMalloc", bytes, Kind::device});
  });
}

CUDA_API Error cudaMallocPitch(void** result, size_t* pitch, size_t width, size_t height) {
  return call([&](Runtime& runtime) {
    require(pitch != nullptr);
    *pitch = allocate_rows(runtime, result, {width, height, 1}, "cudaMallocPitch");
  });
}

CUDA_API Error cudaMalloc3D(PitchedPointer* result, Extent extent) {
  return call([&](Runtime& runtime) {
    put(result, PitchedPointer{nullptr, 0, extent.width, extent.height});
    result->pitch = allocate_rows(runtime, &result->pointer, extent, "cudaMalloc3D");
  });
}

CUDA_API Error cudaMallocManaged(void** result, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(bytes != 0);
    require(flags == 1 || flags == 2);  // Attached globally or to the host.
    allocate_now(runtime, result, {"cudaMallocManaged", bytes, Kind::managed});
  });
}

CUDA_API Error cudaHostAlloc(void** result, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    allocate_now(runtime, result, {"cudaHostAlloc", bytes, Kind::pinned, flags});
  });
}

CUDA_API Error cudaMallocHost(void** result, size_t bytes) {
  return call([&](Runtime& runtime) {
    allocate_now(runtime, result, {"cudaMallocHost", bytes, Kind::pinned});
  });
}

CUDA_API Error cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr && bytes > 0);
    require(runtime.memory().borrow({static_cast<std::byte*>(pointer), bytes},
                                    next_buffer_name(runtime, "cudaHostRegister")),
            Error::host_memory_already_registered);
    runtime.resources().buffers[address_of(pointer)] = {Kind::borrowed, bytes, flags};
  });
}

CUDA_API Error cudaFree(void* pointer) {
  return release_now(pointer, {Kind::device, Kind::managed});
}

CUDA_API Error cudaFreeHost(void* pointer) { return release_now(pointer, {Kind::pinned}); }

CUDA_API Error cudaHostUnregister(void* pointer) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr);
    runtime.pacer().wait_for_device();
    release(runtime, pointer, {Kind::borrowed}, Error::host_memory_not_registered);
  });
}

CUDA_API Error cudaHostGetDevicePointer(void** result, void* pointer, unsigned /*flags*/) {
  return call([&](Runtime& runtime) {
    host_buffer(runtime, pointer);
    put(result, pointer);
  });
}

CUDA_API Error cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Runtime& runtime) { put(flags, host_buffer(runtime, pointer).flags); });
}

CUDA_API Error cudaPointerGetAttributes(PointerAttributes* result, void* pointer) {
  return call([&](Runtime& runtime) {
    using Attributes = PointerAttributes;
    const GlobalMemory::Allocation* allocation = runtime.memory().find(address_of(pointer));
    if (allocation == nullptr) {
      put(result, Attributes{Attributes::unregistered, kNoDevice, nullptr, pointer});
    } else if (allocation->kind == Kind::device) {
      put(result, Attributes{Attributes::device, 0, pointer, nullptr});
    } else {
      const auto type = allocation->kind == Kind::managed ? Attributes::managed : Attributes::host;
      put(result, Attributes{type, 0, pointer, pointer});
    }
  });
}

CUDA_API Error cudaMemGetInfo(size_t* available, size_t* total) {
  return call([&](Runtime& runtime) {
    const uint64_t capacity = runtime.config()[kDeviceMemoryBytes];
    if (available != nullptr) *available = capacity - runtime.resources().device_bytes;
    if (total != nullptr) *total = capacity;
  });
}

CUDA_API Error cudaGetSymbolAddress(void** result, const void* symbol) {
  return call([&](Runtime& runtime) {
    put(result, std::bit_cast<void*>(runtime.code().variable(symbol).address));
  });
}

CUDA_API Error cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&](Runtime& runtime) { put(bytes, runtime.code().variable(symbol).bytes); });
}

// The arguments after these differ between CUDA 12 and 13, and none of them is needed.
CUDA_API Error cudaMemPrefetchAsync(const void* pointer, size_t bytes) {
  return advise(pointer, bytes);
}
CUDA_API Error cudaMemAdvise(const void* pointer, size_t bytes) { return advise(pointer, bytes); }

CUDA_API Error cudaStreamAttachMemAsync(Stream /*stream*/, void* pointer, size_t bytes) {
  return advise(pointer, bytes);
}

}  // namespace heddle::cudart
