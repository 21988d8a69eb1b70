#include "arch/consistency/line_store.hpp"

#include "arch/isa/memory/remote_access.hpp"
#include "support/prefetch.hpp"

namespace heddle {
namespace {

template <class PlaceOf>
void perform_at(LateEffect& access, LaneMask lanes, const PlaceOf& place_of) {
  std::array<std::byte*, kMaxLanes> places;
  for (const unsigned lane : lanes) places[lane] = place_of(access.addresses[lane]);
  isa::perform(access, lanes, places.data());
}

}  // namespace

std::span<std::byte> LineStore::from(Address address) {
  if (address - base_ >= allocation_.size()) {
    const GlobalMemory::Allocation* found = memory_->find(address);
    if (found == nullptr) return {};
    base_ = found->base;
    allocation_ = {found->data, found->bytes};
  }
  return allocation_.subspan(address - base_);
}

template <class Move>
void LineStore::for_each_stretch(Line line, ByteMask mask, const Move& move) {
  mask.for_each_run([&](unsigned first, unsigned count) {
    for (const unsigned end = first + count; first < end;) {
      const std::span<std::byte> rest = from(line * kLineBytes + first);
      const unsigned stretch = std::min<size_t>(rest.size(), end - first);
      if (stretch != 0) move(rest.data(), first, stretch);
      first += std::max(stretch, 1U);
    }
  });
}

void LineStore::read(Line line, ByteMask mask, LineBytes& to) {
  for_each_stretch(line, mask, [&](const std::byte* place, unsigned first, unsigned count) {
    std::memmove(&to[first], place, count);
  });
}

void LineStore::read(Line line, LineBytes& to) {
  const std::span<std::byte> rest = from(line * kLineBytes);
  if (rest.size() < kLineBytes) return read(line, ByteMask::range(0, kLineBytes), to);
  std::memcpy(to.data(), rest.data(), kLineBytes);
}

void LineStore::write(Line line, const LinePatch& patch) {
  for_each_stretch(line, patch.mask, [&](std::byte* place, unsigned first, unsigned count) {
    std::memmove(place, &patch.bytes[first], count);
  });
}

void LineStore::prefetch(Line line) {
  if (const std::byte* place = from(line * kLineBytes).data()) prefetch_range(place, kLineBytes);
}

void LineStore::perform(LateEffect& access, LaneMask lanes) {
  perform_at(access, lanes, [&](Address address) { return from(address).data(); });
}

void perform_on(LineBytes& line, LateEffect& access, LaneMask lanes) {
  perform_at(access, lanes, [&](Address address) { return &line[address % kLineBytes]; });
}

}  // namespace heddle
