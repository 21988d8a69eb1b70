#include "runtime/device.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstring>
#include <list>
#include <utility>

#include "arch/isa/float/rounding.hpp"
#include "modules/gpu/gpu.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/launch_check.hpp"
#include "runtime/launcher.hpp"

namespace heddle {
namespace {

void print_to_stdout(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

Config validated(Config config) {
  config.validate();
  return config;
}

}  // namespace

struct Device::State {
  State(const Config& given, DeviceOptions given_options)
      : config(validated(given)), options(std::move(given_options)), memory(options.address_bits) {
    environment.print = options.print ? options.print : print_to_stdout;
    environment.threads = {std::clamp(options.threads, 1U, HostThreads::kMost),
                           options.always_share_work};
    environment.clock_mhz = config[kCoreClockMhz];
    environment.sm_count = config[kSmCount];
    environment.max_threads_per_sm = config[kMaxThreadsPerSm];
  }

  std::byte* range(Address address, uint64_t bytes) const {
    std::byte* data = memory.data(address, bytes);
    if (data == nullptr) {
      throw InputError(fmt::format("cannot copy {} bytes at {:#x}, {}", bytes, address,
                                   memory.describe(address)));
    }
    return data;
  }

  const Config config;
  const DeviceOptions options;
  GlobalMemory memory;
  Environment environment{.config = config, .memory = memory, .observers = {}, .print = {}};
  std::list<Module> modules;
  Launcher launcher{environment, options};
};

Device::Device(const Config& config, DeviceOptions options)
    : state_(std::make_unique<State>(config, std::move(options))) {}

Device::~Device() = default;

const Config& Device::config() const { return state_->config; }
GlobalMemory& Device::memory() { return state_->memory; }
Launcher& Device::launcher() { return state_->launcher; }
Cycle Device::cycles() const { return state_->launcher.busy_cycles(); }

Module& Device::load(std::vector<PtxSource> sources) {
  const isa::DefaultFloatEnvironment float_environment;
  return state_->modules.emplace_back(std::move(sources), state_->memory, state_->config);
}

void Device::unload(const Module& module) {
  state_->modules.remove_if([&](const Module& each) { return &each == &module; });
}

void Device::write(Address to, std::span<const std::byte> from) {
  if (from.empty()) return;
  std::memcpy(state_->range(to, from.size()), from.data(), from.size());
  note_host_write(to, from.size());
}

void Device::read(Address from, std::span<std::byte> to) {
  if (!to.empty()) std::memcpy(to.data(), state_->range(from, to.size()), to.size());
}

void Device::note_host_write(Address address, uint64_t bytes) {
  state_->launcher.note_host_write(address, bytes);
}

void Device::observe(Observer& observer) { state_->environment.observers.push_back(&observer); }

void Device::forget(const Observer* observer) {
  std::erase(state_->environment.observers, observer);
}

Occupancy Device::check(const Launch& launch) const { return check_launch(state_->config, launch); }

std::shared_ptr<const Program> Device::kernel_at(const Program& caller, Address address) {
  for (Module& module : state_->modules) {
    if (auto kernel = module.kernel_at(caller, address)) return kernel;
  }
  return nullptr;
}

LaunchResult Device::launch(Launch launch, Timing timing) {
  Launcher& runner = launcher();
  const Occupancy occupancy = check(launch);
  launch.number = runner.take_number();
  runner.start(std::move(launch), occupancy, timing);
  for (;;) {
    const Livelock* livelock = runner.livelock();
    Launcher::Results ended =
        livelock != nullptr ? runner.abort(livelock->fault) : runner.advance(kNever);
    if (!ended.empty()) return std::move(ended.front());
  }
}

}  // namespace heddle
