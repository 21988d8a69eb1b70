// Comma-separated values, as RFC 4180 gives them but with LF line ends.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// One line. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_row(const std::vector<std::string>& cells);

/// The rows that csv_row wrote, with their cells as they were.
std::vector<std::vector<std::string>> parse_csv(std::string_view text);

}  // namespace heddle
