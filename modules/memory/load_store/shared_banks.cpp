#include "modules/memory/load_store/shared_banks.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle {
namespace {

const IntegerParameter kBanks{"shared_memory.banks",
                              32,
                              {1, 64, IntegerParameter::kPowerOfTwo},
                              "banks",
                              "Banks, each of which serves one word in a pass"};
const IntegerParameter kBankWidth{"shared_memory.bank_width",
                                  4,
                                  {4, 32, IntegerParameter::kPowerOfTwo},
                                  "bytes",
                                  "The word of one bank"};

constexpr unsigned kMaxBanks = 64;

/// Lanes are aligned to their size, so two wide ones share all their banks or none. That makes an
/// access one of single elements in `groups` groups of banks.
struct Elements {
  const Address* addresses;
  unsigned shift;
  unsigned groups;

  uint32_t of(unsigned lane) const { return addresses[lane] >> shift; }
  unsigned group(uint32_t element) const { return element & (groups - 1); }
};

bool is_conflict_free(const Elements& elements, LaneMask lanes) {
  std::array<uint32_t, kMaxBanks> last;
  for (const unsigned lane : lanes) last[elements.group(elements.of(lane))] = elements.of(lane);
  uint32_t differences = 0;
  for (const unsigned lane : lanes) {
    differences |= last[elements.group(elements.of(lane))] ^ elements.of(lane);
  }
  return differences == 0;
}

unsigned busiest_bank(const Elements& elements, LaneMask lanes, bool broadcasts) {
  std::array<LaneMask, kMaxBanks> served{};
  unsigned most = 0;
  for (const unsigned lane : lanes) {
    LaneMask& rivals = served[elements.group(elements.of(lane))];
    bool is_new = true;
    if (broadcasts) {
      for (const unsigned rival : rivals) is_new &= elements.of(rival) != elements.of(lane);
    }
    if (is_new) rivals |= LaneMask::only(lane);
    most = std::max(most, rivals.count());
  }
  return most;
}

bool neighbours_agree(const Footprint& footprint, unsigned distance) {
  for (const unsigned lane : footprint.shared) {
    const unsigned other = lane ^ distance;
    if (footprint.shared.has(other) && footprint.addresses[other] != footprint.addresses[lane]) {
      return false;
    }
  }
  return true;
}

/// The commonest case, in a loop that vectorises: all of a full warp's addresses lie within
/// `span` bytes from the first.
bool is_compact(const Footprint& footprint, Address span, Address element_bytes) {
  constexpr unsigned kLanes = 32;
  if (footprint.shared != LaneMask::first(kLanes)) return false;
  const Address first = footprint.addresses[0] & ~(element_bytes - 1);
  Address distances = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    distances |= footprint.addresses[lane] - first;
  }
  return distances < span;
}

}  // namespace

SharedBanks::SharedBanks(const Config& config)
    : word_shift_(std::countr_zero(config[kBankWidth])),
      row_shift_(word_shift_ + std::countr_zero(config[kBanks])) {}

SharedBanks::Cost SharedBanks::cost(const Footprint& footprint, bool is_atomic) const {
  const unsigned shift = std::max<unsigned>(word_shift_, std::countr_zero(footprint.bytes));
  const Elements elements{footprint.addresses.data(), shift,
                          shift < row_shift_ ? 1U << (row_shift_ - shift) : 1};
  const unsigned rows_per_lane = shift > row_shift_ ? 1U << (shift - row_shift_) : 1;

  unsigned phase_lanes = elements.groups;
  const bool spans_phases = (footprint.shared - LaneMask::first(phase_lanes)).any();
  if (spans_phases && !is_atomic &&
      (neighbours_agree(footprint, 1) || neighbours_agree(footprint, 2))) {
    phase_lanes = std::min(2 * phase_lanes, kMaxLanes);
  }
  const bool is_simple =
      !is_atomic && is_compact(footprint, elements.groups << shift, Address{1} << shift);
  Cost total;
  for (unsigned first = 0; first < kMaxLanes; first += phase_lanes) {
    const LaneMask lanes = footprint.shared & LaneMask::first(phase_lanes) << first;
    if (lanes.none()) continue;
    const bool takes_one_pass = is_simple || (!is_atomic && is_conflict_free(elements, lanes));
    total.phases += rows_per_lane;
    total.passes +=
        rows_per_lane * (takes_one_pass ? 1 : busiest_bank(elements, lanes, !is_atomic));
  }
  return total;
}

}  // namespace heddle
