#include "runtime/sampling/launch_kinds.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/sampling/likeness.hpp"

namespace heddle {
namespace {

constexpr size_t kMostKinds = 128;
constexpr double kSizeTolerance = 0.1;
/// A kind stands for launches as far away as it is expected to miss by this, up to a limit.
constexpr double kTolerableMiss = 0.025;
constexpr double kFarthest = 5;
constexpr uint64_t kFirstGap = 12;
constexpr uint64_t kLongestGap = 4096;
constexpr double kNearMiss = 0.02;
constexpr double kWideMiss = 0.05;
/// What two launches that did the very same work are taken to differ by, until they are compared.
constexpr double kUsualMiss = 0.015;
/// The mean of a kind forgets older measurements, so that it follows a drift. Where like launches
/// differ by chance it takes more of them, and soon, to bring the standard error of the run down to
/// this.
constexpr double kErrorOfMean = 0.008;
constexpr unsigned kFewestAveraged = 4;
constexpr unsigned kMostAveraged = 12;
/// By one launch, as a fraction of it.
constexpr double kMostRepaid = 0.03;

uint64_t next_gap(uint64_t gap, double miss) {
  if (miss <= kNearMiss) return std::min(3 * gap + 1, kLongestGap);
  return miss > kWideMiss ? gap / 2 : gap;
}

Growth growth(const LaunchShape& model, const LaunchShape& launch) {
  Growth logs{};
  std::ranges::transform(launch.sizes(), model.sizes(), logs.begin(),
                         [](double to, double from) { return std::log(to / from); });
  return logs;
}

double distance(const LaunchShape& a, const LaunchShape& b) {
  if (a.threads_per_block != b.threads_per_block || a.wave != b.wave) return INFINITY;
  const auto [least, most] = std::ranges::minmax(growth(a, b));
  const double by_size = std::max(most, -least) / kSizeTolerance;
  return by_size > 2 * kFarthest ? INFINITY : std::max(by_size, distance(a.work, b.work));
}

}  // namespace

std::array<double, 3> LaunchShape::sizes() const {
  const double later_waves = static_cast<double>(ceil_div(work.blocks, wave) - 1);
  return {static_cast<double>(work.operations),
          ratio(ceil_div(work.blocks, sms) * work.operations, work.blocks),
          static_cast<double>(work.longest_path) + later_waves * ratio(work.paths, work.blocks)};
}

LaunchKinds::Kind* LaunchKinds::nearest(const LaunchShape& launch) {
  Kind* found = nullptr;
  double least = 2 * kFarthest;
  for (Kind& kind : kinds_) {
    const double apart = distance(kind.shape, launch);
    if (apart <= least) std::tie(found, least) = std::pair(&kind, apart);
  }
  if (found != nullptr) found->last_use = ++launches_;
  return found;
}

bool LaunchKinds::stands_for(const Kind& kind, const LaunchShape& launch, double leeway) const {
  const double apart = distance(kind.shape, launch);
  return apart <= kFarthest && sensitivity_.miss_at(apart) <= leeway * kTolerableMiss;
}

double LaunchKinds::usual_miss() const {
  return std::sqrt((squared_misses_ + kUsualMiss * kUsualMiss) / (checks_ + 1));
}

Estimate LaunchKinds::scale(const Kind& kind, const LaunchShape& launch) const {
  const Growth logs = growth(kind.shape, launch);
  Estimate cost = kind.cost.scaled(std::exp(logs[0]), law_.factor(logs));
  const double error =
      std::hypot(usual_miss() * (1 + 1 / std::sqrt(std::max(kind.measurements, 1U))),
                 2 * sensitivity_.miss_at(distance(kind.shape, launch)));
  cost.error = std::hypot(cost.error, error * cost.cycles);
  return cost;
}

std::optional<Estimate> LaunchKinds::estimate(const LaunchShape& launch, double leeway) {
  Kind* kind = nearest(launch);
  if (kind == nullptr || kind->left == 0 || !stands_for(*kind, launch, leeway)) return std::nullopt;
  --kind->left;
  const Estimate cost = scale(*kind, launch);
  const double most = std::min(usual_miss(), kMostRepaid);
  const double repaid = std::clamp(kind->owed / cost.cycles, -most, most);
  kind->owed -= repaid * cost.cycles;
  kind->charged += cost.cycles;
  return repaid == 0 ? cost : cost.scaled(1, 1 + repaid);
}

void LaunchKinds::learn_first(const LaunchShape& launch, const Estimate& measured) {
  add(launch, measured, kFirstGap);
  kinds_.back().measurements = 0;
}

void LaunchKinds::learn(const LaunchShape& launch, const Estimate& measured, double leeway,
                        double share) {
  Kind* kind = nearest(launch);
  if (kind == nullptr) return add(launch, measured, kFirstGap);
  const bool is_of_kind = stands_for(*kind, launch, leeway);
  const double apart = distance(kind->shape, launch);
  const double expected = scale(*kind, launch).cycles;
  const uint64_t gap = next_gap(kind->gap, std::fabs(expected / measured.cycles - 1) / leeway);
  law_.learn(growth(kind->shape, launch), measured.cycles / kind->cost.cycles);
  if (is_of_kind && apart < 1) return renew(*kind, launch, measured, expected, gap, share);
  sensitivity_.learn(apart, expected, measured.cycles);
  // Work that changes from launch to launch is followed as one kind would be.
  add(launch, measured, kind->left == 0 ? std::max(gap, kFirstGap) : kFirstGap);
}

void LaunchKinds::add(const LaunchShape& launch, const Estimate& measured, uint64_t gap) {
  if (kinds_.size() == kMostKinds)
    kinds_.erase(std::ranges::min_element(kinds_, {}, &Kind::last_use));
  kinds_.push_back({launch, measured, 1, gap, gap, ++launches_});
}

void LaunchKinds::renew(Kind& kind, const LaunchShape& launch, const Estimate& measured,
                        double expected, uint64_t gap, double share) {
  squared_misses_ += std::pow(expected / measured.cycles - 1, 2);
  ++checks_;
  const auto wanted = static_cast<unsigned>(
      std::min<double>(std::ceil(share * std::pow(usual_miss() / kErrorOfMean, 2)), kMostAveraged));
  const unsigned most = std::max(wanted, kFewestAveraged);
  if (kind.measurements >= most) kind.charged = 0;  // The mean now follows a drift.
  kind.measurements = std::min(kind.measurements + 1, most);
  const bool wants_more = kind.measurements > 1 && kind.measurements < wanted;
  kind.left = kind.gap = wants_more ? std::min(gap, kFirstGap) : gap;
  const double mean = expected + (measured.cycles - expected) / kind.measurements;
  const double shortfall = kind.charged * (mean / expected - 1);
  kind.owed += shortfall;
  kind.charged += shortfall;
  kind.shape = launch;
  kind.cost = measured.scaled(1, mean / measured.cycles);
}

}  // namespace heddle
