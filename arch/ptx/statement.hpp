// The syntax of an instruction. It is the same for every opcode, so unknown ones parse too.
#pragma once

#include "arch/ptx/lexer.hpp"

namespace heddle::ptx {

/// Parses through the semicolon. `first` has been taken already: it is `@` or the opcode.
Statement parse_statement(Lexer& lexer, const Token& first);

}  // namespace heddle::ptx
