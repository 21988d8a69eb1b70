// Huge pages for the simulator's state. It is spread over tens of megabytes and visited in turn, so
// with small pages a seventh of the time goes to page faults and page-table walks.
#pragma once

#include <cstddef>

namespace heddle {

/// Asks the kernel for huge pages in a range that is not yet touched. It may refuse.
void advise_huge_pages(void* begin, size_t bytes);

/// The same for what malloc hands out next. It tunes the allocator of the whole process, so it is
/// for programs to call, not libraries. Later calls do nothing.
void put_heap_on_huge_pages();

}  // namespace heddle
