// Which L2 slice and DRAM channel hold an address. Chunks of l2.interleave bytes are dealt out to
// the slices, and neighbouring slices share a channel.
#pragma once

#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"
#include "support/config.hpp"

namespace heddle {

extern const IntegerParameter kL2Slices;
extern const IntegerParameter kDramChannels;

class Interleaving {
 public:
  explicit Interleaving(const Config& config);

  unsigned slices() const { return spread_.buckets; }
  unsigned slices_per_channel() const { return slices_per_channel_; }

  unsigned slice_of(Line line) const { return spread_(line >> chunk_shift_).bucket; }

  /// Numbers the lines of one slice without gaps.
  Line within_slice(Line line) const {
    return spread_(line >> chunk_shift_).round << chunk_shift_ | offset(line);
  }

  /// Numbers the lines of one channel without gaps. `member` counts the channel's slices.
  Line within_channel(Line slice_line, unsigned member) const {
    return ((slice_line >> chunk_shift_) * slices_per_channel_ + member) << chunk_shift_ |
           offset(slice_line);
  }

 private:
  Line offset(Line line) const { return line & ((Line{1} << chunk_shift_) - 1); }

  Spread spread_;
  unsigned slices_per_channel_;
  unsigned chunk_shift_;  ///< log2 of the lines in a chunk.
};

}  // namespace heddle
