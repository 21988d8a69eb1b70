// libcuda.so.1. Many programs link against the driver without calling it, and this lets them load.
// A call fails, and the runtime tells the user who made it; see api/driver.cpp.
#include "apps/cudart/link/loader.hpp"

namespace {

constexpr int kNotSupported = 801;

int refuse(const char* function, const void* caller) {
  using Refusal = void (*)(const char*, const void*);
  reinterpret_cast<Refusal>(heddle::cudart::find_in_runtime("heddleRefuseDriverCall"))(function,
                                                                                       caller);
  return kNotSupported;
}

int answer(const char** result, const char* text) {
  *result = text;
  return 0;
}

}  // namespace

extern "C" {

// Programs print these unseen, so they must not fail.
int cuGetErrorName(int error, const char** text) {
  return answer(text, error == 0 ? "CUDA_SUCCESS" : "CUDA_ERROR_NOT_SUPPORTED");
}
int cuGetErrorString(int error, const char** text) {
  return answer(text, error == 0 ? "no error" : "operation not supported");
}

int cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

#define CUDA_VARIANT(name, plain) CUDA_SYMBOL(name)
#define CUDA_SYMBOL(name) \
  int name() { return refuse(#name, __builtin_return_address(0)); }
#include "cuda_driver_symbols.inc"
}
