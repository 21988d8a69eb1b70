// Blocks that wait for one another, in the ways that libraries and tuned kernels do. Built for
// sm_80.
#include <cooperative_groups.h>

#include <cub/device/device_scan.cuh>
#include <cuda/barrier>
#include <numeric>

#include "check.cuh"

constexpr int kBlocks = 9;
constexpr int kThreads = 64;
constexpr int kAll = kBlocks * kThreads;
constexpr int kSteps = 3;

/// Each step moves every value to the block before.
__global__ void rotate(int* values) {
  const auto grid = cooperative_groups::this_grid();
  for (int step = 0; step < kSteps; ++step) {
    const int value = values[(grid.thread_rank() + kThreads) % kAll];
    grid.sync();
    values[grid.thread_rank()] = value;
    grid.sync();
  }
}

__device__ int lock;

/// Prints the order in which blocks got the lock, which the races decide.
__global__ void add_under_lock(int* total) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  *total += blockIdx.x;
  if (threadIdx.x == 0) printf("%u ", blockIdx.x);
  __threadfence();
  atomicExch(&lock, 0);
}

/// Reverses each block's part, through a copy that arrives at an mbarrier.
__global__ void reverse(int* values) {
  __shared__ int tile[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  if (threadIdx.x == 0) init(&filled, kThreads);
  __syncthreads();
  int* mine = values + blockIdx.x * kThreads + threadIdx.x;
  cuda::memcpy_async(&tile[threadIdx.x], mine, cuda::aligned_size_t<4>(4), filled);
  filled.arrive_and_wait();
  *mine = tile[kThreads - 1 - threadIdx.x];
}

std::vector<int> numbers(int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

int main() {
  int* values = upload(numbers(kAll));
  void* arguments[] = {&values};
  OK(cudaLaunchCooperativeKernel(rotate, kBlocks, kThreads, arguments));
  reverse<<<kBlocks, kThreads>>>(values);
  const std::vector<int> moved = download(values, kAll);
  for (int i = 0; i < kAll; ++i) CHECK(moved[i ^ (kThreads - 1)] == (i + kSteps * kThreads) % kAll);

  int* total = upload(std::vector{0});
  add_under_lock<<<kBlocks, 2>>>(total);
  CHECK(download(total, 1)[0] == kBlocks * (kBlocks - 1));

  constexpr int kCount = 30000;
  std::vector<int> sums = numbers(kCount);
  int* data = upload(sums);
  size_t bytes = 0;
  OK(cub::DeviceScan::InclusiveSum(nullptr, bytes, data, data, kCount));
  OK(cub::DeviceScan::InclusiveSum(upload(std::vector<char>(bytes)), bytes, data, data, kCount));
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  CHECK(download(data, kCount) == sums);
  return verdict();
}
