#include "runtime/workload/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <heddle/bits.hpp>

#include "runtime/kernel_name.hpp"
#include "runtime/workload/element.hpp"
#include "runtime/workload/tensor_map.hpp"
#include "support/number.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

bool is_array(const KernelParameter& parameter) {
  return !is_element_type(parameter.type) || parameter.bytes != element_bytes(parameter.type);
}

std::string type_of(const KernelParameter& parameter) {
  return is_array(parameter) ? format_count(parameter.bytes, "byte")
                             : std::string(name(parameter.type));
}

void check_count(const LaunchRequest& launch, const Signature& kernel) {
  if (launch.arguments.size() == kernel.parameters.size()) return;
  std::vector<std::string> types;
  types.reserve(kernel.parameters.size());
  for (const KernelParameter& parameter : kernel.parameters) types.push_back(type_of(parameter));
  const bool is_bare = launch.where.line == 0;
  throw InputError(launch.where,
                   fmt::format("kernel '{}' takes {} ({}), but the launch gives {}{}",
                               short_name(kernel.name), format_count(types.size(), "argument"),
                               join(types, ", "), launch.arguments.size(),
                               is_bare ? "; give each with --arg, or write a workload file" : ""));
}

}  // namespace

std::vector<std::byte> ArgumentPacker::pack(const LaunchRequest& launch,
                                            const Signature& kernel) const {
  check_count(launch, kernel);
  std::vector<std::byte> bytes(kernel.parameter_bytes);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    try {
      const Value value = argument(launch.arguments[i], parameter);
      if (value.bytes.size() != parameter.bytes) {
        launch.arguments[i].fail(fmt::format("it has {} bytes, but the parameter has {}",
                                             value.bytes.size(), parameter.bytes));
      }
      std::copy(value.bytes.begin(), value.bytes.end(), bytes.begin() + parameter.offset);
    } catch (const InputError& error) {
      throw InputError(error.where(),
                       fmt::format("argument {} of '{}' ({}): {}", i + 1, short_name(kernel.name),
                                   type_of(parameter), error.cause()));
    }
  }
  return bytes;
}

void ArgumentPacker::write_pointers(const YamlNode& pointers, std::span<std::byte> bytes) const {
  for (const YamlNode& pointer : pointers.entries()) {
    const uint64_t at = parse_unsigned(pointer.key()).value_or(UINT64_MAX);
    if (at > bytes.size() || bytes.size() - at < pointer_bytes_) {
      throw InputError(pointer.key_where(),
                       fmt::format("'{}' is not an offset at which an address fits in {}",
                                   pointer.key(), format_count(bytes.size(), "byte")));
    }
    const Address target = address(pointer);
    std::memcpy(&bytes[at], &target, pointer_bytes_);
  }
}

ArgumentPacker::Value ArgumentPacker::scalar(uint64_t word, unsigned bytes) {
  const auto all = std::as_bytes(std::span(&word, 1));
  return {{all.begin(), all.begin() + bytes}, bytes};
}

ArgumentPacker::Value ArgumentPacker::number(const YamlNode& node,
                                             const KernelParameter& parameter) {
  if (is_array(parameter)) node.fail("it needs {struct: [...]}, {bytes: ...} or a typed value");
  if (is_float(parameter.type)) return scalar(read_element(node, parameter.type), parameter.bytes);
  const unsigned width = bits(parameter.type);
  if (const auto pattern = parse_float_bits(node.text(), width))
    return scalar(*pattern, parameter.bytes);
  const Type untyped = *find_type(fmt::format("b{}", width));
  // Some compilers pass floats as .b32, where 2.0 could mean either the float or the integer.
  const bool looks_real =
      node.text().find('.') != std::string::npos || !encode(untyped, *parse_number(node.text()));
  if (parameter.type == untyped && looks_real && width >= 16) {
    node.fail(fmt::format("the parameter has no type, so give the value one, as in {{f{}: {}}}",
                          width, node.text()));
  }
  // Compilers declare an int as .u32, so an unsigned parameter takes negative numbers too.
  return scalar(read_element(node, is_signed(parameter.type) ? parameter.type : untyped),
                parameter.bytes);
}

