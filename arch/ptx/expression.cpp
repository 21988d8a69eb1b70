#include "arch/ptx/expression.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <utility>

namespace heddle::ptx {
namespace {

using Kind = Literal::Kind;

Literal truth(bool value) { return {Kind::signed_integer, value ? 1U : 0U}; }
Literal real(double value) { return {Kind::f64, std::bit_cast<uint64_t>(value)}; }

template <class T, class... Base>
std::optional<T> read_all(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<Literal> read_number(std::string_view text) {
  const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
  if (prefix == 'f' || prefix == 'd') {
    const auto bits = read_all<uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != (prefix == 'f' ? 10U : 18U)) return std::nullopt;
    return Literal{prefix == 'f' ? Kind::f32 : Kind::f64, *bits};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    const auto value = read_all<double>(text);
    return value ? std::optional(real(*value)) : std::nullopt;
  }
  const bool marked_unsigned = text.ends_with('U');
  if (marked_unsigned) text.remove_suffix(1);
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  const auto value = read_all<uint64_t>(text, base);
  if (!value) return std::nullopt;
  const bool is_unsigned = marked_unsigned || static_cast<int64_t>(*value) < 0;
  return Literal{is_unsigned ? Kind::unsigned_integer : Kind::signed_integer, *value};
}

Literal parse_number(Lexer& lexer) {
  // ".5" looks like a modifier to the lexer.
  const std::string_view text = lexer.peek().text;
  const bool fraction = lexer.at(Token::Kind::dotted) && text[1] >= '0' && text[1] <= '9';
  if (!fraction && !lexer.at(Token::Kind::number)) lexer.fail_expecting("a number");
  const Token token = lexer.next();
  const std::optional<Literal> value = read_number(text);
  if (!value) lexer.fail(token.place, fmt::format("'{}' is not a number of up to 64 bits", text));
  return *value;
}

Literal apply_sign(const Lexer& lexer, const Token& sign, Literal value) {
  if (sign.text == "+") return value;
  if (sign.text == "-") {
    if (value.is_integer()) return {value.kind, 0 - value.bits};
    return {value.kind, value.bits ^ uint64_t{1} << (value.kind == Kind::f32 ? 31 : 63)};
  }
  if (!value.is_integer()) lexer.fail(sign.place, fmt::format("'{}' needs an integer", sign.text));
  return sign.text == "!" ? truth(value.bits == 0) : Literal{Kind::unsigned_integer, ~value.bits};
}

Literal parse_unary(Lexer& lexer) {
  if (lexer.at(Token::Kind::number)) return parse_number(lexer);
  const Lexer::Nesting nesting(lexer);
  if (lexer.at("-") || lexer.at("+") || lexer.at("!") || lexer.at("~")) {
    const Token sign = lexer.next();
    return apply_sign(lexer, sign, parse_unary(lexer));
  }
  if (lexer.accept("WARP_SZ")) return {Kind::signed_integer, lexer.warp_size()};
  if (!lexer.accept("(")) return parse_number(lexer);
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const Token cast = lexer.next();
    lexer.expect(")");
    const Literal value = parse_unary(lexer);
    if (!value.is_integer()) lexer.fail(cast.place, "a cast needs an integer");
    return {cast.text == ".s64" ? Kind::signed_integer : Kind::unsigned_integer, value.bits};
  }
  const Literal value = parse_expression(lexer);
  lexer.expect(")");
  return value;
}

/// 0 for a token that is no binary operator.
unsigned precedence(const Token& token) {
  static constexpr std::array<std::pair<std::string_view, unsigned>, 18> kOperators = {{
      {"*", 10},
      {"/", 10},
      {"%", 10},
      {"+", 9},
      {"-", 9},
      {"<<", 8},
      {">>", 8},
      {"<", 7},
      {">", 7},
      {"<=", 7},
      {">=", 7},
      {"==", 6},
      {"!=", 6},
      {"&", 5},
      {"^", 4},
      {"|", 3},
      {"&&", 2},
      {"||", 1},
  }};
  if (token.kind != Token::Kind::symbol || token.text == "," || token.text == ";") return 0;
  for (const auto& [text, level] : kOperators) {
    if (text == token.text) return level;
  }
  return 0;
}

template <class T>
std::optional<Literal> compare(std::string_view op, T a, T b) {
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  return std::nullopt;
}

Literal apply_to_reals(const Lexer& lexer, const Token& op, double a, double b) {
  if (op.text == "+") return real(a + b);
  if (op.text == "-") return real(a - b);
  if (op.text == "*") return real(a * b);
  if (op.text == "/") return real(a / b);
  if (const auto result = compare(op.text, a, b)) return *result;
  lexer.fail(op.place, fmt::format("'{}' needs integers", op.text));
}

Literal apply(const Lexer& lexer, const Token& op, Literal left, Literal right) {
  if (!left.is_integer() || !right.is_integer()) {
    return apply_to_reals(lexer, op, left.real(), right.real());
  }
  const Kind kind = left.kind == right.kind ? left.kind : Kind::unsigned_integer;
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signed_a = static_cast<int64_t>(a);
  const auto signed_b = static_cast<int64_t>(b);
  if (op.text == "+") return {kind, a + b};
  if (op.text == "-") return {kind, a - b};
  if (op.text == "*") return {kind, a * b};
  if (op.text == "&") return {kind, a & b};
  if (op.text == "|") return {kind, a | b};
  if (op.text == "^") return {kind, a ^ b};
  if (op.text == "&&") return truth(a != 0 && b != 0);
  if (op.text == "||") return truth(a != 0 || b != 0);
  if (op.text == "<<") return {left.kind, a << (b & 63)};
  if (op.text == ">>") {
    const bool arithmetic = left.kind == Kind::signed_integer;
    return {left.kind, arithmetic ? static_cast<uint64_t>(signed_a >> (b & 63)) : a >> (b & 63)};
  }
  if (op.text == "/" || op.text == "%") {
    if (b == 0) lexer.fail(op.place, "division by zero");
    if (op.text == "%") return {Kind::signed_integer, a % b};
    if (kind == Kind::unsigned_integer) return {kind, a / b};
    return {kind, signed_b == -1 ? 0 - a : static_cast<uint64_t>(signed_a / signed_b)};
  }
  return *(kind == Kind::signed_integer ? compare(op.text, signed_a, signed_b)
                                        : compare(op.text, a, b));
}

/// Applies the operators after `left` that bind at least as tightly as `level`.
Literal parse_operators(Lexer& lexer, Literal left, unsigned level) {
  while (precedence(lexer.peek()) >= level) {
    const Token op = lexer.next();
    left = apply(lexer, op, left, parse_operators(lexer, parse_unary(lexer), precedence(op) + 1));
  }
  return left;
}

Literal parse_rest(Lexer& lexer, Literal first) {
  const Literal condition = parse_operators(lexer, first, 1);
  if (!lexer.accept("?")) return condition;
  const Lexer::Nesting nesting(lexer);
  const Literal if_true = parse_expression(lexer);
  lexer.expect(":");
  const Literal if_false = parse_expression(lexer);
  return condition.bits != 0 ? if_true : if_false;
}

}  // namespace

