#include "runtime/kernel_name.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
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

bool answers_to(const Signature& kernel, const std::string& name) {
  const std::string brief = short_name(kernel.name);
  return name.empty() || name == brief || name == brief.substr(0, brief.find('<')) ||
         name == demangle(kernel.name);
}

}  // namespace

const Signature& find_kernel(const std::vector<Signature>& kernels, const std::string& name) {
  if (kernels.empty()) throw InputError("the PTX has no kernel (.entry)");
  const Signature* match = nullptr;
  std::vector<std::string> matches;
  std::vector<std::string> all;
  for (const Signature& kernel : kernels) {
    if (kernel.name == name) return kernel;
  }
  for (const Signature& kernel : kernels) {
    all.push_back(name.starts_with("_Z") ? kernel.name : short_name(kernel.name));
    if (!answers_to(kernel, name)) continue;
    match = &kernel;
    matches.push_back(kernel.name);
  }
  if (matches.size() == 1) return *match;
  if (name.empty()) throw InputError("there are several kernels; name " + list_some(matches));
  if (!matches.empty()) {
    throw InputError(fmt::format("'{}' is ambiguous; name {}", name, list_some(matches)));
  }
  const std::string hint = did_you_mean(name, all);
  throw InputError(fmt::format("there is no kernel '{}'{}", name,
                               hint.empty() ? "; name " + list_some(all) : hint));
}

}  // namespace heddle
