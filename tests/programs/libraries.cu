// Thrust and CUB, whose dispatch asks the runtime much and whose kernels wait for one another.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "check.cuh"

int main() {
  constexpr int kCount = 20000;
  std::vector<unsigned> host(kCount);
  for (int i = 0; i < kCount; ++i) host[i] = i * 2654435761U >> 8;

  thrust::device_vector<unsigned> device(host.begin(), host.end());
  unsigned* data = thrust::raw_pointer_cast(device.data());
  CHECK(thrust::reduce(device.begin(), device.end()) ==
        std::accumulate(host.begin(), host.end(), 0U));
  thrust::sort(device.begin(), device.end());
  std::sort(host.begin(), host.end());
  CHECK(download(data, kCount) == host);

  size_t bytes = 0;
  OK(cub::DeviceScan::InclusiveSum(nullptr, bytes, data, data, kCount));
  OK(cub::DeviceScan::InclusiveSum(upload(std::vector<char>(bytes)), bytes, data, data, kCount));
  std::partial_sum(host.begin(), host.end(), host.begin());
  CHECK(download(data, kCount) == host);
  return verdict();
}
