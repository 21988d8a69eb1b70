#include "support/csv.hpp"

#include <utility>

#include "support/number.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

/// Apostrophes in front do not count, so that adding one can always be undone.
bool looks_like_formula(std::string_view cell) {
  const size_t start = cell.find_first_not_of("' ");
  if (start == std::string_view::npos) return false;
  const std::string_view rest = cell.substr(start);
  return rest.find_first_of("=+-@\t\r") == 0 && !parse_real(rest);
}

std::string encode(const std::string& cell) {
  std::string text = (looks_like_formula(cell) ? "'" : "") + valid_utf8(cell);
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

}  // namespace

std::string csv_row(const std::vector<std::string>& cells) {
  std::vector<std::string> encoded;
  encoded.reserve(cells.size());
  for (const std::string& cell : cells) encoded.push_back(encode(cell));
  return join(encoded, ",") + '\n';
}

std::vector<std::vector<std::string>> parse_csv(std::string_view text) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> row;
  std::string cell;
  const auto end_cell = [&] {
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.erase(0, 1);
    row.push_back(std::exchange(cell, {}));
  };
  const auto end_row = [&] {
    end_cell();
    rows.push_back(std::exchange(row, {}));
  };
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      if (!quoted && i > 0 && text[i - 1] == '"') cell += c;
      quoted = !quoted;
    } else if (!quoted && c == ',') {
      end_cell();
    } else if (!quoted && c == '\n') {
      end_row();
    } else if (quoted || c != '\r') {
      cell += c;
    }
  }
  if (!cell.empty() || !row.empty()) end_row();
  return rows;
}

}  // namespace heddle
