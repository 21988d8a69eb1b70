// Declarations of variables, registers and parameters, with their initialisers.
#pragma once

#include <vector>

#include "arch/ptx/lexer.hpp"

namespace heddle::ptx {

inline constexpr unsigned kMaxRegisterRange = 1U << 24;
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
inline constexpr uint64_t kMaxInitializedBytes = uint64_t{256} << 20;  ///< Of a whole file.

/// Whether the next token names a state space.
bool at_declaration(const Lexer& lexer);

/// `.space .type a, b;` The sizes of its initialisers are added to `initialized_bytes`.
std::vector<Variable> parse_declaration(Lexer& lexer, Linkage linkage, uint64_t& initialized_bytes);

/// `(.param .u32 a, .reg .f32 b)`, or nothing if no parenthesis comes next.
std::vector<Variable> parse_parameters(Lexer& lexer);

}  // namespace heddle::ptx
