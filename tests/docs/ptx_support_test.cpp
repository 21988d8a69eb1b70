// Keeps the table in docs/ptx-support.md equal to the opcodes that are registered.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "arch/isa/decoder.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

constexpr std::string_view kHeading = "## Instructions\n";
constexpr std::string_view kRefused = "Not supported";

std::string table_of(std::string_view family) {
  // Opcodes with the same forms share a row.
  std::vector<std::pair<std::string, std::string_view>> rows;
  for (const isa::Opcode* opcode : isa::Opcode::all()) {
    if (opcode->family != family) continue;
    const auto row = std::find_if(rows.begin(), rows.end(),
                                  [&](const auto& r) { return r.second == opcode->forms; });
    if (row == rows.end()) {
      rows.emplace_back(fmt::format("`{}`", opcode->name), opcode->forms);
    } else {
      row->first += fmt::format(", `{}`", opcode->name);
    }
  }
  std::string text = fmt::format("\n### {}\n\n| Opcode | {} |\n|---|---|\n", family,
                                 family == kRefused ? "Needs" : "Forms");
  for (const auto& [names, forms] : rows) {
    text += "| " + names + " | ";
    for (const char c : forms) text += c == '|' ? "\\|" : std::string(1, c);
    text += " |\n";
  }
  return text;
}

std::string all_tables() {
  std::map<std::string_view, std::string> tables;
  for (const isa::Opcode* opcode : isa::Opcode::all()) {
    if (opcode->family != kRefused) tables[opcode->family] = table_of(opcode->family);
  }
  std::string text;
  for (const auto& [family, table] : tables) text += table;
  return text + table_of(kRefused);
}

TEST(PtxSupport, ThePageListsExactlyTheRegisteredOpcodes) {
  const std::string path = source_directory() + "/docs/ptx-support.md";
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  const size_t heading = page.str().find(kHeading);
  ASSERT_NE(heading, std::string::npos);
  const std::string wanted = page.str().substr(0, heading + kHeading.size()) + all_tables();
  if (std::getenv("HEDDLE_UPDATE_DOCS") != nullptr) {
    ASSERT_TRUE((std::ofstream(path) << wanted).flush());
    return;
  }
  EXPECT_EQ(page.str(), wanted) << "Run this test with HEDDLE_UPDATE_DOCS=1 to rewrite the tables";
}

}  // namespace
}  // namespace heddle::test
