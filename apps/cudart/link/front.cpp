// libcudart.so.12, libcudart.so.13 and libcuda.so.1. Each function jumps to its namesake in the
// simulator, which it looks up at its first call.
#include "apps/cudart/link/jump.hpp"
#include "apps/cudart/link/loader.hpp"

namespace {

struct Slot {
  void* target;
  const char* name;
};

[[gnu::used]] void* bind(Slot* slot) asm("heddle_bind");
void* bind(Slot* slot) { return slot->target = heddle::cudart::find_in_runtime(slot->name); }

}  // namespace

HEDDLE_ASM_FUNCTION(".local", heddle_first_call, HEDDLE_BIND_AND_JUMP(heddle_bind))

#define CUDA_VARIANT(name, plain) CUDA_SYMBOL(name)
#define CUDA_VERSION(name, plain) CUDA_SYMBOL(name)
#define CUDA_SYMBOL(name)                                                      \
  [[gnu::used]] static Slot slot_##name asm("slot_" #name) = {nullptr, #name}; \
  HEDDLE_ASM_FUNCTION(".weak", name, HEDDLE_JUMP_OR_BIND(slot_##name, heddle_first_call))
#include HEDDLE_SYMBOLS
