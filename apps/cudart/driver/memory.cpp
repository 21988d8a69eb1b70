// Allocation, and what can be asked about a pointer.
#include <cstring>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/driver/copy.hpp"
#include "apps/cudart/driver/objects.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart::driver {
namespace {

using Kind = GlobalMemory::Kind;

enum class PointerAttribute : int {
  context = 1,
  memory_type,
  device_pointer,
  host_pointer,
  synchronizes = 6,
  buffer_id,
  is_managed,
  device,
  can_be_shared,
  start,
  size,
  is_mapped,
  handle_types,
  allows_rdma,
  access,
  pool,
  can_be_decompressed = 21,
};

/// All zero for a pointer that CUDA does not know.
struct Pointee {
  Address pointer = 0;
  Address start = 0;
  uint64_t bytes = 0;
  MemoryType type{};
  bool is_managed = false;
  PoolId pool{};
  ContextId context{};

  bool exists() const { return pointer != 0; }
  bool is_seen_by_host() const { return is_managed || type == MemoryType::host; }
};

Pointee pointee_of(Address pointer) {
  Pointee found;
  Object::Kind kind = Object::Kind::memory;
  check(call(Reach::host, [&](Runtime& runtime) {
    const GlobalMemory::Allocation* allocation = runtime.memory().find(pointer);
    if (allocation == nullptr) return;
    if (allocation->kind == Kind::pinned) kind = Object::Kind::host_memory;
    if (allocation->kind == Kind::borrowed) kind = Object::Kind::registered_memory;
    found = {pointer, allocation->base, allocation->bytes,
             kind == Object::Kind::memory ? MemoryType::device : MemoryType::host,
             allocation->kind == Kind::managed};
    const auto& buffers = runtime.resources().buffers;
    if (buffers.contains(found.start)) found.pool = buffers.at(found.start).pool;
  }));
  if (found.exists() && found.pool == PoolId{})
    with_contexts([&](Contexts& contexts) { found.context = contexts.owner({kind, found.start}); });
  return found;
}

void answer(const Pointee& pointee, PointerAttribute attribute, void* result) {
  const auto give = [&](auto value) {
    require(result != nullptr);
    std::memcpy(result, &value, sizeof value);
  };
  switch (attribute) {
    using enum PointerAttribute;
    case context:
      return give(pointee.context);
    case memory_type:
      return give(pointee.type);
    case device_pointer:
      return give(pointee.pointer);
    case host_pointer:
      return give(pointee.is_seen_by_host() ? pointee.pointer : 0);
    case buffer_id:  // An address does not come twice.
    case start:
      return give(pointee.start);
    case size:
      return give(pointee.bytes);
    case device:
      return give(pointee.exists() ? 0 : kNoDevice);
    case access:
      return give(pointee.exists() ? kReadAndWrite : 0);
    case pool:
      return give(pointee.pool);
    case handle_types:
      return give(0);
    // Programs keep a truth value in a bool or in an int, and only the first byte is in both.
    case is_managed:
      return give(pointee.is_managed);
    case is_mapped:
      return give(pointee.exists());
    case synchronizes:
    case can_be_shared:
    case allows_rdma:
    case can_be_decompressed:
      return give(false);
  }
  throw Failure{Error::invalid_value};
}

}  // namespace

CUDA_API Error cuMemAlloc_v2(Address* result, size_t bytes) {
  return create(Object::Kind::memory, result,
                [&] { return bytes != 0 ? cudaMalloc(result, bytes) : Error::invalid_value; });
}

CUDA_API Error cuMemAllocPitch_v2(Address* result, size_t* pitch, size_t width, size_t height,
                                  unsigned element_bytes) {
  return create(Object::Kind::memory, result, [&] {
    require(width != 0 && height != 0);
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    return cudaMallocPitch(result, pitch, width, height);
  });
}

CUDA_API Error cuMemAllocManaged(Address* result, size_t bytes, unsigned flags) {
  return create(Object::Kind::memory, result,
                [&] { return cudaMallocManaged(result, bytes, flags); });
}

CUDA_API Error cuMemHostAlloc(Address* result, size_t bytes, unsigned flags) {
  return create(Object::Kind::host_memory, result,
                [&] { return cudaHostAlloc(result, bytes, flags); });
}

CUDA_API Error cuMemAllocHost_v2(Address* result, size_t bytes) {
  return cuMemHostAlloc(result, bytes, 0);
}

CUDA_API Error cuMemHostRegister_v2(Address pointer, size_t bytes, unsigned flags) {
  return create(Object::Kind::registered_memory, &pointer,
                [&] { return cudaHostRegister(pointer, bytes, flags); });
}

CUDA_API Error cuMemFree_v2(Address pointer) { return destroy({Object::Kind::memory, pointer}); }
CUDA_API Error cuMemFreeHost(Address pointer) {
  return destroy({Object::Kind::host_memory, pointer});
}
CUDA_API Error cuMemHostUnregister(Address pointer) {
  return destroy({Object::Kind::registered_memory, pointer});
}

CUDA_API Error cuMemGetAddressRange_v2(Address* start, size_t* bytes, Address pointer) {
  return drive(Need::context, [&] {
    const Pointee pointee = pointee_of(pointer);
    require(pointee.exists(), Error::not_found);
    offer(start, pointee.start);
    offer(bytes, pointee.bytes);
  });
}

CUDA_API Error cuPointerGetAttribute(void* result, PointerAttribute attribute, Address pointer) {
  return drive(Need::driver, [&] {
    const Pointee pointee = pointee_of(pointer);
    require(pointee.exists());
    require(attribute != PointerAttribute::host_pointer || pointee.is_seen_by_host());
    answer(pointee, attribute, result);
  });
}

CUDA_API Error cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes,
                                      void** results, Address pointer) {
  return drive(Need::driver, [&] {
    const Pointee pointee = pointee_of(pointer);
    for (size_t i = 0; i < array_at(attributes, count).size(); ++i)
      answer(pointee, attributes[i], array_at(results, count)[i]);
  });
}

}  // namespace heddle::cudart::driver
