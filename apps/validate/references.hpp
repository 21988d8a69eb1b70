// Figures from a real GPU, with their sources. docs/validation.md gives the file's format.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::validate {

struct References {
  struct Figure {
    double value = 0;
    size_t source = 0;       ///< An index into `sources`.
    std::string known_miss;  ///< Why the simulator is out of bounds here, if it is known to be.
  };

  /// Throws an InputError for a bad file, or a figure that is not among `benchmarks`.
  static References load(const std::string& path, const std::vector<std::string>& benchmarks);

  double latency_bound = 10;  ///< In per cent.
  double rate_bound = 15;
  std::vector<std::string> sources;
  std::map<std::string, Figure> figures;
};

}  // namespace heddle::validate
