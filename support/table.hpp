// Columns of text for a terminal.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace heddle {

class Table {
 public:
  /// One letter for each column: l aligns it left and r right. Columns beyond these align right.
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  bool empty() const { return rows_.empty(); }

  /// Indented by two spaces, with two between columns.
  std::string text() const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace heddle
