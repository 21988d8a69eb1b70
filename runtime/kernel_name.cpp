#include "runtime/kernel_name.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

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

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return name;
  const std::string_view readable = text.get();
  return std::string(readable.substr(readable.starts_with("void ") ? 5 : 0));
}

std::string short_name(const std::string& name) {
  std::string text = demangle(name);
  if (!text.ends_with(')')) return text;
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    if (text[i] == ')') ++depth;
    if (text[i] == '(' && --depth == 0) return text.substr(0, i);
  }
  return text;
}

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
