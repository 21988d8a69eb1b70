// Stands between an L1 and its prefetcher: shows that the loads, queues what it wants, and counts
// what came of it. A full queue drops its oldest request.
#pragma once

#include <deque>
#include <heddle/cache.hpp>
#include <memory>
#include <unordered_map>
#include <vector>

#include "support/counter.hpp"
#include "support/policy_host.hpp"

namespace heddle {

class PrefetchQueue {
 public:
  PrefetchQueue(std::unique_ptr<Prefetcher> prefetcher, PolicyHost& sm, CounterSet& counters);
  PrefetchQueue(const PrefetchQueue&) = delete;
  PrefetchQueue& operator=(const PrefetchQueue&) = delete;

  bool empty() const { return waiting_.empty(); }
  /// It bears the name of the load that caused it.
  const CacheAccess& front() const { return waiting_.front(); }
  /// The cache has asked L2 for these of its sectors, which may be none.
  void pop(Sectors fetched);
  void drop_all();

 private:
  void observe(const CacheAccess& load, Sectors fetched, Sectors merged);
  void push(const CacheAccess& load, Prefetcher::Request request);

  const std::unique_ptr<Prefetcher> prefetcher_;
  const size_t capacity_;
  std::deque<CacheAccess> waiting_;
  std::unordered_map<Address, Sectors> unused_;  ///< By line: prefetched, and not yet loaded.
  std::vector<Prefetcher::Request> wanted_;

  Counter issued_;
  Counter useful_;
  Counter late_;
  Counter dropped_;
};

}  // namespace heddle
