#include "arch/lowering/analysis/dataflow.hpp"

#include <algorithm>

#include "arch/isa/special_register.hpp"

namespace heddle::lowering {

Dataflow::Dataflow(Routine& routine)
    : dominance_(FlowGraph(routine)),
      writers_(routine.register_count()),
      is_parameter_(routine.register_count()) {
  for (const Register reg : routine.parameter_registers) is_parameter_[reg] = true;
  for (BlockId block = 0; block < routine.blocks.size(); ++block) {
    for (Node& each : routine.blocks[block].nodes) {
      each.for_each_write([&](Register reg) { writers_[reg].push_back(size()); });
      if (each.operation.reads_clock) clock_reads_.push_back(size());
      nodes_.push_back(&each);
      blocks_.push_back(block);
    }
  }
}

bool Dataflow::dominates(Site first, Site second) const {
  if (blocks_[first] == blocks_[second]) return first < second;
  return dominance_.dominates(blocks_[first], blocks_[second]);
}

std::optional<Dataflow::Site> Dataflow::writer(const Value& value, Site reader) const {
  if (!value.is_register() || writers_[value.word].empty()) return std::nullopt;
  const std::vector<Site>& writers = writers_[value.word];
  const auto next = std::ranges::lower_bound(writers, reader);
  const bool is_local = next != writers.begin() && blocks_[next[-1]] == blocks_[reader];
  const Site site = is_local ? next[-1] : writers[0];
  const bool reaches =
      is_local || (writers.size() == 1 && !is_parameter_[value.word] && dominates(site, reader));
  return reaches && !node(site).operation.guarded ? std::optional(site) : std::nullopt;
}

std::optional<Dataflow::Site> Dataflow::writer(std::span<const Value> words, Site reader) const {
  const std::optional<Site> site = writer(words.front(), reader);
  const auto is_its = [&](const Value& word) { return writer(word, reader) == site; };
  const bool is_whole = site && std::ranges::equal(node(*site).destinations, words);
  return is_whole && std::ranges::all_of(words.subspan(1), is_its) ? site : std::nullopt;
}

bool Dataflow::is_unchanged(std::span<const Value> words, Site from, Site to) const {
  return std::ranges::all_of(words,
                             [&](const Value& word) { return is_unchanged(word, from, to); });
}

bool Dataflow::crosses_clock(Site from, Site to) const {
  const auto next = std::ranges::lower_bound(clock_reads_, std::min(from, to));
  return next != clock_reads_.end() && *next < std::max(from, to);
}

Value Dataflow::original(Value value, Site reader, bool (*wanted)(const Value&)) const {
  while (const std::optional<Site> site = writer(value, reader)) {
    const Node& copy = node(*site);
    if (!copy.is_copy) break;
    const auto word = std::ranges::find(copy.destinations, value);
    const Value& source = copy.sources[word - copy.destinations.begin()];
    if ((wanted != nullptr && !wanted(source)) || !is_unchanged(source, *site, reader)) break;
    value = source;
  }
  return value;
}

bool Dataflow::is_unchanged(const Value& value, Site from, Site to) const {
  if (value.kind == Value::Kind::special) {
    return value.special->varies != isa::SpecialRegister::Varies::with_time;
  }
  if (!value.is_register()) return true;
  const std::vector<Site>& writers = writers_[value.word];
  if (writers.empty() || (writers.size() == 1 && dominates(writers[0], from))) return true;
  const auto next = std::lower_bound(writers.begin(), writers.end(), from);
  return blocks_[from] == blocks_[to] && (next == writers.end() || *next >= to);
}

}  // namespace heddle::lowering
