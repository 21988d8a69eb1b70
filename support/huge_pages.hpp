// Huge pages for the simulator's state. It is spread over tens of megabytes and visited in turn, so
// with small pages a seventh of the time goes to page faults and page-table walks.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <stop_token>
#include <utility>
#include <vector>

namespace heddle {

/// Asks the kernel for huge pages in a range that is not yet touched. It may refuse.
void advise_huge_pages(void* begin, size_t bytes);
/// For a range of a buffer that is about to be written whole, and so is not sparse.
void expect_dense(void* begin, size_t bytes);
/// Such a range gets its pages at once, not a fault at a time.
void populate_pages(void* begin, size_t bytes);

/// Memory on huge pages, best fit, in whole lines of the host's cache. Any thread may use it.
class HugePages {
 public:
  HugePages() = default;
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;
  ~HugePages();

  void* take(size_t bytes);
  /// For what stays. It comes from the other end, so that the holes between the rest can join.
  void* take_for_long(size_t bytes);
  void give_back(void* begin, size_t bytes);

  /// For a thread with nothing else to do: has the kernel clear each page before it is taken.
  void populate_ahead(const std::stop_token& stop);

 private:
  using Hole = std::span<std::byte>;

  /// Takes out the smallest that is large enough, or maps one.
  Hole take_hole(size_t bytes);
  Hole map_more(size_t bytes);
  void add(Hole hole);
  Hole remove(Hole hole);
  void note_frontiers(Hole rest);

  /// The first and the last whole page of the hole that was last taken from, if it has any.
  std::array<std::atomic<uintptr_t>, 2> next_pages_{};
  std::mutex mutex_;
  std::map<std::byte*, size_t> holes_;
  std::set<std::pair<size_t, std::byte*>> by_size_;  ///< The same.
  std::vector<std::span<std::byte>> mappings_;
};

}  // namespace heddle
