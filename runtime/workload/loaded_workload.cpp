#include "runtime/workload/loaded_workload.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "arch/program/widths.hpp"
#include "runtime/kernel_name.hpp"
#include "runtime/launcher.hpp"
#include "runtime/queue/stream_order.hpp"
#include "runtime/session/session.hpp"
#include "runtime/workload/arguments.hpp"
#include "runtime/workload/element.hpp"
#include "runtime/workload/npy.hpp"
#include "support/file.hpp"
#include "support/huge_pages.hpp"
#include "support/output_file.hpp"

namespace heddle {
namespace {

constexpr size_t kMismatchesShown = 5;

/// Calls `action`, and gives an error that has no place of its own the place `where`.
template <class Action>
decltype(auto) located(const SourceLocation& where, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.where().file.empty()) throw;
    throw InputError(where, error.cause());
  }
}

uint64_t bytes_of(const Buffer& buffer) { return *buffer.count * element_bytes(buffer.type); }

bool is_close(Number got, Number expected, const Expectation& expectation) {
  if (!std::isfinite(expected)) return std::isnan(expected) ? std::isnan(got) : got == expected;
  return std::fabs(got - expected) <=
         expectation.absolute + expectation.relative * std::fabs(expected);
}

Mismatch compare(const Buffer& buffer, std::span<const std::byte> bytes) {
  const Expectation& expectation = *buffer.expectation;
  const Type type = buffer.type;
  Mismatch mismatch{buffer.name, expectation.where, *buffer.count, 0, {}};
  if (bytes.empty() || std::memcmp(bytes.data(), expectation.data.data(), bytes.size()) == 0)
    return mismatch;
  for (uint64_t i = 0; i < mismatch.elements; ++i) {
    const uint64_t got = load_element(type, bytes.data(), i);
    const uint64_t expected = load_element(type, expectation.data.data(), i);
    if (is_close(decode(type, got), decode(type, expected), expectation)) continue;
    if (++mismatch.wrong > kMismatchesShown) continue;
    mismatch.first.push_back({i, format_element(type, got), format_element(type, expected)});
  }
  return mismatch;
}

void save_buffer(const Buffer& buffer, std::span<const std::byte> bytes) {
  OutputFile file(buffer.save, buffer.save_where);
  if (has_extension(buffer.save, ".npy")) {
    const std::vector<uint64_t> flat = {bytes.size() / element_bytes(buffer.type)};
    file.write(npy_header(buffer.type, buffer.shape.value_or(flat)));
  }
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  file.commit();
}

/// One task serves all of a launch's repeats, however many.
WorkQueue::Action repeated(Session& session, const Launch& launch, uint64_t number,
                           uint64_t times) {
  return [=, &session, &launch](Ticket task) {
    if (times > 1) session.queue().again(task, repeated(session, launch, number + 1, times - 1));
    Launch numbered = launch;
    numbered.number = number;
    const Timing timing = session.choose_timing(numbered);
    session.launch(task, std::move(numbered), timing);
  };
}

}  // namespace

DeviceOptions device_options_for(const Workload& workload) {
  DeviceOptions options;
  options.address_bits = address_bits_for(workload.ptx);
  return options;
}

LoadedWorkload::LoadedWorkload(const Workload& workload, Device& device)
    : workload_(workload), device_(device) {
  if (workload.ptx_address) device.memory().place_next_at(*workload.ptx_address);
  Module& module = device.load(workload.ptx);
  pointer_bytes_ = module.address_bits() / 8;
  for (const Buffer& variable : workload.variables) find_variable(variable, module);
  // First those that must have their addresses, so that no other takes one.
  for (const Buffer& buffer : workload.buffers) located(buffer.where, [&] { reserve(buffer); });
  for (const Buffer& buffer : workload.buffers) located(buffer.where, [&] { allocate(buffer); });
  for (const Placed& placed : placed_)
    packer().write_pointers(placed.buffer->pointers, placed.bytes);
  const KernelIndex kernels(module.kernels());
  for (const LaunchRequest& request : workload.launches) {
    launches_.push_back(located(
        request.where, [&] { return prepare(request, kernels.find(request.kernel), module); }));
  }
  check_fit(device);
}

void LoadedWorkload::place(const Buffer& buffer, Address address, uint64_t bytes) {
  placed_.push_back({&buffer, address, {device_.memory().data(address, bytes), bytes}});
  by_name_[buffer.name] = {address, bytes};
}

void LoadedWorkload::reserve(const Buffer& buffer) {
  GlobalMemory& memory = device_.memory();
  // A captured program's buffer may be one of its module's variables.
  if (buffer.address && memory.data(*buffer.address, bytes_of(buffer)) == nullptr)
    memory.allocate_at(*buffer.address, bytes_of(buffer), buffer.name);
}

