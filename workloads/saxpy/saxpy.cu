// saxpy: y = a*x + y over 1M floats. Streaming, fully coalesced.
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 20;
  const size_t bytes = n * sizeof(float);
  std::vector<float> x(n), y(n), out(n);
  for (int i = 0; i < n; i++) {
    x[i] = i % 1000;
    y[i] = i % 7;
  }  // exact in float

  float *dx, *dy;
  cudaMalloc(&dx, bytes);
  cudaMalloc(&dy, bytes);
  cudaMemcpy(dx, x.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<n / 256, 256>>>(n, 2.0f, dx, dy);
  cudaMemcpy(out.data(), dy, bytes, cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int i = 0; i < n; i++) bad += out[i] != 2.0f * x[i] + y[i];
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
