#include "arch/lowering/fused_handler.hpp"

#include <algorithm>
#include <optional>

#include "arch/isa/halves.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/lanewise.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

namespace heddle::lowering {
namespace {

using isa::Halves;

void for_each_part(Context& context, const auto& run) {
  const Operation* whole = context.operation;
  const Operation* parts = &context.warp->grid->program.parts[whole->offset];
  for (const Operation& part : std::span(parts, whole->mode)) {
    context.operation = &part;
    run(part.handler);
  }
  context.operation = whole;
}

size_t run_parts_for_gang(Context& context, std::span<const GangMember> gang) {
  for_each_part(context, [&](const Handler& handler) { handler.for_gang(context, gang); });
  return gang.size();
}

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

std::optional<Handler> sum_handler(const Node& inner, const Node& sum, const Config& config) {
  using isa::lanewise;
  if (is_integer(sum, "add", 32)) {
    if (is_integer(inner, "add", 32)) return lanewise<sum_of_three>(config);
    if (is_integer(inner, "shl", 32)) return lanewise<shifted_sum>(config);
  }
  if (!is_integer(sum, "add", 64)) return std::nullopt;
  if (is_sign_extension(inner)) return lanewise<extended_sum>(config);
  if (!is_integer(inner, "mul", 32) || !inner.has("wide")) return std::nullopt;
  return is_signed(*inner.type()) ? lanewise<wide_product_sum<int32_t>>(config)
                                  : lanewise<wide_product_sum<uint32_t>>(config);
}

}  // namespace

void run_parts(Context& context) {
  for_each_part(context, [&](const Handler& handler) { handler(context); });
}

Handler fused_handler(const Node& whole, const Config& config) {
  if (is_plain_sum(whole)) {
    if (const auto handler = sum_handler(whole.parts[0], whole, config)) return *handler;
  }
  const auto has_one = [](const Node& part) { return part.operation.handler.for_gang != nullptr; };
  return {run_parts, std::ranges::all_of(whole.parts, has_one) ? run_parts_for_gang : nullptr};
}

}  // namespace heddle::lowering
