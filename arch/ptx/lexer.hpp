// Splits PTX text into tokens, one at a time, and gives the parser its basic moves.
#pragma once

#include <string>
#include <string_view>

#include "arch/ptx/syntax.hpp"

namespace heddle::ptx {

/// The deepest nesting of scopes, and of brackets in an operand, an expression or an initialiser.
inline constexpr unsigned kMaxNesting = 256;

struct Token {
  enum class Kind : uint8_t {
    end,
    name,
    dotted,  ///< A directive, a modifier or a selector; the text includes the dot.
    number,
    string,  ///< The text includes the quotes.
    symbol,
  };

  Kind kind = Kind::end;
  std::string_view text;
  Place place;
};

class Lexer {
 public:
  /// `warp_size` is the value of WARP_SZ.
  Lexer(std::string file, std::string_view text, unsigned warp_size);

  const Token& peek() const { return token_; }
  Token next();
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  /// Moves past the token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` names the token for the message, as in "a register".
  Token expect(Token::Kind kind, std::string_view what);

  /// The text from the start of `first` to the end of the last token taken.
  std::string_view text_since(const Token& first) const;
  unsigned warp_size() const { return warp_size_; }

  [[noreturn]] void fail(Place place, const std::string& cause) const;
  /// "expected `what`, found ...", at the next token.
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Held by each level of a recursive rule, so that no input overflows the host's stack.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  char char_at(size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
  Place here() const { return {line_, static_cast<unsigned>(position_ - line_start_ + 1)}; }
  void scan();
  void skip_blanks();
  void skip_block_comment();
  bool at_ignored_line() const;
  void skip_word();
  void skip_number();
  void skip_string();
  void skip_symbol();

  std::string file_;
  std::string_view text_;
  unsigned warp_size_;
  size_t position_ = 0;
  size_t line_start_ = 0;
  unsigned line_ = 1;
  unsigned depth_ = 0;
  Token token_;
  size_t taken_end_ = 0;
};

}  // namespace heddle::ptx
