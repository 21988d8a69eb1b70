// histogram: 256 bins over 512K bytes. Shared-memory atomics, then one global merge per block.
#include <cstdio>
#include <vector>

const int BINS = 256;

__global__ void histogram(const unsigned char* data, int n, unsigned* bins) {
  __shared__ unsigned local[BINS];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&local[data[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main() {
  const int n = 1 << 19;
  std::vector<unsigned char> data(n);
  std::vector<unsigned> want(BINS, 0), got(BINS, 0);
  unsigned state = 1;
  for (int i = 0; i < n; i++) {
    state = state * 1664525u + 1013904223u;
    data[i] = state >> 24;
    want[data[i]]++;
  }

  unsigned char* ddata;
  unsigned* dbins;
  cudaMalloc(&ddata, n);
  cudaMalloc(&dbins, BINS * sizeof(unsigned));
  cudaMemcpy(ddata, data.data(), n, cudaMemcpyHostToDevice);
  cudaMemcpy(dbins, got.data(), BINS * sizeof(unsigned), cudaMemcpyHostToDevice);
  histogram<<<256, BINS>>>(ddata, n, dbins);
  cudaMemcpy(got.data(), dbins, BINS * sizeof(unsigned), cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int b = 0; b < BINS; b++) bad += got[b] != want[b];
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
