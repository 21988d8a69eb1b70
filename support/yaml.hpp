// YAML, read strictly. A key may not repeat, anchors and << merges work, and scalars stay text
// until the reader says what they should be. Every accessor throws an InputError that gives the
// file, the line and the column when the node is not what it asks for.
#pragma once

#include <cstdint>
#include <heddle/error.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

inline constexpr uint64_t kMaxYamlBytes = uint64_t{16} << 20;
inline constexpr unsigned kMaxYamlDepth = 64;
inline constexpr uint64_t kMaxYamlNodes = 2'000'000;  ///< With every alias written out.

class YamlNode {
 public:
  /// `file` is for messages. An empty document gives a null node.
  static YamlNode parse(const std::string& text, const std::string& file);
  /// Top-level keys that start with "x-" are dropped: they are a place to define anchors.
  static YamlNode load(const std::string& path, const SourceLocation& named_at = {});

  bool is_null() const { return kind_ == Kind::null; }
  bool is_scalar() const { return kind_ == Kind::scalar; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }

  /// The key that this node, or the list that holds it, stands under.
  const std::string& key() const { return key_; }
  SourceLocation where() const { return locate(position_); }
  SourceLocation key_where() const { return locate(key_position_); }
  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails with "'key' must be `expected`, not" whatever it is.
  [[noreturn]] void refuse(std::string_view expected) const;

  const std::string& text() const;
  uint64_t whole_number(uint64_t min = 0, uint64_t max = UINT64_MAX) const;
  /// A whole number, or a size such as 48KiB.
  uint64_t size(uint64_t max) const;
  /// A finite number, not below zero.
  double magnitude() const;
  bool flag() const;
  /// The index of the choice that the text names, in any case.
  size_t choice(const std::vector<std::string>& choices) const;

  /// The items of a list. Null has none, and anything else is its own only item.
  std::span<const YamlNode> items() const;
  /// The values of a map in the order of the file, each with its key(). Null has none.
  std::span<const YamlNode> entries() const;
  const YamlNode* find(std::string_view key) const;
  const YamlNode& at(std::string_view key) const;
  /// Fails at the first key that is not among `known`, with a suggestion.
  void allow_keys(const std::vector<std::string>& known) const;

 private:
  friend class YamlBuilder;

  enum class Kind : uint8_t { null, scalar, list, map };
  struct Position {
    unsigned line = 0;
    unsigned column = 0;
  };

  SourceLocation locate(Position position) const;

  Kind kind_ = Kind::null;
  Position position_;
  Position key_position_;
  std::string key_;
  std::string text_;
  std::shared_ptr<const std::string> file_;
  std::shared_ptr<const std::vector<YamlNode>> children_;  ///< Shared with the node's aliases.
};

/// A double-quoted YAML scalar that reads back as `text`.
std::string yaml_quoted(std::string_view text);

}  // namespace heddle
