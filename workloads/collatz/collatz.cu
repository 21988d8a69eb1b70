// collatz: steps to reach 1 from each of 1..64K. Trip counts differ per lane, so warps diverge.
#include <cstdio>
#include <vector>

__host__ __device__ int steps_to_one(unsigned v) {  // peaks stay below 2^32 for v <= 65536
  int steps = 0;
  for (; v != 1; steps++) v = (v & 1) ? 3 * v + 1 : v / 2;
  return steps;
}

__global__ void collatz(int* steps) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  steps[i] = steps_to_one(i + 1);
}

int main() {
  const int n = 1 << 16;
  std::vector<int> out(n);
  int* steps;
  cudaMalloc(&steps, n * sizeof(int));
  collatz<<<n / 256, 256>>>(steps);
  cudaMemcpy(out.data(), steps, n * sizeof(int), cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int i = 0; i < n; i++) bad += out[i] != steps_to_one(i + 1);
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
