// The list of microbenchmarks. Each gives one figure, under a name that the files in references/
// use too.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "target.hpp"

namespace microbenchmarks {

struct Benchmark {
  enum class Kind : uint8_t { latency, rate };

  std::string name;
  const char* unit;
  Kind kind;
  bool is_quick;  ///< Whether it simulates in a fraction of a second.
  std::function<double(Target&)> measure;
};

std::vector<Benchmark> suite();

}  // namespace microbenchmarks
