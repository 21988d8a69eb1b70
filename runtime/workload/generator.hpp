// Buffer contents that follow from a few numbers. Each function takes the value of its key.
#pragma once

#include "runtime/workload/buffer.hpp"

namespace heddle {

Initializer read_fill(const YamlNode& node, Type type);
/// `count` is for checking that the last value fits the type.
Initializer read_iota(const YamlNode& node, Type type, uint64_t count);
Initializer read_random(const YamlNode& node, Type type);

}  // namespace heddle
