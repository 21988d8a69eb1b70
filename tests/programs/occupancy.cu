// Holds the runtime's occupancy to the toolkit's own calculator, and launches two of the shapes.
#include <cuda_occupancy.h>

#include "check.cuh"

template <int kBarrier>
__global__ void use(float* out) {
  extern __shared__ float dynamic[];
  asm volatile("bar.sync %0;" ::"n"(kBarrier));
  if (out != nullptr) *out = dynamic[0];
}

using Kernel = void (*)(float*);

void compare(Kernel kernel, int barriers, const cudaOccDeviceState& state) {
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaFuncGetAttributes(&attributes, kernel));
  const cudaOccDeviceProp device(properties);
  cudaOccFuncAttributes function(attributes);
  function.numBlockBarriers = barriers;
  const size_t most = properties.sharedMemPerBlockOptin;
  for (const int threads : {32, 96, 256, 1024}) {
    for (const size_t shared : {0UL, 100UL, 3000UL, 8192UL, 16384UL, 32768UL, 49152UL, 60000UL,
                                70000UL, most, most + 1}) {
      cudaOccResult expected;
      CHECK(cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &function, &state, threads,
                                                    shared) == CUDA_OCC_SUCCESS);
      int blocks = -1;
      OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared));
      if (blocks == expected.activeBlocksPerMultiprocessor) continue;
      ++failures;
      std::printf("%d threads, %zu bytes, carve-out %d: %d blocks, not %d\n", threads, shared,
                  state.carveoutConfig, blocks, expected.activeBlocksPerMultiprocessor);
    }
  }
}

void compare_each_preference(Kernel kernel, int barriers) {
  cudaOccDeviceState state;
  for (const int carve_out : {0, 10, 25, 40, 50, 75, 100, -1}) {
    OK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, carve_out));
    state.carveoutConfig = carve_out;
    compare(kernel, barriers, state);
  }
}

int main() {
  use<0><<<1, 64, 8 << 10>>>(nullptr);
  OK(cudaFuncSetAttribute(use<0>, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  use<0><<<1, 128, 16 << 10>>>(nullptr);

  compare_each_preference(use<0>, 1);
  compare_each_preference(use<7>, 8);
  int most = 0;
  OK(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  CHECK(cudaFuncSetAttribute(use<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, most + 1) ==
        cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(use<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  compare_each_preference(use<0>, 1);
  std::printf("%d\n", most);
  return verdict();
}
