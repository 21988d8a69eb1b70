#include "support/policy_host.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <set>
#include <typeindex>

#include "support/registration.hpp"
#include "support/statistics.hpp"

namespace heddle {
namespace {

/// A copy that lasts for good, as the texts of a CounterInfo must.
std::string_view immortal(std::string_view text) {
  static auto* const texts = new std::set<std::string, std::less<>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return *texts->emplace(text).first;
}

}  // namespace

struct PolicyHost::Belongings {
  struct Sum {
    CounterInfo info;
    uint64_t value = 0;
  };

  std::array<std::vector<std::function<void(const void*)>>, event::kIdCount> handlers;
  std::map<std::string, Sum, std::less<>> sums;
  std::map<std::type_index, std::unique_ptr<Policy>> shared;
};

PolicyHost::Building::Building(PolicyHost& builder, const Seat& place)
    : host(builder), seat(place), outer_(std::exchange(current(), this)) {}

PolicyHost::Building::~Building() { current() = outer_; }

const PolicyHost::Building*& PolicyHost::Building::current() {
  thread_local const Building* building = nullptr;
  return building;
}

PolicyHost::PolicyHost(const Config& config) : config_(config) {}

PolicyHost::~PolicyHost() = default;

PolicyHost& PolicyHost::while_building(PolicyHost* host, const char* function) {
  if (Building::current() != nullptr && &Building::current()->host == host) return *host;
  throw InputError(fmt::format("a policy can call {} only while its GPU builds it", function));
}

PolicyHost::Belongings& PolicyHost::belongings() {
  if (!belongings_) belongings_ = std::make_unique<Belongings>();
  return *belongings_;
}

void PolicyHost::subscribe(event::Id id, std::function<void(const void*)> handler) {
  belongings().handlers.at(static_cast<size_t>(id)).push_back(std::move(handler));
  heard_ |= bit_of(id);
}

void PolicyHost::deliver(event::Id id, const void* event) const {
  for (const auto& handler : belongings_->handlers[static_cast<size_t>(id)])
    blaming("a policy's handler of events", [&] { handler(event); });
}

void PolicyHost::begin_launch(Cycle now) {
  if (!belongings_) return;
  for (auto& [name, sum] : belongings_->sums) sum.value = 0;
  publish(event::LaunchStart{now});
}

void PolicyHost::drain(Statistics& statistics) {
  if (!belongings_) return;
  for (auto& [name, sum] : belongings_->sums) statistics.add(sum.info, std::exchange(sum.value, 0));
}

uint64_t PolicyHost::shared_storage_bits() const {
  uint64_t bits = 0;
  if (!belongings_) return bits;
  for (const auto& [type, state] : belongings_->shared) bits += state->storage_bits();
  return bits;
}

Policy::Policy() : host_(nullptr) {
  if (const auto* building = PolicyHost::Building::current()) {
    host_ = &building->host;
    seat_ = building->seat;
  }
}

const Config& Policy::config() const {
  if (host_ == nullptr) throw InputError("a policy that no GPU has built has no config()");
  return host_->config();
}

void Policy::subscribe(event::Id id, std::function<void(const void*)> handler) {
  PolicyHost::while_building(host_, "on()").subscribe(id, std::move(handler));
}

Policy& Policy::share(const std::type_info& type, std::unique_ptr<Policy> (*make)(const Config&)) {
  PolicyHost& host = PolicyHost::while_building(host_, "shared()");
  auto& shared = host.belongings().shared;
  if (!shared.contains(type)) shared.emplace(type, make(host.config()));
  return *shared.at(type);
}

PolicyCounter::PolicyCounter(std::string_view name, std::string_view unit, std::string_view help) {
  if (!is_plain_key(name))
    throw InputError(fmt::format("the counter '{}' must be SECTION.NAME, {}", name, kPlainWords));
  const auto* building = PolicyHost::Building::current();
  if (building == nullptr) {
    refuse_registration(fmt::format("the counter '{}' must be a member of a policy", name));
    return;
  }
  const auto [place, is_new] = building->host.belongings().sums.try_emplace(std::string(name));
  if (is_new) {
    place->second.info = {immortal(fmt::format("{}{}", kPolicyCounters, name)), immortal(unit),
                          immortal(help)};
  }
  sum_ = &place->second.value;
}

}  // namespace heddle
