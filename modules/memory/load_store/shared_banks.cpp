#include "modules/memory/load_store/shared_banks.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "arch/isa/context.hpp"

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

/// Each lane of an atomic takes a pass of its own.
unsigned most_lanes_in_a_bank(const Elements& elements, LaneMask lanes) {
  std::array<uint8_t, kMaxBanks> served{};
  for (const unsigned lane : lanes) ++served[elements.group(elements.of(lane))];
  uint8_t most = 0;
  for (const uint8_t count : served) most = count > most ? count : most;
  return most;
}

unsigned most_elements_in_a_bank(const Elements& elements, LaneMask lanes) {
  if (is_conflict_free(elements, lanes)) return 1;
  std::array<LaneMask, kMaxBanks> served{};
  unsigned most = 0;
  for (const unsigned lane : lanes) {
    LaneMask& rivals = served[elements.group(elements.of(lane))];
    bool is_new = true;
    for (const unsigned rival : rivals) is_new &= elements.of(rival) != elements.of(lane);
    if (is_new) rivals |= LaneMask::only(lane);
    most = std::max(most, rivals.count());
  }
  return most;
}

/// Whether each lane has the address of the lane `kDistance` away, where that one has any.
template <unsigned kDistance>
bool neighbours_agree(const Footprint& footprint) {
  const Address* addresses = footprint.addresses.data();
  constexpr uint64_t kLower = kDistance == 1 ? 0x5555'5555'5555'5555 : 0x3333'3333'3333'3333;
  const uint64_t lanes = footprint.shared.bits();
  Address differences = 0;
  if (footprint.shared == kUsualLanes) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kUsualWidth; ++lane) {
      if ((lane & kDistance) == 0) differences |= addresses[lane] ^ addresses[lane + kDistance];
    }
    return differences == 0;
  }
  for (const unsigned lane : SetBits(lanes & lanes >> kDistance & kLower)) {
    differences |= addresses[lane] ^ addresses[lane + kDistance];
  }
  return differences == 0;
}

bool lanes_pair_up(const Footprint& footprint, bool is_atomic) {
  return !is_atomic && (neighbours_agree<1>(footprint) || neighbours_agree<2>(footprint));
}

}  // namespace

SharedBanks::SharedBanks(const Config& config)
    : word_shift_(std::countr_zero(config[kBankWidth])),
      row_shift_(word_shift_ + std::countr_zero(config[kBanks])),
      first_phase_(LaneMask::first(config[kBanks])) {}

[[gnu::flatten]] SharedBanks::Cost SharedBanks::count_passes(const Footprint& footprint,
                                                             bool is_atomic) const {
  const unsigned shift = std::max<unsigned>(word_shift_, std::countr_zero(footprint.bytes));
  const Elements elements{footprint.addresses.data(), shift,
                          shift < row_shift_ ? 1U << (row_shift_ - shift) : 1};
  const unsigned rows_per_lane = shift > row_shift_ ? 1U << (shift - row_shift_) : 1;

  unsigned phase_lanes = elements.groups;
  const bool spans_phases = (footprint.shared - LaneMask::first(phase_lanes)).any();
  if (spans_phases && lanes_pair_up(footprint, is_atomic)) {
    phase_lanes = std::min(2 * phase_lanes, kMaxLanes);
  }
  // The commonest cases: all lanes in one row of the banks, or one element after the other.
  const bool is_simple =
      !is_atomic && (footprint.varying_bits >> row_shift_ == 0 ||
                     (footprint.is_contiguous && phase_lanes == elements.groups));
  Cost total;
  for (unsigned first = 0; first < std::bit_width(footprint.shared.bits()); first += phase_lanes) {
    const LaneMask lanes = footprint.shared & LaneMask::first(phase_lanes) << first;
    if (lanes.none()) continue;
    unsigned passes = 1;
    if (is_atomic) {
      passes = most_lanes_in_a_bank(elements, lanes);
    } else if (!is_simple) {
      passes = most_elements_in_a_bank(elements, lanes);
    }
    total.phases += rows_per_lane;
    total.passes += rows_per_lane * passes;
  }
  return total;
}

size_t SharedBanks::list_first_words(const Footprint& footprint, bool is_atomic,
                                     std::array<uint32_t, kMaxLanes>& words) const {
  uint64_t seen = 0;  // A bit for each word modulo 64, which spares most lanes the search.
  auto end = words.begin();
  for (const unsigned lane : footprint.shared) {
    const uint32_t word = footprint.addresses[lane] >> word_shift_;
    const bool may_repeat = !is_atomic && (seen >> word % 64 & 1) != 0;
    if (!may_repeat || std::find(words.begin(), end, word) == end) *end++ = word;
    seen |= uint64_t{1} << word % 64;
  }
  return end - words.begin();
}

unsigned SharedBanks::words_per_lane(const Footprint& footprint, bool is_atomic) const {
  const unsigned words = footprint.bytes >> word_shift_;
  if (words <= 1) return 1;
  return lanes_pair_up(footprint, is_atomic) ? words / 2 : words;
}

}  // namespace heddle
