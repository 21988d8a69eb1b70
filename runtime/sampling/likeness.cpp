#include "runtime/sampling/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heddle {
namespace {

constexpr double kMixTolerance = 0.05;
constexpr double kTrafficTolerance = 0.08;
constexpr double kLengthTolerance = 0.15;
// For each operation. Less traffic than this holds up no GPU.
constexpr double kFewTouches = 0.02;
constexpr double kFewSectors = 0.05;
constexpr double kFewFreshLines = 0.01;

constexpr double kWeightOfNews = 0.5;

double apart(double a, double b, double floor = 0) {
  return std::fabs(a - b) / std::max({a, b, floor});
}

/// More or less of the same, as far as distance() looks.
Work resized(Work work, double operations) {
  const double factor = ratio(operations, work.operations);
  const auto scale = [&](uint64_t& count) {
    count = std::llround(static_cast<double>(count) * factor);
  };
  std::ranges::for_each(work.executions, scale);
  for (uint64_t* count :
       {&work.blocks, &work.operations, &work.memory.touches, &work.memory.sectors,
        &work.memory.fresh_lines, &work.memory.written_back})
    scale(*count);
  work.paths *= factor;
  return work;
}

}  // namespace

double mix_distance(std::span<const uint64_t> a, std::span<const uint64_t> b) {
  const double per_a = ratio(1, std::reduce(a.begin(), a.end()));
  const double per_b = ratio(1, std::reduce(b.begin(), b.end()));
  double sum = 0;
  for (size_t pc = 0; pc < a.size(); ++pc)
    sum += std::fabs(static_cast<double>(a[pc]) * per_a - static_cast<double>(b[pc]) * per_b);
  return sum / 2;
}

double distance(const Work& a, const Work& b) {
  const auto traffic = [&](uint64_t Trail::Counts::* count, double floor) {
    return apart(ratio(a.memory.*count, a.operations), ratio(b.memory.*count, b.operations),
                 floor) /
           kTrafficTolerance;
  };
  return std::max({mix_distance(a.executions, b.executions) / kMixTolerance,
                   traffic(&Trail::Counts::touches, kFewTouches),
                   traffic(&Trail::Counts::sectors, kFewSectors),
                   traffic(&Trail::Counts::fresh_lines, kFewFreshLines),
                   // These matter as a part of all that DRAM moves.
                   traffic(&Trail::Counts::written_back,
                           kFewFreshLines + 2 * ratio(a.memory.fresh_lines, a.operations)),
                   apart(ratio(a.paths, a.blocks), ratio(b.paths, b.blocks)) / kLengthTolerance});
}

Mixture nearest_mixture(const Work& work, const Work& first, const Work& second) {
  // By least squares.
  double product = 0;
  double square = 0;
  for (size_t pc = 0; pc < work.executions.size(); ++pc) {
    const auto part = [&](const Work& of) { return ratio(of.executions[pc], of.operations); };
    product += (part(work) - part(second)) * (part(first) - part(second));
    square += (part(first) - part(second)) * (part(first) - part(second));
  }
  const double share = square == 0 ? 1 : std::clamp(product / square, 0.0, 1.0);
  constexpr double kMany = 1e15;  // So that rounding is lost in them.
  Work mixture = resized(first, share * kMany);
  mixture += resized(second, (1 - share) * kMany);
  return {share, distance(work, mixture)};
}

void Sensitivity::learn(double distance, double expected, double measured) {
  // Close by, a miss is chance more than distance.
  const double miss = std::log(expected / measured) / std::max(distance, 1.0);
  squared_miss_ += kWeightOfNews * (miss * miss - squared_miss_);
}

double Sensitivity::miss_at(double distance) const { return std::sqrt(squared_miss_) * distance; }

}  // namespace heddle
