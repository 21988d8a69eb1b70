// What can be worked out before the launch is: operations on numbers, operations that change
// nothing, and constants that are added one after another. Unrolling leaves many of each.
#include <algorithm>
#include <heddle/bits.hpp>

#include "arch/lowering/analysis/dataflow.hpp"
#include "arch/lowering/analysis/forms.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "arch/lowering/passes/evaluate.hpp"
#include "arch/lowering/passes/pipeline.hpp"
#include "arch/lowering/primitives.hpp"

namespace heddle::lowering {
namespace {

using Words = std::vector<Value>;

Words words_of(uint64_t number, size_t count) {
  Words words = {Value::literal(static_cast<Word>(number)),
                 Value::literal(static_cast<Word>(number >> 32))};
  words.resize(count);
  return words;
}

Words joined(Words first, std::span<const Value> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The sum of two constants, of which one may be the address of a shared variable.
std::optional<Words> constant_sum(std::span<const Value> a, uint64_t b) {
  if (const std::optional<uint64_t> number = number_in(a)) return words_of(*number + b, a.size());
  if (a.size() != 1 || a[0].kind != Value::Kind::shared) return std::nullopt;
  return Words{{Value::Kind::shared, static_cast<Word>(a[0].word + b), a[0].variable}};
}

/// One node, with its sources traced back through copies of constants.
class Folder {
 public:
  Folder(const Dataflow& flow, Dataflow::Site site, const Config& config)
      : flow_(flow),
        site_(site),
        node_(flow.node(site)),
        config_(config),
        sources_(node_.sources),
        size_(node_.destinations.size()) {
    for (Value& source : sources_) {
      const Value original = flow.original(source, site);
      if (original.is_register() || original.kind == Value::Kind::literal ||
          original.kind == Value::Kind::shared)
        source = original;
    }
  }

  std::optional<Node> fold() const {
    if (const std::optional<Words> results = evaluate(node_, sources_)) return copy(*results);
    if (node_.is("selp")) {
      const std::optional<uint64_t> condition = number_in(std::span(sources_).last(1));
      return condition ? std::optional(copy(operand(*condition != 0 ? 0 : 1))) : std::nullopt;
    }
    const std::optional<Type> type = node_.type();
    if (!type || !is_integer(node_, node_.statement->opcode, bits(*type))) return std::nullopt;
    if (node_.is("shl") || node_.is("shr"))
      return sources_.back() == Value::literal(0) ? std::optional(copy(operand(0))) : std::nullopt;
    if (node_.is("and") || node_.is("or") || node_.is("xor"))
      return fold_logic(static_cast<Word>(low_bits(bits(*type))));
    if (node_.is("cvt")) return fold_extension();
    if (bits(*type) < 32) return std::nullopt;
    if (node_.is("add"))
      return number(0) ? fold_sum(operand(1), number(0)) : fold_sum(operand(0), number(1));
    if (node_.is("sub") && number(1)) return fold_sum(operand(0), 0 - number(1).value_or(0));
    return (node_.is("mul") || node_.is("mad")) && node_.has("lo") ? fold_product() : std::nullopt;
  }

 private:
  std::span<const Value> operand(size_t index) const {
    return std::span(sources_).subspan(index * size_, size_);
  }
  std::optional<uint64_t> number(size_t index) const { return number_in(operand(index)); }

  Node copy(std::span<const Value> words) const {
    return make_copy(node_.destinations, {words.begin(), words.end()}, config_);
  }
  Node sum(std::span<const Value> a, std::span<const Value> b) const {
    return make_integer("add", node_.destinations, joined({a.begin(), a.end()}, b), config_);
  }

  /// Word by word, since a mask may clear one half and keep the other.
  std::optional<Node> fold_logic(Word ones) const {
    if (std::ranges::any_of(node_.statement->operands, &ptx::Operand::negated)) return std::nullopt;
    const Value neutral = Value::literal(node_.is("and") ? ones : 0);
    const Value absorbing = Value::literal(node_.is("and") ? 0 : ones);
    Words results;
    for (size_t word = 0; word < size_; ++word) {
      const Value& a = operand(0)[word];
      const Value& b = operand(1)[word];
      if (a == neutral || b == neutral) {
        results.push_back(a == neutral ? b : a);
      } else if (!node_.is("xor") && (a == absorbing || b == absorbing)) {
        results.push_back(absorbing);
      } else if (node_.is("and") && b == Value::literal(mask_of(a))) {
        results.push_back(a);
      } else {
        return std::nullopt;
      }
    }
    return copy(results);
  }

  /// The bits that can be set in a word. A narrow load without a sign clears the others.
  Word mask_of(const Value& word) const {
    const std::optional<Dataflow::Site> writer = flow_.writer(word, site_);
    const bool is_loaded = writer && flow_.node(*writer).is("ld");
    const Type type = is_loaded ? flow_.node(*writer).type().value_or(Type::b32) : Type::b32;
    return is_signed(type) ? ~Word{0} : static_cast<Word>(low_bits(bits(type)));
  }

  std::optional<Node> fold_extension() const {
    const Type from = node_.type(1).value_or(Type::b32);
    if (node_.type() != Type::u32 || (from != Type::u8 && from != Type::u16) ||
        mask_of(sources_[0]) > low_bits(bits(from)))
      return std::nullopt;
    return copy(operand(0));
  }

  std::optional<Node> fold_sum(std::span<const Value> base, std::optional<uint64_t> addend) const {
    if (!addend) return std::nullopt;
    if (const std::optional<Words> total = constant_sum(base, *addend)) return copy(*total);
    const std::optional<Dataflow::Site> writer = flow_.writer(base, site_);
    if (writer && is_integer(flow_.node(*writer), "add", 32 * size_) &&
        !flow_.crosses_clock(*writer, site_)) {
      const std::span<const Value> terms = flow_.node(*writer).sources;
      for (const size_t index : {0, 1}) {
        const std::optional<Words> total =
            constant_sum(terms.subspan(index * size_, size_), *addend);
        const std::span<const Value> other = terms.subspan((1 - index) * size_, size_);
        if (!total || !flow_.is_unchanged(other, *writer, site_)) continue;
        return number_in(*total) == 0U ? copy(other) : sum(other, *total);
      }
    }
    return *addend == 0 ? copy(base) : sum(base, words_of(*addend, size_));
  }

  std::optional<Node> fold_product() const {
    const std::optional<uint64_t> a = number(0);
    const std::optional<uint64_t> b = number(1);
    const bool adds = node_.is("mad");
    if (a == 0U || b == 0U) return adds ? copy(operand(2)) : copy(words_of(0, size_));
    if (a && b && adds) return fold_sum(operand(2), *a * *b & low_bits(32 * size_));
    if (a != 1U && b != 1U) return std::nullopt;
    const std::span<const Value> factor = operand(a == 1U ? 1 : 0);
    return adds ? sum(factor, operand(2)) : copy(factor);
  }

  const Dataflow& flow_;
  const Dataflow::Site site_;
  const Node& node_;
  const Config& config_;
  Words sources_;
  const size_t size_;  ///< Of its result, in words.
};

void fold_constants(Routine& routine, const Config& config) {
  const Dataflow flow(routine);
  for (Dataflow::Site site = 0; site < flow.size(); ++site) {
    Node& node = flow.node(site);
    if (!node.is_pure() || node.is_copy || node.is_kept || node.operation.extension_count != 0)
      continue;
    if (std::optional<Node> folded = Folder(flow, site, config).fold())
      node = part_of(node, std::move(*folded));
  }
  remove_dead_code(routine);
}

}  // namespace

const Pass kFoldConstants{
    {"lowering.fold_constants", true,
     "Work out operations on numbers, and gather the constants in a chain of sums"},
    fold_constants};

}  // namespace heddle::lowering
