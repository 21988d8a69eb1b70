#include "support/huge_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <heddle/bits.hpp>
#include <new>

#include "support/prefetch.hpp"

namespace heddle {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;
/// What is not touched takes no memory.
constexpr size_t kMappingBytes = 32 << 20;

}  // namespace

void advise_huge_pages(void* begin, size_t bytes) {
  const auto address = std::bit_cast<uintptr_t>(begin);
  const uintptr_t first = round_up(address, kHugePageBytes);
  const uintptr_t end = (address + bytes) / kHugePageBytes * kHugePageBytes;
  if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

void populate_pages([[maybe_unused]] void* begin, [[maybe_unused]] size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const auto address = std::bit_cast<uintptr_t>(begin);
  const uintptr_t first = round_up(address, sysconf(_SC_PAGESIZE));
  if (first < address + bytes)
    madvise(std::bit_cast<void*>(first), address + bytes - first, MADV_POPULATE_WRITE);
#endif
}

HugePages::~HugePages() {
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

void* HugePages::take(size_t bytes) {
  bytes = round_up(bytes, kHostLineBytes);
  const std::scoped_lock lock(mutex_);
  auto hole = std::ranges::find_if(holes_, [&](const auto& each) { return each.second >= bytes; });
  if (hole == holes_.end()) hole = map_more(bytes);
  const auto [begin, size] = *hole;
  holes_.erase(hole);
  if (size > bytes) holes_[begin + bytes] = size - bytes;
  return begin;
}

void* HugePages::take_for_long(size_t bytes) {
  bytes = round_up(bytes, kHostLineBytes);
  const std::scoped_lock lock(mutex_);
  const auto last = std::find_if(holes_.rbegin(), holes_.rend(),
                                 [&](const auto& each) { return each.second >= bytes; });
  const auto hole = last != holes_.rend() ? std::prev(last.base()) : map_more(bytes);
  hole->second -= bytes;
  std::byte* begin = hole->first + hole->second;
  if (hole->second == 0) holes_.erase(hole);
  return begin;
}

void HugePages::give_back(void* begin, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto join_next = [&](Holes::iterator hole) {
    if (const auto next = holes_.extract(hole->first + hole->second)) hole->second += next.mapped();
  };
  const auto hole =
      holes_.emplace(static_cast<std::byte*>(begin), round_up(bytes, kHostLineBytes)).first;
  join_next(hole);
  if (hole != holes_.begin()) join_next(std::prev(hole));
}

HugePages::Holes::iterator HugePages::map_more(size_t bytes) {
  const size_t usable = round_up(bytes, kMappingBytes);
  const size_t mapped = usable + kHugePageBytes;
  void* pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  mappings_.emplace_back(static_cast<std::byte*>(pages), mapped);
  advise_huge_pages(pages, mapped);
  const uintptr_t aligned = round_up(std::bit_cast<uintptr_t>(pages), kHugePageBytes);
  return holes_.emplace(std::bit_cast<std::byte*>(aligned), usable).first;
}

}  // namespace heddle
