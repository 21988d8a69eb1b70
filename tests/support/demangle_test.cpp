// The symbols follow the Itanium C++ ABI; those with nvcc's prefixes are from its version 13.
#include "support/demangle.hpp"

#include <gmock/gmock.h>

namespace heddle::test {
namespace {

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

TEST(Demangle, AShortNameIsWhatTheSourceCallsTheKernel) {
  for (const auto& [symbol, name] : std::vector<std::pair<std::string, std::string>>{
           {"_ZN2ns5scaleILi4EEEvPf", "ns::scale<4>"},
           {"_Z4pickILi4EENSt9enable_ifIXgtT_Li0EEvE4typeEPi", "pick<4>"},
           {"_ZN36_GLOBAL__N__0a1b2c3d_4_a_cu_5e6f7a8b4fillEPi", "fill"},
           {"_Z3runIN12_GLOBAL__N_12OpEEvT_", "run<Op>"},
           {"_ZN34_INTERNAL_0a1b2c3d_4_a_cu_5e6f7a8b2ns4fillEv", "ns::fill"},
           {"__nv_static_21__be64632e_4_n_cu_main__Z4fillPi", "fill"},
           {"_ZN13MY_INTERNAL_X4fillEv", "MY_INTERNAL_X::fill"},
           {"plain", "plain"},
           {"_Zebra", "_Zebra"}}) {
    EXPECT_EQ(short_name(symbol), name);
  }
  EXPECT_EQ(demangle("_Z4pickILi4EENSt9enable_ifIXgtT_Li0EEvE4typeEPi"), "pick<4>(int*)");
  EXPECT_THAT(names_of("_ZN12_GLOBAL__N_14fillILi1EEEvv"),
              testing::IsSupersetOf({"(anonymous namespace)::fill<1>", "fill<1>", "fill"}));
}

TEST(Demangle, ALongSymbolIsReadInFull) {
  EXPECT_EQ(short_name("_Z4gemmIJ" + repeated("10Layer_name", 500) + "EEvv"),
            "gemm<" + repeated("Layer_name, ", 499) + "Layer_name>");
}

TEST(Demangle, PastTheLimitsOnlyTheTemplateArgumentsAreLost) {
  EXPECT_EQ(short_name("_ZN2ns4gemmIJ" + repeated("5Layer", 20000) + "EEEvv"), "ns::gemm<...>");
  EXPECT_EQ(short_name("_Z4deepI" + repeated("P", 65000) + "iEvv"), "deep<...>");
  EXPECT_EQ(short_name("_Z4deepI" + repeated("J", 65000)), "deep<...>");
  // Each argument is a pair of the one before, so the last would have 2^34 parts.
  std::string doubling = "_Z4bombI1PIiiE";
  for (const char last : std::string("123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    doubling += std::string("S0_IS") + last + "_S" + last + "_E";
  }
  EXPECT_EQ(short_name(doubling + "Evv"), "bomb<...>");
}

}  // namespace
}  // namespace heddle::test
