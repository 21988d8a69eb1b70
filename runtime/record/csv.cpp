#include "support/csv.hpp"

#include <fmt/core.h>

#include "runtime/record/figures.hpp"
#include "runtime/record/record.hpp"

namespace heddle {
namespace {

using Cells = std::vector<std::string>;

std::string shape(Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

/// A histogram takes a column for each bin.
void add_names(Cells& row, const Statistics& statistics) {
  for (const Figure& figure : figures(statistics)) {
    if (const auto* bins = std::get_if<std::vector<uint64_t>>(&figure.value)) {
      for (size_t i = 0; i < bins->size(); ++i) row.push_back(fmt::format("{}.{}", figure.name, i));
    } else {
      row.emplace_back(figure.name);
    }
  }
}

void add_values(Cells& row, const Statistics& statistics) {
  for (const Figure& figure : figures(statistics)) {
    if (const auto* bins = std::get_if<std::vector<uint64_t>>(&figure.value)) {
      for (const uint64_t bin : *bins) row.push_back(std::to_string(bin));
    } else if (const auto* count = std::get_if<uint64_t>(&figure.value)) {
      row.push_back(std::to_string(*count));
    } else {
      row.push_back(fmt::format("{}", std::get<double>(figure.value)));
    }
  }
}

Status status_of(const LaunchResult& launch) {
  if (launch.fault) return Status::fault;
  return launch.interrupted ? Status::interrupted : Status::ok;
}

}  // namespace

std::string to_csv(const Record& record) {
  const Statistics total = record.total();
  Cells header = {
      "launch",           "name", "status", "grid", "block", "timed", "occupancy.theoretical",
      "occupancy.limiter"};
  Cells last = {"total", record.target, std::string(name(record.status()))};
  last.resize(header.size());
  add_names(header, total);
  add_values(last, total);

  std::string text = csv_row(header);
  for (const LaunchResult& launch : record.launches) {
    Cells row = {std::to_string(&launch - record.launches.data()),
                 launch.program->signature.name,
                 std::string(name(status_of(launch))),
                 shape(launch.grid),
                 shape(launch.block),
                 launch.timed ? "true" : "false",
                 fmt::format("{}", launch.occupancy.fraction),
                 std::string(name(launch.occupancy.limiter))};
    add_values(row, padded_like(total, launch.statistics));
    text += csv_row(row);
  }
  return text + csv_row(last);
}

}  // namespace heddle
