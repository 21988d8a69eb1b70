#include "apps/cli/command.hpp"
#include "apps/sweep/sweep_page.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/results/report/page.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"

namespace heddle::cli {
namespace {

/// The record or the table that the operand stands for.
std::string input_of(const std::string& operand) {
  if (!is_directory(operand)) return operand;
  std::string table = operand + "/results.csv";
  if (!file_exists(table))
    throw InputError({operand}, "this is not a sweep's folder: it has no results.csv");
  return table;
}

int report(const Arguments& arguments) {
  const std::string input = input_of(arguments.operands[0]);
  const std::string output = arguments.value("output");
  if (output.empty()) throw InputError("say where the page goes, with -o FILE.html");
  check_not_an_input("-o", output, {input});
  check_writable(output);
  write_file(output,
             has_extension(input, ".csv") ? report::sweep_page(input) : run_page_of_file(input));
  return kExitOk;
}

const Command::Add kReport{{
    .name = "report",
    .usage = "RESULT.json|SWEEP_DIR -o FILE.html",
    .summary = "Draw a run or a sweep as one HTML page",
    .details = R"(
The page needs no network and no other file. A run's page has the warp stepper if the run had
--record-warp or --html.

  heddle run scan --record-warp --json scan.json
  heddle report scan.json -o scan.html)",
    .options = {{"output,o", "FILE", "Where the page goes; - is standard output"}},
    .min_operands = 1,
    .max_operands = 1,
    .run = report,
}};

}  // namespace
}  // namespace heddle::cli
