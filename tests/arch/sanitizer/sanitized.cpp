#include "tests/arch/sanitizer/sanitized.hpp"

#include "arch/sanitizer/sanitizer.hpp"

namespace heddle::test {

std::vector<Finding> sanitize_module(const std::string& ptx, const Trial& trial) {
  const std::unique_ptr<Observer> sanitizer = make_sanitizer(trial.portable);
  TestGpu gpu(Settings{"reconvergence.policy=its"} + trial.settings);
  gpu.device.observe(*sanitizer);
  std::vector<uint64_t> arguments;
  if (ptx.find(".param .u64 a") != std::string::npos) arguments = {gpu.zeros(16 * trial.threads)};
  // The second block must not inherit anything from the first.
  const Shape shape{.grid = {2}, .block = {trial.threads}};
  std::vector<Finding> findings = gpu.run(ptx, shape, arguments, trial.timing).findings;
  // Those that invalidate the run are the machine's, and come without the sanitizer too.
  std::erase_if(findings, [](const Finding& f) {
    return f.severity != Finding::Severity::error || f.invalidates;
  });
  return findings;
}

std::vector<Finding> sanitize(const std::string& body, const Trial& trial) {
  const std::string prologue = R"(mov.u32 %r0, %tid.x; setp.lt.u32 %p0, %r0, 16;
    ld.param.u64 %rd0, [a]; mad.wide.u32 %rd0, %r0, 16, %rd0;
    mov.u32 %r1, tile; mad.lo.u32 %r1, %r0, 4, %r1;
  )";
  return sanitize_module(
      kernel_with(prologue + body, ".shared .align 16 .b8 tile[2048];" + trial.declarations),
      trial);
}

std::vector<std::string> kinds(const std::vector<Finding>& findings) {
  std::vector<std::string> all;
  all.reserve(findings.size());
  for (const Finding& finding : findings) all.push_back(finding.kind);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

void expect_everywhere(const std::string& body, const std::vector<std::string>& expected,
                       const Trial& trial) {
  const auto check = [&](const std::string& policy, const std::string& width, Timing timing) {
    Trial variant = trial;
    variant.settings =
        Settings{"reconvergence.policy=" + policy, "warp.width=" + width} + trial.settings;
    variant.timing = timing;
    const std::vector<Finding> findings = sanitize(body, variant);
    EXPECT_EQ(kinds(findings), expected) << policy << " at width " << width << "\n"
                                         << body << "\n"
                                         << (findings.empty() ? "" : findings[0].message);
  };
  for (const char* policy : {"its", "ipdom", "dual_path", "thread_frontier", "none"}) {
    for (const char* width : {"1", "8", "32", "64"}) check(policy, width, Timing::functional);
  }
  check("its", "8", Timing::timed);
}

void expect_message(const std::vector<Finding>& findings, const std::vector<std::string>& phrases) {
  ASSERT_EQ(findings.size(), 1U);
  for (const std::string& phrase : phrases) {
    EXPECT_THAT(findings[0].message, testing::HasSubstr(phrase));
  }
}

}  // namespace heddle::test
