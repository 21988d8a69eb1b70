// A file of a sweep's folder: a list of inputs if it has tabs, or else a table, which is analysed.
#include <stdexcept>

#include "apps/sweep/analysis.hpp"
#include "apps/sweep/store/input_list.hpp"
#include "tests/fuzz/target.hpp"

namespace heddle::fuzz {

void read_input(std::string_view bytes) {
  if (bytes.find('\t') != std::string_view::npos) {
    const sweep::InputList list = sweep::parse_input_list(bytes);
    if (sweep::parse_input_list(to_text(list)).inputs != list.inputs)
      throw std::logic_error("saving changed it");
    return;
  }
  const sweep::Analysis analysis(sweep::ResultTable::parse(bytes, "results.csv"));
  for (const sweep::Analysis::Cost& cost : analysis.costs) {
    if (cost.front.empty()) throw std::logic_error("every point is dominated");
  }
}

}  // namespace heddle::fuzz
