#include "apps/sweep/progress.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace heddle::sweep {

void ProgressBar::update(size_t done, size_t failed) {
  if (!due() || total_ == 0) return;
  const double fraction = static_cast<double>(done) / static_cast<double>(total_);
  std::string text = fmt::format("[{}] {} of {}", format_bar(fraction, 24), format_count(done),
                                 format_count(total_, "run"));
  if (failed != 0) text += fmt::format(", {} failed", format_count(failed));
  if (done != 0)
    text += fmt::format(", about {} left", format_duration(clock_.seconds() * (1 / fraction - 1)));
  line_.show(text);
}

}  // namespace heddle::sweep
