// The words that all findings share. Lanes and warps are the logical ones, which the program sees.
#pragma once

#include <string>

#include "arch/isa/context.hpp"
#include "arch/program/citation.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"

namespace heddle::sanitizer {

/// "lanes 0-3 of warp 2", for lanes that count from `first_thread`. It names only those that share
/// a logical warp with the lowest.
std::string name_threads(const Grid& grid, unsigned first_thread, LaneMask lanes);

/// Whether a finding of this kind is still wanted here. Each line gets one, so that a kernel which
/// repeats a mistake spends no time on wording it.
bool is_new(const Grid& grid, const char* kind, const Operation& operation);

/// The message is `headline`, the block and `operation`, and then `details`, a line that explains.
void report(const Block& block, const char* kind, const Operation& operation,
            const std::string& headline, const std::string& details,
            Finding::Severity severity = Finding::Severity::error);

}  // namespace heddle::sanitizer
