#include "arch/program/operation.hpp"

#include <algorithm>
#include <array>

namespace heddle {
namespace {

bool is_general(Row row) { return row.kind() == Row::Kind::general; }

uint64_t count_by_residue(std::span<const Row> rows) {
  if (std::ranges::count_if(rows, is_general) > RowSummary::kManyRegisters) {
    return RowSummary::kManyRegisters;
  }
  uint64_t counts = 0;
  for (const Row row : rows) counts += is_general(row) ? uint64_t{1} << row.index() % 8 * 8 : 0;
  return counts;
}

/// Returns whether there are too many.
bool list_distinct(std::span<const Row> rows, std::span<int32_t> list) {
  auto end = list.begin();
  for (const Row row : rows) {
    const auto index = static_cast<int32_t>(row.index());
    if (!row.is_scoreboarded() || std::find(list.begin(), end, index) != end) continue;
    if (end == list.end()) return true;
    *end++ = index;
  }
  return false;
}

void list_touched(const Operation& operation, std::span<const Operation> parts, unsigned stride,
                  std::span<uint16_t> list) {
  auto end = list.begin();
  const auto add = [&](std::span<const Row> rows) {
    for (const Row row : rows) {
      const auto place =
          static_cast<uint16_t>(sizeof(Word) * stride * row.index() / RowSummary::kTouchedBytes);
      if (row.kind() == Row::Kind::constant || std::find(list.begin(), end, place) != end) continue;
      if (end != list.end()) *end++ = place;
    }
  };
  for (const auto rows : {operation.reads(), operation.sources(), operation.destinations()})
    add(rows);
  for (const Operation& part : parts) add(part.destinations());
  std::fill(end, list.end(), list.front());
}

}  // namespace

std::string_view name(Pipe pipe) {
  static constexpr std::array<std::string_view, kPipeCount> kNames = {
      "int", "fp32", "fp16", "fp64", "sfu", "tensor", "uniform", "shuffle", "memory", "control"};
  return kNames.at(static_cast<size_t>(pipe));
}

void Operation::summarize(unsigned stride, std::span<const Operation> parts) {
  const bool only_runs_handler = control == Control::none && !reads_clock && extension_count == 0;
  is_plain = only_runs_handler && !guarded;
  serves_gangs = only_runs_handler && handler.for_gang != nullptr;
  summary = {
      .reads_by_residue = count_by_residue(ported_reads()),
      .writes_by_residue = count_by_residue(ported_writes()),
      .general_reads = static_cast<uint8_t>(std::ranges::count_if(ported_reads(), is_general)),
      .general_writes = static_cast<uint8_t>(std::ranges::count_if(ported_writes(), is_general))};
  summary.hazards_overflow = list_distinct(hazards(), summary.hazards);
  summary.writes_overflow = list_distinct(ported_writes(), summary.writes);
  list_touched(*this, parts, stride, summary.touched);
}

}  // namespace heddle
