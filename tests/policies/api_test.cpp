// What the API gives a policy of each kind, and what it does with one that misbehaves.
#include <gmock/gmock.h>

#include <heddle/cache.hpp>
#include <heddle/dispatch.hpp>
#include <heddle/dram.hpp>
#include <heddle/operands.hpp>
#include <heddle/scheduler.hpp>
#include <heddle/shuffle.hpp>
#include <set>

#include "arch/reconvergence/path_stack.hpp"
#include "tests/harness/issue_log.hpp"
#include "tests/policies/workout.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

enum class Manner { good, throws, picks_wrongly, declines };

/// What the spies are told and what they saw. They run on one thread.
struct Notebook {
  Manner manner = Manner::good;
  std::vector<Requester> askers;
  std::vector<CacheAccess> loads;
  std::set<std::pair<unsigned, unsigned>> seats;
} notebook;

/// The part that the spies of all kinds have in common.
template <class Kind>
class Spy : public Kind {
 public:
  using Kind::Kind;

 protected:
  /// Returns `good`, unless it is to misbehave.
  size_t answer(const Requester& who, size_t good = 0) const {
    if (notebook.manner == Manner::throws) throw std::runtime_error("out of ideas");
    ++questions_;
    notebook.askers.push_back(who);
    notebook.seats.emplace(this->seat().sm, this->seat().index);
    return notebook.manner == Manner::picks_wrongly ? 999 : good;
  }
  size_t answer(const CacheAccess& access) const {
    if (access.kind != CacheAccess::Kind::load) return 0;
    notebook.loads.push_back(access);
    return answer(access.who);
  }

 private:
  PolicyCounter questions_{"spy.questions", "calls", "Decisions"};
};

struct Scheduler final : Spy<WarpScheduler> {
  size_t pick(const ReadyWarps& ready) override {
    return notebook.manner == Manner::declines ? kDecline : answer(ready.who(0));
  }
};
struct Dispatcher final : Spy<DispatchPolicy> {
  std::optional<BlockPlacement> pick(const DispatchView& view) override {
    if (notebook.manner == Manner::declines) return std::nullopt;
    // The last block first.
    const uint64_t block = view.blocks_left - 1;
    return BlockPlacement{answer({.block = block, .launch = view.launch}, block),
                          view.longest_free};
  }
};
struct Stack final : Spy<PathStack> {
  using Spy::Spy;
  bool issues_two_paths() const override { return true; }
  Path second_path() const override {
    answer(who());
    return {};
  }
};
struct Network final : Spy<ShuffleTopology> {
  using Spy::Spy;
  unsigned passes(const LanePattern& pattern) const override {
    return pattern.who.warp == kNobody || answer(pattern.who) == 0 ? 1 : 0;
  }
  uint64_t crosspoints() const override { return 0; }
};
struct Arbiter final : Spy<OperandArbiter> {
  size_t pick(std::span<const OperandRequest> waiting, unsigned /*bank*/,
              Cycle /*cycle*/) override {
    return answer(waiting[0].who);
  }
};
struct Replacement final : Spy<ReplacementPolicy> {
  Rank on_insert() override { return 0; }
  unsigned victim(std::span<Rank> /*set*/) override { return answer(access()); }
};
struct Bypass final : Spy<BypassPolicy> {
  bool bypasses(const CacheAccess& load, bool /*must_wait*/) override { return answer(load) == 0; }
};
struct Ahead final : Spy<Prefetcher> {
  void observe(const CacheAccess& load, Found /*found*/, std::vector<Request>& wanted) override {
    wanted.push_back({~answer(load)});
  }
};
struct Dram final : Spy<DramScheduler> {
  size_t pick(const DramQueueView& queue) override { return answer(queue.origin(0).access); }
};

