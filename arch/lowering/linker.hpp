// Joins a kernel and the functions that it can reach into one flat program.
#pragma once

#include <memory>
#include <vector>

#include "arch/lowering/call_graph.hpp"

namespace heddle::lowering {

/// The kernel comes first. Throws an InputError if its shared variables cannot be laid out.
std::shared_ptr<const Program> link(const std::vector<const Compiled*>& functions,
                                    const Symbols& symbols, const Config& config);

}  // namespace heddle::lowering
