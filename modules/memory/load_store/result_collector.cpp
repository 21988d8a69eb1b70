#include "modules/memory/load_store/result_collector.hpp"

#include <algorithm>

namespace heddle {
namespace {

const Metric kMeanLatency{"global_memory.mean_latency", "cycles",
                          "The mean latency of a warp-wide global load", "global_memory.loads",
                          [](const Statistics& s) {
                            return s.ratio("global_memory.load_cycles", "global_memory.loads");
                          }};

}  // namespace

[[gnu::flatten]] void ResultCollector::tick(Cycle now) {
  completions.for_each_ready(now, [&](unsigned /*index*/, Link<Completion>& link) {
    while (link.ready(now)) collect(link.pop(now), now);
  });
}

void ResultCollector::collect(const Completion& completion, Cycle now) {
  PendingAccess& access = *completion.access;
  InFlight& message = access.message;
  const DataSource source = std::max(message.source, completion.source);
  access.parts -= completion.parts;
  if (access.parts != 0) {
    message.source = source;
    return;
  }

  results[message.scheduler].push(now, message).source = source;
  if (access.is_global_load) {
    const Cycle latency = now - access.accepted + 1 + message.head_start;
    bill(message.account);
    ++loads_;
    load_cycles_ += latency;
    latencies_.add(latency / kBinCycles);
  }
  pending_.give_back(access);
}

}  // namespace heddle
