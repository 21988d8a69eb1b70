// The lines that the global lanes of an access touch.
#pragma once

#include <utility>

#include "arch/consistency/line_patch.hpp"
#include "arch/state/footprint.hpp"

namespace heddle {

inline Regions regions_of(const Footprint& footprint) {
  return Regions::around(footprint.addresses[footprint.global.lowest()], footprint.varying_bits);
}

/// Calls visit(line, mask) for each line of each range.
template <class Visit>
void for_each_line(std::span<const ByteRange> ranges, const Visit& visit) {
  for (const auto [address, bytes] : ranges) {
    for_each_line(address, bytes, [&](Line line, unsigned first, unsigned count, size_t /*done*/) {
      visit(line, ByteMask::range(first, count));
    });
  }
}

/// Calls visit(line, mask) for each run of `lanes` that lie in one line.
template <class Visit>
void for_each_line(const Footprint& footprint, LaneMask lanes, const Visit& visit) {
  if (lanes.none()) return;
  if (footprint.is_contiguous) {
    const ByteRange all{footprint.addresses[lanes.lowest()], lanes.count() * footprint.bytes};
    return for_each_line(std::span(&all, 1), visit);
  }
  const auto whole_lane = static_cast<uint32_t>(low_bits(footprint.bytes));
  Line line = footprint.addresses[lanes.lowest()] / kLineBytes;
  ByteMask mask;
  for (const unsigned lane : lanes) {
    const Address address = footprint.addresses[lane];
    if (address / kLineBytes != line) {
      visit(std::exchange(line, address / kLineBytes), std::exchange(mask, {}));
    }
    mask |= ByteMask::pattern(address % kLineBytes, whole_lane);
  }
  visit(line, mask);
}

inline void write_into(LinePatch& patch, unsigned first, std::span<const std::byte> bytes) {
  patch.mask |= ByteMask::range(first, bytes.size());
  std::memmove(&patch.bytes[first], bytes.data(), bytes.size());
}

/// Writes a store into patch_of(line), for each of its lines in the order of their first lanes.
/// The arguments are those of MemoryPort::store.
template <class PatchOf>
void store_by_line(const Footprint& footprint, LaneMask lanes, const std::byte* values,
                   uint32_t kept, const PatchOf& patch_of) {
  const unsigned bytes = footprint.bytes;
  const bool keeps_all = kept == low_bits(bytes);
  if (footprint.is_contiguous && keeps_all) {
    values += lanes.lowest() * bytes;
    return for_each_line(footprint.addresses[lanes.lowest()], lanes.count() * bytes,
                         [&](Line line, unsigned first, unsigned count, size_t done) {
                           write_into(patch_of(line), first, {values + done, count});
                         });
  }
  LinePatch* patch = nullptr;
  Line line = 0;
  for (const unsigned lane : footprint.global) {
    const Address address = footprint.addresses[lane];
    if (patch == nullptr || address / kLineBytes != line)
      patch = &patch_of(line = address / kLineBytes);
    if (!lanes.has(lane)) continue;
    ByteMask::pattern(0, kept).for_each_run([&](unsigned first, unsigned count) {
      write_into(*patch, address % kLineBytes + first, {values + lane * bytes + first, count});
    });
  }
}

}  // namespace heddle
