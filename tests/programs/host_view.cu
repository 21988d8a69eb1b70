// Prints what the host parameters decide.
#include "check.cuh"

__global__ void nothing() {}

int main() {
  cudaDeviceProp device{};
  OK(cudaGetDeviceProperties(&device, 0));
  std::printf("sm_%d%d, %zu MiB\n", device.major, device.minor, device.totalGlobalMem >> 20);

  void* buffer = nullptr;
  std::printf("8 MiB: %s\n", cudaGetErrorName(cudaMalloc(&buffer, 8 << 20)));
  cudaGetLastError();
  nothing<<<1, 1, 20 << 10>>>();
  std::printf("20 KiB shared: %s\n", cudaGetLastError() == cudaSuccess ? "runs" : "refused");

  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaEventRecord(start));
  upload(std::vector<char>(1'000'000));
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  std::printf("1 MB: %.1f ms\n", milliseconds);
  return verdict();
}
