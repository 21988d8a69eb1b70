// Which L2 slice and DRAM channel hold an address. Chunks of l2.interleave bytes are dealt out to
// the slices. Neighbouring slices share a memory controller, which scatters their chunks over its
// channels. With two partitions, the first half of the slices and the even SMs make up one, and
// each slice has a twin in the other.
//
// A placement seed first turns each page of 2 MiB by a random number of chunks. That moves buffers
// against each other, and keeps what a contiguous one is calibrated with: it fills the sets evenly.
#pragma once

#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"
#include "modules/messages/placement.hpp"
#include "support/config.hpp"

namespace heddle {

extern const IntegerParameter kL2Slices;
extern const IntegerParameter kDramChannels;

class Interleaving {
 public:
  struct Home {
    unsigned slice;
    Line line;  ///< Numbers the lines of that slice without gaps.
  };

  explicit Interleaving(const Config& config);

  unsigned slices() const { return spread_.buckets(); }
  unsigned slices_per_controller() const { return slices_per_controller_; }
  unsigned channels_per_controller() const { return channels_.buckets(); }
  bool is_split() const { return partition_slices_ != slices(); }

  Home home_of(Line line) const {
    const Spread::Place place = spread_(turned(line >> chunk_shift_, 1));
    return {place.bucket, place.round << chunk_shift_ | offset(line)};
  }

  Line line_at(Home home) const {
    const uint64_t chunk = spread_.number_at({home.slice, home.line >> chunk_shift_});
    return turned(chunk, -1) << chunk_shift_ | offset(home.line);
  }

  /// With one partition, the slice itself.
  unsigned twin_of(unsigned slice) const {
    if (!is_split()) return slice;
    return slice < partition_slices_ ? slice + partition_slices_ : slice - partition_slices_;
  }

  bool is_near(unsigned slice, unsigned sm) const {
    return !is_split() || (slice >= partition_slices_) == (sm % 2 != 0);
  }

  /// The slice that an SM asks: the line's home, or the twin of a far one.
  unsigned entry_for(Line line, unsigned sm) const {
    const unsigned home = home_of(line).slice;
    return is_near(home, sm) ? home : twin_of(home);
  }

  /// Which of its controller's channels holds a slice's line. `member` counts the controller's
  /// slices.
  unsigned channel_of(Line slice_line, unsigned member) const {
    return channels_.buckets() == 1 ? 0 : place_in_dram(slice_line, member).bucket;
  }

  /// Numbers the lines of that channel without gaps.
  Line within_channel(Line slice_line, unsigned member) const {
    return place_in_dram(slice_line, member).round << chunk_shift_ | offset(slice_line);
  }

 private:
  static constexpr uint64_t kPageBytes = 2 << 20;

  Line offset(Line line) const { return line & ((Line{1} << chunk_shift_) - 1); }

  uint64_t turned(uint64_t chunk, int64_t direction) const {
    if (placement_.is_plain()) [[likely]] {
      return chunk;
    }
    const uint64_t within = (kPageBytes / kLineBytes >> chunk_shift_) - 1;
    const uint64_t page = chunk & ~within;
    return page | ((chunk + direction * placement_.of_page(page)) & within);
  }

  Spread::Place place_in_dram(Line slice_line, unsigned member) const {
    return channels_.scatter((slice_line >> chunk_shift_) * slices_per_controller_ + member,
                             window_);
  }

  Placement placement_;
  Spread spread_;
  Spread channels_;
  unsigned window_;
  unsigned partition_slices_;
  unsigned slices_per_controller_;
  unsigned chunk_shift_;  ///< log2 of the lines in a chunk.
};

}  // namespace heddle
