#include "support/yaml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/file.hpp"
#include "support/number.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {

YamlNode YamlNode::load(const std::string& path, const SourceLocation& named_at) {
  // yaml-cpp can decode too, but it does not end a line at a lone carriage return, and the checks
  // that come before it need the text.
  YamlNode root = parse(read_text_file(path, kMaxYamlBytes, named_at), path);
  if (root.is_map()) {
    std::vector<YamlNode> kept = *root.children_;
    std::erase_if(kept, [](const YamlNode& entry) { return entry.key().starts_with("x-"); });
    root.children_ = std::make_shared<const std::vector<YamlNode>>(std::move(kept));
  }
  return root;
}

SourceLocation YamlNode::locate(Position position) const {
  return {file_ ? *file_ : "", position.line, position.column};
}

void YamlNode::fail(const std::string& cause) const { throw InputError(where(), cause); }

void YamlNode::refuse(std::string_view expected) const {
  std::string found = is_null() ? "empty" : is_list() ? "a list" : "a map";
  if (is_scalar()) found = "'" + shorten(text_, 60) + "'";
  const bool lacks_space = text_.find(':') != std::string::npos && text_.find(": ") == text_.npos;
  fail(fmt::format("{} must be {}, not {}{}", key_.empty() ? "this" : "'" + key_ + "'", expected,
                   found, lacks_space ? "; a key's colon needs a space after it" : ""));
}

const std::string& YamlNode::text() const {
  if (!is_scalar()) refuse("a single value");
  return text_;
}

uint64_t YamlNode::whole_number(uint64_t min, uint64_t max) const {
  const std::optional<uint64_t> value = parse_unsigned(trim(text_));
  if (value && *value >= min && *value <= max) return *value;
  if (max != UINT64_MAX) refuse(fmt::format("a whole number from {} to {}", min, max));
  refuse(fmt::format("a whole number, {} or more", min));
}

uint64_t YamlNode::size(uint64_t max) const {
  const std::optional<uint64_t> value = parse_size(trim(text_));
  if (!value || *value > max) refuse("a size of at most " + format_bytes(max));
  return *value;
}

double YamlNode::magnitude() const {
  const std::optional<double> value = parse_real(trim(text_));
  if (!value || !std::isfinite(*value) || *value < 0) refuse("a number, 0 or more");
  return *value;
}

bool YamlNode::flag() const {
  const std::optional<bool> value = parse_flag(trim(text_));
  if (!value) refuse("true or false");
  return *value;
}

size_t YamlNode::choice(const std::vector<std::string>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), to_lower(trim(text_)));
  if (found == choices.end()) refuse(list_alternatives(choices));
  return found - choices.begin();
}

std::span<const YamlNode> YamlNode::items() const {
  if (is_list()) return *children_;
  return {this, is_null() ? 0U : 1U};
}

std::span<const YamlNode> YamlNode::entries() const {
  if (is_null()) return {};
  if (!is_map()) refuse("a map of 'key: value' pairs");
  return *children_;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  for (const YamlNode& entry : entries()) {
    if (entry.key_ == key) return &entry;
  }
  return nullptr;
}

const YamlNode& YamlNode::at(std::string_view key) const {
  const YamlNode* entry = find(key);
  if (entry != nullptr) return *entry;
  fail(key_.empty() ? fmt::format("the key '{}' is missing", key)
                    : fmt::format("the key '{}' is missing under '{}'", key, key_));
}

void YamlNode::allow_keys(const std::vector<std::string>& known) const {
  for (const YamlNode& entry : entries()) {
    if (std::find(known.begin(), known.end(), entry.key_) != known.end()) continue;
    std::string hint = did_you_mean(entry.key_, known);
    if (entry.key_.find(':') != std::string::npos) hint = "; a key's colon needs a space after it";
    if (hint.empty()) hint = "; expected " + list_alternatives(known);
    throw InputError(entry.key_where(),
                     fmt::format("unknown key '{}'{}", shorten(entry.key_, 60), hint));
  }
}

std::string yaml_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<uint8_t>(c) < 0x20 ? fmt::format("\\x{:02x}", int{c}) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace heddle
