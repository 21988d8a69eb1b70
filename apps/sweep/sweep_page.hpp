// The report of a sweep, which is drawn from its table and the analysis of it.
#pragma once

#include <string>

namespace heddle::report {

/// Throws an InputError if the file is not a sweep's whole table.
std::string sweep_page(const std::string& table_path);

}  // namespace heddle::report
