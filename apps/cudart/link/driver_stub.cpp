// libcuda.so.1. Many programs link against the driver without calling it, and this lets them load.
// A call means the driver API, or NVIDIA's runtime hidden in a library or behind a script.
#include <cstdio>
#include <cstdlib>

namespace {

[[noreturn]] void stop() {
  std::fputs(
      "heddle: error: the program called NVIDIA's driver, which is not simulated. If it has the "
      "CUDA runtime linked in statically, rebuild it with -cudart shared, or use 'heddle nvcc' in "
      "place of nvcc\n",
      stderr);
  std::fflush(nullptr);
  std::_Exit(2);
}

}  // namespace

extern "C" {
void cuInit() { stop(); }
void cuDriverGetVersion() { stop(); }
void cuGetProcAddress() { stop(); }
void cuGetProcAddress_v2() { stop(); }
}
