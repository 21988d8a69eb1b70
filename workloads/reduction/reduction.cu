// reduction: the sum of an array. Threads stride over it with 16-byte loads, shuffles fold each
// warp and then the block, and one atomic for each block adds to the total.
__device__ int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffffu, value, distance);
  return value;
}

__global__ void reduce(const int4* quads, int quad_count, int* total) {
  __shared__ int warp_total[32];
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quad_count; i += gridDim.x * blockDim.x) {
    const int4 quad = quads[i];
    sum += quad.x + quad.y + quad.z + quad.w;
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_total[threadIdx.x / 32] = sum;
  __syncthreads();

  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? warp_total[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
