// Two ways to share a bank: by age, or so that collectors become free soonest.
#include <algorithm>
#include <heddle/operands.hpp>

namespace heddle {
namespace {

/// Serves the request whose `kKey` is least, and of several such the oldest.
template <auto kKey>
class Least final : public OperandArbiter {
 public:
  size_t pick(std::span<const OperandRequest> waiting, unsigned /*bank*/,
              Cycle /*cycle*/) override {
    return std::ranges::min_element(waiting, {}, kKey) - waiting.begin();
  }
};

const Registry<OperandArbiter>::Add<Least<&OperandRequest::issued_at>> kOldest{"oldest",
                                                                               "Oldest first"};
const Registry<OperandArbiter>::Add<Least<&OperandRequest::missing>> kFewestMissing{
    "fewest_missing", "The collector that lacks the fewest operands, then the oldest"};

}  // namespace
}  // namespace heddle
