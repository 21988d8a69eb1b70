#include "runtime/results/record/launch_log.hpp"

#include <algorithm>
#include <functional>
#include <type_traits>

namespace heddle {
namespace {

template <class Value>
std::string_view bytes_of(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
void take(std::string_view& bytes, Value& value) {
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
}

/// Seven bits to a byte, since most counts are small.
void put_count(std::string& bytes, uint64_t count) {
  for (; count >= 0x80; count >>= 7) bytes += static_cast<char>(count | 0x80);
  bytes += static_cast<char>(count);
}

uint64_t take_count(std::string_view& bytes) {
  uint64_t count = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = 0;
    take(bytes, byte);
    count |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return count;
  }
}

Status status_of(const LaunchResult& launch) {
  if (launch.fault) return Status::fault;
  if (launch.interrupted) return Status::interrupted;
  return std::ranges::any_of(launch.findings, &Finding::invalidates) ? Status::invalid : Status::ok;
}

}  // namespace

void LaunchLog::add(const LaunchResult& launch, const Energy& energy) {
  ++size_;
  if (!keeps_entries_) {
    end_ = std::max(end_, launch.number + 1);
    return;
  }
  // A forked process may end a launch that its parent numbered.
  const bool is_taken = launch.number < end_ && place_of(launch.number).bytes != 0;
  const uint64_t number = is_taken ? end_ : launch.number;
  for (; end_ <= number; ++end_) places_.append(bytes_of(Place()));
  const std::string entry = pack(launch, energy);
  places_.overwrite((number - first_) * sizeof(Place),
                    bytes_of(Place{entries_.size(), entry.size()}));
  entries_.append(entry);
}

LaunchLog::Place LaunchLog::place_of(uint64_t number) const {
  Place place;
  places_.read((number - first_) * sizeof place, sizeof place)
      .copy(reinterpret_cast<char*>(&place), sizeof place);
  return place;
}

void LaunchLog::for_each(const Statistics& total, const Visit& visit) const {
  for (uint64_t index = 0; index < places_.size() / sizeof(Place); ++index) {
    const Place place = place_of(first_ + index);
    if (place.bytes != 0) visit(unpack(entries_.read(place.offset, place.bytes), total));
  }
}

std::string LaunchLog::pack(const LaunchResult& launch, const Energy& energy) {
  const Program& program = *launch.program;
  std::string bytes(
      bytes_of(LaunchFacts{launch.stream, launch.start_cycle, launch.end_cycle, launch.grid,
                           launch.block, launch.occupancy, launch.timed, status_of(launch)}));
  const auto [known, is_new] = program_indices_.try_emplace(&program, programs_.size());
  if (is_new) programs_.push_back(launch.program);
  put_count(bytes, known->second);
  if (launch.timed) {
    if (units_.by_unit.empty()) units_ = energy;
    bytes.append(bytes_of(energy.seconds)).append(bytes_of(energy.by_kind));
    for (const Energy::Share& share : energy.by_unit) bytes += bytes_of(share.joules);
  }
  const std::vector<BranchProfile> branches = branches_of(program, launch.profile);
  put_count(bytes, branches.size());
  for (const auto& [instruction, counts] : branches) {
    put_count(bytes, instruction - program.instructions.data());
    bytes += bytes_of(counts);
  }
  for (const auto& [name, entry] : launch.statistics.entries()) {
    if (std::ranges::all_of(entry.values, std::logical_not())) continue;
    const uint64_t counter =
        counter_indices_.try_emplace(name, counter_indices_.size()).first->second;
    for (uint64_t bin = 0; bin < entry.values.size(); ++bin) {
      if (entry.values[bin] == 0) continue;
      for (const uint64_t count : {counter, bin, entry.values[bin]}) put_count(bytes, count);
    }
  }
  return bytes;
}

RecordedLaunch LaunchLog::unpack(std::string_view bytes, const Statistics& total) const {
  LaunchFacts facts;
  take(bytes, facts);
  RecordedLaunch launch{facts, programs_[take_count(bytes)], {}, {}, {}};
  if (launch.timed) {
    launch.energy = units_;
    take(bytes, launch.energy.seconds);
    take(bytes, launch.energy.by_kind);
    for (Energy::Share& share : launch.energy.by_unit) take(bytes, share.joules);
  }
  launch.branches.resize(take_count(bytes));
  for (BranchProfile& branch : launch.branches) {
    branch.instruction = &launch.program->instructions[take_count(bytes)];
    take(bytes, branch.counts);
  }
  // The counts that are left are in the order of their names, as the total's are.
  for (const auto& [name, entry] : total.entries()) {
    const auto counter = counter_indices_.find(name);
    std::vector<uint64_t> values(entry.values.size());
    for (std::string_view next = bytes;
         counter != counter_indices_.end() && !next.empty() && take_count(next) == counter->second;
         bytes = next) {
      const uint64_t bin = take_count(next);
      values[bin] = take_count(next);
    }
    launch.statistics.add(entry.info, values);
  }
  return launch;
}

}  // namespace heddle
