// A weak definition of every symbol in link/symbols.txt. The functions of the other files take
// their places. What is left says that it is not supported.
#include <algorithm>
#include <string_view>

#include "apps/cudart/link/jump.hpp"
#include "apps/cudart/per_thread.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

/// Functions that only ask, advise, or free what Heddle never gave out, by how their names start.
/// The program's work is the same without them.
constexpr auto kHarmless = std::to_array<std::string_view>(
    {"cudaArrayGet", "cudaDeviceGet", "cudaGLGetDevices", "cudaLogs", "cudaMemGet",
     "cudaMemRangeGet", "cudaStreamGet", "cudaCtxResetPersistingL2Cache",
     "cudaDeviceDisablePeerAccess", "cudaDeviceEnablePeerAccess",
     "cudaDeviceFlushGPUDirectRDMAWrites", "cudaMemDiscard", "cudaMemPrefetch",
     "cudaStreamCopyAttributes", "cudaStreamSetAttribute", "cudaDestroy",
     "cudaGraphDebugDotPrint"});

Error unsupported(std::string_view name) {
  const bool is_harmless =
      std::ranges::any_of(kHarmless, [&](auto start) { return name.starts_with(start); });
  return call(Reach::host, [&](Runtime& runtime) {
    refuse(runtime, std::string(name), is_harmless ? Importance::hint : Importance::work);
  });
}

}  // namespace

#define CUDA_SYMBOL(name) \
  CUDA_API [[gnu::weak]] Error name() { return unsupported(#name); }
// Another version of a function does what the plain one does.
#define CUDA_VERSION(name, plain) \
  CUDA_API Error name();          \
  HEDDLE_ASM_FUNCTION(".weak", name, HEDDLE_JUMP_TO(plain))
#define CUDA_VARIANT(name, plain)
#include "cuda_symbols.inc"
#undef CUDA_SYMBOL
#undef CUDA_VERSION
#undef CUDA_VARIANT

#define CUDA_SYMBOL(name)
#define CUDA_VERSION(name, plain)
#define CUDA_VARIANT HEDDLE_PER_THREAD_VARIANT
#include "cuda_symbols.inc"

}  // namespace heddle::cudart
