// A sweep's progress bar.
#pragma once

#include <cstddef>

#include "support/terminal.hpp"

namespace heddle::sweep {

class ProgressBar {
 public:
  explicit ProgressBar(size_t total) : total_(total) {}

  bool due() const { return line_.due(); }
  /// Draws the bar if it is due.
  void update(size_t done, size_t failed);

 private:
  size_t total_;
  Stopwatch clock_;
  StatusLine line_;
};

}  // namespace heddle::sweep
