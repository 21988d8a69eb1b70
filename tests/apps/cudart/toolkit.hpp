// Compiles CUDA programs for tests, and runs commands on them.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/harness/workspace.hpp"

namespace heddle::test {

/// A test with an empty working directory and an nvcc. It skips if there is no such nvcc.
class CudaTest : public testing::Test {
 protected:
  void SetUp() override;

  virtual int major_version() const { return 13; }

  /// The result of nvcc on files of the checkout. It is kept in the user's cache, by content.
  std::string compiled(const std::vector<std::string>& sources,
                       const std::string& flags = "-cudart shared");
  std::string scenarios() { return compiled({"tests/programs/scenarios.cu"}); }

  /// Runs a shell command in the working directory. It can use `heddle`, $NVCC, $SOURCE and $BUILD.
  ShellResult shell(const std::string& command) const;
  /// `heddle exec` on a small GPU, with the record in out.json.
  ShellResult exec(const std::string& options, const std::string& program) const;

  const Workspace folder;

 private:
  std::string nvcc_;
  std::string version_;
};

std::string shell_word(const std::string& text);

}  // namespace heddle::test
