#include "arch/isa/special_register.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "arch/state/block.hpp"
#include "arch/state/grid_share.hpp"
#include "arch/state/shared_granularity.hpp"

namespace heddle::isa {
namespace {

using Varies = SpecialRegister::Varies;
using Value = uint64_t (*)(const Warp&, unsigned);
using Vector = Dim3 (*)(const Warp&, unsigned);

Dim3 thread_index(const Warp& warp, unsigned lane) {
  const Dim3 block = warp.grid->launch.block;
  const uint32_t thread = warp.first_thread + lane;
  if (thread < block.x) return {thread, 0, 0};  // The usual case needs no division.
  return {thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
}
Dim3 block_size(const Warp& warp, unsigned /*lane*/) { return warp.grid->launch.block; }
Dim3 block_index(const Warp& warp, unsigned /*lane*/) { return warp.block->index; }
Dim3 grid_size(const Warp& warp, unsigned /*lane*/) { return warp.grid->launch.grid; }
Dim3 cluster_size(const Warp& warp, unsigned /*lane*/) { return warp.grid->layout.size; }
Dim3 cluster_count(const Warp& warp, unsigned /*lane*/) { return warp.grid->layout.clusters(); }
Dim3 cluster_index(const Warp& warp, unsigned /*lane*/) {
  return warp.grid->layout.cluster_of(warp.block->index);
}
Dim3 place_in_cluster(const Warp& warp, unsigned /*lane*/) {
  return warp.grid->layout.place_of(warp.block->index);
}

template <Vector kVector, uint32_t Dim3::* kAxis>
uint64_t component(const Warp& warp, unsigned lane) {
  return kVector(warp, lane).*kAxis;
}

template <uint64_t kValue>
uint64_t fixed(const Warp& /*warp*/, unsigned /*lane*/) {
  return kValue;
}

template <size_t kIndex>
uint64_t environment_register(const Warp& warp, unsigned /*lane*/) {
  return warp.grid->launch.environment[kIndex];
}

uint64_t lane_id(const Warp& warp, unsigned lane) {
  return (warp.first_thread + lane) & (warp.grid->logical_width - 1);
}
uint64_t lanes_below(const Warp& warp, unsigned lane) { return low_bits(lane_id(warp, lane)); }
uint64_t lanes_up_to(const Warp& warp, unsigned lane) { return low_bits(lane_id(warp, lane) + 1); }
uint64_t all_lanes(const Warp& warp) { return low_bits(warp.grid->logical_width); }

uint64_t nanoseconds(const Warp& warp, unsigned /*lane*/) {
  return static_cast<uint64_t>(static_cast<double>(warp.now) * 1000 /
                               warp.grid->environment.clock_mhz);
}

constexpr const char* kReservePrefix = "%reserved_smem_offset_";
constexpr uint64_t kReserveBytes = 1024;

uint64_t reserve_start(const Grid& grid) { return round_up(grid.shared_bytes, 16); }

void fill_row(Word* row, size_t stride, Word word) {
  for (size_t first = 0; first < stride; first += kLaneGroup) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLaneGroup; ++lane) row[first + lane] = word;
  }
}

class Table {
 public:
  Table() {
    add_geometry();
    add_lanes();
    add_machine();
    add_time();
    add_environment(std::make_index_sequence<32>{});
  }

  const SpecialRegister* find(std::string_view name) const {
    const auto found = registers_.find(name);
    return found == registers_.end() ? nullptr : &found->second;
  }

 private:
  void add(const std::string& name, unsigned bits, Varies varies, Value value) {
    auto& [key, entry] = *registers_.try_emplace(name).first;
    entry = {key, bits, varies, value};
  }

  template <Vector kVector>
  void add_vector(const std::string& name, Varies varies) {
    add(name + ".x", 32, varies, component<kVector, &Dim3::x>);
    add(name + ".y", 32, varies, component<kVector, &Dim3::y>);
    add(name + ".z", 32, varies, component<kVector, &Dim3::z>);
    add(name + ".w", 32, Varies::by_block, fixed<0>);
  }

  void add_geometry() {
    add_vector<thread_index>("%tid", Varies::by_lane);
    add_vector<block_size>("%ntid", Varies::by_block);
    add_vector<block_index>("%ctaid", Varies::by_block);
    add_vector<grid_size>("%nctaid", Varies::by_block);
    add_vector<cluster_index>("%clusterid", Varies::by_block);
    add_vector<cluster_count>("%nclusterid", Varies::by_block);
    add_vector<place_in_cluster>("%cluster_ctaid", Varies::by_block);
    add_vector<cluster_size>("%cluster_nctaid", Varies::by_block);
    add("%cluster_ctarank", 32, Varies::by_block,
        [](const Warp& warp, unsigned) -> uint64_t { return warp.block->rank; });
    add("%cluster_nctarank", 32, Varies::by_block,
        [](const Warp& warp, unsigned) -> uint64_t { return warp.grid->layout.blocks(); });
    add("%is_explicit_cluster", 1, Varies::by_block, [](const Warp& warp, unsigned) -> uint64_t {
      return warp.grid->launch.explicit_cluster() ? 1 : 0;
    });
  }

