// Turns the arguments of a launch, as a workload writes them, into the kernel's parameter bytes.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "arch/lowering/module.hpp"
#include "runtime/workload/workload.hpp"

namespace heddle {

class ArgumentPacker {
 public:
  /// `buffers` are the places that an argument can name. Addresses in a struct take
  /// `pointer_bytes`.
  ArgumentPacker(const std::map<std::string, Module::Variable>& buffers, unsigned pointer_bytes)
      : buffers_(buffers), pointer_bytes_(pointer_bytes) {}

  std::vector<std::byte> pack(const LaunchRequest& launch, const Signature& kernel) const;

  /// Writes each address of the map `pointers` at the byte offset that is its key.
  void write_pointers(const YamlNode& pointers, std::span<std::byte> bytes) const;

 private:
  struct Value {
    std::vector<std::byte> bytes;
    size_t alignment = 1;
  };

  static Value scalar(uint64_t word, unsigned bytes);
  static Value number(const YamlNode& node, const KernelParameter& parameter);
  Value argument(const YamlNode& node, const KernelParameter& parameter) const;
  /// Any argument but a bare number: its size does not depend on the parameter.
  Value sized(const YamlNode& node) const;
  Value structure(const YamlNode& fields) const;
  Value raw(const YamlNode& node) const;
  bool is_pointer(const YamlNode& node) const;
  Address address(const YamlNode& node) const;

  const std::map<std::string, Module::Variable>& buffers_;
  unsigned pointer_bytes_;
};

}  // namespace heddle
