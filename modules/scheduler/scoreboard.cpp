#include "modules/scheduler/scoreboard.hpp"

#include <algorithm>

namespace heddle {
namespace {

/// Gives a table of `old_stride` columns more rows and columns.
template <class Entry>
void enlarge(ArenaVector<Entry>& table, size_t old_stride, size_t rows, size_t stride) {
  const size_t old_rows = table.empty() ? 0 : table.size() / old_stride;
  table.resize(rows * stride);
  for (size_t row = old_rows; stride != old_stride && row-- > 1;) {
    const auto first = table.begin() + row * old_stride;
    std::rotate(first, first + old_stride, table.begin() + row * stride + old_stride);
  }
}

}  // namespace

void Scoreboard::make_room(unsigned streams, unsigned rows) {
  const size_t stride = std::max(stride_, kSpareRows + rows);
  if (streams <= stream_count_ && stride == stride_) return;
  stream_count_ = std::max(stream_count_, streams);
  enlarge(writes_, stride_, stream_count_, stride);
  enlarge(producers_, stride_, stream_count_, stride);
  if (streams_.are_paired()) {
    enlarge(written_lanes_, stride_, stream_count_, stride);
    stream_lanes_.resize(stream_count_);
  }
  stride_ = stride;
}

void Scoreboard::clear() {
  stream_count_ = stride_ = 0;
  writes_.clear();
  producers_.clear();
  written_lanes_.clear();
}

Scoreboard::Hazard Scoreboard::find_among_all_rows(StreamId stream,
                                                   const Operation& operation) const {
  Hazard last;
  const auto consider = [&](size_t index) {
    if (writes_[index].usable_at() > last.write.usable_at())
      last = {writes_[index], producers_[index]};
  };
  for (const Row row : operation.hazards()) {
    if (!row.is_scoreboarded()) continue;
    consider(first_of(stream) + row.index());
    if (!streams_.are_paired()) continue;
    const size_t siblings = first_of(streams_.sibling_of(stream)) + row.index();
    if (written_lanes_[siblings].overlaps(stream_lanes_[stream])) consider(siblings);
  }
  return last;
}

void Scoreboard::note_lanes(StreamId stream, const Operation& operation) {
  LaneMask* const lanes = written_lanes_.data() + first_of(stream);
  for_each_destination(operation, [&](ptrdiff_t row) { lanes[row] = stream_lanes_[stream]; });
}

}  // namespace heddle
