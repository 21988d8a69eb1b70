#include "apps/sweep/table_file.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "apps/sweep/results.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/terminal.hpp"

namespace heddle::sweep {
namespace {

/// The first release named no build in its tables. Its version is all that is known of it.
constexpr const char* kUnnamedBuild = "1.0.0";

}  // namespace

TableFile::TableFile(const Store& store) : lock_(store), path_(store.directory() + "/results.csv") {
  if (!file_exists(path_)) return;
  try {
    table_ = ResultTable::load(path_);
  } catch (const InputError&) {
    return;  // It is still someone's file, and replace() keeps it.
  }
  fill_in(*table_, store);
  if (table_->has("build")) return;
  for (size_t row = 0; row < table_->size(); ++row) table_->edit("build").set(row, kUnnamedBuild);
}

bool TableFile::has_rows_beyond(const ResultTable& next, bool pending_too) const {
  std::map<std::string_view, std::string_view> statuses;
  for (size_t row = 0; row < next.size(); ++row) statuses[next["key"][row]] = next["status"][row];
  for (size_t row = 0; row < table_->size(); ++row) {
    const std::string_view status = (*table_)["status"][row];
    const auto found = statuses.find((*table_)["key"][row]);
    if (found == statuses.end() ? pending_too || status != kPending
                                : status == "ok" && found->second != "ok") {
      return true;
    }
  }
  return false;
}

bool TableFile::has_more_than(const ResultTable& next) const {
  return table_ && has_rows_beyond(next, table_->about.started);
}

void TableFile::save() const { table_->save(path_); }

void TableFile::replace(const ResultTable& next) const {
  if (table_ ? has_rows_beyond(next, false) : file_exists(path_)) keep_copy();
  next.save(path_);
}

void TableFile::keep_copy() const {
  const std::string bytes = table_ ? table_->csv() : read_file(path_, UINT64_MAX);
  for (size_t number = 1;; ++number) {
    const std::string name = fmt::format("results.{}.csv", number);
    const std::string path = path_beside(path_, name);
    if (!file_exists(path)) {
      table_ ? table_->save(path) : write_file(path, bytes);
    } else if (std::filesystem::file_size(path) != bytes.size() ||
               read_file(path, bytes.size()) != bytes) {
      continue;
    }
    return print_message("note", fmt::format("the earlier table is kept as {}", name));
  }
}

}  // namespace heddle::sweep
