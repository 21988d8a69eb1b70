// What the code that nvcc generates calls before main. The handle of a fat binary is its Image.
#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {

CUDA_API Image* __cudaRegisterFatBinary(const void* wrapper) {
  Image* image = nullptr;
  call(Reach::host, [&](Runtime& runtime) { image = &runtime.code().add_image(wrapper); });
  return image;
}

CUDA_API void __cudaRegisterFunction(Image* image, const void* host_function,
                                     const char* /*device_function*/, const char* name) {
  call(Reach::host,
       [&](Runtime& runtime) { runtime.code().add_kernel(*image, host_function, name); });
}

CUDA_API void __cudaRegisterVar(Image* image, const void* host_variable,
                                const char* /*device_variable*/, const char* name) {
  call(Reach::host,
       [&](Runtime& runtime) { runtime.code().add_variable(*image, host_variable, name); });
}

CUDA_API void __cudaRegisterManagedVar(Image* image, void** pointer,
                                       const char* /*device_variable*/, const char* name) {
  call(Reach::host, [&](Runtime& runtime) {
    runtime.code().add_variable(*image, static_cast<const void*>(pointer), name);
    image->managed.push_back({name, pointer});
  });
}

/// Comes before the host first touches a managed variable.
CUDA_API char __cudaInitModule(Image* image) {
  const Error error = call(Reach::host, [&](Runtime& runtime) { runtime.code().load(*image); });
  return error == Error::success ? 1 : 0;
}

/// For link/version.cpp.
CUDA_API bool heddle_built_by_cuda_12() {
  bool is_older = false;
  call(Reach::host, [&](Runtime& runtime) { is_older = runtime.code().is_from_cuda_12(); });
  return is_older;
}

/// A module is read only at its first use.
CUDA_API void __cudaRegisterFatBinaryEnd(Image* /*image*/) {}

/// Its library may be about to leave memory. Launches may still be pending, so the code stays.
CUDA_API void __cudaUnregisterFatBinary(Image* image) {
  const Error before = last_error();
  call(Reach::host, [&](Runtime& /*runtime*/) {
    for (Image::ManagedVariable& variable : image->managed) variable.pointer = nullptr;
  });
  last_error() = before;
}

}  // namespace heddle::cudart
