// scan: inclusive prefix sum of 256K ints with warp shuffles (shfl.up). Three launches.
#include <cstdio>
#include <vector>

const int BLOCK = 512, N = BLOCK * BLOCK;

__device__ int warp_scan(int v, int lane) {
  for (int d = 1; d < 32; d *= 2) {
    int below = __shfl_up_sync(0xffffffffu, v, d);
    if (lane >= d) v += below;
  }
  return v;
}

// Scans each block's slice in place and writes the slice's total to totals[block].
__global__ void block_scan(int* data, int* totals) {
  __shared__ int warp_total[32];
  int i = blockIdx.x * BLOCK + threadIdx.x;
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int v = warp_scan(data[i], lane);
  if (lane == 31) warp_total[warp] = v;
  __syncthreads();
  if (warp == 0) warp_total[lane] = warp_scan(lane < BLOCK / 32 ? warp_total[lane] : 0, lane);
  __syncthreads();
  if (warp > 0) v += warp_total[warp - 1];
  data[i] = v;
  if (threadIdx.x == BLOCK - 1) totals[blockIdx.x] = v;
}

__global__ void add_offsets(int* data, const int* totals) {
  if (blockIdx.x > 0) data[blockIdx.x * BLOCK + threadIdx.x] += totals[blockIdx.x - 1];
}

int main() {
  std::vector<int> in(N), out(N);
  for (int i = 0; i < N; i++) in[i] = (i * 7 + 3) % 19;

  int *data, *totals, *grand_total;
  cudaMalloc(&data, N * sizeof(int));
  cudaMalloc(&totals, BLOCK * sizeof(int));
  cudaMalloc(&grand_total, sizeof(int));
  cudaMemcpy(data, in.data(), N * sizeof(int), cudaMemcpyHostToDevice);
  block_scan<<<BLOCK, BLOCK>>>(data, totals);
  block_scan<<<1, BLOCK>>>(totals, grand_total);
  add_offsets<<<BLOCK, BLOCK>>>(data, totals);
  cudaMemcpy(out.data(), data, N * sizeof(int), cudaMemcpyDeviceToHost);

  int bad = 0, sum = 0;
  for (int i = 0; i < N; i++) {
    sum += in[i];
    bad += out[i] != sum;
  }
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
