#include <heddle/arena.hpp>

#include <algorithm>
#include <bit>
#include <heddle/bits.hpp>
#include <ranges>
#include <utility>

#include "support/huge_pages.hpp"
#include "support/prefetch.hpp"
#include "support/slab.hpp"

namespace heddle {
namespace {

constexpr size_t kLargestSmall = 16 << 10;
constexpr size_t kGranule = 16;
constexpr size_t kOpenSlabs = 3;
/// A smaller object is soon replaced, so its lines are prefetched even while they are free.
constexpr size_t kSmallestMissed = 1 << 10;

thread_local Arena* current_arena = nullptr;

bool means_heap([[maybe_unused]] const Arena* arena) {
#ifdef __SANITIZE_ADDRESS__
  return true;  // AddressSanitizer guards, and searches for pointers, only what is there.
#else
  return arena == nullptr;
#endif
}

struct SizeClass {
  size_t index;
  size_t bytes;
};

/// Steps of a granule up to 256 bytes, and from there four steps to each doubling.
constexpr SizeClass class_of(size_t bytes) {
  if (bytes <= 256) {
    const size_t granules = std::max<size_t>(ceil_div(bytes, kGranule), 1);
    return {granules, granules * kGranule};
  }
  const size_t doublings = std::bit_width(bytes - 1) - 9;
  const size_t step = size_t{64} << doublings;
  return {12 + 4 * doublings + ceil_div(bytes, step), round_up(bytes, step)};
}

/// An InArena object is followed by a note of its arena.
size_t with_note(size_t bytes, std::align_val_t alignment) {
  return round_up(bytes + sizeof(void*), static_cast<size_t>(alignment));
}

Arena*& note_of(void* object, size_t total) {
  return *reinterpret_cast<Arena**>(static_cast<std::byte*>(object) + total - sizeof(void*));
}

}  // namespace

Arena::Scope::Scope(Arena* arena) : outer_(std::exchange(current_arena, arena)) {}

Arena::Scope::~Scope() { current_arena = outer_; }

Arena::Arena(HugePages& pages, Kind kind) : pages_(pages), kind_(kind) {}

Arena::~Arena() {
  for (const Slab& slab : slabs_) pages_.give_back(slab.storage(), sizeof(Slab::Storage));
}

Arena* Arena::current() { return current_arena; }

bool Arena::lies_in_slab(size_t bytes, Use use) const {
  static_assert(class_of(kLargestSmall).index + 1 == kSizeClasses);
  return kind_ == Kind::compact && use == Use::dense && bytes <= kLargestSmall;
}

void* Arena::allocate(Arena* arena, size_t bytes, size_t alignment, Use use) {
  if (means_heap(arena)) {
    return alignment <= kGranule ? operator new(bytes)
                                 : operator new(bytes, std::align_val_t{alignment});
  }
  if (!arena->lies_in_slab(bytes, use)) return arena->pages_.take(bytes);
  const SizeClass size = class_of(bytes);
  Free*& free = arena->free_[size.index];
  void* object = free != nullptr ? std::exchange(free, free->next) : arena->carve(size.bytes);
  prefetch(free);
  if (size.bytes >= kSmallestMissed) {
    arena->expect_use(object, size.bytes, false);
    arena->expect_use(object, bytes, true);
  }
  return object;
}

void Arena::release(Arena* arena, void* object, size_t bytes, size_t alignment, Use use) {
  if (means_heap(arena)) {
    // As the two sides of a ?:, clang 19 makes both of these calls.
    if (alignment <= kGranule) return operator delete(object);
    return operator delete(object, std::align_val_t{alignment});
  }
  if (!arena->lies_in_slab(bytes, use)) return arena->pages_.give_back(object, bytes);
  const SizeClass size = class_of(bytes);
  if (size.bytes >= kSmallestMissed) arena->expect_use(object, size.bytes, false);
  Free*& free = arena->free_[size.index];
  free = new (object) Free{free};
}

[[gnu::flatten]] void* Arena::carve(size_t bytes) {
  const size_t alignment = std::min<size_t>(size_t{1} << std::countr_zero(bytes), kHostLineBytes);
  has_changed_ = true;
  // A large object leaves a gap at the end of a slab, which later small ones fill.
  for (Slab& slab : std::span(slabs_).last(std::min(slabs_.size(), kOpenSlabs))) {
    if (void* object = slab.carve(bytes, alignment)) return object;
  }
  auto* storage = new (pages_.take_for_long(sizeof(Slab::Storage))) Slab::Storage;
  return slabs_.emplace_back(*storage).carve(bytes, alignment);
}

void Arena::expect_use(const void* first, size_t bytes, bool is_likely) {
  for (Slab& slab : std::views::reverse(slabs_)) {
    if (!slab.holds(first)) continue;
    has_changed_ = true;
    return is_likely ? slab.want(first, bytes) : slab.set_aside(first, bytes);
  }
}

std::span<const Slab> Arena::slabs() const { return slabs_; }

void Arena::relist() {
  for (Slab& slab : slabs_) slab.list_lines();
  has_changed_ = false;
}

void* InArena::operator new(size_t bytes, std::align_val_t alignment) {  // NOLINT(*-overloads)
  const size_t total = with_note(bytes, alignment);
  void* object = Arena::allocate(Arena::current(), total, static_cast<size_t>(alignment));
  note_of(object, total) = Arena::current();
  return object;
}

void InArena::operator delete(void* object, size_t bytes, std::align_val_t alignment) {
  const size_t total = with_note(bytes, alignment);
  Arena::release(note_of(object, total), object, total, static_cast<size_t>(alignment));
}

}  // namespace heddle
