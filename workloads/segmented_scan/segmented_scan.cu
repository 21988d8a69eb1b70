// segmented_scan: prefix sums that start again at each flagged element and at each block. A ballot
// tells every lane where its segment begins, which bounds how far its shuffles may reach.
constexpr int kBlock = 256;
constexpr unsigned kAllLanes = 0xffffffffu;

__global__ void segmented_scan(int* values, const unsigned char* is_head) {
  __shared__ int tail_sum[kBlock / 32];
  __shared__ bool has_head[kBlock / 32];
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;

  const unsigned heads_so_far = __ballot_sync(kAllLanes, is_head[i]) & kAllLanes >> (31 - lane);
  const int first_lane = heads_so_far != 0 ? 31 - __clz(heads_so_far) : 0;
  int sum = values[i];
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(kAllLanes, sum, distance);
    if (lane - distance >= first_lane) sum += below;
  }
  if (lane == 31) {
    tail_sum[warp] = sum;
    has_head[warp] = heads_so_far != 0;
  }
  __syncthreads();

  // A segment that began in an earlier warp collects what it gathered there.
  bool is_open = heads_so_far == 0;
  for (int earlier = warp - 1; is_open && earlier >= 0; --earlier) {
    sum += tail_sum[earlier];
    is_open = !has_head[earlier];
  }
  values[i] = sum;
}
