// A folder with program.cu compiled, for sweeps of CUDA programs.
#pragma once

#include "support/text.hpp"
#include "tests/apps/cudart/toolkit.hpp"
#include "tests/apps/sweep/sweep_fixture.hpp"

namespace heddle::test {

class ProgramSweep : public CudaTest {
 protected:
  void SetUp() override {
    CudaTest::SetUp();
    if (!IsSkipped()) shell("cp " + compiled({"tests/apps/sweep/program.cu"}) + " program");
  }

  /// Writes s.yaml, with one workload on the config minimal.
  void define(const std::string& command, const std::string& more = "") const {
    folder.write("s.yaml", "config: minimal\nworkloads: [{exec: [" + command + "]}]\n" + more);
  }

  /// Writes run.sh, and makes it the workload.
  void define_script(const std::string& text, const std::string& more = "") const {
    folder.write("run.sh", "#!/bin/sh\n" + text + "\n");
    shell("chmod +x run.sh");
    define("./run.sh", more);
  }

  /// Runs the sweep. `before` goes in front: variables, or commands that end in a semicolon.
  ShellResult sweep(const std::string& before = "", const std::string& options = "") const {
    return shell(before + " heddle sweep s.yaml --out out " + options);
  }

  std::vector<std::string> rows(const std::vector<std::string>& columns) const {
    return rows_of(folder.read("out/results.csv"), columns);
  }
  /// For each row, the launches of the kernel of one instruction.
  std::string launches() const { return join(rows({"warp_instructions"}), " "); }
};

}  // namespace heddle::test
