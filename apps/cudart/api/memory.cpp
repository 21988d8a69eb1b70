// Allocation: device, pitched, pinned, mapped, registered and managed memory, and symbols.
#include <fmt/format.h>

#include <bit>

#include "apps/cudart/runtime.hpp"
#include "runtime/host_view.hpp"

namespace heddle::cudart {
namespace {

using Kind = GlobalMemory::Kind;

constexpr size_t kPitchAlignment = 512;
constexpr uintptr_t kDefaultPool = 1;

Address address_of(const void* pointer) { return std::bit_cast<Address>(pointer); }

std::string next_name(Runtime& runtime, const char* function) {
  return fmt::format("{} #{}", function, runtime.new_buffer_number());
}

void allocate(Runtime& runtime, void** result, size_t bytes, Kind kind, const char* function,
              unsigned flags = 0) {
  put(result, nullptr);
  if (bytes == 0) return;
  Resources& resources = runtime.resources();
  const uint64_t device_bytes = kind == Kind::device ? bytes : 0;
  const auto fail = [&](const std::string& cause) {
    runtime.reporter().warn("failed_call", fmt::format("{} failed: {}", function, cause));
    throw Failure{Error::memory_allocation};
  };
  if (device_bytes > runtime.config()[kDeviceMemoryBytes] - resources.device_bytes)
    fail(fmt::format("the program asks for more than {}", kDeviceMemoryBytes.key()));
  try {
    *result =
        std::bit_cast<void*>(runtime.memory().allocate(bytes, next_name(runtime, function), kind));
  } catch (const InputError&) {
    fail("the host has no room");
  }
  resources.buffers[address_of(*result)] = {kind, bytes, flags};
  resources.device_bytes += device_bytes;
}

/// Returns the pitch.
size_t allocate_rows(Runtime& runtime, void** result, Extent extent, const char* function) {
  const size_t pitch = round_up(extent.width, kPitchAlignment);
  size_t bytes = 0;
  require(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          Error::memory_allocation);
  allocate(runtime, result, bytes, Kind::device, function);
  return pitch;
}

void release(Runtime& runtime, void* pointer, std::initializer_list<Kind> kinds,
             Error otherwise = Error::invalid_value) {
  if (pointer == nullptr) return;
  Resources& resources = runtime.resources();
  const auto found = resources.buffers.find(address_of(pointer));
  require(found != resources.buffers.end() && std::ranges::count(kinds, found->second.kind) > 0,
          otherwise);
  if (found->second.kind == Kind::device) resources.device_bytes -= found->second.bytes;
  runtime.memory().free(found->first);
  resources.buffers.erase(found);
}

/// The pinned or registered buffer that holds `pointer`.
const Buffer& host_buffer(Runtime& runtime, const void* pointer) {
  const GlobalMemory::Allocation* allocation = runtime.memory().find(address_of(pointer));
  require(allocation != nullptr &&
          (allocation->kind == Kind::pinned || allocation->kind == Kind::borrowed));
  return runtime.resources().buffers.at(allocation->base);
}

Error check_pool(uintptr_t pool) {
  return call([&](Runtime& /*runtime*/) { require(pool == kDefaultPool); });
}

/// Pages do not migrate in the model, so advice about them only has to be well formed.
Error advise(const void* pointer, size_t bytes) {
  return call([&](Runtime& runtime) {
    require(runtime.memory().data(address_of(pointer), bytes) != nullptr);
  });
}

}  // namespace

CUDA_API Error cudaMalloc(void** result, size_t bytes) {
  return call(
      [&](Runtime& runtime) { allocate(runtime, result, bytes, Kind::device, "cudaMalloc"); });
}

CUDA_API Error cudaMallocAsync(void** result, size_t bytes, Stream stream) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    allocate(runtime, result, bytes, Kind::device, "cudaMallocAsync");
  });
}

// There is one pool, the default. It keeps nothing back, so there is nothing to tune or trim.

CUDA_API Error cudaDeviceGetDefaultMemPool(uintptr_t* pool, int device) {
  return call([&](Runtime& /*runtime*/) {
    require(device == 0, Error::invalid_device);
    put(pool, kDefaultPool);
  });
}

CUDA_API Error cudaDeviceGetMemPool(uintptr_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
CUDA_API Error cudaMemPoolSetAttribute(uintptr_t pool) { return check_pool(pool); }
CUDA_API Error cudaMemPoolTrimTo(uintptr_t pool) { return check_pool(pool); }

CUDA_API Error cudaMallocFromPoolAsync(void** result, size_t bytes, uintptr_t pool, Stream stream) {
  const Error error = check_pool(pool);
  return error != Error::success ? error : cudaMallocAsync(result, bytes, stream);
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
    require(flags == 1 || flags == 2);  // Attached globally or to the host.
    allocate(runtime, result, bytes, Kind::managed, "cudaMallocManaged");
  });
}

CUDA_API Error cudaHostAlloc(void** result, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    allocate(runtime, result, bytes, Kind::pinned, "cudaHostAlloc", flags);
  });
}

CUDA_API Error cudaMallocHost(void** result, size_t bytes) {
  return call(
      [&](Runtime& runtime) { allocate(runtime, result, bytes, Kind::pinned, "cudaMallocHost"); });
}

CUDA_API Error cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr && bytes > 0);
    require(runtime.memory().borrow({static_cast<std::byte*>(pointer), bytes},
                                    next_name(runtime, "cudaHostRegister")),
            Error::host_memory_already_registered);
    runtime.resources().buffers[address_of(pointer)] = {Kind::borrowed, bytes, flags};
  });
}

CUDA_API Error cudaFree(void* pointer) {
  return call([&](Runtime& runtime) { release(runtime, pointer, {Kind::device, Kind::managed}); });
}

CUDA_API Error cudaFreeAsync(void* pointer, Stream stream) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    release(runtime, pointer, {Kind::device});
  });
}

CUDA_API Error cudaFreeHost(void* pointer) {
  return call([&](Runtime& runtime) { release(runtime, pointer, {Kind::pinned}); });
}

CUDA_API Error cudaHostUnregister(void* pointer) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr);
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
    constexpr int kNoDevice = -2;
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
