// shuffle_up: a lesson in passing values between the lanes of a warp, without memory.
// Watch it with: heddle run shuffle_up --config minimal --trace masks
#include <cstdio>

__global__ void shuffle_up(const int* values, int* shifted, int* masked, int* sums) {
  int lane = threadIdx.x;
  int value = values[lane];

  // Each lane reads from two lanes below. Lanes 0 and 1 have nobody there and keep their own value.
  shifted[lane] = __shfl_up_sync(0xffffffffu, value, 2);

  // The mask names the lanes that take part: here, the lower half.
  if (lane < 16) masked[lane] = __shfl_up_sync(0x0000ffffu, value, 2);

  // Five shuffles, each reaching twice as far, give every lane the sum of all values up to its own.
  for (int offset = 1; offset < 32; offset *= 2) {
    int below = __shfl_up_sync(0xffffffffu, value, offset);
    if (lane >= offset) value += below;
  }
  sums[lane] = value;
}

int main() {
  int rows[4][32] = {}, *data;
  for (int lane = 0; lane < 32; lane++) rows[0][lane] = lane + 1;
  cudaMalloc(&data, sizeof rows);
  cudaMemcpy(data, rows, sizeof rows, cudaMemcpyHostToDevice);
  shuffle_up<<<1, 32>>>(data, data + 32, data + 64, data + 96);
  cudaMemcpy(rows, data, sizeof rows, cudaMemcpyDeviceToHost);

  int bad = 0;
  for (int lane = 0; lane < 32; lane++) {
    int shifted = lane < 2 ? lane + 1 : lane - 1;
    bad += rows[1][lane] != shifted;
    bad += rows[2][lane] != (lane < 16 ? shifted : 0);
    bad += rows[3][lane] != (lane + 1) * (lane + 2) / 2;
  }
  printf("%s (%d mismatches)\n", bad ? "FAIL" : "PASS", bad);
  return bad != 0;
}
