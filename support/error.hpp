// Errors in what the user gave us. The command line reports them with exit status 2.
#pragma once

#include <stdexcept>
#include <string>

namespace heddle {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// "file:line:column", without the parts that are unknown.
std::string to_string(const SourceLocation& where);

class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : InputError({}, cause) {}
  InputError(SourceLocation where, const std::string& cause);

  const SourceLocation& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  SourceLocation where_;
  std::string cause_;
};

}  // namespace heddle
