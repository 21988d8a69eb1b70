// Each symbol has a weak definition here. The functions of the other files take their places. What
// is left says that it is not supported.
#include "apps/cudart/driver/symbols.hpp"

#include <algorithm>
#include <utility>

#include "apps/cudart/driver/call.hpp"
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart::driver {
namespace {

/// Functions that only ask or advise, by how their names start. The program's work is the same
/// without them.
constexpr auto kHarmless = std::to_array<std::string_view>(
    {"cuArrayGet", "cuCoredump", "cuCtxDisablePeerAccess", "cuCtxEnablePeerAccess", "cuCtxGet",
     "cuCtxResetPersistingL2Cache", "cuDeviceGet", "cuFlushGPUDirectRDMAWrites",
     "cuGraphDebugDotPrint", "cuLogs", "cuMemDiscard", "cuMemGet", "cuMemPrefetch", "cuMemRangeGet",
     "cuPointerSetAttribute", "cuProfiler", "cuStreamCopyAttributes", "cuStreamGet",
     "cuStreamSetAttribute"});

Error unsupported(std::string_view name) {
  const bool is_harmless =
      std::ranges::any_of(kHarmless, [&](auto start) { return name.starts_with(start); });
  return drive(Need::driver, [&](Runtime& runtime) {
    refuse(runtime, std::string(name), is_harmless ? Importance::hint : Importance::work);
  });
}

struct Symbol {
  std::string_view name;
  void* function;
};

}  // namespace

#define CUDA_SYMBOL(name) \
  CUDA_API [[gnu::weak]] Error name() { return unsupported(#name); }
#define CUDA_VARIANT(name, plain)
#include "cuda_driver_symbols.inc"
#undef CUDA_SYMBOL
#undef CUDA_VARIANT

#define CUDA_SYMBOL(name)
#define CUDA_VARIANT HEDDLE_PER_THREAD_VARIANT
#include "cuda_driver_symbols.inc"
#undef CUDA_SYMBOL
#undef CUDA_VARIANT

void* find_symbol(std::string_view name) {
#define CUDA_SYMBOL(symbol) {#symbol, reinterpret_cast<void*>(symbol)},
#define CUDA_VARIANT(symbol, plain) CUDA_SYMBOL(symbol)
  static const Symbol kSymbols[] = {
#include "cuda_driver_symbols.inc"
  };
  const Symbol* found = std::ranges::find(kSymbols, name, &Symbol::name);
  return found != std::end(kSymbols) ? found->function : nullptr;
}

}  // namespace heddle::cudart::driver
