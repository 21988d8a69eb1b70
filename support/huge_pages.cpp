#include "support/huge_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdint>
#include <heddle/bits.hpp>
#include <new>
#include <ranges>
#include <thread>

#include "support/prefetch.hpp"

namespace heddle {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;
/// What is not touched takes no memory.
constexpr size_t kMappingBytes = 32 << 20;

/// Mappings of dead pools. A sampled run builds GPU after GPU, and fresh pages would cost as much
/// as the rest of that. The kernel may take these back whenever it is short.
class SpareMappings {
 public:
  static SpareMappings& instance() {
    // Never destroyed: a CUDA program can still launch while its process is exiting.
    static SpareMappings& spares = *new SpareMappings;
    return spares;
  }

  /// Null if there is none of that size.
  void* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes != kBytes || starts_.empty()) return nullptr;
    void* start = starts_.back();
    starts_.pop_back();
    return start;
  }

  void keep_or_unmap(std::span<std::byte> mapping) {
    const std::scoped_lock lock(mutex_);
    if (mapping.size() == kBytes && starts_.size() < kMost &&
        madvise(mapping.data(), kBytes, MADV_FREE) == 0) {
      starts_.push_back(mapping.data());
    } else {
      munmap(mapping.data(), mapping.size());
    }
  }

 private:
  static constexpr size_t kBytes = kMappingBytes + kHugePageBytes;
  static constexpr size_t kMost = 4;

  std::mutex mutex_;
  std::vector<void*> starts_;
};

}  // namespace

void advise_huge_pages(void* begin, size_t bytes) {
  const auto address = std::bit_cast<uintptr_t>(begin);
  const uintptr_t first = round_up(address, kHugePageBytes);
  const uintptr_t end = (address + bytes) / kHugePageBytes * kHugePageBytes;
  if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

void expect_dense(void* begin, size_t bytes) {
  // Advice splits a mapping, and the kernel limits their number.
  if (bytes >= kMappingBytes) advise_huge_pages(begin, bytes);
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
  for (const std::span<std::byte> mapping : std::views::reverse(mappings_))
    SpareMappings::instance().keep_or_unmap(mapping);
}

void* HugePages::take(size_t bytes) {
  bytes = round_up(bytes, kHostLineBytes);
  const std::scoped_lock lock(mutex_);
  const Hole hole = take_hole(bytes);
  add(hole.subspan(bytes));
  note_frontiers(hole.subspan(bytes));
  return hole.data();
}

void* HugePages::take_for_long(size_t bytes) {
  bytes = round_up(bytes, kHostLineBytes);
  const std::scoped_lock lock(mutex_);
  const Hole hole = take_hole(bytes);
  add(hole.first(hole.size() - bytes));
  note_frontiers(hole.first(hole.size() - bytes));
  return hole.last(bytes).data();
}

void HugePages::give_back(void* begin, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto* first = static_cast<std::byte*>(begin);
  std::byte* end = first + round_up(bytes, kHostLineBytes);
  if (const auto next = holes_.find(end); next != holes_.end())
    end += remove({next->first, next->second}).size();
  if (const auto later = holes_.lower_bound(first); later != holes_.begin()) {
    const auto [start, size] = *std::prev(later);
    if (start + size == first) first = remove({start, size}).data();
  }
  add({first, end});
}

void HugePages::note_frontiers(Hole rest) {
  const auto begin = std::bit_cast<uintptr_t>(rest.data());
  const uintptr_t first = round_up(begin, kHugePageBytes);
  const uintptr_t end = (begin + rest.size()) / kHugePageBytes * kHugePageBytes;
  if (first >= end) return;
  next_pages_[0].store(first, std::memory_order_relaxed);
  next_pages_[1].store(end - kHugePageBytes, std::memory_order_relaxed);
}

void HugePages::populate_ahead(const std::stop_token& stop) {
  for (std::array<uintptr_t, 2> done{}; !stop.stop_requested(); std::this_thread::yield()) {
    for (size_t end = 0; end < done.size(); ++end) {
      const uintptr_t page = next_pages_[end].load(std::memory_order_relaxed);
      if (std::exchange(done[end], page) != page)
        populate_pages(std::bit_cast<void*>(page), kHugePageBytes);
    }
  }
}

HugePages::Hole HugePages::take_hole(size_t bytes) {
  const auto found = by_size_.lower_bound({bytes, nullptr});
  return found != by_size_.end() ? remove({found->second, found->first}) : map_more(bytes);
}

void HugePages::add(Hole hole) {
  if (hole.empty()) return;
  holes_.emplace(hole.data(), hole.size());
  by_size_.emplace(hole.size(), hole.data());
}

HugePages::Hole HugePages::remove(Hole hole) {
  holes_.erase(hole.data());
  by_size_.erase({hole.size(), hole.data()});
  return hole;
}

HugePages::Hole HugePages::map_more(size_t bytes) {
  const size_t usable = round_up(bytes, kMappingBytes);
  const size_t mapped = usable + kHugePageBytes;
  void* pages = SpareMappings::instance().take(mapped);
  if (pages == nullptr) {
    pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  if (pages == MAP_FAILED) throw std::bad_alloc();
  mappings_.emplace_back(static_cast<std::byte*>(pages), mapped);
  advise_huge_pages(pages, mapped);
  const uintptr_t aligned = round_up(std::bit_cast<uintptr_t>(pages), kHugePageBytes);
  return {std::bit_cast<std::byte*>(aligned), usable};
}

}  // namespace heddle
