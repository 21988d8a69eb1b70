#include "tests/harness/random_program.hpp"

#include <random>

namespace heddle::test {
namespace {

using Op = RandomProgram::Op;
using Step = RandomProgram::Step;

constexpr unsigned kFunctions = 4;
constexpr unsigned kMaxNesting = 4;

class Generator {
 public:
  Generator(uint32_t seed, const RandomKernelOptions& options) : random_(seed), options_(options) {}

  std::vector<Step> function(unsigned statements) {
    steps_.clear();
    gotos_.clear();
    budget_ = statements;
    while (budget_ > 0) statement(0, nullptr);
    add(Op::leave, false);
    for (const size_t jump : gotos_) steps_[jump].n = below(here());
    return steps_;
  }

 private:
  /// The engine's own numbers, since the standard's distributions differ between libraries.
  unsigned below(size_t limit) { return random_() % limit; }
  unsigned here() const { return static_cast<unsigned>(steps_.size()); }

  size_t add(Op op, bool guarded) {
    Step& step = steps_.emplace_back();
    step.op = op;
    for (unsigned* variable : {&step.d, &step.a, &step.b, &step.c, &step.tested}) {
      *variable = below(RandomProgram::kVariables);
    }
    step.n = below(2) == 0 ? below(40) : random_();
    step.memory = static_cast<RandomProgram::Memory>(below(3));
    step.guarded = guarded;
    step.bit = below(8);
    step.wanted = below(2) == 0;
    return steps_.size() - 1;
  }

  /// `breaks` collects the jumps out of the innermost loop, if there is one.
  void body(unsigned depth, std::vector<size_t>* breaks) {
    for (unsigned count = below(5); count > 0 && budget_ > 0; --count) statement(depth + 1, breaks);
  }

  void statement(unsigned depth, std::vector<size_t>* breaks) {
    --budget_;
    const unsigned roll = below(100);
    const bool nests = depth < kMaxNesting;
    if (roll < 14 && nests) return conditional(depth, breaks);
    if (roll < 21 && nests) return loop(depth);
    if (roll < 24 && nests) return cases(depth, breaks);
    if (roll < 29 && breaks != nullptr) return breaks->push_back(add(Op::jump, true));
    if (roll >= 29 && roll < 34 && options_.gotos) return gotos_.push_back(add(Op::jump, true));
    if (roll >= 34 && roll < 39 && options_.calls) return call();
    if (roll >= 39 && roll < 42 && options_.early_returns && depth > 0) {
      add(below(3) == 0 ? Op::quit : Op::leave, below(4) != 0);
      return;
    }
    add(static_cast<Op>(below(static_cast<unsigned>(Op::jump))), below(5) == 0);
  }

  void conditional(unsigned depth, std::vector<size_t>* breaks) {
    size_t skip = add(Op::jump, true);
    body(depth, breaks);
    if (below(2) == 0) {
      const size_t over_else = add(Op::jump, false);
      steps_[skip].n = here();
      body(depth, breaks);
      skip = over_else;
    }
    steps_[skip].n = here();
  }

  void loop(unsigned depth) {
    std::vector<size_t> breaks;
    const unsigned top = here();
    body(depth, &breaks);
    steps_[add(Op::jump, below(4) != 0)].n = top;
    for (const size_t jump : breaks) steps_[jump].n = here();
  }

  void cases(unsigned depth, std::vector<size_t>* breaks) {
    const size_t table = add(Op::jump_table, below(4) == 0);
    std::vector<size_t> ends;
    for (unsigned count = 2 + below(3); count > 0; --count) {
      steps_[table].targets.push_back(here());
      body(depth, breaks);
      if (below(3) != 0) ends.push_back(add(Op::jump, false));
    }
    for (const size_t jump : ends) steps_[jump].n = here();
  }

  void call() {
    Step& step = steps_[add(Op::call, below(3) == 0)];
    step.indirect = below(3) == 0;
    step.n = 1 + below(step.indirect ? kFunctions / 2 : kFunctions);
  }

  std::mt19937 random_;
  RandomKernelOptions options_;
  std::vector<Step> steps_;
  std::vector<size_t> gotos_;
  unsigned budget_ = 0;
};

}  // namespace

RandomProgram generate_program(uint32_t seed, const RandomKernelOptions& options) {
  Generator generator(seed, options);
  RandomProgram program;
  program.functions.push_back(generator.function(options.statements));
  for (unsigned i = 0; options.calls && i < kFunctions; ++i) {
    program.functions.push_back(generator.function(options.statements / 3));
  }
  return program;
}

}  // namespace heddle::test
