#include "arch/ptx/syntax.hpp"

#include <algorithm>
#include <bit>

namespace heddle::ptx {

double Literal::real() const {
  switch (kind) {
    case Kind::signed_integer:
      return static_cast<double>(static_cast<int64_t>(bits));
    case Kind::unsigned_integer:
      return static_cast<double>(bits);
    case Kind::f32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Kind::f64:
      break;
  }
  return std::bit_cast<double>(bits);
}

std::optional<uint64_t> Literal::as(Type type) const {
  if (is_integer() && type == Type::pred) return bits != 0 ? 1 : 0;
  if (is_integer() && type != Type::f32 && type != Type::f64) return bits;
  if (type == Type::f32 || type == Type::b32 || type == Type::tf32) {
    // A 0f literal is kept bit for bit: a trip through double would quieten a signalling NaN.
    return kind == Kind::f32 ? bits : std::bit_cast<uint32_t>(static_cast<float>(real()));
  }
  if (type == Type::f64 || type == Type::b64) return std::bit_cast<uint64_t>(real());
  return std::nullopt;
}

bool Statement::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

std::string Statement::tidy_text() const {
  std::string tidy;
  tidy.reserve(text.size());
  bool gap = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '/' && text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text[i] == '/' && text.substr(i).starts_with("/*")) {
      i = std::min(text.find("*/", i + 2), text.size()) + 1;
    } else if (static_cast<unsigned char>(text[i]) > ' ') {
      if (gap) tidy += ' ';
      tidy += text[i];
      gap = false;
      continue;
    }
    gap = true;
  }
  return tidy;
}

}  // namespace heddle::ptx