  /// The masks have 64 bits for the sake of 64-lane logical warps; PTX reads the low half.
  void add_lanes() {
    add("%laneid", 32, Varies::by_lane, lane_id);
    add("%warpid", 32, Varies::by_lane, [](const Warp& warp, unsigned lane) -> uint64_t {
      return (warp.first_thread + lane) / warp.grid->logical_width;
    });
    add("%lanemask_eq", 64, Varies::by_lane,
        [](const Warp& warp, unsigned lane) { return uint64_t{1} << lane_id(warp, lane); });
    add("%lanemask_lt", 64, Varies::by_lane, lanes_below);
    add("%lanemask_le", 64, Varies::by_lane, lanes_up_to);
    add("%lanemask_ge", 64, Varies::by_lane,
        [](const Warp& warp, unsigned lane) { return all_lanes(warp) & ~lanes_below(warp, lane); });
    add("%lanemask_gt", 64, Varies::by_lane,
        [](const Warp& warp, unsigned lane) { return all_lanes(warp) & ~lanes_up_to(warp, lane); });
  }

  void add_machine() {
    add("%nwarpid", 32, Varies::by_block, [](const Warp& warp, unsigned) {
      return ceil_div(warp.grid->environment.max_threads_per_sm, warp.grid->logical_width);
    });
    add("%smid", 32, Varies::by_block,
        [](const Warp& warp, unsigned) -> uint64_t { return warp.block->sm; });
    add("%nsmid", 32, Varies::by_block,
        [](const Warp& warp, unsigned) -> uint64_t { return warp.grid->environment.sm_count; });
    add("%gridid", 64, Varies::by_block,
        [](const Warp& warp, unsigned) { return warp.grid->launch.grid_id(); });
    add("%dynamic_smem_size", 32, Varies::by_block,
        [](const Warp& warp, unsigned) { return warp.grid->launch.dynamic_shared_bytes; });
    add("%total_smem_size", 32, Varies::by_block, [](const Warp& warp, unsigned) {
      return round_up(warp.grid->shared_bytes, warp.grid->environment.config[kSharedGranularity]);
    });
    add("%aggr_smem_size", 32, Varies::by_block,
        [](const Warp& warp, unsigned) { return warp.grid->shared_bytes; });
    for (const std::string part : {"begin", "0", "1"}) {
      add(kReservePrefix + part, 32, Varies::by_block,
          [](const Warp& warp, unsigned) { return reserve_start(*warp.grid); });
    }
    add(kReservePrefix + std::string("end"), 32, Varies::by_block,
        [](const Warp& warp, unsigned) { return reserve_start(*warp.grid) + kReserveBytes; });
    add(kReservePrefix + std::string("cap"), 32, Varies::by_block, fixed<kReserveBytes>);
    add("%current_graph_exec", 64, Varies::by_block, fixed<0>);
  }

  void add_time() {
    const Value cycles = [](const Warp& warp, unsigned) { return warp.now; };
    add("%clock", 32, Varies::with_time, cycles);
    add("%clock64", 64, Varies::with_time, cycles);
    add("%clock_hi", 32, Varies::with_time,
        [](const Warp& warp, unsigned) { return warp.now >> 32; });
    add("%globaltimer", 64, Varies::with_time, nanoseconds);
    add("%globaltimer_lo", 32, Varies::with_time, nanoseconds);
    add("%globaltimer_hi", 32, Varies::with_time,
        [](const Warp& warp, unsigned lane) { return nanoseconds(warp, lane) >> 32; });
    // PTX leaves the performance counters undefined.
    for (unsigned i = 0; i < 8; ++i) {
      add("%pm" + std::to_string(i), 32, Varies::by_block, fixed<0>);
      add("%pm" + std::to_string(i) + "_64", 64, Varies::by_block, fixed<0>);
    }
  }

  template <size_t... kIndex>
  void add_environment(std::index_sequence<kIndex...> /*indices*/) {
    (add("%envreg" + std::to_string(kIndex), 32, Varies::by_block, environment_register<kIndex>),
     ...);
  }

  std::map<std::string, SpecialRegister, std::less<>> registers_;
};

}  // namespace

const SpecialRegister* SpecialRegister::find(std::string_view register_name) {
  // Never destroyed: a CUDA program can still launch while its process is exiting.
  static const Table& kTable = *new Table;
  return kTable.find(register_name);
}

uint64_t shared_bytes_with_reserve(const Grid& grid) {
  const std::vector<SpecialRow>& rows = grid.program.specials;
  const bool is_used = std::any_of(rows.begin(), rows.end(), [](const SpecialRow& row) {
    return row.source->name.starts_with(kReservePrefix);
  });
  return is_used ? reserve_start(grid) + kReserveBytes : grid.shared_bytes;
}

void load_special_rows(std::span<Warp> warps, std::span<const SpecialRow> rows) {
  const Grid& grid = *warps.front().grid;
  size_t next_known = 0;
  for (const SpecialRow& special : rows) {
    const size_t place = size_t{special.row} * grid.stride;
    const auto word_of = [&](const Warp& warp, unsigned lane) {
      return static_cast<Word>(special.source->value(warp, lane) >> 32 * special.word);
    };
    if (special.source->varies != Varies::by_lane) {
      const Word word = word_of(warps.front(), 0);
      for (Warp& warp : warps) fill_row(warp.registers + place, grid.stride, word);
      continue;
    }
    for (Warp& warp : warps) {
      ArenaVector<Word>& known = warp.block->share->lane_rows[warp.index];
      while (known.size() < next_known + grid.width)
        known.push_back(word_of(warp, known.size() - next_known));
      std::copy_n(&known[next_known], grid.width, warp.registers + place);
    }
    next_known += grid.width;
  }
}

}  // namespace heddle::isa
