// A stride prefetcher (Chen and Baer, 1995) that trains on each warp apart, as interleaved warps
// would hide the stride (Lee et al., MICRO 2010). Once a load has moved twice by the same stride,
// each of its lines asks for the one that it will need some trips later.
#include <heddle/bits.hpp>
#include <heddle/cache.hpp>

namespace heddle {
namespace {

const IntegerParameter kEntries{"stride.entries",
                                1024,
                                {1, 65536},
                                "entries",
                                "Loads of warps that the stride prefetcher tracks"};
const IntegerParameter kDistance{
    "stride.distance", 2, {1, 64}, "strides", "How far the stride prefetcher runs ahead"};

class Stride final : public Prefetcher {
 public:
  void observe(const CacheAccess& load, Found /*found*/, std::vector<Request>& wanted) override {
    const uint64_t key = uint64_t{load.who.warp} << 32 | load.who.pc;
    Entry& entry = table_[(fibonacci_hash(key) >> 32) % table_.size()];
    if (load.part == 0) entry.train(key, load.address);
    if (entry.key != key || !entry.is_steady) return;
    // The lanes keep their places in the line only if they move by whole lines.
    const Address step = entry.stride * distance_;
    const Request request{load.address + step, step % kLineBytes == 0 ? load.sectors : kWholeLine};
    if (request.address / kLineBytes != load.address / kLineBytes) wanted.push_back(request);
  }

  /// A tag of 16 bits, an address of 48, a stride of 24 and a flag.
  uint64_t storage_bits() const override { return table_.size() * (16 + 48 + 24 + 1); }

 private:
  struct Entry {
    uint64_t key = UINT64_MAX;
    Address last = 0;
    Address stride = 0;  ///< Modulo 2^64, so it may point back.
    bool is_steady = false;

    void train(uint64_t load, Address address) {
      const Address step = load == key ? address - last : 0;
      *this = {load, address, step, step != 0 && step == stride};
    }
  };

  const uint64_t distance_ = config()[kDistance];
  std::vector<Entry> table_{config()[kEntries]};
};

const Registry<Prefetcher>::Add<Stride> kStride{
    "stride", "Ahead of each warp's loads that move by a steady stride"};

}  // namespace
}  // namespace heddle
