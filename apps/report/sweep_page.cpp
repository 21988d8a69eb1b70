#include "apps/report/sweep_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "runtime/report/page.hpp"
#include "runtime/report/stored_record.hpp"
#include "support/csv.hpp"
#include "support/file.hpp"
#include "support/number.hpp"

namespace heddle::report {
namespace {

using Cells = std::vector<std::string>;

constexpr uint64_t kMostBytes = uint64_t{2} << 30;

/// The header comes first, and every row is as long as it.
std::vector<Cells> read_table(const std::string& path) {
  std::vector<Cells> rows = parse_csv(read_text_file(path, kMostBytes));
  for (const char* name : {"workload", "status", "cycles"}) {
    if (!rows.empty() && std::find(rows[0].begin(), rows[0].end(), name) != rows[0].end()) continue;
    throw InputError({path},
                     fmt::format("this is not a sweep's table: it has no column '{}'", name));
  }
  std::erase(rows, Cells{""});
  for (size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].size() == rows[0].size()) continue;
    throw InputError({path}, fmt::format("row {} has {} cells and the header has {}; run the sweep "
                                         "again to write the table anew",
                                         i, rows[i].size(), rows[0].size()));
  }
  return rows;
}

Json text_column(const std::vector<Cells>& rows, size_t column) {
  Json cells = Json::array();
  for (size_t i = 1; i < rows.size(); ++i) cells.push_back(rows[i][column]);
  return cells;
}

/// A cell without a number is null, and so is a column without any.
Json number_column(const std::vector<Cells>& rows, size_t column) {
  Json cells = Json::array();
  bool has_number = false;
  for (size_t i = 1; i < rows.size(); ++i) {
    const std::optional<double> number = parse_real(rows[i][column]);
    cells.push_back(number ? Json(*number) : Json());
    has_number |= number.has_value();
  }
  return has_number ? cells : Json();
}

}  // namespace

std::string sweep_page(const std::string& table_path) {
  const std::vector<Cells> rows = read_table(table_path);
  const std::filesystem::path folder = std::filesystem::canonical(table_path).parent_path();
  Json data = {{"kind", "sweep"}, {"target", folder.filename().string()}};
  Json axes = Json::array();
  Json figures = Json::array();
  bool is_axis = true;  // The axes stand before the status, and the figures after it.
  for (size_t column = 0; column < rows[0].size(); ++column) {
    const std::string& name = rows[0][column];
    is_axis &= name != "status";
    if (name == "workload" || name == "status" || name == "cause") {
      data[name] = text_column(rows, column);
    } else if (is_axis) {
      axes.push_back({{"name", name}, {"cells", text_column(rows, column)}});
    } else if (Json cells = number_column(rows, column); !cells.is_null()) {
      figures.push_back({{"name", name}, {"cells", std::move(cells)}});
    }
  }
  data["axes"] = std::move(axes);
  data["figures"] = std::move(figures);
  return fill_page(data);
}

}  // namespace heddle::report
