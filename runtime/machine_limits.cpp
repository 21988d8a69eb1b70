// Each parameter has its range, but the host's memory goes with their products.
#include <fmt/format.h>

#include "arch/program/widths.hpp"
#include "modules/messages/machine.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr uint64_t kMaxSchedulers = 1 << 14;
constexpr uint64_t kMaxWarps = 1 << 21;
constexpr uint64_t kMaxCacheBytes = uint64_t{16} << 30;

void check_schedulers(const Config& config) {
  const uint64_t schedulers = config[kSmCount] * config[kSchedulersPerSm];
  if (schedulers <= kMaxSchedulers) return;
  config.reject(
      {&kSmCount, &kSchedulersPerSm},
      fmt::format("gpu.sm_count and sm.schedulers make {} schedulers, past the limit of {}",
                  format_count(schedulers), format_count(kMaxSchedulers)));
}

void check_warps(const Config& config) {
  const uint64_t warps = config[kSmCount] * config[kMaxThreadsPerSm] / config[kWarpWidth];
  if (warps <= kMaxWarps) return;
  config.reject(
      {&kSmCount, &kMaxThreadsPerSm, &kWarpWidth},
      fmt::format("gpu.sm_count, sm.max_threads and warp.width make {} warps, past the limit of {}",
                  format_count(warps), format_count(kMaxWarps)));
}

void check_caches(const Config& config) {
  const Parameter* code = Parameter::find("fetch.cache_size");
  const Parameter* constant = Parameter::find("constant_cache.size");
  const Parameter* uniform = Parameter::find("uniform_cache.size");
  const Parameter* l1 = Parameter::find("l1.size");
  const Parameter* l2 = Parameter::find("l2.size");
  const auto size = [&](const Parameter* cache) {
    return std::get<uint64_t>(config.value(*cache));
  };
  const uint64_t per_sm =
      config[kSchedulersPerSm] * size(code) + size(constant) + size(uniform) + size(l1);
  const uint64_t bytes = config[kSmCount] * per_sm + size(l2);
  if (bytes <= kMaxCacheBytes) return;
  config.reject(
      {&kSmCount, &kSchedulersPerSm, code, constant, uniform, l1, l2},
      fmt::format("the caches of {} and the L2 hold {} MiB together, past the limit of {}",
                  format_count(config[kSmCount], "SM"), format_count(bytes >> 20),
                  format_bytes(kMaxCacheBytes)));
}

const ConfigRule kSchedulersFit{check_schedulers};
const ConfigRule kWarpsFit{check_warps};
const ConfigRule kCachesFit{check_caches};

}  // namespace
}  // namespace heddle
