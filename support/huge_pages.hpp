// Huge pages for the simulator's state. It is spread over tens of megabytes and visited in turn, so
// with small pages a seventh of the time goes to page faults and page-table walks.
#pragma once

#include <cstddef>

namespace heddle {

/// Asks the kernel for huge pages in a range that is not yet touched. It may refuse.
void advise_huge_pages(void* begin, size_t bytes);

}  // namespace heddle
