#include "support/registration.hpp"

#include <heddle/error.hpp>

namespace heddle {
namespace {

std::vector<std::string>* refusals = nullptr;  ///< Of the load in progress.

}  // namespace

bool is_plain_word(std::string_view word) {
  return !word.empty() && word[0] >= 'a' && word[0] <= 'z' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

bool is_plain_key(std::string_view key) {
  const size_t dot = key.find('.');
  return dot != std::string_view::npos && is_plain_word(key.substr(0, dot)) &&
         is_plain_word(key.substr(dot + 1));
}

void refuse_registration(const std::string& cause) {
  if (refusals == nullptr) throw InputError(cause);
  refusals->push_back(cause);
}

std::vector<std::string> collect_refusals(const std::function<void()>& load) {
  std::vector<std::string> causes;
  refusals = &causes;
  try {
    load();
  } catch (const std::exception& error) {
    causes.emplace_back(error.what());
  }
  refusals = nullptr;
  return causes;
}

}  // namespace heddle
