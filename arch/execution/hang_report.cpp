#include "arch/execution/hang_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "arch/execution/rendezvous.hpp"
#include "arch/state/grid.hpp"
#include "support/demangle.hpp"

namespace heddle {
namespace {

constexpr size_t kBlocksShown = 2;
constexpr size_t kLinesPerBlock = 64;

/// Lanes of one warp that stand at one place for one reason.
struct Standing {
  unsigned warp;
  LaneMask lanes;
  const Instruction* at;
  std::string why;
  bool is_under_stack = false;
};

/// The lanes that are at no barrier or collective: those that run, and those behind them.
void add_paths(const Warp& warp, std::vector<Standing>& standings) {
  const Program& program = warp.grid->program;
  const auto origin = [&](Position at) { return &program.origin(program.operations[at.pc]); };
  const bool is_stack = !warp.reconvergence->runs_paths_independently();
  if (warp.path.lanes.any()) {
    standings.push_back({warp.index, warp.path.lanes, origin(warp.path.at), "running"});
  }
  LaneMask placed = warp.path.lanes | warp.waiting;
  for (const StackEntry& entry : warp.reconvergence->entries()) {
    const LaneMask lanes = (entry.path.lanes & warp.live) - placed;
    if (lanes.none()) continue;
    const bool is_parked = entry.continues != kNoPc || entry.path.at == entry.join;
    standings.push_back(
        {warp.index, lanes, origin(entry.path.at),
         fmt::format("waiting {} lanes {}", is_parked ? "to reconverge with" : "for a turn after",
                     placed.to_ranges()),
         is_stack || warp.path.lanes.any()});
    placed |= lanes;
  }
}

std::vector<Standing> survey(const RunningBlock& running) {
  const Program& program = running.block.grid.program;
  std::vector<Standing> standings;
  running.rendezvous.explain([&](const Waiter& waiter, const std::string& what) {
    standings.push_back({waiter.warp->index, waiter.lanes, &program.origin(*waiter.operation),
                         "waiting for " + what});
  });
  for (const Warp& warp : running.block.warps) add_paths(warp, standings);
  std::stable_sort(standings.begin(), standings.end(),
                   [](const Standing& a, const Standing& b) { return a.warp < b.warp; });
  return standings;
}

std::string describe(const Block& block, const std::vector<Standing>& standings) {
  std::string text = fmt::format("\n  block {}", to_string(block.index));
  for (size_t i = 0; i < std::min(standings.size(), kLinesPerBlock); ++i) {
    const Standing& s = standings[i];
    text += fmt::format("\n    warp {}, lanes {}: at line {} ({}), {}", s.warp, s.lanes.to_ranges(),
                        s.at->line, s.at->text, s.why);
  }
  if (standings.size() > kLinesPerBlock) {
    text += fmt::format("\n    and {} more groups of lanes", standings.size() - kLinesPerBlock);
  }
  return text;
}

}  // namespace

Fault report_hang(FaultKind kind, const std::string& headline,
                  std::span<const RunningBlock* const> blocks) {
  if (blocks.empty()) return {kind, 0, headline};
  const Grid& grid = blocks[0]->block.grid;
  std::string details;
  unsigned line = 0;
  bool policy_is_to_blame = false;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const std::vector<Standing> standings = survey(*blocks[i]);
    if (line == 0 && !standings.empty()) line = standings[0].at->line;
    for (const Standing& s : standings) policy_is_to_blame |= s.is_under_stack;
    if (i < kBlocksShown) details += describe(blocks[i]->block, standings);
  }
  if (blocks.size() > kBlocksShown) {
    details += fmt::format("\n  and {} more resident blocks", blocks.size() - kBlocksShown);
  }
  const std::string policy = grid.environment.config[kReconvergencePolicy];
  if (policy_is_to_blame && policy != "its" && kind != FaultKind::cycle_limit) {
    details += fmt::format(
        "\n  Under {}, lanes cannot run while others of their warp wait or spin. If those wait for "
        "them, try --set reconvergence.policy=its",
        policy);
  }
  return {kind, line,
          fmt::format("{}: {} in kernel {}{}", to_string({grid.program.file, line}), headline,
                      short_name(grid.program.signature.name), details)};
}

}  // namespace heddle
