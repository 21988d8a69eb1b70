#include "modules/dispatch/block_dispatcher.hpp"

#include <algorithm>

#include "modules/base/clock_domain.hpp"

namespace heddle {
namespace {

const IntegerParameter kLatency{"dispatch.latency",
                                145,
                                {1, 1 << 20},
                                "cycles",
                                "From the block dispatcher to an SM, and again back"};
const IntegerParameter kBlocksPerCycle{"dispatch.blocks_per_cycle",
                                       1,
                                       {1, 1024},
                                       "blocks",
                                       "Sent to SMs in a cycle, over the whole GPU"};

}  // namespace

BlockDispatcher::BlockDispatcher(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::issue),
      latency_(config()[kLatency]),
      blocks_per_cycle_(config()[kBlocksPerCycle]) {}

void BlockDispatcher::dispatch(const ActiveKernel* kernel, uint64_t blocks, unsigned blocks_per_sm,
                               Cycle now) {
  kernel_ = kernel;
  total_ = blocks;
  sent_ = done_ = 0;
  vacancies_.clear();
  const uint64_t first_wave = std::min(blocks, uint64_t{blocks_per_sm} * assignments.count());
  for (uint64_t i = 0; i < first_wave; ++i) vacancies_.push_back(i % assignments.count());
  wake_at(now);
}

void BlockDispatcher::tick(Cycle now) {
  completions.for_each_ready(now, [&](unsigned sm, Link<BlockDone>& link) {
    while (link.ready(now)) {
      link.pop(now);
      vacancies_.push_back(sm);
      if (++done_ == total_) flush(now);
    }
  });
  flushed.for_each_ready(now, [&](unsigned /*sm*/, Link<Flush>& link) {
    link.pop(now);
    if (--unflushed_ == 0) domain().stop_at(now + latency_);
  });
  const auto has_work = [&] { return sent_ < total_ && !vacancies_.empty(); };
  for (unsigned i = 0; i < blocks_per_cycle_ && has_work(); ++i, vacancies_.pop_front()) {
    assignments[vacancies_.front()].push(now, {sent_++, kernel_});
    ++blocks_;
  }
  if (has_work()) wake_at(now + 1);
}

void BlockDispatcher::flush(Cycle now) {
  unflushed_ = flushes.count();
  for (unsigned i = 0; i < unflushed_; ++i) flushes[i].push(now, {});
  if (unflushed_ == 0) domain().stop_at(now + latency_);
}

}  // namespace heddle
