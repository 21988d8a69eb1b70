#include "support/huge_pages.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>

#include "support/bits.hpp"

namespace heddle {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;

/// Grows the heap by a stretch that stays in it when freed. Untouched, it takes no memory.
void reserve_heap() {
#if defined(__GLIBC__)
  constexpr int kReserveBytes = 96 << 20;
  constexpr int kUsualMappings = 65536;
  mallopt(M_TRIM_THRESHOLD, 2 * kReserveBytes);
  mallopt(M_MMAP_MAX, 0);
  void* reserve = std::malloc(kReserveBytes);
  mallopt(M_MMAP_MAX, kUsualMappings);
  if (reserve == nullptr) return;
  advise_huge_pages(reserve, kReserveBytes);
  // What lies before the first huge page is kept, and so never touched.
  const size_t head = kHugePageBytes - std::bit_cast<uintptr_t>(reserve) % kHugePageBytes;
  [[maybe_unused]] static const void* const volatile kKept = std::realloc(reserve, head);
#endif
}

}  // namespace

void advise_huge_pages(void* begin, size_t bytes) {
  const auto address = std::bit_cast<uintptr_t>(begin);
  const uintptr_t first = round_up(address, kHugePageBytes);
  const uintptr_t end = (address + bytes) / kHugePageBytes * kHugePageBytes;
  if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

void put_heap_on_huge_pages() {
  static std::once_flag once;
  std::call_once(once, reserve_heap);
}

}  // namespace heddle
