// What device code uses beyond arithmetic: cooperative groups, printf, libm, the heap, recursion
// and virtual calls. It is also built with -G.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cmath>

#include "check.cuh"

namespace cg = cooperative_groups;

/// Every block needs every other block's sum, so it is right only if the grid really waits.
__global__ void sum_twice(int* sums, int* totals) {
  const cg::grid_group grid = cg::this_grid();
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const int part = cg::reduce(tile, static_cast<int>(grid.thread_rank()), cg::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(&sums[blockIdx.x], part);
  grid.sync();
  if (threadIdx.x % 3 == 0) {
    const cg::coalesced_group some = cg::coalesced_threads();
    if (some.thread_rank() < gridDim.x && threadIdx.x < 32)
      atomicAdd(&totals[blockIdx.x], sums[some.thread_rank()]);
  }
}

constexpr int kFunctions = 10;

template <class T>
__host__ __device__ void evaluate(T x, T* out) {
  const T values[kFunctions] = {
      sin(x * 1000000), cos(x),         tan(x), exp(x),  log(x),
      pow(x, T(2.5)),   atan2(x, T(3)), erf(x), cbrt(x), fmod(x * 100, T(7))};
  for (int i = 0; i < kFunctions; ++i) out[i] = values[i];
}

template <class T>
__global__ void mathematics(T* out) {
  evaluate(T(0.25) * (threadIdx.x + 1), out + kFunctions * threadIdx.x);
}

template <class T>
void check_mathematics(double tolerance) {
  T* out = upload(std::vector<T>(kFunctions * 32));
  mathematics<<<1, 32>>>(out);
  const std::vector<T> got = download(out, kFunctions * 32);
  for (int thread = 0; thread < 32; ++thread) {
    double wanted[kFunctions];
    evaluate(0.25 * (thread + 1), wanted);
    for (int i = 0; i < kFunctions; ++i) {
      CHECK(std::abs(got[kFunctions * thread + i] - wanted[i]) <= tolerance * std::abs(wanted[i]));
    }
  }
}

struct Sequence {
  __device__ virtual ~Sequence() {}
  __device__ virtual int term(int n) const = 0;
};

struct Fibonacci : Sequence {
  __device__ int term(int n) const override { return n < 2 ? n : term(n - 1) + term(n - 2); }
};

struct Squares : Sequence {
  __device__ int term(int n) const override { return n * n; }
};

__global__ void objects(int* out) {
  const Sequence* sequence =
      threadIdx.x % 2 == 0 ? static_cast<Sequence*>(new Fibonacci) : new Squares;
  out[threadIdx.x] = sequence->term(threadIdx.x + 4);
  delete sequence;
}

__global__ void greet() {
  printf("thread %d says %s %.2f %lld\n", threadIdx.x, "hello", 0.5f * threadIdx.x, 1LL << 40);
}

int main() {
  int* sums = upload(std::vector<int>(4));
  int* totals = upload(std::vector<int>(4));
  void* arguments[] = {&sums, &totals};
  OK(cudaLaunchCooperativeKernel(sum_twice, 4, 64, arguments));
  CHECK(download(totals, 4) == std::vector<int>(4, 255 * 256 / 2));
  CHECK(cudaLaunchCooperativeKernel(sum_twice, 100000, 64, arguments) ==
        cudaErrorCooperativeLaunchTooLarge);

  check_mathematics<float>(1e-6);
  check_mathematics<double>(2e-15);
  objects<<<1, 4>>>(totals);
  CHECK(download(totals, 4) == std::vector<int>({3, 25, 8, 49}));
  std::puts("before");
  greet<<<1, 2>>>();
  return verdict();
}
