#include "arch/isa/lanewise.hpp"

#include "support/config.hpp"

#include "arch/program/widths.hpp"

namespace heddle::isa {
namespace {

const FlagParameter kVectorize{
    "simulator.vectorize", true,
    "Compute with the host's vector instructions if it has them. Results are the same without"};

bool host_has_vectors() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

bool host_has_wide_vectors() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq");
#else
  return false;
#endif
}

}  // namespace

bool use_wide_path(const Config& config) {
  return use_vector_path(config) && config[kWarpWidth] == kUsualWidth && host_has_wide_vectors();
}

bool use_vector_path(const Config& config) { return config[kVectorize] && host_has_vectors(); }

}  // namespace heddle::isa
