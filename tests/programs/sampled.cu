// Launches that sampling must get right, or leave alone: sampled SCENARIO. Each prints a hash of
// results that any launch which ran twice, or not at all, would change.
#include <cooperative_groups.h>

#include <string>

#include "check.cuh"

constexpr unsigned kThreads = 128;
constexpr unsigned kWords = 1 << 17;

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void work(unsigned* data, unsigned steps) {
  unsigned value = 0;
  for (unsigned i = 0; i < steps; ++i) value = (value ^ value >> 7) * 0x45d9f3bU + thread_index();
  atomicAdd(&data[thread_index() % kWords], value);
}

__global__ void even(unsigned* data, unsigned steps) {
  work(data, steps);
  if (thread_index() == 0) printf(".");
}

/// The first half of the blocks compute, and the rest read far apart.
__global__ void phased(unsigned* data, const unsigned* table) {
  if (blockIdx.x < gridDim.x / 2) return work(data, 64);
  atomicAdd(&data[thread_index() % kWords], 1 + table[thread_index() * 40 % kWords]);
}

/// One early block outlives all the others.
__global__ void straggler(unsigned* data) { work(data, blockIdx.x == 100 ? 40000 : 48); }

/// Few long blocks, of which the longest has three times the trips of the shortest.
__global__ void ragged(unsigned* data, unsigned fewest) {
  work(data, fewest + blockIdx.x * 7919 % (2 * fewest));
}

__global__ void stream(unsigned* data) { data[thread_index()] += thread_index(); }

__global__ void cooperative(unsigned* data) {
  work(data, 4);
  cooperative_groups::this_grid().sync();
}

__global__ void watch_clock(unsigned* data) {
  for (const long long end = clock64() + 500; clock64() < end;) {
  }
  work(data, 4);
}

int main(int /*count*/, char** arguments) {
  const std::string scenario = arguments[1];
  unsigned* data = upload(std::vector<unsigned>(kWords));
  if (scenario == "even") even<<<3000, kThreads>>>(data, 48);
  if (scenario == "phased") phased<<<4000, kThreads>>>(data, upload(std::vector(kWords, 2U)));
  if (scenario == "straggler") straggler<<<2000, kThreads>>>(data);
  if (scenario == "ragged") ragged<<<30, kThreads>>>(data, 2000);
  if (scenario == "ragged_wide") ragged<<<10, 1024>>>(data, 1000);
  for (unsigned i = 0; i < 40; ++i) {
    void* parameters[] = {&data};
    if (scenario == "kinds") even<<<32, kThreads>>>(data, i % 2 == 0 ? 4 : 60);
    if (scenario == "streams" && i < 3) stream<<<kWords / kThreads, kThreads>>>(data);
    if (scenario == "cooperative") cudaLaunchCooperativeKernel(cooperative, 2, 32, parameters);
    if (scenario == "clock") watch_clock<<<1, 32>>>(data);
  }
  if (scenario == "fault") even<<<3000, kThreads>>>(nullptr, 48);

  std::vector<unsigned> words(kWords);
  cudaMemcpy(words.data(), data, kWords * sizeof(unsigned), cudaMemcpyDeviceToHost);
  unsigned hash = 0;
  for (const unsigned word : words) hash = hash * 31 + word;
  printf("%x\n", hash);
}
