// What the API throws.
#pragma once

#include <heddle/version.hpp>
#include <stdexcept>

namespace heddle::v1 {

/// Bad input, such as an unknown name or a value out of range. what() gives the cause.
class Error : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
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

}  // namespace heddle::v1
