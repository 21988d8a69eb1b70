#include "arch/state/touches.hpp"

#include <algorithm>
#include <bit>

namespace heddle {
namespace {

uint64_t bits_of(CachedLine line) { return std::bit_cast<uint64_t>(line); }

/// Lists the touches of one access.
class TouchWriter {
 public:
  TouchWriter(std::vector<CachedLine>& list, bool writes, unsigned sm)
      : list_(list),
        per_sector_(writes ? bits_of({1, 1, 0, 0}) : bits_of({1, 0, 0, 0})),
        holders_(bits_of({0, 0, 1, 0}) * (CachedLine::kHome | CachedLine::side_of(sm))) {}

  void add(Address address, uint64_t bytes) {
    const Address last = address + bytes - 1;
    for (; address / kLineBytes != last / kLineBytes; address = round_up(address + 1, kLineBytes))
      add_sectors(address / kLineBytes,
                  sectors_of(address % kLineBytes, kLineBytes - address % kLineBytes));
    add_sectors(address / kLineBytes, sectors_of(address % kLineBytes, last - address + 1));
  }
  void add(Address address) {
    add_sectors(address / kLineBytes, sectors_of(address % kLineBytes, 1));
  }

  void finish() {
    if (sectors_ == 0) return;
    // As one word, or the host would store it field by field and stall on reading it back.
    list_.push_back(std::bit_cast<CachedLine>(sectors_ * per_sector_ | holders_ |
                                              line_ * bits_of({0, 0, 0, 1})));
  }

 private:
  void add_sectors(uint64_t line, unsigned sectors) {
    if (line != line_) {
      finish();
      line_ = line;
      sectors_ = 0;
    }
    sectors_ |= sectors;
  }

  std::vector<CachedLine>& list_;
  const uint64_t per_sector_;
  const uint64_t holders_;
  uint64_t line_ = 0;
  unsigned sectors_ = 0;
};

}  // namespace

[[gnu::flatten]] void Touches::add(const Operation& op, const Footprint& footprint, unsigned sm) {
  const bool writes = op.access == AccessKind::store || op.is_atomic() ||
                      (footprint.errand && footprint.errand->writes_global);
  TouchWriter writer(list_, writes, sm);
  if (footprint.errand) {
    for (const auto [address, bytes] : footprint.errand->global) {
      if (bytes != 0) writer.add(address, bytes);
    }
  } else if (footprint.texture_planes != 0 && !footprint.texels.empty()) {
    for (const Address texel : footprint.texels) writer.add(texel);
  } else if (footprint.global.any() && footprint.is_contiguous) {
    writer.add(footprint.addresses[footprint.global.lowest()],
               footprint.global.count() * footprint.bytes);
  } else if (footprint.global.any() && footprint.varying_bits < kSectorBytes) {
    writer.add(footprint.addresses[footprint.global.lowest()]);
  } else {
    for (const unsigned lane : footprint.global) writer.add(footprint.addresses[lane]);
  }
  writer.finish();
}

[[gnu::flatten]] void Touches::add(const Operation& op, std::span<const ByteRange> ranges,
                                   unsigned sm) {
  TouchWriter writer(list_, op.access == AccessKind::store, sm);
  for (const auto [address, bytes] : ranges) writer.add(address, bytes);
  writer.finish();
}

}  // namespace heddle
