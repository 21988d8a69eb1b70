#include "arch/ptx/statement.hpp"

#include <fmt/format.h>

#include <heddle/error.hpp>
#include <utility>

#include "arch/ptx/expression.hpp"

namespace heddle::ptx {
namespace {

Operand parse_operand(Lexer& lexer, bool allows_list);

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::name) && !lexer.at("WARP_SZ"); }

void parse_elements(Lexer& lexer, Operand& operand, Operand::Kind kind, std::string_view close) {
  const Lexer::Nesting nesting(lexer);
  operand.kind = kind;
  if (kind == Operand::Kind::list && lexer.accept(close)) return;
  do {
    operand.elements.push_back(parse_operand(lexer, false));
  } while (lexer.accept(","));
  lexer.expect(close);
}

void parse_name(Lexer& lexer, Operand& operand) {
  operand.name = lexer.next().text;
  if (operand.name == "_") operand.kind = Operand::Kind::sink;
  if (lexer.at(Token::Kind::dotted)) operand.selector = lexer.next().text.substr(1);
  if (lexer.accept("[")) {
    operand.indexed = true;
    if (at_name(lexer)) {
      parse_elements(lexer, operand, Operand::Kind::name, "]");
    } else {
      operand.offset = parse_integer(lexer);
      lexer.expect("]");
    }
  } else if (lexer.at("+") || lexer.at("-")) {
    operand.offset = parse_integer(lexer);
  }
}

Operand parse_single(Lexer& lexer, bool allows_list) {
  Operand operand;
  operand.place = lexer.peek().place;
  if (at_name(lexer)) {
    parse_name(lexer, operand);
  } else if (lexer.accept("[")) {
    parse_elements(lexer, operand, Operand::Kind::address, "]");
    lexer.accept(".unified");
  } else if (lexer.accept("{")) {
    parse_elements(lexer, operand, Operand::Kind::vector, "}");
  } else if (allows_list && lexer.accept("(")) {
    parse_elements(lexer, operand, Operand::Kind::list, ")");
  } else if (lexer.at("!") || lexer.at("-")) {
    const Token sign = lexer.next();
    operand.negated = at_name(lexer);
    if (operand.negated) {
      parse_name(lexer, operand);
    } else {
      operand.kind = Operand::Kind::literal;
      operand.literal = parse_signed_expression(lexer, sign);
    }
  } else {
    const bool opens_number = lexer.at(Token::Kind::number) || lexer.at(Token::Kind::dotted) ||
                              lexer.at("WARP_SZ") || lexer.at("(") || lexer.at("~") ||
                              lexer.at("+");
    if (!opens_number) lexer.fail_expecting("an operand");
    operand.kind = Operand::Kind::literal;
    operand.literal = parse_expression(lexer);
  }
  return operand;
}

Operand parse_operand(Lexer& lexer, bool allows_list) {
  Operand first = parse_single(lexer, allows_list);
  if (!lexer.accept("|")) return first;
  Operand pair;
  pair.kind = Operand::Kind::pair;
  pair.place = first.place;
  pair.elements.push_back(std::move(first));
  pair.elements.push_back(parse_single(lexer, false));
  return pair;
}

void parse_operands(Lexer& lexer, Statement& statement) {
  if (lexer.at(";")) return;
  statement.operands.reserve(3);
  do {
    // Outside a call, a parenthesis opens a constant expression.
    statement.operands.push_back(parse_operand(lexer, statement.opcode == "call"));
  } while (lexer.accept(","));
  if (!lexer.at(";")) lexer.fail_expecting("',' or ';'");
}

}  // namespace

Statement parse_statement(Lexer& lexer, const Token& first) {
  Statement statement;
  statement.place = first.place;
  statement.opcode = first.text;
  if (first.text == "@") {
    statement.guard_negated = lexer.accept("!");
    statement.guard = lexer.expect(Token::Kind::name, "a predicate").text;
    statement.opcode = lexer.expect(Token::Kind::name, "an instruction").text;
  }
  statement.modifiers.reserve(4);
  while (lexer.at(Token::Kind::dotted)) statement.modifiers.push_back(lexer.next().text.substr(1));
  try {
    parse_operands(lexer, statement);
  } catch (const InputError& error) {
    statement.text = lexer.text_since(first);
    throw InputError(error.where(),
                     fmt::format("{}, after '{}'", error.cause(), statement.tidy_text()));
  }
  statement.text = lexer.text_since(first);
  lexer.next();
  return statement;
}

}  // namespace heddle::ptx
