#include "support/huge_pages.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdint>

#include "support/bits.hpp"

namespace heddle {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;

}  // namespace

void advise_huge_pages(void* begin, size_t bytes) {
  const auto address = std::bit_cast<uintptr_t>(begin);
  const uintptr_t first = round_up(address, kHugePageBytes);
  const uintptr_t end = (address + bytes) / kHugePageBytes * kHugePageBytes;
  if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

}  // namespace heddle
