// The inputs and expected results of a bundled workload come from plain C++ that the build runs,
// and never from the simulator:
//
//   const Reference kSaxpy{"saxpy", [](const Folder& folder) { folder.write("x.bin", x); }};
//
// The workload file then names the data as bundled:saxpy/x.bin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace heddle::workloads {

/// Where one workload's data goes.
class Folder {
 public:
  explicit Folder(const char* path) : path_(path) {}

  template <class T>
  void write(const char* file, const std::vector<T>& values) const {
    write(file, values.data(), values.size() * sizeof(T));
  }

 private:
  void write(const char* file, const void* data, size_t bytes) const;

  const char* path_;
};

struct Reference {
  Reference(const char* workload, void (*compute)(const Folder&));
};

/// The values element(0) to element(count - 1).
template <class T, class Function>
std::vector<T> tabulate(int count, Function element) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(element(i));
  return values;
}

/// The linear congruential generator that the CUDA programs use for their own inputs.
class Random {
 public:
  explicit Random(uint32_t seed = 1) : state_(seed) {}

  uint32_t next() { return state_ = state_ * 1664525U + 1013904223U; }

 private:
  uint32_t state_;
};

}  // namespace heddle::workloads
