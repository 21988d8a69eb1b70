// A lowered program as text, for people who want to see what the simulator runs.
#pragma once

#include <string>

#include "arch/program/program.hpp"

namespace heddle {

/// One line for each operation: its Pc, unit and rows, and the PTX that it came from.
std::string listing(const Program& program);

}  // namespace heddle
