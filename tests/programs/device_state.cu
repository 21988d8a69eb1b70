// What the runtime's settings and a reset do to kernels.
#include "check.cuh"

__managed__ int managed = 20;
__device__ int counter = 3;
__device__ int* pointer = &counter;

__global__ void bump() {
  ++managed;
  ++*pointer;
}

__device__ __noinline__ int sum_down_from(int n, volatile int* above) {
  volatile int frame[64];
  frame[0] = n;
  return n == 0 ? above[0] : sum_down_from(n - 1, frame) + frame[0];
}

__global__ void recurse(int depth, int* out) { *out = sum_down_from(depth, out); }

int main() {
  for (int round = 0; round < 3; ++round) {
    int value = 0;
    upload(std::vector<int>(100));
    bump<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    CHECK(value == 4 && managed == 21);
    OK(cudaDeviceReset());
  }
  int* out = upload(std::vector<int>(1));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 128 << 10));
  recurse<<<1, 1>>>(200, out);  // Over 50 KiB.
  CHECK(download(out, 1)[0] == 1 + 200 * 201 / 2);
  return verdict();
}
