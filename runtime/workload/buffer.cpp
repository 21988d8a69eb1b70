#include "runtime/workload/buffer.hpp"

#include <fmt/format.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "runtime/bundled.hpp"
#include "runtime/workload/element.hpp"
#include "runtime/workload/generator.hpp"
#include "runtime/workload/npy.hpp"
#include "runtime/workload/number_text.hpp"
#include "support/file.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

Type read_type(const YamlNode& node) {
  std::string word = to_lower(trim(node.text()));
  if (word.starts_with('.')) word.erase(0, 1);
  const std::optional<Type> type = find_type(word);
  if (!type || !is_element_type(*type)) node.refuse(list_alternatives(element_type_names()));
  return *type;
}

/// The one entry of `map` whose key is among `keys`.
const YamlNode& one_of(const YamlNode& map, const std::vector<std::string>& keys) {
  const YamlNode* found = nullptr;
  for (const YamlNode& entry : map.entries()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) continue;
    if (found != nullptr) {
      entry.fail(
          fmt::format("'{}' takes '{}' or '{}', not both", map.key(), found->key(), entry.key()));
    }
    found = &entry;
  }
  if (found == nullptr) map.fail(fmt::format("'{}' needs {}", map.key(), list_alternatives(keys)));
  return *found;
}

/// Files whose names promise a format would be misread, or miswritten, as raw bytes.
void check_format(const YamlNode& file) {
  for (const char* extension : {".csv", ".tsv", ".txt", ".json", ".npz", ".gz", ".zip", ".h5",
                                ".mat", ".pt", ".pkl", ".safetensors"}) {
    if (!has_extension(file.text(), extension)) continue;
    file.fail(fmt::format("a {} file is not raw bytes; use .bin or .npy", extension));
  }
}

/// 0 for a pipe, and for a file that read_file will refuse.
uint64_t size_of(const std::string& path) {
  std::error_code unknown;  // The size is then -1.
  const uint64_t size = std::filesystem::file_size(path, unknown);
  return size <= kMaxBufferBytes ? size : 0;
}

uint64_t host_memory_bytes() {
  struct sysinfo host{};
  if (sysinfo(&host) != 0) return UINT64_MAX;
  return (uint64_t{host.totalram} + host.totalswap) * host.mem_unit;
}

class BufferReader {
 public:
  BufferReader(const YamlNode& node, WorkloadFiles& files) : node_(node), files_(files) {}

  Buffer read() {
    node_.allow_keys({"type", "count", "init", "expect", "save", "pointers", "address"});
    buffer_.name = node_.key();
    buffer_.where = node_.key_where();
    buffer_.type = read_type(node_.at("type"));
    if (const YamlNode* count = node_.find("count")) {
      buffer_.count = count->whole_number(0, kMaxBufferBytes / element_bytes(buffer_.type));
    }
    // Listed values settle the count, which a generator then needs.
    const YamlNode* init = node_.find("init");
    const YamlNode* source = init == nullptr ? nullptr : source_of(*init);
    const bool listed = source != nullptr && !is_generator(*source);
    if (listed) read_contents(*source);
    if (const YamlNode* expect = node_.find("expect")) read_expectation(*expect);
    if (source != nullptr && !listed) read_generator(*source);
    if (source != nullptr) occupy(buffer_.count.value_or(0) * element_bytes(buffer_.type));

    if (const YamlNode* save = node_.find("save")) {
      check_format(*save);
      buffer_.save = path_beside(files_.workload, save->text());
      buffer_.save_where = save->where();
    }
    if (const YamlNode* pointers = node_.find("pointers")) buffer_.pointers = *pointers;
    if (const YamlNode* address = node_.find("address")) buffer_.address = address->whole_number();
    return std::move(buffer_);
  }

 private:
  /// A bare list stands for `values`, and the bare word iota or random for that generator.
  static const YamlNode* source_of(const YamlNode& init) {
    if (init.is_list()) return &init;
    if (init.is_scalar() && (init.text() == "iota" || init.text() == "random")) return &init;
    const std::vector<std::string> sources = {"values", "file", "fill", "iota", "random"};
    if (!init.is_map()) init.refuse("a map with " + list_alternatives(sources));
    init.allow_keys(sources);
    return &one_of(init, sources);
  }

  static bool is_generator(const YamlNode& source) {
    if (source.key() == "init") return source.is_scalar();
    return source.key() != "values" && source.key() != "file";
  }

  void read_generator(const YamlNode& source) {
    const std::string& kind = source.key() == "init" ? source.text() : source.key();
    if (kind == "fill") buffer_.initialize = read_fill(source, buffer_.type);
    if (kind == "iota")
      buffer_.initialize = read_iota(source, buffer_.type, buffer_.count.value_or(0));
    if (kind == "random") buffer_.initialize = read_random(source, buffer_.type);
  }

  /// Linux promises more memory than it has, and kills the process that then fills it.
  void occupy(uint64_t bytes) {
    files_.occupied_bytes += bytes;
    if (files_.occupied_bytes <= host_memory_bytes()) return;
    throw InputError(
        buffer_.where,
        fmt::format("with '{}', the buffers and their files take {} MiB, and this host has {} MiB",
                    buffer_.name, format_count(files_.occupied_bytes >> 20),
                    format_count(host_memory_bytes() >> 20)));
  }

  void read_contents(const YamlNode& source) {
    if (source.key() != "file") return copy_from(read_data(source));
    const std::string path = find_file(source);
    if (!read_later(source, path)) copy_from(read_array(source, path));
  }

