// The small readers of any text: a kernel's symbol, and the look at a data file.
#include "runtime/workload/number_text.hpp"
#include "support/demangle.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {

void read_input(std::string_view bytes) {
  names_of(std::string(bytes));
  is_number_text(bytes);
}

}  // namespace heddle::fuzz
