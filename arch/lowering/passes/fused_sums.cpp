#include "arch/lowering/passes/fused_sums.hpp"

#include <algorithm>

#include "arch/isa/halves.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/lanewise.hpp"
#include "arch/lowering/analysis/forms.hpp"

namespace heddle::lowering {
namespace {

using isa::Halves;

/// Whether it adds a term to the result of one other part, and its operands are those of that part
/// and then the term's. They are not if it uses one twice.
bool is_plain_sum(const Node& whole) {
  if (whole.parts.size() != 2 || !whole.is("add")) return false;
  const Node& inner = whole.parts[0];
  const size_t words = inner.destinations.size();
  if (whole.sources.size() != inner.sources.size() + words) return false;
  const std::span terms = whole.parts[1].sources;
  return terms.size() == 2 * words && (std::ranges::equal(terms.first(words), inner.destinations) ||
                                       std::ranges::equal(terms.last(words), inner.destinations));
}

Word sum_of_three(Word a, Word b, Word c) { return a + b + c; }
Word shifted_sum(Word a, Word count, Word term) { return isa::shl(a, count) + term; }
Halves extended_sum(int32_t a, Halves term) {
  return isa::add_halves({static_cast<Word>(a), static_cast<Word>(a >> 31)}, term);
}
template <class Factor>
Halves wide_product_sum(Factor a, Factor b, Halves term) {
  return isa::add_halves(isa::multiply_wide(a, b), term);
}

}  // namespace

Handler fused_sum_handler(const Node& sum, const Config& config) {
  using isa::lanewise;
  if (!is_plain_sum(sum)) return nullptr;
  const Node& inner = sum.parts[0];
  if (is_integer(sum, "add", 32)) {
    if (is_integer(inner, "add", 32)) return lanewise<sum_of_three>(config);
    if (is_integer(inner, "shl", 32)) return lanewise<shifted_sum>(config);
  }
  if (!is_integer(sum, "add", 64)) return nullptr;
  if (is_sign_extension(inner)) return lanewise<extended_sum>(config);
  if (!is_integer(inner, "mul", 32) || !inner.has("wide")) return nullptr;
  return is_signed(*inner.type()) ? lanewise<wide_product_sum<int32_t>>(config)
                                  : lanewise<wide_product_sum<uint32_t>>(config);
}

}  // namespace heddle::lowering
