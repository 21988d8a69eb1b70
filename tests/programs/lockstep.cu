// With no argument, kernels that synchronise or race on purpose, and are right at any width. With a
// number, one that counts on lockstep.
#include <cooperative_groups.h>

#include <cstdlib>

#include "check.cuh"

constexpr int kThreads = 64;

// Each of these leaves the sum of 0 to 63 in out[0].

__global__ void unrolled_sum(int* out) {
  __shared__ volatile int s[kThreads];
  const int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  if (t < 32)
    for (int d = 32; d != 0; d /= 2) s[t] += s[t + d];
  if (t == 0) *out = s[0];
}

__global__ void scan_in_global_memory(volatile int* out) {
  const int t = threadIdx.x;
  out[t] = t;
  __syncthreads();
  if (t >= 32) return;
  out[t] += out[t + 32];
#pragma unroll 1
  for (int d = 1; d < 32; d *= 2) {
    if (t + d < 32) out[t] += out[t + d];
  }
}

__global__ void tagged_histogram(int* out) {
  __shared__ volatile unsigned bins[2];
  if (threadIdx.x < 2) bins[threadIdx.x] = 0;
  __syncthreads();
  volatile unsigned& bin = bins[threadIdx.x / 32];
  unsigned tagged = 0;
  do {
    tagged = threadIdx.x << 24 | ((bin & 0xffffff) + threadIdx.x);
    bin = tagged;
  } while (bin != tagged);
  __syncthreads();
  *out = (bins[0] + bins[1]) & 0xffffff;
}

__global__ void shuffle_over_active_mask(int* out) {
  int sum = threadIdx.x;
  for (int d = 16; d != 0; d /= 2) sum += __shfl_down_sync(__activemask(), sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void sum_under_a_lock(int* out) {
  volatile int* sum = out;
  for (bool is_done = false; !is_done;) {
    if (atomicCAS(out + 1, 0, 1) != 0) continue;
    *sum += threadIdx.x;
    __threadfence();
    sum[1] = 0;
    is_done = true;
  }
}

__global__ void sum_by_tickets(int* out) {
  __shared__ int next;
  __shared__ volatile int serving;
  __shared__ int sum;
  if (threadIdx.x == 0) next = serving = sum = 0;
  __syncthreads();
  const int ticket = atomicAdd(&next, 1);
  while (serving != ticket) __nanosleep(20);
  __threadfence_block();
  *out = sum += threadIdx.x;
  __threadfence_block();
  serving = ticket + 1;
}

// Each label moves along a chain of parents, while others shorten the chain.
__global__ void sum_after_pointer_jumping(volatile int* out) {
  volatile int* parent = out + 1;
  const int t = threadIdx.x;
  parent[t] = max(t - 1, 0);
  __syncthreads();
  while (parent[t] != 0) parent[t] = parent[parent[t]];
  atomicAdd(const_cast<int*>(out), t + parent[t]);
}

__global__ void sum_across_the_grid(int* out) {
  atomicAdd(out + 1, threadIdx.x);
  cooperative_groups::this_grid().sync();
  *out = out[1] / gridDim.x;
}

template <class Pointer>
void check_sum(void (*kernel)(Pointer), int blocks = 1) {
  int* out = upload(std::vector<int>(2 * kThreads));
  void* arguments[] = {&out};
  OK(cudaLaunchCooperativeKernel(kernel, blocks, kThreads, arguments));
  CHECK(download(out, 1)[0] == 2016);
}

int main(int count, char** arguments) {
  const int choice = count > 1 ? std::atoi(arguments[1]) : 0;
  if (choice == 1) check_sum(unrolled_sum);
  if (choice == 2) check_sum(scan_in_global_memory);
  if (choice == 3) check_sum(tagged_histogram);
  if (choice == 4) check_sum(shuffle_over_active_mask);
  if (choice == 0) {
    check_sum(sum_under_a_lock);
    check_sum(sum_by_tickets);
    check_sum(sum_after_pointer_jumping);
    check_sum(sum_across_the_grid, 8);
  }
  return verdict();
}
