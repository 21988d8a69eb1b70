#include "arch/execution/speculation.hpp"

#include <algorithm>
#include <atomic>

#include "arch/execution/block_runner.hpp"
#include "arch/execution/survey.hpp"
#include "arch/isa/builtin/builtin.hpp"
#include "arch/state/touches.hpp"

namespace heddle {
namespace {

/// A draft is meant to run about so many operations, which takes some tenths of a millisecond.
constexpr Cycle kOperationsPerDraft = 1 << 13;
constexpr size_t kDraftsPerThread = 4;
/// Committing a line takes as long as so many operations, and no other thread helps with it.
constexpr Cycle kOperationsPerLine = 8;
/// What is left of a launch must be worth starting threads for.
constexpr Cycle kFewestOperations = 1 << 17;

}  // namespace

struct Speculation::Draft {
  Draft(Grid& grid, bool lists_touches) : port(grid.memory), share(grid) {
    share.port = &port;
    if (lists_touches) share.touches = &touches;
  }

  void run(uint64_t first, uint64_t end, Regions contested) {
    port.clear(contested);
    rounds.clear();
    touches.clear();
    operations = 0;
    is_whole = false;
    try {
      for (uint64_t number = first; number < end; ++number) {
        if (!run_block(number)) return;
      }
      is_whole = true;
    } catch (...) {  // NOLINT(bugprone-empty-catch): the blocks meet it again in their turn.
    }
  }

  bool run_block(uint64_t number) {
    block.start(number);
    for (const Cycle start = operations; !block.has_finished();) {
      const Cycle count = runner.run_round(block, operations);
      operations += count;
      if (count == 0 || operations - start > BlockRunner::kPatience) return false;
      rounds.push_back({count, block.has_finished(), block.longest_path()});
    }
    return true;
  }

  DraftPort port;
  GridShare share;
  BlockRunner runner{share, 0};
  UntimedBlock block{share};
  std::vector<Round> rounds;
  Touches touches;
  Cycle operations = 0;
  bool is_whole = false;
};

Cycle Speculation::Progress::operations_per_block() const { return ceil_div(operations, blocks); }

uint64_t Speculation::Progress::blocks_in_reach() const {
  return std::min(end_block - blocks, (limit - operations - 1) / operations_per_block());
}

Speculation::Speculation(GridShare& main, Survey* survey)
    : main_(main),
      survey_(survey),
      team_(main.grid.environment.threads),
      is_possible_(main.grid.environment.threads.count > 1 && main.grid.program.clocks.empty() &&
                   !isa::reaches_beyond_sm(main.grid)) {}

Speculation::~Speculation() = default;

void Speculation::commit_next(const Progress& progress, std::deque<Round>& rounds) {
  if (!is_possible_ || progress.blocks < resumes_at_) return;
  const uint64_t blocks_left = progress.blocks_in_reach();
  if (blocks_left == 0) return;
  const bool is_large = blocks_left > 1 && main_.grid.launch.grid.volume() - progress.blocks >=
                                               kFewestOperations / progress.operations_per_block();
  if (!main_.grid.observers.empty() || !team_.should_share(is_large)) return;

  const size_t count = run_drafts(progress);
  GridShare::publish(std::array{&main_});
  written_.clear();
  Cycle operations = 0;
  size_t lines = 0;
  size_t done = 0;
  for (; done < count; ++done) {
    Draft& draft = *drafts_[done];
    if (!draft.is_whole || draft.port.has_read_any_of(written_) ||
        operations + draft.operations >= progress.limit - progress.operations) {
      break;
    }
    operations += draft.operations;
    lines += draft.port.size();
    commit(draft, rounds);
  }
  contested_ |= written_.regions();
  if (done < count) drafts_.resize(done);  // The others are left in mid-block.

  const bool has_paid = done == count && (lines * kOperationsPerLine <= operations ||
                                          main_.grid.environment.threads.always_share_work);
  pause_ = has_paid ? 0 : 4 * pause_ + 1;
  resumes_at_ = progress.blocks + std::ranges::count_if(rounds, &Round::ends_block) + pause_;
}

size_t Speculation::run_drafts(const Progress& progress) {
  const Grid& grid = main_.grid;
  const uint64_t blocks_left = progress.blocks_in_reach();
  // A draft's profile has an entry for each operation of the program.
  const Cycle wanted = std::max<Cycle>(kOperationsPerDraft, grid.program.operations.size());
  const uint64_t blocks_each = grid.environment.threads.always_share_work
                                   ? 1 + progress.blocks % 2
                                   : ceil_div(wanted, progress.operations_per_block());
  const size_t count =
      std::min(kDraftsPerThread * team_.size(), ceil_div(blocks_left, blocks_each));
  while (drafts_.size() < count)
    drafts_.push_back(std::make_unique<Draft>(main_.grid, survey_ != nullptr));

  std::atomic<size_t> taken = 0;
  team_.run([&](unsigned /*thread*/) {
    for (size_t index = taken++; index < count; index = taken++) {
      const uint64_t first = index * blocks_each;
      drafts_[index]->run(progress.blocks + first,
                          progress.blocks + std::min(first + blocks_each, blocks_left), contested_);
      if (!drafts_[index]->is_whole) taken = count;
    }
  });
  return count;
}

void Speculation::commit(Draft& draft, std::deque<Round>& rounds) {
  draft.port.commit(written_, survey_ != nullptr ? survey_->journal : nullptr);
  if (survey_ != nullptr) survey_->trail.add(draft.touches.list());
  GridShare::publish(std::array{&draft.share});
  main_.profile += draft.share.profile;
  draft.share.profile.clear();
  rounds.insert(rounds.end(), draft.rounds.begin(), draft.rounds.end());
}

}  // namespace heddle
