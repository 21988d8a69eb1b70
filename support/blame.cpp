#include "support/blame.hpp"

#include <fmt/format.h>

namespace heddle {

void blame(const char* culprit, const std::exception& error) {
  if (const auto* bad_input = dynamic_cast<const InputError*>(&error))
    throw InputError(bad_input->where(), bad_input->cause());
  throw InputError(fmt::format("{} failed: {}", culprit, error.what()));
}

void refuse_pick(const char* culprit, size_t index, size_t count) {
  throw InputError(fmt::format("{} picked {} among {}; it returns an index, which counts from 0",
                               culprit, index, count));
}

}  // namespace heddle
