// A buffer of a workload: what it starts with, and what it should end with.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arch/program/type.hpp"
#include "arch/program/types.hpp"
#include "support/yaml.hpp"

namespace heddle {

inline constexpr uint64_t kMaxBufferBytes = uint64_t{16} << 30;

/// Finds the files that a workload names, and remembers them.
struct WorkloadFiles {
  std::string workload;  ///< Paths are relative to this file.
  std::vector<std::string> inputs{};
  uint64_t occupied_bytes = 0;  ///< Host memory that the buffers so far are sure to fill.

  /// The path that `name` gives. "bundled:NAME/FILE" is a file of a bundled workload.
  std::string input(const YamlNode& name);
};

/// Writes a buffer's first contents.
using Initializer = std::function<void(std::span<std::byte>)>;

/// An element passes if |got - expected| <= absolute + relative * |expected|, or both are NaN.
struct Expectation {
  SourceLocation where;
  std::string data;
  std::string file;  ///< Empty if the values are listed.
  double absolute = 0;
  double relative = 0;
};

struct Buffer {
  std::string name;
  SourceLocation where;
  Type type = Type::u8;
  std::optional<uint64_t> count;               ///< Only a module's variable can do without.
  std::optional<std::vector<uint64_t>> shape;  ///< From a .npy file, for saving as one.
  std::optional<Address> address;
  Initializer initialize;  ///< Empty for zeros.
  YamlNode pointers;       ///< Addresses to write over the contents, by byte offset.
  std::optional<Expectation> expectation;
  std::string save;
  SourceLocation save_where;
};

Buffer read_buffer(const YamlNode& node, WorkloadFiles& files);

/// A scalar as an element. Fails at the node if the type cannot hold it.
uint64_t read_element(const YamlNode& node, Type type);

}  // namespace heddle
