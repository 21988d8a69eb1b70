// All of libcudart_static.a. It loads the shared runtime before the program's own constructors run,
// and forwards every call to it. It needs nothing but the C library, and holds no absolute path.
#include <dlfcn.h>
#include <sys/stat.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "apps/cudart/link/jump.hpp"

#define CUDA_VARIANT(name, plain) CUDA_SYMBOL(name)
#define CUDA_VERSION(name, plain) CUDA_SYMBOL(name)

#define CUDA_SYMBOL(name)                                \
  [[gnu::used]] static void* to_##name asm("to_" #name); \
  HEDDLE_ASM_FUNCTION(".hidden " #name "\n.globl", name, HEDDLE_JUMP_THROUGH(to_##name))
#include "cuda_symbols.inc"
#undef CUDA_SYMBOL

namespace {

/// By this section `heddle exec` tells the program from one with NVIDIA's static runtime.
[[gnu::used, gnu::retain, gnu::section(".heddle_cudart")]] const char kRuntime[] =
    "heddle/libcudart.so.13";

struct Slot {
  const char* name;
  void** target;
};

#define CUDA_SYMBOL(name) {#name, &to_##name},
constexpr Slot kSlots[] = {
#include "cuda_symbols.inc"
};

[[noreturn]] void fail(const char* cause) {
  std::fprintf(stderr, "heddle: error: %s; start the program with 'heddle exec'\n", cause);
  std::_Exit(2);
}

/// Puts the real folder of the first heddle on the PATH in `folder`.
bool find_heddle(char (&folder)[PATH_MAX]) {
  for (const char* rest = secure_getenv("PATH"); rest != nullptr && *rest != 0;) {
    const size_t length = std::strcspn(rest, ":");
    char program[PATH_MAX];
    std::snprintf(program, sizeof program, "%.*s/heddle", static_cast<int>(length), rest);
    struct stat file{};
    if (stat(program, &file) == 0 && S_ISREG(file.st_mode) &&
        realpath(program, folder) != nullptr) {
      *std::strrchr(folder, '/') = 0;
      return true;
    }
    rest += length + (rest[length] == ':' ? 1 : 0);
  }
  return false;
}

/// The runtime that `heddle exec` names, or else that of the heddle on the PATH.
void* open_runtime() {
  if (const char* chosen = secure_getenv("HEDDLE_CUDART")) return dlopen(chosen, RTLD_NOW);
  char folder[PATH_MAX];
  if (!find_heddle(folder)) fail("heddle is not on the PATH");
  for (const char* libraries : {HEDDLE_BIN_TO_LIB, "../lib"}) {
    char path[2 * PATH_MAX];
    std::snprintf(path, sizeof path, "%s/%s/%s", folder, libraries, kRuntime);
    if (void* library = dlopen(path, RTLD_NOW)) return library;
  }
  return nullptr;
}

[[gnu::constructor(101)]] void load_runtime() {
  void* library = open_runtime();
  if (library == nullptr) fail(dlerror());
  for (const Slot& slot : kSlots) *slot.target = dlsym(library, slot.name);
}

}  // namespace
