#include "arch/isa/lanewise.hpp"

#include "support/config.hpp"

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

}  // namespace

bool use_vector_path(const Config& config) { return config[kVectorize] && host_has_vectors(); }

}  // namespace heddle::isa
