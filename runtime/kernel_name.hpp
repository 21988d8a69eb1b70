// Finding a kernel by any of the names that people know it by.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "arch/program/program.hpp"
#include "support/demangle.hpp"

namespace heddle {

class KernelIndex {
 public:
  /// `kernels` must outlive the index.
  explicit KernelIndex(const std::vector<Signature>& kernels);

  /// The kernel that `name` means: of those that have it among their names_of(), the one that it
  /// names most exactly. A lone kernel answers to "". Throws an InputError with no location.
  const Signature& find(const std::string& name) const;

 private:
  struct Matches {
    size_t rank = 0;  ///< The name's place in names_of().
    std::vector<const Signature*> kernels;
  };

  [[noreturn]] void refuse_unknown(const std::string& name) const;

  const std::vector<Signature>& kernels_;
  std::unordered_map<std::string, Matches> by_name_;
};

/// KernelIndex::find, for a single search.
const Signature& find_kernel(const std::vector<Signature>& kernels, const std::string& name);

}  // namespace heddle
