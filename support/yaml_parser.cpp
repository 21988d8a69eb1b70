// Builds YamlNodes from yaml-cpp's events. Its own tree would accept a repeated key, ignore merges
// and put no bound on aliases.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "support/text.hpp"
#include "support/yaml.hpp"

namespace heddle {
namespace {

std::string too_deep() {
  return fmt::format("the nesting is deeper than the limit of {} levels", kMaxYamlDepth);
}

std::string too_many_values() {
  return fmt::format("the file passes the limit of {} values", format_count(kMaxYamlNodes));
}

}  // namespace

class YamlBuilder final : public YAML::EventHandler {
 public:
  explicit YamlBuilder(const std::string& file) {
    root_.file_ = std::make_shared<const std::string>(file);
    root_.position_ = {1, 1};
  }

  const YamlNode& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish({make(Kind::null, mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = make(Kind::scalar, mark, tag);
    node.text_ = value;
    check_for_grouped_digits(node);
    finish({std::move(node), 1 + value.size() / kBytesPerNode}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) make(Kind::null, mark).fail("this alias lies inside its anchor");
    Tree copy = found->second;
    copy.node.position_ = make(Kind::null, mark).position_;
    finish(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(make(Kind::list, mark, tag), anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(make(Kind::map, mark, tag), anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  using Kind = YamlNode::Kind;

  /// A long scalar counts as several nodes, since each of its aliases is a copy.
  static constexpr size_t kBytesPerNode = 64;
  static constexpr size_t kMaxKeyBytes = 4096;

  /// A node, with its extent once every alias in it is written out.
  struct Tree {
    YamlNode node;
    uint64_t size = 1;
    unsigned depth = 1;
  };

  /// A list or a map whose end has not come yet.
  struct Collection {
    Tree tree;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::vector<YamlNode> children{};
    std::optional<YamlNode> key{};            ///< Waiting for its value.
    std::map<std::string, unsigned> lines{};  ///< Of the keys so far.
    std::vector<YamlNode> merged{};           ///< The maps that << names.
  };

  YamlNode make(Kind kind, const YAML::Mark& mark, const std::string& tag = "") const {
    YamlNode node;
    node.kind_ = kind;
    node.file_ = root_.file_;
    node.position_ = {static_cast<unsigned>(mark.line + 1), static_cast<unsigned>(mark.column + 1)};
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      node.fail(fmt::format("unknown tag '{}'; quote the text if it starts with '!'", tag));
    }
    return node;
  }

  /// Inside brackets 1,024 is two values. Where no one could mean two, that is refused.
  void check_for_grouped_digits(const YamlNode& node) {
    const std::string& text = node.text_;
    const bool is_digits = text.size() <= 3 && text.find_first_not_of("0123456789") == text.npos;
    const YamlNode before = std::exchange(short_number_, is_digits ? node : YamlNode());
    const bool follows_comma =
        before.position_.line == node.position_.line &&
        before.position_.column + before.text_.size() + 1 == node.position_.column;
    if (!is_digits || text.size() != 3 || !follows_comma || open_.empty()) return;
    if (text[0] != '0' && open_.back().tree.node.is_list()) return;
    before.fail(fmt::format("'{0},{1}' would be read as two values; write {0}{1} or {0}_{1}",
                            before.text_, text));
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    check_depth(node, 1);
    name(node);
    open_.push_back({{std::move(node)}, anchor});
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    for (const YamlNode& source : done.merged) {
      for (const YamlNode& entry : source.entries()) {
        if (done.lines.emplace(entry.key_, 0).second) done.children.push_back(entry);
      }
    }
    done.tree.node.children_ =
        std::make_shared<const std::vector<YamlNode>>(std::move(done.children));
    nodes_ -= done.tree.size - 1;  // finish() counts the children again.
    finish(std::move(done.tree), done.anchor);
  }

  void check_depth(const YamlNode& node, unsigned depth) const {
    if (open_.size() + depth > kMaxYamlDepth) node.fail(too_deep());
  }

  void name(YamlNode& node) const {
    if (open_.empty()) return;
    const Collection& parent = open_.back();
    node.key_ = parent.key ? parent.key->text_ : shorten(parent.tree.node.key_, 60);
    node.key_position_ = parent.key ? parent.key->position_ : node.position_;
    // A missing value has the position of whatever follows it.
    if (node.is_null()) node.position_ = node.key_position_;
  }

  void finish(Tree tree, YAML::anchor_t anchor) {
    check_depth(tree.node, tree.depth);
    nodes_ += tree.size;
    if (nodes_ > kMaxYamlNodes) tree.node.fail("with its aliases expanded, " + too_many_values());
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, tree);
    if (open_.empty()) return finish_document(std::move(tree.node));

    Collection& parent = open_.back();
    parent.tree.size += tree.size;
    parent.tree.depth = std::max(parent.tree.depth, tree.depth + 1);
    if (parent.tree.node.is_map() && !parent.key) return start_entry(parent, std::move(tree.node));
    name(tree.node);
    if (parent.key && parent.key->text_ == "<<") {
      for (const YamlNode& source : tree.node.items()) parent.merged.push_back(source);
    } else {
      parent.children.push_back(std::move(tree.node));
    }
    parent.key.reset();
  }

  static void start_entry(Collection& map, YamlNode key) {
    if (!key.is_scalar()) key.fail("a key must be a name");
    if (key.text_.size() > kMaxKeyBytes) {
      key.fail(fmt::format("this key is longer than the limit of {}", format_bytes(kMaxKeyBytes)));
    }
    const auto [first, is_new] = map.lines.emplace(key.text_, key.position_.line);
    if (!is_new && key.text_ != "<<") {
      key.fail(fmt::format("duplicate key '{}', first given on line {}; keep one of them",
                           shorten(key.text_, 60), first->second));
    }
    map.key = std::move(key);
  }

  void finish_document(YamlNode node) {
    if (node.is_null()) return;
    if (!root_.is_null()) node.fail("a second YAML document starts here; the file may hold one");
    root_ = std::move(node);
  }

  YamlNode root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  uint64_t nodes_ = 0;
  YamlNode short_number_;  ///< The last scalar, if it was up to three digits.
};

namespace {

/// What is wrong with a line that was pasted from a web page or a chat, or null.
const char* pasting_mistake(std::string_view line) {
  if (line.starts_with("```")) return "this line is a Markdown code fence; remove it";
  if (line.starts_with("\u00a0") || line.find(":\u00a0") < line.find('#')) {
    return "this line has a no-break space (U+00A0) where YAML needs a plain one";
  }
  return nullptr;
}

/// Finds those, and two things that yaml-cpp takes badly: a tab in an indent, which it may silently
/// read as no indent, and brackets so deep or so full that it fills memory before its first event.
void check_layout(const std::string& text, const std::string& file) {
  constexpr long kHopelessDepth = 10'000;
  long depth = 0;
  uint64_t values = 0;
  unsigned number = 0;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = std::string_view(text).substr(start, end - start);
    const size_t indent = line.find_first_not_of(" \t");
    ++number;
    if (indent == std::string_view::npos || line[indent] == '#') continue;
    if (depth == 0 && line.find('\t') < indent) {
      throw InputError({file, number}, "this line is indented with a tab; YAML needs spaces");
    }
    if (const char* mistake = pasting_mistake(line.substr(indent)))
      throw InputError({file, number}, mistake);
    for (const char c : line) {
      if (c == '[' || c == '{') ++depth;
      if ((c == ']' || c == '}') && depth > 0) --depth;
      if (depth >= kHopelessDepth) throw InputError({file, number}, too_deep());
      if ((c == ',' || c == '[' || c == '{') && ++values > kMaxYamlNodes)
        throw InputError({file, number}, too_many_values());
    }
  }
}

}  // namespace

YamlNode YamlNode::parse(const std::string& text, const std::string& file) {
  check_layout(text, file);
  std::istringstream input(text);
  YamlBuilder builder(file);
  try {
    YAML::Parser parser(input);
    // Stray punctuation, such as a comma after the last brace, reads as endless empty documents.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 8) builder.root().fail("bad YAML: stray punctuation follows this value");
    }
  } catch (const YAML::Exception& error) {
    const auto line = static_cast<unsigned>(error.mark.line + 1);
    throw InputError({file, line, static_cast<unsigned>(error.mark.column + 1)},
                     "bad YAML: " + error.msg);
  }
  return builder.root();
}

}  // namespace heddle
