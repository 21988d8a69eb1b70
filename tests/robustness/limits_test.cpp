// Each limit of docs/limits.md, passed by the real program under a cap on memory and processor
// time.
#include <dlfcn.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

constexpr const char* kHead = ".version 8.0\n.target sm_70\n.address_size 64\n";

/// `pattern` for each number from 1 to `count`, which is its {0}. Its {1} is the number before.
std::string repeat(unsigned count, const char* pattern) {
  std::string text;
  for (unsigned i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

std::string kernel(const std::string& body, const std::string& functions = "") {
  return kHead + functions + ".entry k() { .reg .b32 %r<30000>; .reg .b64 %a;\n" + body + " ret; }";
}

class Limit : public testing::Test {
 protected:
  Limit() { folder_.write("empty.ptx", kernel("")); }

  ShellResult capped(const std::string& command) const {
    // AddressSanitizer reserves terabytes of address space, and is some ten times slower.
    const bool sanitized = dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
    return folder_.shell((sanitized ? "ulimit -t 200\n" : "ulimit -v 1000000 -t 20\n") + command);
  }

  /// The message of a command that must end with status 2.
  std::string refusal(const std::string& command) const {
    const ShellResult result = capped(command);
    EXPECT_EQ(result.status, 2) << command;
    return result.err;
  }

  std::string check(const std::string& file, const std::string& text) const {
    folder_.write(file, text);
    return refusal("heddle check " + file);
  }

  std::string run(const std::string& ptx, const std::string& options = "") const {
    folder_.write("k.ptx", ptx);
    return refusal("heddle run k.ptx " + options);
  }

  std::string workload(const std::string& buffers, const std::string& launches = "{}") const {
    folder_.write("w.yaml",
                  "ptx: empty.ptx\nbuffers: {" + buffers + "}\nlaunches: [" + launches + "]");
    return refusal("heddle run w.yaml");
  }

  Workspace folder_;
};

TEST_F(Limit, FileSize) {
  capped(
      "truncate -s 17M big.yaml; truncate -s 257M big.ptx; truncate -s 17G big.bin; truncate -s 5G "
      "big.json");
  for (const char* command : {"config", "run", "sweep --dry-run"})
    EXPECT_THAT(refusal(fmt::format("heddle {} big.yaml", command)), HasSubstr("limit of 16 MiB"));
  EXPECT_THAT(refusal("heddle run big.ptx"), HasSubstr("limit of 256 MiB"));
  EXPECT_THAT(workload("b: {type: u8, init: {file: big.bin}}"), HasSubstr("limit of 16 GiB"));
  EXPECT_THAT(refusal("heddle diff big.json big.json"), HasSubstr("limit of 4 GiB"));
  EXPECT_THAT(refusal("yes | heddle config /dev/stdin"), HasSubstr("not ended after 16 MiB"));
}

TEST_F(Limit, PtxFilesTogether) {
  folder_.write("part.ptx", kHead + std::string(1 << 20, ' '));
  EXPECT_THAT(check("w.yaml", "ptx: [" + repeat(10'000, "part.ptx, ") + "]\nlaunches: [{}]"),
              HasSubstr("the PTX files pass the limit of 256 MiB"));
}

TEST_F(Limit, NestingOfYaml) {
  for (const char* opener : {"[", "{{a: ", "- "})
    EXPECT_THAT(check("c.yaml", repeat(100'000, opener)), HasSubstr("limit of 64 levels"))
        << opener;
  EXPECT_THAT(check("c.yaml", "x-0: &a0 1\n" + repeat(100, "x-{0}: &a{0} [*a{1}]\n")),
              HasSubstr("limit of 64 levels"));
}

TEST_F(Limit, NestingOfPtx) {
  for (const char opener : {'{', '(', '-', '['}) {
    EXPECT_THAT(run(kernel("mov.b32 %r0, " + std::string(1'000'000, opener))),
                HasSubstr("nested more than 256 deep"));
  }
  EXPECT_THAT(run(kernel(std::string(1'000'000, '{'))), HasSubstr("nested more than 256 deep"));
}

TEST_F(Limit, ExtendsChain) {
  for (unsigned i = 1; i <= 64; ++i)
    folder_.write(fmt::format("{}.yaml", i), fmt::format("extends: {}.yaml", i - 1));
  folder_.write("0.yaml", "warp.width: 8");
  EXPECT_EQ(capped("heddle check 63.yaml").status, 0);
  EXPECT_THAT(refusal("heddle check 64.yaml"), HasSubstr("limit of 64 files"));
  EXPECT_THAT(check("0.yaml", "extends: 1.yaml"), HasSubstr("makes a cycle"));
}

TEST_F(Limit, AliasExpansion) {
  for (const char* level :
       {"x-{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", "x-{0}: &a{0} {{<<: [*a{1}, *a{1}, *a{1}]}}\n"}) {
    EXPECT_THAT(check("c.yaml", "x-0: &a0 {a: 1}\n" + repeat(25, level)),
                HasSubstr("limit of 2,000,000 values"));
  }
  EXPECT_THAT(check("c.yaml", "x-0: &a " + std::string(1 << 20, 'a') + "\nx-1: [" +
                                  repeat(10'000, "*a, ") + "]"),
              HasSubstr("limit of 2,000,000 values"));
}

TEST_F(Limit, ValuesAndKeysOfYaml) {
  std::string list = "1,";
  while (list.size() < 8'000'000) list += list;
  EXPECT_THAT(check("c.yaml", "[" + list + "]"), HasSubstr("limit of 2,000,000 values"));
  EXPECT_THAT(check("c.yaml", "? " + std::string(5000, 'k') + "\n: 1"),
              HasSubstr("limit of 4 KiB"));
}

TEST_F(Limit, Registers) {
  EXPECT_THAT(run(kernel(".reg .b32 %many<16777217>;")), HasSubstr("at most 16777216 names"));
  EXPECT_THAT(run(kernel(".reg .v4 .b64 %v<2100>;" +
                         repeat(2099, "ld.volatile.global.v4.b64 %v{0}, [%a];") +
                         repeat(2099, "st.global.v4.b64 [%a], %v{0};"))),
              HasSubstr("more than 16384 registers at once"));
}

TEST_F(Limit, CallDepth) {
  folder_.write("k.ptx", kernel("call f;", ".func f() { call f; ret; }"));
  const ShellResult endless = capped("heddle run k.ptx");
  EXPECT_EQ(endless.status, 3);
  EXPECT_THAT(endless.err, HasSubstr("calls deep; thread.stack_size sets its size"));
  // Calls that do not recurse are not limited.
  folder_.write("k.ptx",
                kernel("call f5000;", ".func f0() { ret; }" +
                                          repeat(5000, ".func f{0}() {{ call f{1}; ret; }}\n")));
  EXPECT_EQ(capped("heddle run k.ptx --functional").status, 0);
}

TEST_F(Limit, DeclarationsOfPtx) {
  EXPECT_THAT(run(kernel(".local .b8 a[524289];")), HasSubstr("at most 512 KiB of local memory"));
  EXPECT_THAT(run(kHead + std::string(".entry k(.param .b8 a[1048577]) { ret; }")),
              HasSubstr("at most 1 MiB"));
  EXPECT_THAT(run(kernel("", ".const .b8 a[1073741825];")), HasSubstr("more than 1 GiB"));
  EXPECT_THAT(run(kernel("", ".global .b8 a[1048576][1048577];")),
              HasSubstr("array's size must be"));
  EXPECT_THAT(run(kernel("", repeat(1000, ".global .b8 a{0}_<60000>;"))),
              HasSubstr("at most 65536 labels or variables"));
  EXPECT_THAT(run(kernel("", repeat(1000, ".global .b8 a{0}[2][100000000] = {{{{1}}, {{1}}}};"))),
              HasSubstr("initialisers hold at most 256 MiB"));
}

TEST_F(Limit, ErrorsInPtx) {
  EXPECT_THAT(run(kernel(repeat(3000, "here{0}: bra there{0};\n"))),
              HasSubstr("giving up after 100 errors"));
  const std::string listed =
      check("k.ptx", kernel("", repeat(3000, ".func f{0}() {{ call g{0}; }}\n")));
  EXPECT_THAT(listed, HasSubstr("k.ptx:104:21: giving up after 100 errors"));
}

TEST_F(Limit, BufferSize) {
  EXPECT_THAT(workload("b: {type: f32, count: 4294967297}"),
              HasSubstr("w.yaml:2:33: 'count' must be a whole number from 0 to 4294967296"));
  EXPECT_THAT(workload(repeat(10'000, "b{0}: {{type: f32, count: 4e9, init: {{fill: 1}}}}, ")),
              HasSubstr("and this host has"));
}

TEST_F(Limit, GridAndBlock) {
  for (const char* grid : {"2147483648", "1,65536", "1,1,65536"}) {
    EXPECT_THAT(run(kernel(""), fmt::format("--grid {}", grid)), HasSubstr("is larger than"));
  }
  EXPECT_THAT(workload("", "{block: [65536, 65536, 1]}"), HasSubstr("more than 1024 threads"));
  EXPECT_THAT(workload("", "{shared: 1GiB}"), HasSubstr("bytes of shared memory"));
  // The largest grid costs no memory.
  EXPECT_THAT(capped("heddle run empty.ptx --grid 2147483647,65535,65535 --max-cycles 2000").err,
              HasSubstr("reached the limit of 2000 cycles"));
}

TEST_F(Limit, Launches) {
  EXPECT_THAT(workload("", "{repeat: 1e5}, {}"), HasSubstr("launches pass the limit of 100,000"));
}

TEST_F(Limit, StateOfResidentThreads) {
  const std::string body = ".local .b8 a[500000]; st.volatile.local.b32 [a], %r0;";
  for (const std::string& ptx :
       {kernel(body), kernel("call f;", ".func f() { .reg .b32 %r0; " + body + " ret; }")})
    EXPECT_THAT(run(ptx, "--grid 1000 --block 1024"), HasSubstr("pass the limit of 16 GiB"));
}

TEST_F(Limit, ConfigValuesAndTheirProducts) {
  const auto machine = [&](const std::string& values) {
    folder_.write("c.yaml", "gpu.sm_count: 1024\n" + values);
    return refusal("heddle run empty.ptx --config c.yaml");
  };
  EXPECT_THAT(machine("l2.size: 1e30"), HasSubstr("c.yaml:2:10: l2.size must be"));
  EXPECT_THAT(machine("sm.schedulers: 64"),
              HasSubstr("65,536 schedulers, past the limit of 16,384"));
  EXPECT_THAT(machine("sm.max_threads: 4096\nwarp.width: 1"),
              HasSubstr("4,194,304 warps, past the limit of 2,097,152"));
  EXPECT_THAT(machine("fetch.cache_size: 16MiB"), HasSubstr("past the limit of 16 GiB"));
}

TEST_F(Limit, Sweeps) {
  const std::string head = "workloads: [shuffle_up]\naxes:\n  latency.int: {from: 1, to: ";
  EXPECT_THAT(check("s.yaml", head + "1e6}"), HasSubstr("limit of 100,000 values"));
  EXPECT_THAT(check("s.yaml", head + "1000}\n  latency.fp32: {from: 1, to: 1001}"),
              HasSubstr("1,001,000 runs (points times workloads), past the limit of 1,000,000"));
}

}  // namespace
}  // namespace heddle::test
