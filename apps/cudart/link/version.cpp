// The two functions in which libcudart.so.12 and libcudart.so.13 differ.
#include "apps/cudart/link/loader.hpp"

extern "C" int cudaRuntimeGetVersion(int* version) {
  constexpr int kInvalidValue = 1;
  if (version == nullptr) return kInvalidValue;
  *version = HEDDLE_CUDA_MAJOR * 1000;
  return 0;
}

extern "C" int cudaGetDeviceProperties(void* properties, int device) {
  const char* name = HEDDLE_CUDA_MAJOR == 12 ? "cudaGetDeviceProperties_v2" : __func__;
  return reinterpret_cast<int (*)(void*, int)>(heddle::cudart::find_in_runtime(name))(properties,
                                                                                      device);
}
