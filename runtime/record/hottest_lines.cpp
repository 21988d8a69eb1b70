// The summary's section on the lines that took the most issue slots: source lines where the PTX
// has line information, and PTX instructions where it has none.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/record/line_profile.hpp"
#include "runtime/record/source_text.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

constexpr size_t kMostLines = 4;

struct HotLine {
  const Program* program;
  const Instruction* instruction;  ///< Null for a source line.
  KernelProfile::SourceLine source;
  LineCost cost;
  uint64_t slots = cost.slots();
};

std::vector<HotLine> lines_of(const std::vector<LaunchResult>& launches) {
  std::vector<HotLine> lines;
  for (const KernelProfile& kernel : profile_by_kernel(launches)) {
    const Program& program = *kernel.program;
    for (const auto& [source, cost] : kernel.by_source_line()) {
      if (source.second != 0) lines.push_back({&program, nullptr, source, cost});
    }
    for (size_t i = 0; i < kernel.instructions.size(); ++i) {
      const Instruction& instruction = program.instructions[i];
      if (instruction.source_line == 0)
        lines.push_back({&program, &instruction, {}, kernel.instructions[i]});
    }
  }
  std::erase_if(lines, [](const HotLine& line) { return line.slots == 0; });
  return lines;
}

std::string place(const std::string& file, unsigned line) {
  return fmt::format("{}:{}", shorten(base_name(file), 20), line);
}

/// Where an instruction stands, in the same terms as the line that waits for it.
std::string producer_of(const HotLine& line, const Instruction& producer) {
  if (line.instruction != nullptr || producer.source_line == 0) {
    return fmt::format("{}line {}", line.instruction != nullptr ? "" : "PTX ", producer.line);
  }
  if (producer.source_file == line.source.first)
    return fmt::format("line {}", producer.source_line);
  return place(line.program->source_files[producer.source_file], producer.source_line);
}

std::string main_cause(const HotLine& line) {
  const auto fewer_slots = [](const auto& a, const auto& b) { return a.second < b.second; };
  const auto stall =
      std::max_element(line.cost.stalls.begin(), line.cost.stalls.end(), fewer_slots);
  if (stall == line.cost.stalls.end() || stall->second < line.cost.issued) return "issued";
  std::map<std::string, uint64_t> producers;
  for (const auto& [wait, slots] : line.cost.waits) {
    if (wait.first != stall->first) continue;
    producers[producer_of(line, line.program->instructions[wait.second])] += slots;
  }
  if (producers.empty()) return std::string(stall->first);
  return fmt::format("{} on {}", stall->first,
                     std::max_element(producers.begin(), producers.end(), fewer_slots)->first);
}

}  // namespace

std::string hottest_lines(const std::vector<LaunchResult>& launches) {
  std::vector<HotLine> lines = lines_of(launches);
  if (lines.empty()) return "";
  uint64_t total = 0;
  for (const HotLine& line : lines) total += line.slots;
  std::stable_sort(lines.begin(), lines.end(),
                   [](const HotLine& a, const HotLine& b) { return a.slots > b.slots; });

  Table table("rlll");
  for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) {
    const HotLine& line = lines[i];
    const Program& program = *line.program;
    const auto [file, number] = line.source;
    const bool is_ptx = line.instruction != nullptr;
    const std::string text =
        is_ptx ? line.instruction->text : std::string(trim(SourceText(program).line(file, number)));
    table.add({format_percent(static_cast<double>(line.slots) / static_cast<double>(total)),
               is_ptx ? place(program.file, line.instruction->line)
                      : place(program.source_files[file], number),
               shorten(text, 34), main_cause(line)});
  }
  return fmt::format("The hottest lines, of the {} slots that belong to a line\n{}",
                     format_count(total), table.text());
}

}  // namespace heddle
