#include "modules/messages/streams.hpp"

#include "arch/reconvergence/policy.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

bool issues_two_paths(const Config& config) {
  return Registry<Reconvergence>::create(config[kReconvergencePolicy], config)->issues_two_paths();
}

}  // namespace

Streams::Streams(const Config& config)
    : warps_(warps_per_scheduler(config)), path_bits_(issues_two_paths(config) ? 1 : 0) {}

}  // namespace heddle
