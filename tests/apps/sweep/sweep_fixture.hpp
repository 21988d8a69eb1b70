// A folder with a tiny workload, for tests of heddle sweep.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/harness/workspace.hpp"

namespace heddle::test {

/// The cells of some columns of a table, joined by spaces, for each row.
std::vector<std::string> rows_of(const std::string& csv, const std::vector<std::string>& columns);

/// A script for `exec`, which adds the threads that its run was given to the file `threads`.
inline constexpr const char* kNoteThreads =
    "tr '\\0' '\\n' </proc/$PPID/cmdline | sed -n s/^--threads=//p >>threads";

class SweepTest : public testing::Test, protected Workspace {
 protected:
  /// Writes lanes.yaml, whose kernel stores WARP_SZ and expects 32, and endless.yaml.
  SweepTest();

  /// Writes s.yaml, which is `text` on the config minimal.
  void define(const std::string& text) const { write("s.yaml", "config: minimal\n" + text); }
  /// Defines the sweep and runs it into the folder out.
  ShellResult sweep(const std::string& text, const std::string& options = "") const;

  /// Of out/results.csv.
  std::vector<std::string> rows(const std::vector<std::string>& columns) const;
};

}  // namespace heddle::test
