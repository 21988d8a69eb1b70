#include "arch/program/operation.hpp"

#include <array>

namespace heddle {

std::string_view name(Pipe pipe) {
  static constexpr std::array<std::string_view, kPipeCount> kNames = {
      "int", "fp32", "fp16", "fp64", "sfu", "tensor", "shuffle", "memory", "control"};
  return kNames.at(static_cast<size_t>(pipe));
}

}  // namespace heddle
