#include "modules/memory/cache/geometry.hpp"

#include <fmt/format.h>

#include "modules/memory/messages/line_request.hpp"

namespace heddle {

void require_one_set(const Config& config, const IntegerParameter& size,
                     const IntegerParameter& ways, const IntegerParameter* parts) {
  const uint64_t least = config[ways] * kLineBytes * (parts != nullptr ? config[*parts] : 1);
  if (config[size] >= least) return;
  const std::string in_each =
      parts != nullptr ? fmt::format(" in each of {} ({})", parts->key(), config[*parts]) : "";
  config.reject(
      {&size, &ways, parts != nullptr ? parts : &ways},
      fmt::format("{} is {} bytes, but one set of {} ({}) lines of {} bytes{} takes {}", size.key(),
                  config[size], ways.key(), config[ways], kLineBytes, in_each, least));
}

}  // namespace heddle
