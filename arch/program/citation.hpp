// How messages name an instruction and a set of lanes.
#pragma once

#include <heddle/lane_mask.hpp>
#include <string>

#include "arch/program/program.hpp"

namespace heddle {

/// "line 12 (scan.cu:9): add.s32 %r1, %r2, 1".
inline std::string cite(const Program& program, const Instruction& instruction) {
  std::string text = "line " + std::to_string(instruction.line);
  if (instruction.source_line != 0) {
    text += " (" + program.source_files.at(instruction.source_file) + ":" +
            std::to_string(instruction.source_line) + ")";
  }
  return text + ": " + instruction.text;
}

inline std::string cite(const Program& program, const Operation& operation) {
  return cite(program, program.origin(operation));
}

/// "lane 3" or "lanes 0-3, 8".
inline std::string name_lanes(LaneMask lanes) {
  return (lanes.count() == 1 ? "lane " : "lanes ") + lanes.to_ranges();
}

}  // namespace heddle
