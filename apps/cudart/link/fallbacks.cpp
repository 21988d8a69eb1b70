// A weak definition of every symbol in symbols.txt, so that any program links. Those in api/ take
// their places. What is left says that it is not supported.
#include "apps/cudart/link/jump.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

Error unsupported(const char* name) {
  return call(Reach::host, [&](Runtime& runtime) { refuse(runtime, name); });
}

}  // namespace

#define CUDA_SYMBOL(name) \
  CUDA_API [[gnu::weak]] Error name() { return unsupported(#name); }
// A variant, such as the one for per-thread default streams, does what its plain function does.
#define CUDA_VARIANT(name, plain) HEDDLE_ASM_FUNCTION(".weak", name, HEDDLE_JUMP_TO(plain))
#include "cuda_symbols.inc"

}  // namespace heddle::cudart
