// The file results.csv of a store. Whoever has it open holds the store's lock, so that of two
// shards that end together, the one that writes last has seen the other's runs.
#pragma once

#include <optional>
#include <string>

#include "apps/sweep/result_table.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

class TableFile {
 public:
  explicit TableFile(const Store& store);

  /// What the file holds, with the runs that have finished since. Null if it holds no table.
  ResultTable* table() { return table_ ? &*table_ : nullptr; }
  /// Whether the file's table has results that `next` lacks, or is waiting for such.
  bool has_more_than(const ResultTable& next) const;

  /// Writes table() back.
  void save() const;
  /// A file with results that `next` lacks is first kept as results.1.csv, results.2.csv and so on.
  void replace(const ResultTable& next) const;

 private:
  bool has_rows_beyond(const ResultTable& next, bool pending_too) const;
  void keep_copy() const;

  Store::Lock lock_;
  std::string path_;
  std::optional<ResultTable> table_;
};

}  // namespace heddle::sweep
