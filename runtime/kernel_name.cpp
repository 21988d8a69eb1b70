#include "runtime/kernel_name.hpp"

#include <fmt/format.h>

#include <heddle/error.hpp>

#include "support/suggest.hpp"

namespace heddle {
namespace {

std::string list_some(std::vector<std::string> names) {
  constexpr size_t kMost = 8;
  if (const size_t count = names.size(); count > kMost) {
    names.resize(kMost);
    names.back() = fmt::format("one of {} more", count - kMost + 1);
  }
  return list_alternatives(names);
}

}  // namespace

KernelIndex::KernelIndex(const std::vector<Signature>& kernels) : kernels_(kernels) {
  for (const Signature& kernel : kernels) {
    by_name_[""].kernels.push_back(&kernel);
    const std::vector<std::string> names = names_of(kernel.name);
    for (size_t rank = 0; rank < names.size(); ++rank) {
      Matches& matches = by_name_[names[rank]];
      if (matches.kernels.empty() || rank < matches.rank) matches = {rank, {}};
      if (rank == matches.rank) matches.kernels.push_back(&kernel);
    }
  }
}

const Signature& KernelIndex::find(const std::string& name) const {
  if (kernels_.empty()) throw InputError("the PTX has no kernel (.entry)");
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) refuse_unknown(name);
  const std::vector<const Signature*>& matches = found->second.kernels;
  if (matches.size() == 1) return *matches.front();
  std::vector<std::string> symbols;
  symbols.reserve(matches.size());
  for (const Signature* kernel : matches) symbols.push_back(kernel->name);
  if (name.empty()) throw InputError("there are several kernels; name " + list_some(symbols));
  throw InputError(fmt::format("'{}' is ambiguous; name {}", name, list_some(symbols)));
}

void KernelIndex::refuse_unknown(const std::string& name) const {
  std::vector<std::string> all;
  all.reserve(kernels_.size());
  for (const Signature& kernel : kernels_) {
    all.push_back(name.starts_with("_Z") ? kernel.name : short_name(kernel.name));
  }
  const std::string hint = did_you_mean(name, all);
  throw InputError(fmt::format("there is no kernel '{}'{}", name,
                               hint.empty() ? "; name " + list_some(all) : hint));
}

const Signature& find_kernel(const std::vector<Signature>& kernels, const std::string& name) {
  for (const Signature& kernel : kernels) {
    if (kernel.name == name) return kernel;
  }
  return KernelIndex(kernels).find(name);
}

}  // namespace heddle
