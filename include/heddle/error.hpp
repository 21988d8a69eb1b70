// What the API throws.
#pragma once

#include <heddle/version.hpp>
#include <stdexcept>
#include <string>

namespace heddle {

/// The base of all below. what() gives the cause.
class Error : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// "file:line:column", without the parts that are unknown.
std::string to_string(const SourceLocation& where);

/// Bad input, such as an unknown name or a value out of range. The command line reports it with
/// exit status 2.
class InputError : public Error {
 public:
  explicit InputError(const std::string& cause) : InputError({}, cause) {}
  InputError(SourceLocation where, const std::string& cause);

  const SourceLocation& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  SourceLocation where_;
  std::string cause_;
};

/// A kernel made a bad access, trapped, hung or reached the limit on cycles, or the memory of a
/// GpuModule answered it with an error.
class KernelFault : public Error {
 public:
  using Error::Error;
};

/// A kernel ran to its end, but did other work than on a real GPU, so its results and its figures
/// must not be used. One that counts on lockstep can do that on a GPU with narrow warps.
class InvalidResult : public Error {
 public:
  using Error::Error;
};

}  // namespace heddle
