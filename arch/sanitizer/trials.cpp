#include "arch/sanitizer/trials.hpp"

namespace heddle::sanitizer {
namespace {

/// The extremes of integers and floats.
constexpr std::array<Word, 6> kPatterns = {0, ~Word{0}, 1, 0x7fff'ffff, 0x8000'0000, 0x7f80'0000};
/// Fillings with another source's value, without which a test for equality would never pass.
constexpr unsigned kBorrowings = 4;
constexpr unsigned kScrambles = 10;
constexpr unsigned kTrialCount = kPatterns.size() + kBorrowings + kScrambles;

Word scramble(uint64_t seed) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  seed *= kGoldenRatio;
  return static_cast<Word>((seed ^ seed >> 29) * kGoldenRatio >> 32);
}

Word filling(const Context& context, unsigned trial, unsigned source, unsigned lane) {
  if (trial < kPatterns.size()) return kPatterns[trial];
  const Operation& op = *context.operation;
  const unsigned distance = trial - kPatterns.size() + 1;
  if (distance <= kBorrowings) return context.source((source + distance) % op.source_count)[lane];
  // It goes by the row, so that a register which is named twice has one value.
  return scramble((uint64_t{op.rows[source].index()} * kMaxLanes + lane) * kTrialCount + trial);
}

}  // namespace

void Trials::prepare(const Operation& operation) {
  source_count_ = operation.source_count;
  const unsigned count = source_count_ + operation.destination_count;
  while (rows_.size() < count) rows_.emplace_back(Row::Kind::general, rows_.size());
  values_.assign(count, {});
  undefined_.assign(count, {});
}

void Trials::fill_sources(const Context& context, unsigned trial) {
  for (unsigned row = 0; row < source_count_; ++row) {
    for (const unsigned lane : context.members) {
      const Word free = undefined_[row].lanes[lane];
      if (free == 0) continue;
      Word& value = values_[row].lanes[lane];
      value = (value & ~free) | (filling(context, trial, row, lane) & free);
    }
  }
}

void Trials::run(const Context& context) {
  Operation operation = *context.operation;
  operation.rows = rows_.data();
  Context copy = context;
  copy.operation = &operation;
  copy.stride = kMaxLanes;
  copy.pools = {values_.front().lanes.data()};
  copy.footprint = nullptr;

  for (unsigned row = 0; row < source_count_; ++row) {
    for (const unsigned lane : context.members)
      values_[row].lanes[lane] = context.source(row)[lane];
  }
  operation.handler(copy);
  actual_ = values_;
  for (unsigned trial = 0; trial < kTrialCount; ++trial) {
    fill_sources(context, trial);
    operation.handler(copy);
    for (size_t row = source_count_; row < values_.size(); ++row) {
      for (const unsigned lane : context.lanes) {
        undefined_[row].lanes[lane] |= values_[row].lanes[lane] ^ actual_[row].lanes[lane];
      }
    }
  }
}

}  // namespace heddle::sanitizer
