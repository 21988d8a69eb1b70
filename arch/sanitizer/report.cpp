#include "arch/sanitizer/report.hpp"

#include <fmt/format.h>

#include "support/demangle.hpp"

namespace heddle::sanitizer {

std::string name_threads(const Grid& grid, unsigned first_thread, LaneMask lanes) {
  const unsigned warp = (first_thread + lanes.lowest()) / grid.logical_width;
  LaneMask logical;
  for (const unsigned lane : lanes) {
    const unsigned thread = first_thread + lane;
    if (thread / grid.logical_width == warp) logical |= LaneMask::only(thread % grid.logical_width);
  }
  return fmt::format("{} of warp {}", name_lanes(logical), warp);
}

bool is_new(const Grid& grid, const char* kind, const Operation& operation) {
  return grid.is_new({.kind = kind, .line = grid.program.origin(operation).line});
}

void report(const Block& block, const char* kind, const Operation& operation,
            const std::string& headline, const std::string& details, Finding::Severity severity) {
  const Program& program = block.grid.program;
  block.grid.report({severity, kind, program.origin(operation).line,
                     fmt::format("{}\n  in kernel {}, block {}\n  at {}\n  {}", headline,
                                 short_name(program.signature.name), to_string(block.index),
                                 cite(program, operation), details)});
}

}  // namespace heddle::sanitizer
