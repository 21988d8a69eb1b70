#include "arch/state/grid.hpp"

#include <algorithm>
#include <cstring>

#include "arch/program/widths.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"

namespace heddle {
namespace {

Word value_of(const Constant& constant, const Launch& launch, const GlobalMemory& memory) {
  if (constant.kind == Constant::Kind::literal) return constant.value;
  Word word = 0;
  if (constant.kind == Constant::Kind::constant) {
    const Address address = launch.program->constant_base + constant.value;
    std::memcpy(&word, memory.data(address, sizeof word), sizeof word);
    return word;
  }
  const std::vector<std::byte>& parameters = launch.parameters;
  if (constant.value < parameters.size()) {
    std::memcpy(&word, &parameters[constant.value],
                std::min(sizeof word, parameters.size() - constant.value));
  }
  return word;
}

}  // namespace

Grid::Grid(Launch request, Environment& device)
    : launch(std::move(request)),
      program(*launch.program),
      environment(device),
      memory(device.memory),
      width(device.config[kWarpWidth]),
      logical_width(device.config[kLogicalWidth]),
      stride(row_stride(device.config)),
      threads_per_block(launch.block.volume()),
      warps_per_block(ceil_div(threads_per_block, width)),
      shared_bytes(program.static_shared_bytes + launch.dynamic_shared_bytes),
      observers(device.observers) {
  for (const Constant& constant : program.constants) {
    constants.insert(constants.end(), stride, value_of(constant, launch, memory));
  }
  profile.resize(program.operations.size());
}

std::shared_ptr<Cluster> Grid::join_cluster(Block& block) {
  const uint64_t number = layout.number_of_cluster(block.index);
  const auto known = forming_.find(number);
  const std::shared_ptr<Cluster> cluster =
      known != forming_.end() ? known->second
                              : std::make_shared<Cluster>(layout.blocks(), threads_per_block);
  cluster->join(block.rank, block);
  if (!cluster->is_complete()) {
    forming_[number] = cluster;
  } else if (known != forming_.end()) {
    forming_.erase(known);
  }
  return cluster;
}

bool Grid::is_new(const Finding& finding) const {
  return std::ranges::none_of(findings,
                              [&](const Finding& known) { return known.repeats(finding); });
}

void Grid::report(Finding finding) {
  if (is_new(finding)) findings.push_back(std::move(finding));
}

}  // namespace heddle
