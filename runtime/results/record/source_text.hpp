// The source files that a program's line information names, where they can still be found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/program/program.hpp"

namespace heddle {

class SourceText {
 public:
  /// Looks for each file at its path, and then beside the PTX file.
  explicit SourceText(const Program& program);

  /// 0 for a file that was not found. `file` is an index into Program::source_files.
  size_t line_count(unsigned file) const { return files_[file].size(); }
  /// Empty if there is no such line.
  std::string_view line(unsigned file, unsigned number) const;

 private:
  std::vector<std::vector<std::string>> files_;
};

/// The path without its folders.
std::string base_name(std::string_view path);

}  // namespace heddle
