// The streams and events that are made in a context.
#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/driver/objects.hpp"
#include "apps/cudart/driver/runtime_calls.hpp"

namespace heddle::cudart::driver {

CUDA_API Error cuStreamCreateWithPriority(uintptr_t* result, unsigned flags, int priority) {
  return create(Object::Kind::stream, result,
                [&] { return cudaStreamCreateWithPriority(result, flags, priority); });
}

CUDA_API Error cuStreamCreate(uintptr_t* result, unsigned flags) {
  return cuStreamCreateWithPriority(result, flags, 0);
}

CUDA_API Error cuStreamDestroy_v2(uintptr_t stream) {
  return destroy({Object::Kind::stream, stream});
}

CUDA_API Error cuStreamGetCtx_v2(Stream stream, ContextId* result, void** green_context) {
  return drive(need_of(stream), [&] {
    unsigned unused = 0;
    check(cudaStreamGetFlags(stream, &unused));
    offer(green_context, nullptr);
    with_contexts([&](Contexts& contexts) {
      const Object object{Object::Kind::stream, static_cast<uintptr_t>(stream)};
      put(result, need_of(stream) == Need::context ? contexts.in_use() : contexts.owner(object));
    });
  });
}

CUDA_API Error cuStreamGetCtx(Stream stream, ContextId* result) {
  return cuStreamGetCtx_v2(stream, result, nullptr);
}

CUDA_API Error cuEventCreate(uintptr_t* result, unsigned flags) {
  return create(Object::Kind::event, result,
                [&] { return cudaEventCreateWithFlags(result, flags); });
}

CUDA_API Error cuEventDestroy_v2(uintptr_t event) { return destroy({Object::Kind::event, event}); }

}  // namespace heddle::cudart::driver
