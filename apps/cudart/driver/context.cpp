// The calls about contexts.
#include <bit>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/driver/errors.hpp"
#include "apps/cudart/driver/objects.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"

namespace heddle::cudart::driver {
namespace {

struct ContextParameters {
  const void* affinities;
  int affinity_count;
  const void* graphics;
};

Error about_contexts(const std::function<void(Contexts&)>& body) {
  return drive(Need::driver, [&] { with_contexts(body); });
}

/// Null stands for the current one.
ContextId given(Contexts& contexts, ContextId id) {
  if (id == ContextId{}) return contexts.in_use();
  contexts.flags(id);
  return id;
}

/// Numba calls any function's _v2 if there is one, with the arguments of the plain one. Where CUDA
/// 13 has added a context, that argument is then whatever lay in its register.
ContextId given_or_current(Contexts& contexts, ContextId id) {
  return contexts.exists(id) ? id : contexts.in_use();
}

/// They say how the host waits, which no result depends on.
unsigned checked_flags(unsigned flags) {
  constexpr unsigned kWaysToWait = 7;
  constexpr unsigned kAll = 0xff;
  require(flags <= kAll && std::popcount(flags & kWaysToWait) <= 1);
  return flags;
}

/// A fault ends with its context. Since all share the device, that takes a reset of the whole.
void clear(ContextId id, bool must_reset = false) {
  const Error state = cudaDeviceSynchronize();
  const bool has_fault = state >= Error::illegal_address && state < Error::not_permitted;
  std::vector<Object> objects;
  with_contexts([&](Contexts& contexts) { objects = contexts.take_objects(id); });
  if (has_fault || must_reset) return check(cudaDeviceReset());
  // The runtime may have destroyed some already.
  for (const Object& object : objects) destroy(object);
}

}  // namespace

CUDA_API Error cuCtxCreate_v4(ContextId* result, const ContextParameters* parameters,
                              unsigned flags, int device) {
  return about_contexts([&](Contexts& contexts) {
    check_device(device);
    require(result != nullptr);
    if (parameters != nullptr) {
      require(parameters->affinity_count == 0, kUnsupportedAffinity);
      require(parameters->graphics == nullptr, Error::not_supported);
    }
    *result = contexts.create(checked_flags(flags));
    contexts.push(*result);
  });
}

CUDA_API Error cuCtxCreate_v3(ContextId* result, const void* affinities, int count, unsigned flags,
                              int device) {
  const ContextParameters parameters{affinities, count, nullptr};
  return cuCtxCreate_v4(result, &parameters, flags, device);
}

CUDA_API Error cuCtxCreate_v2(ContextId* result, unsigned flags, int device) {
  return cuCtxCreate_v4(result, nullptr, flags, device);
}

CUDA_API Error cuCtxDestroy_v2(ContextId id) {
  return drive(Need::driver, [&] {
    require(id != ContextId{});
    with_contexts([&](Contexts& contexts) { contexts.erase(id); });
    clear(id);
  });
}

/// Without cuCtxAttach a context has only one user.
CUDA_API Error cuCtxDetach(ContextId id) { return cuCtxDestroy_v2(id); }

CUDA_API Error cuCtxPushCurrent_v2(ContextId id) {
  return about_contexts([&](Contexts& contexts) {
    require(id != ContextId{});
    contexts.push(id);
  });
}

CUDA_API Error cuCtxPopCurrent_v2(ContextId* result) {
  return about_contexts([&](Contexts& contexts) { offer(result, contexts.pop()); });
}

CUDA_API Error cuCtxSetCurrent(ContextId id) {
  return about_contexts([&](Contexts& contexts) {
    if (id != ContextId{}) contexts.flags(id);
    if (contexts.current() != ContextId{}) contexts.pop();
    if (id != ContextId{}) contexts.push(id);
  });
}

CUDA_API Error cuCtxGetCurrent(ContextId* result) {
  return about_contexts([&](Contexts& contexts) { put(result, contexts.current()); });
}

CUDA_API Error cuCtxGetDevice_v2(int* device, ContextId id) {
  return about_contexts([&](Contexts& contexts) {
    given_or_current(contexts, id);
    put(device, 0);
  });
}

CUDA_API Error cuCtxGetDevice(int* device) { return cuCtxGetDevice_v2(device, {}); }

CUDA_API Error cuCtxGetId(ContextId id, uint64_t* result) {
  return about_contexts([&](Contexts& contexts) { put(result, given(contexts, id)); });
}

CUDA_API Error cuCtxGetApiVersion(ContextId id, unsigned* version) {
  constexpr unsigned kWithWidePointers = 3020;
  return about_contexts([&](Contexts& contexts) {
    given(contexts, id);
    put(version, kWithWidePointers);
  });
}

CUDA_API Error cuCtxGetFlags(unsigned* flags) {
  return about_contexts([&](Contexts& contexts) { put(flags, contexts.flags(contexts.in_use())); });
}

CUDA_API Error cuCtxSetFlags(unsigned flags) {
  return about_contexts(
      [&](Contexts& contexts) { contexts.flags(contexts.in_use()) = checked_flags(flags); });
}

CUDA_API Error cuCtxSynchronize_v2(ContextId id) {
  return drive(Need::driver, [&] {
    with_contexts([&](Contexts& contexts) { given_or_current(contexts, id); });
    check(cudaDeviceSynchronize());
  });
}

CUDA_API Error cuCtxSynchronize() { return cuCtxSynchronize_v2({}); }

CUDA_API Error cuDevicePrimaryCtxRetain(ContextId* result, int device) {
  return about_contexts([&](Contexts& contexts) {
    check_device(device);
    put(result, kPrimaryContext);
    contexts.retain_primary();
  });
}

CUDA_API Error cuDevicePrimaryCtxRelease_v2(int device) {
  return drive(Need::driver, [&] {
    check_device(device);
    bool is_active = false;
    with_contexts([&](Contexts& contexts) {
      contexts.release_primary();
      is_active = contexts.is_primary_active();
    });
    if (!is_active) clear(kPrimaryContext);
  });
}

CUDA_API Error cuDevicePrimaryCtxReset_v2(int device) {
  return drive(Need::driver, [&] {
    check_device(device);
    clear(kPrimaryContext, Contexts::has_runtime());
  });
}

CUDA_API Error cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  return about_contexts([&](Contexts& contexts) {
    check_device(device);
    contexts.flags(kPrimaryContext) = checked_flags(flags);
  });
}

CUDA_API Error cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
  return about_contexts([&](Contexts& contexts) {
    check_device(device);
    put(flags, contexts.flags(kPrimaryContext));
    put(is_active, contexts.is_primary_active());
  });
}

}  // namespace heddle::cudart::driver
