// bitonic: each block sorts its own keys with a bitonic network. Partners within a warp trade keys
// by a butterfly shuffle, and more distant ones through shared memory between barriers.
constexpr int kKeys = 256;

__global__ void bitonic_sort(unsigned* keys) {
  __shared__ unsigned traded[kKeys];
  const int me = threadIdx.x;
  unsigned key = keys[blockIdx.x * kKeys + me];
  for (int run = 2; run <= kKeys; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      unsigned other;
      if (distance < 32) {
        other = __shfl_xor_sync(0xffffffffu, key, distance);
      } else {
        traded[me] = key;
        __syncthreads();
        other = traded[me ^ distance];
        __syncthreads();
      }
      const bool ascends = (me & run) == 0;
      const bool is_first = (me & distance) == 0;
      key = ascends == is_first ? min(key, other) : max(key, other);
    }
  }
  keys[blockIdx.x * kKeys + me] = key;
}
