// Tagged next-line prefetching (Smith, 1982): a miss, or the first use of a prefetch, asks for the
// lines that follow.
#include <heddle/cache.hpp>

namespace heddle {
namespace {

const IntegerParameter kDegree{"next_line.degree",
                               1,
                               {1, 64},
                               "lines",
                               "Lines that the next_line prefetcher asks for at once"};

class NextLine final : public Prefetcher {
 public:
  void observe(const CacheAccess& load, Found found, std::vector<Request>& wanted) override {
    if (found == Found::hit) return;
    for (Address ahead = 1; ahead <= degree_; ++ahead)
      wanted.push_back({load.line() + ahead * kLineBytes});
  }

  /// The tag of each line.
  uint64_t storage_bits() const override { return uint64_t{seat().sets} * seat().ways; }

 private:
  const uint64_t degree_ = config()[kDegree];
};

const Registry<Prefetcher>::Add<NextLine> kNextLine{
    "next_line", "The lines after one that missed, or was prefetched and then used"};

}  // namespace
}  // namespace heddle
