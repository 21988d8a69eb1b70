#include "arch/program/operation.hpp"

#include <algorithm>
#include <array>

namespace heddle {

std::string_view name(Pipe pipe) {
  static constexpr std::array<std::string_view, kPipeCount> kNames = {
      "int", "fp32", "fp16", "fp64", "sfu", "tensor", "shuffle", "memory", "control"};
  return kNames.at(static_cast<size_t>(pipe));
}

void Operation::summarize_rows() {
  const auto is_banked = [](Row row) { return row.kind() == Row::Kind::general; };
  banked_reads = static_cast<uint8_t>(std::ranges::count_if(reads(), is_banked));
  banked_writes = static_cast<uint8_t>(std::ranges::count_if(destinations(), is_banked));
  for (size_t i = 0; i < first_hazards.size() && !hazards().empty(); ++i) {
    first_hazards[i] = hazards()[std::min(i, hazards().size() - 1)].index();
  }
}

}  // namespace heddle
