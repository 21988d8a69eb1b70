// Properly synchronised code that leans on the warp: it must pass at every width and policy.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <cub/block/block_radix_sort.cuh>

#include "check.cuh"

namespace cg = cooperative_groups;

constexpr int kThreads = 96;
constexpr int kKeysPerThread = 4;

__global__ void sort_keys(unsigned* keys) {
  using Sort = cub::BlockRadixSort<unsigned, kThreads, kKeysPerThread>;
  __shared__ Sort::TempStorage scratch;
  unsigned own[kKeysPerThread];
  for (int i = 0; i < kKeysPerThread; ++i) own[i] = keys[threadIdx.x * kKeysPerThread + i];
  Sort(scratch).Sort(own);
  for (int i = 0; i < kKeysPerThread; ++i) keys[threadIdx.x * kKeysPerThread + i] = own[i];
}

__global__ void sum_tile_scans(int* sums) {
  const auto block = cg::this_thread_block();
  const int scanned = cg::inclusive_scan(cg::tiled_partition<8>(block), 1);
  sums[threadIdx.x] =
      scanned + cg::reduce(cg::tiled_partition<32>(block), scanned, cg::plus<int>());
}

// A tile of two warps keeps its scratch in the system's part of shared memory.
__global__ void sum_wide_tiles(int* sums) {
  __shared__ int own[128];
  own[threadIdx.x] = 1000;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int sum = cg::reduce(tile, static_cast<int>(threadIdx.x), cg::plus<int>());
  __syncthreads();
  sums[threadIdx.x] = sum + own[127 - threadIdx.x];
}

// Whichever lanes happen to be together share one atomic.
__global__ void take_places(int* next, int* places) {
  if (threadIdx.x % 3 == 0) return;
  const auto together = cg::coalesced_threads();
  int first = 0;
  if (together.thread_rank() == 0) first = atomicAdd(next, together.size());
  places[together.shfl(first, 0) + together.thread_rank()] += 1;
}

__global__ void reverse_after_returns(int* out, int count) {
  __shared__ int staged[kThreads];
  const int i = threadIdx.x;
  const unsigned staying = __ballot_sync(~0U, i < count);
  if (i >= count) return;
  staged[i] = i;
  __syncthreads();
  out[i] = 1000 * __shfl_sync(staying, i, 0) + staged[count - 1 - i];
}

int main() {
  std::vector<unsigned> keys(kThreads * kKeysPerThread);
  unsigned state = 1;
  for (unsigned& key : keys) key = state = state * 1664525 + 1013904223;
  unsigned* device_keys = upload(keys);
  sort_keys<<<1, kThreads>>>(device_keys);
  std::sort(keys.begin(), keys.end());
  CHECK(download(device_keys, keys.size()) == keys);

  int* out = upload(std::vector<int>(kThreads));
  take_places<<<1, kThreads>>>(upload(std::vector<int>(1)), out);
  CHECK(download(out, 64) == std::vector<int>(64, 1));

  sum_tile_scans<<<1, kThreads>>>(out);
  const std::vector<int> sums = download(out, kThreads);
  for (int i = 0; i < kThreads; ++i) CHECK(sums[i] == i % 8 + 1 + 4 * 36);

  int* wide = upload(std::vector<int>(128));
  sum_wide_tiles<<<1, 128>>>(wide);
  const std::vector<int> wide_sums = download(wide, 128);
  for (int i = 0; i < 128; ++i) CHECK(wide_sums[i] == 1000 + 63 * 32 + i / 64 * 64 * 64);

  reverse_after_returns<<<1, kThreads>>>(out, 70);
  const std::vector<int> reversed = download(out, 70);
  for (int i = 0; i < 70; ++i) CHECK(reversed[i] == 1000 * (i / 32 * 32) + 69 - i);
  return verdict();
}
