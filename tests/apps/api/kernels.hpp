// Small kernels, and a small GPU, for the tests of the API.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <heddle/heddle.hpp>

namespace heddle::test {

inline constexpr const char* kKernels = R"(.version 7.0
.target sm_70
.address_size 64
.global .u32 total;
.entry scale(.param .u64 data, .param .f32 factor) {
  .reg .b32 %t; .reg .b64 %a; .reg .f32 %x, %f;
  mov.u32 %t, %tid.x;
  ld.param.u64 %a, [data];
  ld.param.f32 %f, [factor];
  mad.wide.u32 %a, %t, 4, %a;
  ld.global.f32 %x, [%a];
  mul.f32 %x, %x, %f;
  st.global.f32 [%a], %x;
  ret;
}
.entry fill(.param .u64 data) {
  .reg .b32 %t; .reg .b64 %a;
  mov.u32 %t, %tid.x;
  ld.param.u64 %a, [data];
  mad.wide.u32 %a, %t, 4, %a;
  st.global.u32 [%a], %t;
  ret;
}
.entry count() { red.global.add.u32 [total], 1; ret; }
.entry stuck() { bar.sync 0, 64; ret; }
.entry endless() {
  .reg .b64 %n; .reg .pred %p;
  mov.u64 %n, 0;
again:
  add.u64 %n, %n, 1;
  setp.ne.u64 %p, %n, 0;
  @%p bra again;
}
)";

inline constexpr Launch kOneWarp{.block = {32}};

/// A cycle is a nanosecond, and a kernel's only trips to DRAM are its own loads.
inline Config small_gpu() {
  Config config;
  config.set("gpu.sm_count", 1).set("clock.core_mhz", 1000);
  config.set("dram.channels", 1).set("dram.channels_per_controller", 1);
  return config.set("fetch.perfect_cache", true).set("l2.keep_host_writes", false);
}

/// The message of the `Thrown` that `action` throws, or "no error".
template <class Thrown = Error>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace heddle::test
