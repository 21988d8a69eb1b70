// Holds Heddle to results that were measured on a real GPU. h100.txt says how they were made.
#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <sstream>

#include "tests/harness/instruction.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

/// The hexadecimal numbers of "1f,0,2", and zeros after them.
std::array<uint64_t, 4> numbers_in(const std::string& text) {
  std::array<uint64_t, 4> numbers{};
  std::istringstream fields(text);
  size_t count = 0;
  for (std::string field; std::getline(fields, field, ',');)
    numbers.at(count++) = std::stoull(field, nullptr, 16);
  return numbers;
}

void expect_measured(const std::string& statement, const std::string& vectors) {
  Cases cases;
  std::vector<Outputs> measured;
  std::istringstream words(vectors);
  for (std::string word; words >> word;) {
    const auto [a, b, c, e] = numbers_in(word.substr(0, word.find('=')));
    const auto results = numbers_in(word.substr(word.find('=') + 1));
    cases.push_back({a, b, c, e});
    measured.emplace_back(results[0], results[1]);
  }
  size_t next = 0;
  expect_instruction(statement, cases, [&](Inputs) { return measured.at(next++); });
}

TEST(Silicon, ResultsAreThoseOfAnH100) {
  std::ifstream file(source_directory() + "/tests/arch/isa/silicon/h100.txt");
  unsigned statements = 0;
  for (std::string statement, vectors; std::getline(file, statement);) {
    if (statement.starts_with('#')) continue;
    std::getline(file, vectors);
    expect_measured(statement, vectors);
    ++statements;
  }
  EXPECT_GT(statements, 500);
}

}  // namespace
}  // namespace heddle::test
