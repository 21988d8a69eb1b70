#include "modules/memory/l1/l1_policies.hpp"

#include "modules/memory/cache/replacement_policy.hpp"
#include "modules/memory/l1/capacity.hpp"

namespace heddle {

const IntegerParameter kL1Ways{"l1.ways", 8, {1, 1024}, "lines", "Lines in each set"};

namespace {

const ChoiceParameter kReplacement{"l1.replacement", "lru", Registry<ReplacementPolicy>::choices,
                                   "Which line of a full L1 set is evicted"};
const ChoiceParameter kBypass{"l1.bypass", "none", Registry<BypassPolicy>::choices,
                              "Which loads that miss go on to L2 without a place in L1"};
const ChoiceParameter kPrefetcher{"l1.prefetcher", "none", Registry<Prefetcher>::choices,
                                  "Which lines L1 fetches before a load asks for them"};

/// A name without a policy, so that the cache need not ask.
template <class Kind>
struct None {
  explicit None(const char* help) {
    detail::add_entry(typeid(Kind), "none", help,
                      [](const Config& /*config*/) -> void* { return nullptr; });
  }
};

const None<BypassPolicy> kNoBypass{"Only those that the program marks"};
const None<Prefetcher> kNoPrefetcher{"No prefetching"};

}  // namespace

L1Policies::L1Policies(PolicyHost& sm) {
  const Config& config = sm.config();
  const Seat seat = cache_seat(config[kL1Size], config[kL1Ways]);
  replacement = sm.build<ReplacementPolicy>(config[kReplacement], seat);
  bypass = sm.build<BypassPolicy>(config[kBypass], seat);
  prefetcher = sm.build<Prefetcher>(config[kPrefetcher], seat);
}

}  // namespace heddle
