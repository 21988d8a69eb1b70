// What a plug-in registers through the API, turned into the simulator's own registrations.
#include "runtime/plugin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "apps/api/observer_adapter.hpp"
#include "apps/api/states.hpp"
#include "modules/scheduler/policy.hpp"
#include "runtime/config_file.hpp"
#include "support/text.hpp"

namespace heddle::v1 {

struct ReadyWarps::State {
  std::vector<unsigned> slots;
  std::span<const uint64_t> arrival_order;
};

size_t ReadyWarps::size() const { return state_.slots.size(); }
unsigned ReadyWarps::slot(size_t index) const { return state_.slots.at(index); }
uint64_t ReadyWarps::arrival(size_t index) const { return state_.arrival_order[slot(index)]; }

namespace {

std::map<std::string, detail::Factory<WarpScheduler>>& schedulers() {
  static std::map<std::string, detail::Factory<WarpScheduler>> all;
  return all;
}

/// Stands in the simulator's registry for every scheduler that comes through the API.
class SchedulerAdapter final : public heddle::WarpScheduler {
 public:
  explicit SchedulerAdapter(const heddle::Config& config)
      : name_(config[kSchedulerPolicy]), policy_(blaming("the scheduler", [&] {
          return schedulers().at(name_)(Config::State::wrap(config));
        })) {}

  unsigned pick(const SchedulerView& view) override {
    ready_.slots.clear();
    view.ready.for_each([&](unsigned slot) { ready_.slots.push_back(slot); });
    ready_.arrival_order = view.arrival_order;
    const size_t index =
        blaming("the scheduler", [&] { return policy_->pick(ReadyWarps(ready_)); });
    if (index < ready_.slots.size()) return ready_.slots[index];
    throw InputError(fmt::format(
        "the scheduler '{}' picked {} among {}; pick() returns an index into them, not a slot",
        name_, index, format_count(ready_.slots.size(), "ready warp")));
  }

 private:
  const std::string name_;
  const std::unique_ptr<v1::WarpScheduler> policy_;
  ReadyWarps::State ready_;
};

/// Such a word needs no quoting in YAML, CSV or a shell.
bool is_plain_word(const std::string& word) {
  return !word.empty() && word[0] >= 'a' && word[0] <= 'z' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

/// Why there can be no such parameter, or "".
std::string objection(const std::string& key, uint64_t default_value, uint64_t min, uint64_t max) {
  const std::vector<std::string> parts = split(key, '.');
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_plain_word))
    return "must be SECTION.NAME, of lower-case letters, digits and underscores";
  if (Parameter::find(key) != nullptr || is_section(key)) return "exists already";
  if (default_value < min || default_value > max) return "has a default outside its range";
  return "";
}

}  // namespace

IntegerParameter::IntegerParameter(const char* key, uint64_t default_value, uint64_t min,
                                   uint64_t max, const char* help)
    : key_(key) {
  // Never destroyed: a record may be written while the process exits.
  static auto* const declared = new std::list<heddle::IntegerParameter>;
  if (const std::string cause = objection(key, default_value, min, max); !cause.empty()) {
    with_api_errors([&] { refuse_registration(fmt::format("the parameter '{}' {}", key, cause)); });
    return;
  }
  declared->emplace_back(key, default_value, heddle::IntegerParameter::Range{min, max}, "", help);
}

void load_plugin(const std::string& path) {
  with_api_errors([&] { heddle::load_plugin(path); });
}

void detail::add_scheduler(const char* name, const char* help, Factory<WarpScheduler> factory) {
  const bool is_taken = std::ranges::count(kSchedulerPolicy.choices(), name, &Choice::name) != 0;
  if (is_taken || !is_plain_word(name)) {
    const char* cause =
        is_taken ? "exists already" : "needs a name of lower-case letters, digits and underscores";
    with_api_errors(
        [&] { refuse_registration(fmt::format("the scheduler '{}' {}", name, cause)); });
    return;
  }
  schedulers()[name] = factory;
  const Registry<heddle::WarpScheduler>::Add<SchedulerAdapter> added(name, help);
}

void detail::add_observer(Factory<Observer> factory) {
  add_plugin_observer([factory](const heddle::Config& config) {
    return adapt(blaming("an observer", [&] { return factory(Config::State::wrap(config)); }));
  });
}

}  // namespace heddle::v1
