// All of libcudart_static.a. It loads the shared runtime before the program's own constructors run,
// and forwards every call to it. It needs nothing but the C library.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "apps/cudart/link/jump.hpp"

#define CUDA_VARIANT(name, plain) CUDA_SYMBOL(name)

#define CUDA_SYMBOL(name)                                \
  [[gnu::used]] static void* to_##name asm("to_" #name); \
  HEDDLE_ASM_FUNCTION(".hidden " #name "\n.globl", name, HEDDLE_JUMP_THROUGH(to_##name))
#include "cuda_symbols.inc"
#undef CUDA_SYMBOL

namespace {

/// By this section `heddle exec` tells the program from one with NVIDIA's static runtime.
[[gnu::used, gnu::retain, gnu::section(".heddle_cudart")]] const char kBuiltRuntime[] =
    HEDDLE_CUDART;

struct Slot {
  const char* name;
  void** target;
};

#define CUDA_SYMBOL(name) {#name, &to_##name},
constexpr Slot kSlots[] = {
#include "cuda_symbols.inc"
};

[[gnu::constructor(101)]] void load_runtime() {
  const char* chosen = std::getenv("HEDDLE_CUDART");
  void* library = dlopen(chosen != nullptr ? chosen : kBuiltRuntime, RTLD_NOW);
  if (library == nullptr) {
    std::fprintf(stderr, "heddle: error: %s; start the program with 'heddle exec'\n", dlerror());
    std::_Exit(2);
  }
  for (const Slot& slot : kSlots) *slot.target = dlsym(library, slot.name);
}

}  // namespace