void LoadedWorkload::allocate(const Buffer& buffer) {
  const uint64_t bytes = bytes_of(buffer);
  place(buffer, buffer.address ? *buffer.address : device_.memory().allocate(bytes, buffer.name),
        bytes);
}

void LoadedWorkload::find_variable(const Buffer& variable, const Module& module) {
  const std::optional<Module::Variable> found = module.find_variable(variable.name);
  if (!found) {
    throw InputError(variable.where,
                     fmt::format("the PTX has no .global or .const variable '{}'", variable.name));
  }
  if (variable.address) throw InputError(variable.where, "a variable cannot be given an 'address'");
  const unsigned size = element_bytes(variable.type);
  const uint64_t bytes = variable.count.value_or(found->bytes / size) * size;
  if (bytes > found->bytes) {
    throw InputError(variable.where,
                     fmt::format("variable '{}' has {} bytes in the PTX, too few for these {}",
                                 variable.name, found->bytes, bytes));
  }
  place(variable, found->address, bytes);
}

Launch LoadedWorkload::prepare(const LaunchRequest& request, const Signature& kernel,
                               Module& module) const {
  const Dim3 one_warp{static_cast<uint32_t>(device_.config()[kLogicalWidth])};
  Launch launch;
  launch.program = module.kernel(kernel.name);
  launch.grid = request.grid;
  launch.block = request.block.value_or(kernel.required_block.value_or(one_warp));
  launch.cluster = request.cluster;
  launch.dynamic_shared_bytes = request.shared_bytes;
  launch.parameters = packer().pack(request, kernel);
  launch.registers = request.registers;
  launch.environment = request.environment;
  launch.stack_bytes = request.stack_bytes;
  launch.carve_out = request.carve_out;
  launch.stream = request.stream.value_or(0);
  launch.priority = request.priority;
  return launch;
}

ArgumentPacker LoadedWorkload::packer() const { return {by_name_, pointer_bytes_}; }

void LoadedWorkload::check_fit(const Device& device) const {
  for (size_t i = 0; i < launches_.size(); ++i) {
    located(workload_.launches[i].where, [&] { device.check(launches_[i]); });
  }
}

void LoadedWorkload::check_saves() const {
  for (const Placed& placed : placed_) {
    if (!placed.buffer->save.empty())
      check_writable(placed.buffer->save, placed.buffer->save_where);
  }
}

void LoadedWorkload::queue_launches(Session& session) const {
  StreamOrder order;
  for (size_t i = 0; i < launches_.size(); ++i) {
    const LaunchRequest& request = workload_.launches[i];
    const uint64_t stream = request.stream ? *request.stream + 1 : StreamOrder::kDefault;
    const uint64_t times = session.admit(request.repeat);
    if (times == 0) return;
    const uint64_t first = device_.launcher().take_number();
    device_.launcher().number_from(first + times);
    order.append(stream, true,
                 session.queue().add(order.before_next(stream, true),
                                     repeated(session, launches_[i], first, times)));
  }
}

void LoadedWorkload::fill() const {
  for (const auto& [buffer, address, bytes] : placed_) {
    if (!buffer->initialize && buffer->pointers.is_null()) continue;
    if (buffer->initialize && !bytes.empty()) {
      expect_dense(bytes.data(), bytes.size());
      populate_pages(bytes.data(), bytes.size());
      buffer->initialize(bytes);
    }
    packer().write_pointers(buffer->pointers, bytes);
    device_.note_host_write(address, bytes.size());
  }
}

bool LoadedWorkload::run(Session& session) const {
  if (workload_.forgives_near_misses) session.forgive_near_misses();
  if (workload_.caches) device_.launcher().restore(*workload_.caches, launches_.front().program);
  queue_launches(session);
  session.queue().run();
  if (session.queue().has_failed()) return false;
  session.note_unmatched_filters();
  for (const Placed& placed : placed_) {
    if (!placed.buffer->expectation) continue;
    if (session.record().stopped_after != 0) {
      ++session.record().buffers_unchecked;
      continue;
    }
    ++session.record().buffers_checked;
    Mismatch mismatch = compare(*placed.buffer, placed.bytes);
    if (mismatch.wrong != 0) session.record().mismatches.push_back(std::move(mismatch));
  }
  return true;
}

bool LoadedWorkload::save_buffers() const {
  bool are_saved = true;
  for (const Placed& placed : placed_) {
    if (!placed.buffer->save.empty())
      are_saved &= try_to_write([&] { save_buffer(*placed.buffer, placed.bytes); });
  }
  return are_saved;
}

}  // namespace heddle
