// Files as people write them, given to the real program: the clean file's result, or the cause.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

constexpr const char* kPtx = R"(// Größe: 4 µs, 向量
.version 8.0
.target sm_70
.address_size 64
.entry triple(.param .u64 data) {
  .reg .b32 %r; .reg .b64 %a; /* naïve
  */ ld.param.u64 %a, [data];
  ld.global.u32 %r, [%a];
  mul.lo.u32 %r, %r, 3;
  st.global.u32 [%a], %r;
}
)";

constexpr const char* kWorkload = R"(# Größe: 4 µs, 向量
ptx: k.ptx
buffers:
  data: {type: u32, init: [1000000], expect: [3000000]}
launches:
  - {grid: 1, block: 32, shared: 2048, args: [data]}
)";

constexpr const char* kConfig = R"(# Größe: 4 µs, 向量
extends: minimal
scheduler:
  policy: lrr
latency: {int: 32, fp32: 32, global: 1000}
sm.shared_memory: 131072
)";

constexpr const char* kSweep = R"(# Größe: 4 µs, 向量
config: c.yaml
workloads: [w.yaml]
axes:
  l1.size: [131072]
  scheduler.policy: [lrr, gto]
)";

class Inputs : public testing::Test {
 protected:
  Inputs() {
    for (const auto& [name, text] :
         {std::pair{"k.ptx", kPtx}, {"w.yaml", kWorkload}, {"c.yaml", kConfig}, {"s.yaml", kSweep}})
      folder_.write(std::string("clean/") + name, text);
  }

  /// The config, the record and the sweep's points, from a copy of the files that `change` has
  /// edited.
  std::string results_after(const std::string& change, const std::string& place = "copy") const {
    const ShellResult result = folder_.shell(fmt::format(R"(set -e; rm -rf {0}; cp -r clean {0}
      (cd {0}; each() {{ for f in *; do eval "$1" <$f >../edited; mv ../edited $f; done; }}; {1})
      heddle config {0}/c.yaml; heddle sweep {0}/s.yaml --dry-run
      heddle run {0}/w.yaml --config {0}/c.yaml --csv -
      heddle lower {0}/k.ptx | tail -n +2)",
                                                         place, change));
    EXPECT_EQ(result.status, 0) << change << "\n" << result.err;
    return result.out;
  }

  std::string refusal_after(const std::string& change) const {
    const ShellResult result = folder_.shell("rm -rf copy; cp -r clean copy; cd copy; " + change +
                                             "; heddle check s.yaml");
    EXPECT_EQ(result.status, 2) << change;
    return result.err;
  }

  Workspace folder_;
};

TEST_F(Inputs, EncodingsLineEndsAndPathsChangeNothing) {
  const std::string clean = results_after(":");
  ASSERT_THAT(clean, HasSubstr("  global: 1000\n"));
  for (const char* filter :
       {R"(sed "s/$/\r/")", R"(tr "\n" "\r")", R"(sed "1s/^/\xef\xbb\xbf/")", "head -c -1",
        R"((sed "s/$/\r/" | iconv -f UTF-8 -t UTF-16))", "iconv -f UTF-8 -t UTF-16BE",
        "(iconv -c -f UTF-8 -t CP1252 || true)", R"(sed "s/$/ \t/")"}) {
    EXPECT_EQ(results_after(fmt::format("each '{}'", filter)), clean) << filter;
  }
  EXPECT_EQ(results_after(":", "'Übung 向量 (2)'"), clean);
  EXPECT_EQ(results_after("mv k.ptx Kärnel.PTX; sed -i s/k.ptx/Kärnel.PTX/ w.yaml; cp *.PTX k.ptx"),
            clean);
}

TEST_F(Inputs, SpellingsAnchorsAndMergesChangeNothing) {
  const std::string clean = results_after(":");
  for (
      const char* edit :
      {"s/lrr/LRR/; s/gto/GTO/; s/type: u32/type: U32/; s/minimal/Minimal/", "s/: 32/: 0x20/g",
       "s/1000000/1e6/; s/3000000/3_000_000/; s/1000}/1.0E+3}/", "s/131072/128KiB/; s/2048/2 KiB/",
       "s/131072/128 KB/; s/2048/2k/", R"(s/[0-9]\{4,\}/"&"/g)",
       R"(s/int: 32, fp32: 32/int: \&n 32, fp32: *n/; s/{type: u32,/{<<: {type: u32, init: [5]},/)",
       R"(s/^axes:/x-base: \&base {l1.size: [64KiB]}\naxes:\n  <<: *base/)"}) {
    EXPECT_EQ(results_after(fmt::format("sed -i '{}' *.yaml", edit)), clean) << edit;
  }
}

TEST_F(Inputs, WhatIsUnclearIsRefusedWithItsCause) {
  for (const auto& [change, cause] :
       {std::pair{"sed -i 's/1000000/1,000,000/' w.yaml",
                  "w.yaml:4:28: '1,000' would be read as two values"},
        {"sed -i 's/2048/16,384/' w.yaml", "'16,384' would be read as two values; write 16384"},
        {"sed -i 's/131072/4,096/' s.yaml", "s.yaml:5:13: '4,096' would be read as two values"},
        {"sed -i 's/131072/131.072/' c.yaml", "not '131.072'"},
        {"sed -i 's/expect/save: out.csv, expect/' w.yaml", "a .csv file is not raw bytes"},
        {R"(sed -i 's/mul.lo.u32 /mul.lo.u32\xc2\xa0/' k.ptx)",
         "k.ptx:9:13: unexpected no-break space (U+00A0)"},
        {"sed -i 's/%r, 3/%r, −3/' k.ptx", "unexpected '−' (U+2212)"},
        {"sed -i '1i```ptx' k.ptx", "k.ptx:1:1: this is a Markdown code fence"},
        {"sed -i '4a.address_size 32' k.ptx", "only one .address_size"},
        {"iconv -f UTF-8 -t UTF-32 ../clean/c.yaml >c.yaml", "not UTF-8 or UTF-16"}}) {
    EXPECT_THAT(refusal_after(change), HasSubstr(cause)) << change;
  }
  EXPECT_THAT(folder_.shell("heddle run clean/k.ptx --grid 1,024").err,
              HasSubstr("not in a number as in '1,024'"));
}

TEST_F(Inputs, LargeNumbersKeepEveryDigit) {
  folder_.write(
      "clean/s.yaml",
      "workloads: [w.yaml]\naxes: {host.device_memory: {from: 512GiB, to: 1TiB, times: 2}}");
  EXPECT_THAT(folder_.shell("heddle sweep clean/s.yaml --dry-run").out, HasSubstr("1099511627776"));
  // One more than 2^53, which no double holds.
  EXPECT_EQ(folder_
                .shell(R"(heddle run clean/k.ptx -q --functional --block 1 --arg \
    '{type: u64, init: [0, 9007199254740993.0], expect: [0, 0x20000000000001]}')")
                .status,
            0);
}

TEST_F(Inputs, ADirectiveInACommentIsAComment) {
  folder_.write("old.ptx", R"(.version 1.4 /*
    .address_size 64 */
    .entry k(.param .u32 p) { .reg .u32 %a; ld.param.u32 %a, [p]; st.global.u32 [%a], 5; })");
  const ShellResult result =
      folder_.shell("heddle run old.ptx -q --functional --arg '{type: u32, expect: [5]}'");
  EXPECT_EQ(result.status, 0) << result;
}

}  // namespace
}  // namespace heddle::test
