#include <heddle/registry.hpp>

#include <fmt/format.h>

#include <map>
#include <typeindex>

#include "support/registration.hpp"

namespace heddle::detail {
namespace {

struct Entry {
  std::string help;
  Maker maker;
};

/// Never destroyed: a record may be written while the process exits.
std::map<std::type_index, std::map<std::string, Entry>>& entries() {
  static auto* const all = new std::map<std::type_index, std::map<std::string, Entry>>;
  return *all;
}

}  // namespace

void add_entry(const std::type_info& kind, const char* name, const char* help, Maker maker) {
  if (!is_plain_word(name)) {
    refuse_registration(fmt::format("the policy '{}' needs a name {}", name, kPlainWords));
  } else if (!entries()[kind].try_emplace(name, Entry{help, maker}).second) {
    refuse_registration(fmt::format("the policy '{}' exists already", name));
  }
}

Maker maker_of(const std::type_info& kind, const std::string& name) {
  return entries().at(kind).at(name).maker;
}

std::vector<Choice> choices_of(const std::type_info& kind) {
  std::vector<Choice> all;
  for (const auto& [name, entry] : entries().at(kind)) all.push_back({name, entry.help});
  return all;
}

}  // namespace heddle::detail
