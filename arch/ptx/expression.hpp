// Constant expressions, which PTX evaluates by C's rules on 64-bit integers and doubles.
#pragma once

#include "arch/ptx/lexer.hpp"

namespace heddle::ptx {

Literal parse_expression(Lexer& lexer);
int64_t parse_integer(Lexer& lexer);
/// An integer from 0 to `max`. `what` names it for the message.
uint64_t parse_bounded(Lexer& lexer, uint64_t max, std::string_view what);
/// A lone number with no operator after it, for directives whose numbers only blanks set apart.
unsigned parse_plain_number(Lexer& lexer);
/// The rest of an expression whose sign (`-` or `!`) has been taken already.
Literal parse_signed_expression(Lexer& lexer, const Token& sign);

}  // namespace heddle::ptx
