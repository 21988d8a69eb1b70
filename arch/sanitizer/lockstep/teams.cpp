#include "arch/sanitizer/lockstep/teams.hpp"

#include <fmt/format.h>

#include "arch/program/citation.hpp"
#include "arch/reconvergence/policy.hpp"
#include "support/demangle.hpp"

namespace heddle::lockstep {

Teams::Teams(const Grid& grid)
    : reconverges_(grid.environment.config[kReconvergencePolicy] != "none"),
      size_(reconverges_ ? grid.width : 1) {}

Finding Teams::finding(const Grid& grid, Pc pc, const std::string& what, const char* remedy) const {
  const Program& program = grid.program;
  const std::string cause =
      reconverges_ ? fmt::format("warp.width={}", grid.width) : "reconvergence.policy=none";
  return {.severity = Finding::Severity::error,
          .kind = "lockstep",
          .line = program.origin(program.operations[pc]).line,
          .message = fmt::format(
              "{} counts on a warp's {} lanes running in step, which with {} they do not\n"
              "  at {}\n  {}\n  {}",
              short_name(program.signature.name), grid.logical_width, cause,
              cite(program, program.operations[pc]), what, remedy),
          .invalidates = true};
}

}  // namespace heddle::lockstep
