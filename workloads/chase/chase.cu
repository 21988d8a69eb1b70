// chase: one warp follows 1024 dependent pointers, each to a new cache line.
// Latency bound: the rest of the machine is idle.
#include <cstdio>
#include <vector>

__global__ void chase(const unsigned* next, int hops, unsigned* out) {
  unsigned p = threadIdx.x;
  for (int h = 0; h < hops; h++) p = next[p];
  out[threadIdx.x] = p;
}

int main() {
  const int lines = 8192, n = lines * 32, hops = 1024;  // 1 MiB table
  std::vector<unsigned> next(n), out(32);
  for (int i = 0; i < n; i++)  // full-period walk over lines; each lane keeps its own word
    next[i] = (i / 32 * 2053 + 1237) % lines * 32 + i % 32;

  unsigned *dnext, *dout;
  cudaMalloc(&dnext, n * sizeof(unsigned));
  cudaMalloc(&dout, 32 * sizeof(unsigned));
  cudaMemcpy(dnext, next.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice);
  chase<<<1, 32>>>(dnext, hops, dout);
  cudaMemcpy(out.data(), dout, 32 * sizeof(unsigned), cudaMemcpyDeviceToHost);

  int bad = 0;
  for (unsigned lane = 0; lane < 32; lane++) {
    unsigned p = lane;
    for (int h = 0; h < hops; h++) p = next[p];
    bad += out[lane] != p;
  }
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