ArgumentPacker::Value ArgumentPacker::argument(const YamlNode& node,
                                               const KernelParameter& parameter) const {
  if (!is_pointer(node)) return node.is_scalar() ? number(node, parameter) : sized(node);
  const Address target = address(node);
  const bool wide_enough = parameter.bytes == 8 || parameter.bytes == pointer_bytes_;
  if (!wide_enough || is_float(parameter.type))
    node.fail("it cannot hold a buffer's address; are the arguments in order?");
  return scalar(target, parameter.bytes);
}

ArgumentPacker::Value ArgumentPacker::sized(const YamlNode& node) const {
  if (is_pointer(node)) return scalar(address(node), pointer_bytes_);
  if (!node.is_map()) node.refuse("a buffer's name or a typed value such as {f32: 2}");
  if (node.find("bytes") != nullptr) return raw(node);
  std::vector<std::string> keys = element_type_names();
  keys.insert(keys.end(), {"struct", "bytes", "buffer", "tensor_map"});
  node.allow_keys(keys);
  if (node.entries().size() != 1) node.fail("a typed value has one key, as in {f32: 2}");
  const YamlNode& entry = node.entries()[0];
  if (entry.key() == "struct") return structure(entry);
  if (entry.key() == "tensor_map") {
    const isa::TensorMap map = read_tensor_map(entry, address(entry.at("data")));
    const auto bytes = std::as_bytes(std::span(&map, 1));
    return {{bytes.begin(), bytes.end()}, sizeof map};
  }

  const Type type = *find_type(entry.key());
  Value array{{}, element_bytes(type)};
  for (const YamlNode& item : entry.items()) {
    const Value element = scalar(read_element(item, type), element_bytes(type));
    array.bytes.insert(array.bytes.end(), element.bytes.begin(), element.bytes.end());
  }
  return array;
}

ArgumentPacker::Value ArgumentPacker::structure(const YamlNode& fields) const {
  Value whole;
  for (const YamlNode& node : fields.items()) {
    const Value field = sized(node);
    whole.bytes.resize(round_up(whole.bytes.size(), field.alignment));
    whole.bytes.insert(whole.bytes.end(), field.bytes.begin(), field.bytes.end());
    whole.alignment = std::max(whole.alignment, field.alignment);
  }
  whole.bytes.resize(round_up(whole.bytes.size(), whole.alignment));
  return whole;
}

ArgumentPacker::Value ArgumentPacker::raw(const YamlNode& node) const {
  node.allow_keys({"bytes", "pointers"});
  std::string digits = node.at("bytes").text();
  std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
  const auto is_digit = [](unsigned char c) { return std::isxdigit(c) != 0; };
  if (digits.size() % 2 != 0 || !std::all_of(digits.begin(), digits.end(), is_digit)) {
    node.at("bytes").refuse("pairs of hexadecimal digits in memory order, without 0x");
  }
  Value value;
  for (size_t i = 0; i < digits.size(); i += 2) {
    value.bytes.push_back(static_cast<std::byte>(*parse_unsigned("0x" + digits.substr(i, 2))));
  }
  if (const YamlNode* pointers = node.find("pointers")) write_pointers(*pointers, value.bytes);
  return value;
}

bool ArgumentPacker::is_pointer(const YamlNode& node) const {
  if (node.is_map()) return node.find("buffer") != nullptr;
  return node.is_scalar() && (buffers_.contains(node.text()) || !parse_number(node.text()));
}

Address ArgumentPacker::address(const YamlNode& node) const {
  if (node.is_map()) node.allow_keys({"buffer", "offset"});
  const YamlNode& name = node.is_map() ? node.at("buffer") : node;
  const auto found = buffers_.find(name.text());
  if (found == buffers_.end()) {
    std::vector<std::string> names;
    names.reserve(buffers_.size());
    for (const auto& [known, place] : buffers_) names.push_back(known);
    name.fail(fmt::format("'{}' is neither a buffer nor a number{}", shorten(name.text(), 60),
                          did_you_mean(name.text(), names)));
  }
  const YamlNode* offset = node.is_map() ? node.find("offset") : nullptr;
  return found->second.address + (offset == nullptr ? 0 : offset->size(found->second.bytes));
}

}  // namespace heddle