  /// A large file of raw bytes goes straight into its buffer, so that it is not held twice.
  bool read_later(const YamlNode& file, const std::string& path) {
    const uint64_t size = size_of(path);
    if (size <= kNumberTextSample || has_extension(path, ".npy")) return false;
    std::string start(kNumberTextSample, 0);
    read_start(path, std::as_writable_bytes(std::span(start)), file.where());
    if (is_npy(start)) return false;
    check_raw(file, path, start, size);
    settle_count(file, size);
    buffer_.initialize = [path, where = file.where()](std::span<std::byte> to) {
      read_start(path, to, where);
    };
    return true;
  }

  void copy_from(std::string data) {
    buffer_.initialize =
        [shared = std::make_shared<std::string>(std::move(data))](std::span<std::byte> to) {
          std::memcpy(to.data(), shared->data(), to.size());
        };
  }

  void read_expectation(const YamlNode& node) {
    if (!node.is_list()) node.allow_keys({"values", "file", "tolerance"});
    Expectation& expectation = buffer_.expectation.emplace();
    expectation.where = node.key_where();
    const YamlNode& source = node.is_list() ? node : one_of(node, {"values", "file"});
    expectation.data = read_data(source);
    if (source.key() == "file") expectation.file = files_.inputs.back();
    const YamlNode* tolerance = node.is_list() ? nullptr : node.find("tolerance");
    if (tolerance == nullptr) return;
    if (!tolerance->is_map()) {
      expectation.absolute = tolerance->magnitude();
      return;
    }
    tolerance->allow_keys({"absolute", "relative"});
    if (const YamlNode* part = tolerance->find("absolute"))
      expectation.absolute = part->magnitude();
    if (const YamlNode* part = tolerance->find("relative"))
      expectation.relative = part->magnitude();
  }

  std::string read_data(const YamlNode& source) {
    if (source.key() == "file") return read_array(source, find_file(source));
    std::string data;
    append_values(source, data);
    settle_count(source, data.size());
    return data;
  }

  void settle_count(const YamlNode& source, uint64_t bytes) {
    const uint64_t count = bytes / element_bytes(buffer_.type);
    if (buffer_.count.value_or(count) != count) {
      source.fail(fmt::format("'{}' gives {} of type {}, but buffer '{}' has {}", source.key(),
                              format_count(count, "value"), name(buffer_.type), buffer_.name,
                              format_count(*buffer_.count)));
    }
    buffer_.count = count;
  }

  /// Lists may nest, as the rows of a matrix do.
  void append_values(const YamlNode& values, std::string& data) const {
    if (values.is_list()) {
      for (const YamlNode& item : values.items()) append_values(item, data);
      return;
    }
    const uint64_t element = read_element(values, buffer_.type);
    data.append(reinterpret_cast<const char*>(&element), element_bytes(buffer_.type));
  }

  std::string find_file(const YamlNode& file) {
    std::string path = files_.input(file);
    check_format(file);
    return path;
  }

  std::string read_array(const YamlNode& file, const std::string& path) {
    occupy(size_of(path));
    std::string bytes = read_file(path, kMaxBufferBytes, file.where());
    if (has_extension(path, ".npy") || is_npy(bytes)) {
      NpyArray array = parse_npy(bytes, path);
      if (!npy_holds(array.type, buffer_.type)) {
        file.fail(
            fmt::format("'{}' holds {}, but buffer '{}' is {}; change the type or use astype()",
                        path, name(array.type), buffer_.name, name(buffer_.type)));
      }
      if (!buffer_.shape) buffer_.shape = std::move(array.shape);
      bytes = std::move(array.data);
    } else {
      check_raw(file, path, bytes, bytes.size());
    }
    settle_count(file, bytes.size());
    return bytes;
  }

  void check_raw(const YamlNode& file, const std::string& path, std::string_view start,
                 uint64_t size) const {
    // A buffer of bytes may be meant to hold text, and so may a captured one, which has an address.
    const bool holds_numbers = element_bytes(buffer_.type) > 1 && node_.find("address") == nullptr;
    if (holds_numbers && is_number_text(start)) {
      file.fail(
          fmt::format("'{}' is a text of numbers, not raw bytes; save them as .npy, or list "
                      "them under 'values'",
                      path));
    }
    if (size % element_bytes(buffer_.type) != 0) {
      file.fail(fmt::format("'{}' has {} bytes, which is not a whole number of {} values", path,
                            size, name(buffer_.type)));
    }
  }

  const YamlNode& node_;
  WorkloadFiles& files_;
  Buffer buffer_;
};

}  // namespace

std::string WorkloadFiles::input(const YamlNode& name) {
  const std::string& text = name.text();
  return inputs.emplace_back(bundled_file(text).value_or(path_beside(workload, text)));
}

Buffer read_buffer(const YamlNode& node, WorkloadFiles& files) {
  return BufferReader(node, files).read();
}

uint64_t read_element(const YamlNode& node, Type type) {
  if (const auto pattern = parse_float_bits(node.text(), bits(type))) return *pattern;
  std::optional<Number> value = parse_number(node.text());
  // In hexadecimal people write bits: 0xff is a fine s8.
  const bool is_pattern = is_signed(type) && to_lower(node.text()).starts_with("0x");
  if (value && is_pattern && *value > highest(type) && *value <= 2 * highest(type) + 1) {
    *value += 2 * lowest(type);
  }
  const std::optional<uint64_t> element = value ? encode(type, *value) : std::nullopt;
  if (!element) node.refuse(describe_values(type));
  return *element;
}

}  // namespace heddle
