// nbody: the pull on each body from all the others, a tile of them at a time. It is compiled by
// clang without the CUDA toolkit, so it names clang's built-ins itself.
// clang: --cuda-gpu-arch=sm_70
#include <__clang_cuda_builtin_vars.h>

constexpr int kTile = 64;
constexpr float kSoftening = 0.01f;  // Keeps a body from pulling infinitely on itself.

struct alignas(16) Body {
  float x, y, z, mass;
};

__attribute__((global)) void accelerate(const Body* bodies, float* accelerations, int count) {
  __attribute__((shared)) Body tile[kTile];
  const int me = blockIdx.x * kTile + threadIdx.x;
  const Body mine = bodies[me];
  float sum[3] = {};
  for (int first = 0; first < count; first += kTile) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (const Body& other : tile) {
      const float way[3] = {other.x - mine.x, other.y - mine.y, other.z - mine.z};
      const float nearness =
          __nvvm_rsqrt_approx_f(way[0] * way[0] + way[1] * way[1] + way[2] * way[2] + kSoftening);
      const float pull = other.mass * nearness * nearness * nearness;
      for (int axis = 0; axis < 3; ++axis) sum[axis] += pull * way[axis];
    }
    __syncthreads();
  }
  for (int axis = 0; axis < 3; ++axis) accelerations[axis * count + me] = sum[axis];
}