Literal parse_expression(Lexer& lexer) { return parse_rest(lexer, parse_unary(lexer)); }

Literal parse_signed_expression(Lexer& lexer, const Token& sign) {
  return parse_rest(lexer, apply_sign(lexer, sign, parse_unary(lexer)));
}

int64_t parse_integer(Lexer& lexer) {
  const Place place = lexer.peek().place;
  const Literal value = parse_expression(lexer);
  if (!value.is_integer()) lexer.fail(place, "expected an integer");
  return static_cast<int64_t>(value.bits);
}

uint64_t parse_bounded(Lexer& lexer, uint64_t max, std::string_view what) {
  const Place place = lexer.peek().place;
  const int64_t value = parse_integer(lexer);
  if (static_cast<uint64_t>(value) > max) {
    lexer.fail(place, fmt::format("{} must be from 0 to {}, not {}", what, max, value));
  }
  return value;
}

unsigned parse_plain_number(Lexer& lexer) {
  const Place place = lexer.peek().place;
  const Literal value = parse_number(lexer);
  if (!value.is_integer() || value.bits > std::numeric_limits<unsigned>::max()) {
    lexer.fail(place, "expected an integer of up to 32 bits");
  }
  return static_cast<unsigned>(value.bits);
}

}  // namespace heddle::ptx
