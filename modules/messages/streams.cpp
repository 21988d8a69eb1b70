#include "modules/messages/streams.hpp"

#include "arch/reconvergence/policy.hpp"
#include "modules/messages/machine.hpp"
#include "support/policy_host.hpp"

namespace heddle {
namespace {

bool issues_two_paths(const Config& config) {
  PolicyHost host(config);
  return host.build<Reconvergence>(config[kReconvergencePolicy])->issues_two_paths();
}

}  // namespace

Streams::Streams(const Config& config)
    : warps_(warps_per_scheduler(config)), path_bits_(issues_two_paths(config) ? 1 : 0) {}

}  // namespace heddle
