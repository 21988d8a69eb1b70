#include <fmt/format.h>

#include <algorithm>

#include "apps/api/observer_adapter.hpp"
#include "apps/api/states.hpp"
#include "modules/base/simulation_context.hpp"
#include "runtime/bundled.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/plugin.hpp"
#include "support/blame.hpp"
#include "support/file.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace heddle::v1 {

struct Module::State {
  static Module wrap(const Device& owner, heddle::Module& module) {
    return Module(std::make_shared<State>(owner, module));
  }
  static const State& of(const Module& module) { return *module.state_; }

  const Device& owner;
  heddle::Module& module;
  KernelIndex kernels{module.kernels()};
};

namespace {

/// A GPU in a SystemC simulation of its own, which leaves the program's simulation as it is.
struct Standalone final : Gpu::State {
  using State::State;

  ~Standalone() override {
    const SimulationContext::Keeper keeper;
    device.reset();
  }

  LaunchResult run(heddle::Launch launch, Timing timing) override {
    const SimulationContext::Keeper keeper;
    return device->launch(std::move(launch), timing);
  }
};

DeviceOptions options_for(uint64_t max_cycles, unsigned threads) {
  DeviceOptions options;
  options.max_cycles = max_cycles;
  options.threads = threads;
  return options;
}

/// What is wrong with giving the argument for the parameter, or "".
std::string misfit(const Argument& argument, const KernelParameter& parameter) {
  if (argument.bytes.size() != parameter.bytes) {
    return fmt::format("has {}, but the parameter has {}",
                       format_count(argument.bytes.size(), "byte"), parameter.bytes);
  }
  const bool wants_integer = name(parameter.type).starts_with('u') || is_signed(parameter.type);
  const bool wants_real = parameter.type == Type::f32 || parameter.type == Type::f64;
  if (argument.kind == Argument::Kind::integer && wants_real)
    return fmt::format("is an integer, but the parameter is {}", name(parameter.type));
  if (argument.kind == Argument::Kind::real && wants_integer)
    return fmt::format("is a floating-point number, but the parameter is {}", name(parameter.type));
  return "";
}

std::vector<std::byte> pack(const std::vector<Argument>& arguments, const Signature& kernel) {
  if (arguments.size() != kernel.parameters.size()) {
    throw Error(fmt::format("kernel '{}' takes {}, not {}", short_name(kernel.name),
                            format_count(kernel.parameters.size(), "argument"), arguments.size()));
  }
  std::vector<std::byte> bytes(kernel.parameter_bytes);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const std::string cause = misfit(arguments[i], kernel.parameters[i]); !cause.empty())
      throw Error(fmt::format("argument {} of '{}' {}", i + 1, short_name(kernel.name), cause));
    std::ranges::copy(arguments[i].bytes, bytes.begin() + kernel.parameters[i].offset);
  }
  return bytes;
}

void throw_if_unusable(const LaunchResult& result) {
  if (result.fault) throw KernelFault(result.fault->what());
  const auto finding = std::ranges::find_if(result.findings, &Finding::invalidates);
  if (finding != result.findings.end())
    throw InvalidResult(to_string(LocatedFinding{*finding, result.program->file}));
}

}  // namespace

Module::Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Address Module::variable(const std::string& name) const {
  if (const auto found = state_->module.find_variable(name)) return found->address;
  throw Error(fmt::format("the PTX has no .global or .const variable '{}'", name));
}

Gpu::State::State(const Config& config, DeviceOptions options) {
  record.config = config;
  record.config_name = config.name();
  device = std::make_unique<Device>(record.config, std::move(options));
  observers = make_plugin_observers(record.config);
  for (const auto& observer : observers) device->observe(*observer);
}

Gpu::State::~State() = default;

Gpu::Gpu(const Config& config, uint64_t max_cycles, unsigned threads)
    : state_(std::make_unique<Standalone>(config, options_for(max_cycles, threads))) {}

Gpu::Gpu(std::unique_ptr<State> state) : state_(std::move(state)) {}

Gpu::~Gpu() = default;

Module Gpu::load(const std::string& path) {
  constexpr std::string_view kBundled = "bundled:";
  const std::string file = path.starts_with(kBundled)
                               ? data_directory() + "/workloads/" + path.substr(kBundled.size())
                               : path;
  return load_text(read_text_file(file, kMaxPtxBytes), file);
}

Module Gpu::load_text(const std::string& ptx, const std::string& name) {
  Device& device = *state_->device;
  heddle::Module& module = device.load({{name, ptx}});
  if (module.address_bits() != 64) throw Error(name + ": the API needs .address_size 64");
  return Module::State::wrap(device, module);
}

Address Gpu::allocate(uint64_t bytes) {
  return state_->device->memory().allocate(bytes, "allocation");
}

void Gpu::free(Address allocation) {
  if (!state_->device->memory().free(allocation))
    throw Error(fmt::format("no allocation starts at {:#x}", allocation));
}

void Gpu::write(Address to, const void* from, size_t bytes) {
  state_->device->write(to, {static_cast<const std::byte*>(from), bytes});
}

void Gpu::read(Address from, void* to, size_t bytes) {
  state_->device->read(from, {static_cast<std::byte*>(to), bytes});
}

Counters Gpu::launch(const Module& module, const std::string& kernel, const Launch& launch,
                     const std::vector<Argument>& arguments) {
  const Module::State& loaded = Module::State::of(module);
  if (&loaded.owner != state_->device.get()) throw Error("another GPU has loaded this module");
  const Stopwatch clock;
  Record& record = state_->record;
  const Signature& signature = loaded.kernels.find(kernel);
  heddle::Launch request;
  request.program = loaded.module.kernel(signature.name);
  request.grid = launch.grid;
  request.block = launch.block;
  request.dynamic_shared_bytes = launch.shared_bytes;
  request.parameters = pack(arguments, signature);
  const LaunchResult result =
      state_->run(std::move(request), launch.functional ? Timing::functional : Timing::timed);
  const size_t known = record.findings.size();
  record.add(result);
  if (record.target.empty()) record.target = short_name(result.program->signature.name);
  record.host_seconds += clock.seconds();
  for (const LocatedFinding& located : std::span(record.findings).subspan(known)) {
    if (!located.finding.invalidates) print_message("warning", to_string(located));
  }
  throw_if_unusable(result);
  return Counters::State::wrap(result.statistics);
}

void Gpu::observe(Observer& observer) {
  // The pointer does not own: the observer stays the caller's.
  state_->observers.push_back(adapt({std::shared_ptr<void>(), &observer}));
  state_->device->observe(*state_->observers.back());
}

void add_observer(std::unique_ptr<Observer> (*make)(const Config&)) {
  add_plugin_observer([make](const Config& config) {
    return adapt(blaming("an observer", [&] { return make(config); }));
  });
}

std::string Gpu::record() const { return to_json(state_->record); }

}  // namespace heddle::v1
