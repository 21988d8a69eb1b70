#include <heddle/error.hpp>

#include <utility>

namespace heddle {

std::string to_string(const SourceLocation& where) {
  std::string text = where.file;
  if (where.line != 0) text += ":" + std::to_string(where.line);
  if (where.line != 0 && where.column != 0) text += ":" + std::to_string(where.column);
  return text;
}

InputError::InputError(SourceLocation where, const std::string& cause)
    : Error(where.file.empty() ? cause : to_string(where) + ": " + cause),
      where_(std::move(where)),
      cause_(cause) {}

}  // namespace heddle
