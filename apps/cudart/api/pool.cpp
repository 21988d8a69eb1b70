// Stream-ordered allocation, its pools, and the memory of graphs.
#include <bit>

#include "apps/cudart/allocation.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

enum class PoolAttribute : int {
  first_reuse_policy = 1,
  release_threshold = 4,
  reserved,
  most_reserved,
  used,
  most_used,
};

enum class GraphMemoryAttribute : int { used, most_used, reserved, most_reserved };

struct Access {
  MemoryLocation location;
  int flags;
};

Pool& pool_of(Runtime& runtime, PoolId id) {
  require(id != kGraphPool);
  return look_up(runtime.resources().pools, id);
}

Pool& graph_pool(Runtime& runtime, int device) {
  require(device == 0, Error::invalid_device);
  return runtime.resources().pools.at(kGraphPool);
}

int* reuse_policy(Pool& pool, PoolAttribute attribute) {
  const auto index =
      static_cast<size_t>(attribute) - static_cast<size_t>(PoolAttribute::first_reuse_policy);
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

uint64_t& figure(Pool& pool, PoolAttribute attribute) {
  using enum PoolAttribute;
  if (attribute == release_threshold) return pool.release_threshold;
  if (attribute == most_used) return pool.most_used_bytes;
  if (attribute == most_reserved) return pool.most_reserved_bytes;
  require(attribute == used || attribute == reserved);
  return pool.used_bytes;
}

/// A high-water mark can only be reset, to what is in use now.
void set_figure(Pool& pool, PoolAttribute attribute, const void* value) {
  require(value != nullptr);
  const uint64_t number = *static_cast<const uint64_t*>(value);
  uint64_t& place = figure(pool, attribute);
  const bool is_threshold = attribute == PoolAttribute::release_threshold;
  require(is_threshold || (&place != &pool.used_bytes && number == 0));
  place = is_threshold ? number : pool.used_bytes;
}

PoolAttribute pool_attribute(GraphMemoryAttribute attribute) {
  using enum PoolAttribute;
  constexpr std::array kSame = {used, most_used, reserved, most_reserved};
  require(static_cast<size_t>(attribute) < kSame.size());
  return kSame.at(static_cast<size_t>(attribute));
}

void allocate_ordered(Runtime& runtime, void** result, size_t bytes, PoolId pool, Stream stream) {
  pool_of(runtime, pool);
  if (!runtime.is_captured(stream) || bytes == 0)
    return allocate(runtime, result, {.function = "cudaMallocAsync", .bytes = bytes, .pool = pool});
  const AllocationWork work = make_allocation(runtime, bytes);
  put(result, std::bit_cast<void*>(work.address));
  submit(runtime, stream, work);
}

}  // namespace

CUDA_API Error cudaMallocAsync(void** result, size_t bytes, Stream stream) {
  return call([&](Runtime& runtime) {
    allocate_ordered(runtime, result, bytes, runtime.resources().current_pool, stream);
  });
}

CUDA_API Error cudaMallocFromPoolAsync(void** result, size_t bytes, PoolId pool, Stream stream) {
  return call([&](Runtime& runtime) { allocate_ordered(runtime, result, bytes, pool, stream); });
}

CUDA_API Error cudaFreeAsync(void* pointer, Stream stream) {
  return call([&](Runtime& runtime) {
    runtime.stream(stream);
    if (pointer != nullptr) submit(runtime, stream, ReleaseWork{std::bit_cast<Address>(pointer)});
  });
}

CUDA_API Error cudaMemPoolCreate(PoolId* result, const PoolProperties* properties) {
  return call([&](Runtime& runtime) {
    require(properties != nullptr);
    if (properties->location.type > MemoryLocation::device ||
        properties->allocation_type > PoolProperties::kPinned)
      refuse(runtime, "cudaMemPoolCreate for host or managed memory");
    require(properties->allocation_type == PoolProperties::kPinned &&
            properties->location.is_the_gpu());
    put(result, next_handle());
    runtime.resources().pools[*result] = {.max_bytes = properties->max_bytes};
  });
}

CUDA_API Error cudaMemPoolDestroy(PoolId pool) {
  return call([&](Runtime& runtime) {
    Resources& resources = runtime.resources();
    pool_of(runtime, pool);
    require(pool != kDefaultPool);
    resources.pools.erase(pool);
    if (resources.current_pool == pool) resources.current_pool = kDefaultPool;
  });
}

CUDA_API Error cudaDeviceGetDefaultMemPool(PoolId* pool, int device) {
  return call([&](Runtime& /*runtime*/) {
    require(device == 0, Error::invalid_device);
    put(pool, kDefaultPool);
  });
}

CUDA_API Error cudaDeviceGetMemPool(PoolId* pool, int device) {
  return call([&](Runtime& runtime) {
    require(device == 0, Error::invalid_device);
    put(pool, runtime.resources().current_pool);
  });
}

CUDA_API Error cudaDeviceSetMemPool(int device, PoolId pool) {
  return call([&](Runtime& runtime) {
    require(device == 0, Error::invalid_device);
    pool_of(runtime, pool);
    runtime.resources().current_pool = pool;
  });
}

CUDA_API Error cudaMemPoolGetAttribute(PoolId id, PoolAttribute attribute, void* value) {
  return call([&](Runtime& runtime) {
    Pool& pool = pool_of(runtime, id);
    if (const int* policy = reuse_policy(pool, attribute))
      return put(static_cast<int*>(value), *policy);
    put(static_cast<uint64_t*>(value), figure(pool, attribute));
  });
}

CUDA_API Error cudaMemPoolSetAttribute(PoolId id, PoolAttribute attribute, const void* value) {
  return call([&](Runtime& runtime) {
    Pool& pool = pool_of(runtime, id);
    int* policy = reuse_policy(pool, attribute);
    if (policy == nullptr) return set_figure(pool, attribute, value);
    require(value != nullptr);
    *policy = *static_cast<const int*>(value);
  });
}

CUDA_API Error cudaMemPoolTrimTo(PoolId pool) {
  return call([&](Runtime& runtime) { pool_of(runtime, pool); });
}

/// The device that holds a pool can always read and write it, and there is no other.
CUDA_API Error cudaMemPoolSetAccess(PoolId pool, const Access* list, size_t count) {
  return call([&](Runtime& runtime) {
    pool_of(runtime, pool);
    for (const Access& access : array_at(list, count))
      require(access.location.is_the_gpu() && access.flags == kReadAndWrite);
  });
}

CUDA_API Error cudaMemPoolGetAccess(int* flags, PoolId pool, const MemoryLocation* location) {
  return call([&](Runtime& runtime) {
    pool_of(runtime, pool);
    require(location != nullptr && location->is_the_gpu());
    put(flags, kReadAndWrite);
  });
}

CUDA_API Error cudaDeviceGetGraphMemAttribute(int device, GraphMemoryAttribute attribute,
                                              uint64_t* value) {
  return call([&](Runtime& runtime) {
    put(value, figure(graph_pool(runtime, device), pool_attribute(attribute)));
  });
}

CUDA_API Error cudaDeviceSetGraphMemAttribute(int device, GraphMemoryAttribute attribute,
                                              const void* value) {
  return call([&](Runtime& runtime) {
    set_figure(graph_pool(runtime, device), pool_attribute(attribute), value);
  });
}

CUDA_API Error cudaDeviceGraphMemTrim(int device) {
  return call([&](Runtime& runtime) { graph_pool(runtime, device); });
}

}  // namespace heddle::cudart
