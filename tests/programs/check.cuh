// Each test program checks itself with these, and ends with `return verdict();`.
#pragma once

#include <cstdio>
#include <vector>

inline int failures = 0;

#define CHECK(condition) \
  ((condition) ? 0 : (++failures, std::printf("%s:%d: %s\n", __FILE__, __LINE__, #condition)))
#define OK(call) CHECK((call) == cudaSuccess)

inline int verdict() {
  OK(cudaDeviceSynchronize());
  std::puts(failures == 0 ? "PASS" : "FAIL");
  return failures;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* device = nullptr;
  OK(cudaMalloc(&device, values.size() * sizeof(T)));
  OK(cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T>
std::vector<T> download(const T* device, size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}
