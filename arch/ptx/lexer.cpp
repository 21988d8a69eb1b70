#include "arch/ptx/lexer.hpp"

#include <fmt/format.h>

#include <heddle/error.hpp>
#include <utility>

#include "support/text.hpp"

namespace heddle::ptx {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

}  // namespace

Lexer::Lexer(std::string file, std::string_view text, unsigned warp_size)
    : file_(std::move(file)), text_(text), warp_size_(warp_size) {
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  // Text cut from a fat binary or a C string ends in padding.
  while (text_.ends_with('\0')) text_.remove_suffix(1);
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    fail(here(), "the file is UTF-16; save it as UTF-8");
  }
  if (text_.starts_with("\177ELF")) fail(here(), "this is a compiled binary, not PTX text");
  scan();
}

Token Lexer::next() {
  const Token taken = token_;
  taken_end_ = position_;
  scan();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return next();
}

std::string_view Lexer::text_since(const Token& first) const {
  const auto start = static_cast<size_t>(first.text.begin() - text_.begin());
  return text_.substr(start, taken_end_ - start);
}

void Lexer::fail(Place place, const std::string& cause) const {
  throw InputError({file_, place.line, place.column}, cause);
}

void Lexer::fail_expecting(std::string_view what) const {
  const std::string found =
      at(Token::Kind::end) ? "the end of the file" : fmt::format("'{}'", token_.text);
  fail(token_.place, fmt::format("expected {}, found {}", what, found));
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > kMaxNesting) {
    lexer.fail(lexer.peek().place, fmt::format("nested more than {} deep", kMaxNesting));
  }
}

void Lexer::scan() {
  skip_blanks();
  const size_t start = position_;
  const char first = char_at(start);
  const char second = char_at(start + 1);
  token_.place = here();
  if (start == text_.size()) {
    token_.kind = Token::Kind::end;
  } else if (is_digit(first)) {
    token_.kind = Token::Kind::number;
    skip_number();
  } else if (is_word(first) || (first == '%' && is_word(second))) {
    token_.kind = Token::Kind::name;
    skip_word();
  } else if (first == '.' && is_word(second)) {
    token_.kind = Token::Kind::dotted;
    skip_word();
    while (char_at(position_) == ':' && char_at(position_ + 1) == ':') {
      ++position_;
      skip_word();
    }
    const bool is_signed = char_at(position_) == '+' || char_at(position_) == '-';
    if (is_digit(second) && (text_[position_ - 1] | ' ') == 'e' && is_signed) skip_word();  // .5e-3
  } else if (first == '"') {
    token_.kind = Token::Kind::string;
    skip_string();
  } else {
    token_.kind = Token::Kind::symbol;
    skip_symbol();
  }
  token_.text = text_.substr(start, position_ - start);
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == '\n' || (c == '\r' && char_at(position_ + 1) != '\n')) {
      ++line_;
      line_start_ = ++position_;
    } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++position_;
    } else if (c == '/' && char_at(position_ + 1) == '*') {
      skip_block_comment();
    } else if ((c == '/' || c == '#' || c == '@') && at_ignored_line()) {
      while (position_ < text_.size() && text_[position_] != '\n' && text_[position_] != '\r') {
        ++position_;
      }
    } else {
      return;
    }
  }
}

/// A comment, a line marker that the C preprocessor has left, or debug data from PTX 1.x.
bool Lexer::at_ignored_line() const {
  const std::string_view rest = text_.substr(position_);
  return rest.starts_with("//") || rest.starts_with("#line") || rest.starts_with("@@DWARF") ||
         (rest.starts_with("# ") && is_digit(char_at(position_ + 2)));
}

void Lexer::skip_block_comment() {
  const size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) fail(here(), "this comment is never closed");
  for (; position_ < end + 2; ++position_) {
    if (text_[position_] != '\n') continue;
    ++line_;
    line_start_ = position_ + 1;
  }
}

void Lexer::skip_word() {
  ++position_;
  while (is_word(char_at(position_))) ++position_;
}

void Lexer::skip_number() {
  const bool decimal = !is_letter(char_at(position_ + 1)) || (char_at(position_ + 1) | ' ') == 'e';
  skip_word();
  if (!decimal) return;
  if (char_at(position_) == '.') skip_word();
  const char sign = char_at(position_);
  if ((sign == '+' || sign == '-') && (text_[position_ - 1] | ' ') == 'e') skip_word();
}

void Lexer::skip_string() {
  for (++position_; char_at(position_) != '"'; ++position_) {
    if (char_at(position_) == '\\') ++position_;
    if (position_ >= text_.size() || text_[position_] == '\n') {
      fail(token_.place, "this string is never closed");
    }
  }
  ++position_;
}

void Lexer::skip_symbol() {
  const char first = text_[position_];
  if (text_.substr(position_).starts_with("```"))
    fail(here(), "this is a Markdown code fence; remove it");
  if (first == '#') fail(here(), "PTX with preprocessor directives must go through cpp first");
  if (first <= ' ' || first > '~') {
    fail(here(), fmt::format("unexpected {}; outside comments and strings, PTX is plain ASCII",
                             name_character(text_.substr(position_))));
  }
  const char second = char_at(++position_);
  const bool doubled = second == first && std::string_view("<>&|").find(first) != std::string::npos;
  const bool compares = second == '=' && std::string_view("<>=!").find(first) != std::string::npos;
  if (doubled || compares) ++position_;
}

}  // namespace heddle::ptx
