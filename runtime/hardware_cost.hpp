// What a machine costs to build, in rough units, for setting against its speed. Each figure is
// for the whole GPU; docs/sweeps.md gives the formulas.
#pragma once

#include <cstdint>
#include <heddle/config.hpp>
#include <string>
#include <vector>

namespace heddle {

const std::vector<std::string>& hardware_cost_names();
/// In the order of the names.
std::vector<uint64_t> hardware_costs(const Config& config);

}  // namespace heddle
