// Programs that go wrong or end abruptly, and one to select and capture launches from. The first
// argument chooses.
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdlib>
#include <string>

#include "check.cuh"

namespace demo {

template <int kAmount>
__global__ void add(int* data) {
  data[threadIdx.x] += kAmount;
}

}  // namespace demo

__global__ void poke(int* data, long index) { data[index + threadIdx.x] = 1; }
__global__ void insist(int value) { assert(value == 1); }

__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) __nanosleep(10);
}

struct Node {
  int value;
  Node* next;
};

struct Walk {
  float scale;
  const Node* head;
};

__constant__ int bias;

__global__ void walk(Walk request, char step, float* out) {
  for (const Node* node = request.head; node != nullptr; node = node->next) {
    *out += request.scale * node->value + bias + step;
  }
}

void report(const char* when, cudaError_t error) {
  std::printf("%s: %s\n", when, cudaGetErrorName(error));
}

void several_launches(int* data) {
  for (int i = 0; i < 3; ++i) demo::add<2><<<1, 4>>>(data);
  const int hundred = 100;
  cudaMemcpyToSymbol(bias, &hundred, sizeof hundred);
  static Node on_host = {3, nullptr};
  cudaHostRegister(&on_host, sizeof on_host, cudaHostRegisterMapped);
  float* out = upload(std::vector<float>{1});
  walk<<<1, 1>>>({0.5F, upload(std::vector<Node>{{5, &on_host}})}, -1, out);
  std::printf("%d %g\n", download(data, 1)[0], download(out, 1)[0]);
}

int main(int /*count*/, char** arguments) {
  const std::string scenario = arguments[1];
  int* data = upload(std::vector<int>(4));
  int* neighbour = upload(std::vector<int>(64));
  if (scenario == "nothing") return 0;
  if (scenario == "launches") {
    several_launches(data);
    return 0;
  }
  demo::add<1><<<1, 4>>>(data);
  if (scenario == "exit") std::exit(7);
  if (scenario == "_exit") _exit(8);
  if (scenario == "abort") std::abort();
  if (scenario == "interrupt") std::raise(SIGINT);
  if (scenario == "far") poke<<<1, 1>>>(data, 1L << 34);
  if (scenario == "assert") insist<<<1, 1>>>(2);
  if (scenario == "hang") wait_for<<<1, 1>>>(neighbour);
  if (scenario == "near") {
    for (int i = 0; i < 2; ++i) poke<<<1, 128>>>(data, 0);
    std::printf("neighbour %s\n",
                download(neighbour, 64) == std::vector<int>(64) ? "intact" : "hit");
  }
  report("sync", cudaDeviceSynchronize());
  cudaGetLastError();
  report("later", cudaMalloc(&data, 4));
  cudaDeviceReset();
  report("after reset", cudaMalloc(&data, 4));
}