const AddScheduler<Scheduler> kScheduler{"spy", kForTheTest};
const Registry<DispatchPolicy>::Add<Dispatcher> kDispatcher{"spy", kForTheTest};
const Registry<Reconvergence>::Add<Stack> kStack{"spy", kForTheTest};
const Registry<ShuffleTopology>::Add<Network> kNetwork{"spy", kForTheTest};
const Registry<OperandArbiter>::Add<Arbiter> kArbiter{"spy", kForTheTest};
const Registry<ReplacementPolicy>::Add<Replacement> kReplacement{"spy", kForTheTest};
const Registry<BypassPolicy>::Add<Bypass> kBypass{"spy", kForTheTest};
const Registry<Prefetcher>::Add<Ahead> kAhead{"spy", kForTheTest};
const Registry<DramScheduler>::Add<Dram> kDram{"spy", kForTheTest};

Workout spy_on(const std::string& key, Manner manner = Manner::good,
               const Settings& settings = {}) {
  notebook = {};
  notebook.manner = manner;
  return Workout(Settings{key + "=spy"} + settings);
}

class EveryKind : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Spies, EveryKind,
                         testing::ValuesIn(std::vector<std::string>(kPolicyKeys.begin(),
                                                                    kPolicyKeys.end())),
                         [](const auto& key) {
                           return key.param.substr(0, key.param.find('.')) + "_" +
                                  key.param.substr(key.param.find('.') + 1);
                         });

TEST_P(EveryKind, SeesWhoAsksAndCounts) {
  const Workout run = spy_on(GetParam());
  EXPECT_EQ(run.sums, Workout::expected_sums());
  EXPECT_EQ(run.result.statistics["policy.spy.questions"], notebook.askers.size());
  std::set<uint64_t> blocks;
  for (const Requester& who : notebook.askers) {
    blocks.insert(who.block);
    ASSERT_EQ(who.launch, 2);
    if (GetParam() == "dispatch.policy") continue;
    ASSERT_LT(who.sm, 2);
    ASSERT_LT(who.warp, 2 * Workout::kWarps);
    ASSERT_EQ(who.warp % Workout::kWarps, who.warp_in_block);
    ASSERT_NE(who.pc, kNoPc);
  }
  EXPECT_EQ(blocks.size(), Workout::kBlocks);
  for (const CacheAccess& load : notebook.loads) {
    const uint64_t warp = load.who.block * Workout::kWarps + load.who.warp_in_block;
    ASSERT_EQ(load.who.pc, Workout::kLoad);
    ASSERT_EQ((load.address - run.table) % Workout::kRowBytes,
              warp * 1024 + uint64_t{load.part} * 128);
    ASSERT_LT(load.cycle, run.result.statistics["cycles"]);
  }
}

TEST_P(EveryKind, HasAnInstanceForEachUnit) {
  const std::map<std::string, size_t> units = {{"scheduler.policy", 4},
                                               {"register_file.arbiter", 4},
                                               {"dispatch.policy", 1},
                                               {"reconvergence.policy", 16}};
  spy_on(GetParam());
  EXPECT_EQ(notebook.seats.size(), units.contains(GetParam()) ? units.at(GetParam()) : 2);
}

TEST_P(EveryKind, IsBlamedForWhatItThrows) {
  EXPECT_THAT([&] { spy_on(GetParam(), Manner::throws); },
              ThrowsMessage<InputError>(HasSubstr(" failed: out of ideas")));
}

