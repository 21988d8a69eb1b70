// What a sweep prints of its table.
#pragma once

#include <string>

#include "apps/sweep/result_table.hpp"

namespace heddle::sweep {

/// Failures and warnings go to standard error, and the analysis and a tally to standard output.
void print_summary(const ResultTable& table, const std::string& path);

}  // namespace heddle::sweep