TEST(Misbehaviour, AnAnswerThatCannotBeIsRefused) {
  for (const auto& [key, cause] : std::map<std::string, std::string>{
           {"scheduler.policy", "the scheduler named warp 999 among"},
           {"dispatch.policy", "block 999, which is not waiting"},
           {"shuffle.topology", "0 passes"},
           {"register_file.arbiter", "the operand arbiter picked 999"},
           {"l1.replacement", "the replacement policy picked 999 among 4"},
           {"dram.scheduler", "the DRAM scheduler picked 999"}}) {
    const std::string& kind = key;
    EXPECT_THAT([&] { spy_on(kind, Manner::picks_wrongly); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(Misbehaviour, APolicyThatAlwaysDeclinesIsAHang) {
  for (const std::string key : {"scheduler.policy", "dispatch.policy"}) {
    const Workout run = spy_on(key, Manner::declines, {"gpu.decline_limit=5000"});
    ASSERT_TRUE(run.result.fault) << key;
    EXPECT_EQ(run.result.fault->kind(), FaultKind::deadlock);
    EXPECT_THAT(run.result.fault->what(),
                HasSubstr("hang: " + key + "=spy has declined for 5,000 cycles"));
    EXPECT_THAT(run.result.statistics["cycles"],
                testing::AllOf(testing::Gt(5000), testing::Lt(10000)));
  }
}

TEST(Misbehaviour, APrefetchOfNoMemoryIsDropped) {
  const Workout run = spy_on("l1.prefetcher");
  EXPECT_EQ(run.result.statistics["l1.prefetch.dropped"], notebook.loads.size());
}

/// Lets only warp 0 issue, and others once that has exited.
struct FirstAlone final : WarpScheduler {
  FirstAlone() {
    on<event::WarpExit>([this](const event::WarpExit& /*exit*/) { is_open = true; });
  }
  size_t pick(const ReadyWarps& ready) override {
    return is_open || ready.slot(0) == 0 ? 0 : kDecline;
  }
  bool is_open = false;
};
const AddScheduler<FirstAlone> kFirstAlone{"first_alone", kForTheTest};

TEST(Declining, CostsThrottledSlotsInEitherSlotOfACycle) {
  // Warp 1 is ready from cycle 6, after which warp 0 has two operations left.
  const std::string body = "add.u32 %r1, %r1, 1; add.u32 %r1, %r1, 1; ret;";
  const IssueLog one(body, {"scheduler.policy=first_alone"}, {.grid = {}, .block = {64}});
  const Cycle opened = one.cycles_at(0)[1];
  EXPECT_EQ(one.stalls("throttled"), opened - 6 - 2);
  const IssueLog two(body, {"scheduler.policy=first_alone", "scheduler.issue_width=2"},
                     {.grid = {}, .block = {64}});
  EXPECT_EQ(two.stalls("throttled"), 2 * (two.cycles_at(0)[1] - 6) - 2);
}

TEST(Declining, IsNoHangWhileAWarpSleeps) {
  const IssueLog run("nanosleep.u32 20000; ret;",
                     {"scheduler.policy=first_alone", "gpu.decline_limit=1000"},
                     {.grid = {}, .block = {64}});
  EXPECT_EQ(run.issues.size(), 4);
}

TEST(Declining, ASpinnerDoesNotGiveWayToAWarpThatIsHeldBack) {
  const IssueLog run(R"(
      ld.param.u64 %rd1, [a];
    POLL: ld.volatile.global.u32 %r1, [%rd1]; add.u32 %r2, %r2, 1; add.u32 %r2, %r2, %r1;
      setp.lt.u32 %p1, %r2, 200; @%p1 bra POLL;
      ret;)",
                     {"scheduler.policy=first_alone"}, {.grid = {}, .block = {64}});
  EXPECT_EQ(run.cycles_at(1).size(), 400);
}

/// Counts every event of its SM.
struct Listener final : Policy {
  Listener() {
    count<event::LaunchStart>(launches);
    count<event::WarpStart>(starts);
    count<event::WarpExit>(exits);
    count<event::Issue>(issues);
    count<event::BarrierArrival>(arrivals);
    count<event::Invalidation>(invalidations);
    on<event::BarrierRelease>(
        [this](const auto& release) { releases += release.who.pc == Workout::kBarrier; });
    on<event::Hit>([this](const auto& hit) { hits += std::popcount(hit.access.sectors); });
    on<event::Miss>([this](const auto& miss) { misses += std::popcount(miss.fetched); });
    on<event::Eviction>(
        [this](const auto& eviction) { evictions += eviction.owner.set == eviction.cause.set; });
  }
  template <class Event>
  void count(const PolicyCounter& counter) {
    on<Event>([&counter](const Event& /*event*/) { ++counter; });
  }

  PolicyCounter launches{"heard.launches", "", ""}, starts{"heard.starts", "", ""},
      exits{"heard.exits", "", ""}, issues{"heard.issues", "", ""},
      arrivals{"heard.arrivals", "", ""}, releases{"heard.releases", "", ""},
      hits{"heard.hits", "", ""}, misses{"heard.misses", "", ""},
      evictions{"heard.evictions", "", ""}, invalidations{"heard.invalidations", "", ""};
};
struct ListeningScheduler final : WarpScheduler {
  size_t pick(const ReadyWarps& ready) override { return ready.oldest(); }
  Listener& listener = shared<Listener>();
};
struct ListeningBypass final : BypassPolicy {
  bool bypasses(const CacheAccess& /*load*/, bool /*must_wait*/) override { return false; }
  Listener& listener = shared<Listener>();
};
const AddScheduler<ListeningScheduler> kListeningScheduler{"listening", kForTheTest};
const Registry<BypassPolicy>::Add<ListeningBypass> kListeningBypass{"listening", kForTheTest};

TEST(Events, ReachTheOneStateThatAnSmsPoliciesShareAndChangeNothing) {
  const Settings one_set{"l1.ways=512", "l1.size=64KiB"};
  const Statistics heard =
      Workout(one_set + Settings{"scheduler.policy=listening", "l1.bypass=listening"})
          .result.statistics;
  constexpr unsigned kAllWarps = Workout::kBlocks * Workout::kWarps;
  EXPECT_EQ(heard["policy.heard.launches"], 2);
  EXPECT_EQ(heard["policy.heard.invalidations"], 2);
  EXPECT_EQ(heard["policy.heard.starts"], kAllWarps);
  EXPECT_EQ(heard["policy.heard.exits"], kAllWarps);
  EXPECT_EQ(heard["policy.heard.issues"], heard["issue_slots.issued"]);
  EXPECT_EQ(heard["policy.heard.arrivals"], kAllWarps * Workout::kTrips);
  EXPECT_EQ(heard["policy.heard.releases"], kAllWarps * Workout::kTrips);
  // Each of three rows is read twice, a sector by each thread, and all fits.
  EXPECT_EQ(heard["policy.heard.misses"], 3 * Workout::kThreads);
  EXPECT_EQ(heard["policy.heard.hits"], 3 * Workout::kThreads);
  EXPECT_EQ(heard["policy.heard.evictions"], 0);
  EXPECT_EQ(heard["cycles"],
            Workout(one_set + Settings{"scheduler.policy=oldest"}).result.statistics["cycles"]);
}

TEST(Events, EveryLineButTheLastOfACacheOfOneIsEvicted) {
  const Statistics heard =
      Workout({"scheduler.policy=listening", "l1.ways=1", "l1.size=128"}).result.statistics;
  // A warp loads eight lines in each trip, and stores one.
  EXPECT_EQ(heard["policy.heard.evictions"],
            Workout::kBlocks * Workout::kWarps * (8 * Workout::kTrips + 1) - 2);
}

struct Latecomer final : WarpScheduler {
  size_t pick(const ReadyWarps& /*ready*/) override {
    on<event::Hit>([](const event::Hit& /*hit*/) {});
    return 0;
  }
};
const AddScheduler<Latecomer> kLatecomer{"latecomer", kForTheTest};

TEST(Misbehaviour, SubscribingLateAndStrayCountersAreRefused) {
  EXPECT_THAT([] { Workout({"scheduler.policy=latecomer"}); },
              ThrowsMessage<InputError>(HasSubstr("on() only while its GPU builds it")));
  EXPECT_THAT([] { PolicyCounter("cycles", "", ""); },
              ThrowsMessage<InputError>(HasSubstr("SECTION.NAME")));
  EXPECT_THAT([] { PolicyCounter("a.b", "", ""); },
              ThrowsMessage<InputError>(HasSubstr("member of a policy")));
}

}  // namespace
}  // namespace heddle::test
