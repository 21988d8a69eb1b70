#include "apps/cudart/copies.hpp"

#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "apps/cudart/arrays.hpp"
#include "apps/cudart/runtime.hpp"
#include "support/huge_pages.hpp"

namespace heddle::cudart {
namespace {

/// One side of a copy, checked, as the host sees it.
class Box {
 public:
  Box(Runtime& runtime, const PitchedPointer& memory, Position at, Extent extent,
      bool must_be_device)
      : device_(runtime.device()),
        pitch_(memory.pitch),
        slice_(memory.pitch * memory.height),
        extent_(extent) {
    const bool has_rows = extent.height > 1 || extent.depth > 1;
    require(!has_rows || at.x + extent.width <= pitch_, Error::invalid_pitch_value);
    require(extent.depth == 1 || at.y + extent.height <= memory.height);
    require(memory.pointer != nullptr);
    address_ = std::bit_cast<Address>(memory.pointer) + at.x + at.y * pitch_ + at.z * slice_;

    const AddressMap map = AddressMap::of(64);
    const GlobalMemory::Allocation* allocation = runtime.memory().find(address_);
    if (address_ < map.global_begin || address_ >= map.global_end) {
      require(!must_be_device || allocation != nullptr);
      data_ = std::bit_cast<std::byte*>(address_);
      return;
    }
    using Wide = unsigned __int128;
    const Wide span =
        Wide{extent.depth - 1} * slice_ + Wide{extent.height - 1} * pitch_ + extent.width;
    if (allocation == nullptr || span > allocation->base + allocation->bytes - address_) {
      runtime.reporter().warn(
          "failed_call", "a copy or a memset that does not lie within one allocation was not made");
      throw Failure{Error::invalid_value};
    }
    data_ = allocation->data + (address_ - allocation->base);
    on_device_ = allocation->kind != GlobalMemory::Kind::pinned;
  }

  bool on_device() const { return on_device_; }
  const std::byte* row(size_t y, size_t z) const { return data_ + y * pitch_ + z * slice_; }

  /// Calls write(bytes, y, z) on each row, and tells the caches.
  void write_rows(const auto& write) const {
    for (size_t z = 0; z < extent_.depth; ++z) {
      for (size_t y = 0; y < extent_.height; ++y) {
        const size_t offset = y * pitch_ + z * slice_;
        if (on_device_) expect_dense(data_ + offset, extent_.width);
        write(data_ + offset, y, z);
        if (on_device_) device_.note_host_write(address_ + offset, extent_.width);
      }
    }
  }

 private:
  Device& device_;
  size_t pitch_;
  size_t slice_;
  Extent extent_;
  Address address_ = 0;
  std::byte* data_ = nullptr;
  bool on_device_ = false;
};

double bytes_in(Extent extent) {
  return static_cast<double>(extent.width) * static_cast<double>(extent.height) *
         static_cast<double>(extent.depth);
}

CopySide rows_at(const void* pointer, size_t pitch) {
  return {nullptr, {}, {const_cast<void*>(pointer), pitch, 0, 0}};
}

void* in_symbol(Runtime& runtime, const void* symbol, size_t offset, size_t bytes) {
  const Module::Variable variable = runtime.code().variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return std::bit_cast<void*>(variable.address + offset);
}

void require_known(CopyKind kind) {
  require(kind >= CopyKind::host_to_host && kind <= CopyKind::inferred,
          Error::invalid_memcpy_direction);
}

void require_direction(CopyKind kind, CopyKind across) {
  require(kind == across || kind == CopyKind::device_to_device || kind == CopyKind::inferred,
          Error::invalid_memcpy_direction);
}

Box source_of(Runtime& runtime, const Copy3D& request) {
  return {runtime, request.from.memory, request.from.position, request.extent,
          request.kind == CopyKind::device_to_host || request.kind == CopyKind::device_to_device};
}

Box target_of(Runtime& runtime, const Copy3D& request) {
  return {runtime, request.to.memory, request.to.position, request.extent,
          request.kind == CopyKind::host_to_device || request.kind == CopyKind::device_to_device};
}

Route route_of(const Box& from, const Box& to) {
  if (from.on_device()) return to.on_device() ? Route::within_device : Route::from_device;
  return to.on_device() ? Route::to_device : Route::within_host;
}

void copy_rows(const Box& from, const Box& to, size_t width) {
  to.write_rows(
      [&](std::byte* row, size_t y, size_t z) { std::memmove(row, from.row(y, z), width); });
}

void fill_rows(const Box& to, const FillWork& fill) {
  to.write_rows([&](std::byte* row, size_t /*y*/, size_t /*z*/) {
    if (fill.element_bytes == 1) {
      std::memset(row, static_cast<int>(fill.value), fill.extent.width);
      return;
    }
    for (size_t at = 0; at < fill.extent.width; at += fill.element_bytes)
      std::memcpy(row + at, &fill.value, fill.element_bytes);
  });
}

/// Null for pageable memory.
const GlobalMemory::Allocation* allocation_of(Runtime& runtime, const PitchedPointer& memory) {
  return runtime.memory().find(std::bit_cast<Address>(memory.pointer));
}

bool is_device_only(const GlobalMemory::Allocation* allocation) {
  return allocation != nullptr && allocation->kind == GlobalMemory::Kind::device;
}

}  // namespace

Copy3D make_copy(Runtime& runtime, const Copy3D* request) {
  require(request != nullptr);
  require_known(request->kind);
  return resolve_arrays(runtime, *request);
}

Copy3D make_copy_of_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, CopyKind kind) {
  require(width <= to_pitch && width <= from_pitch, Error::invalid_pitch_value);
  require_known(kind);
  return {rows_at(from, from_pitch), rows_at(to, to_pitch), {width, height, 1}, kind};
}

Copy3D make_copy_to_symbol(Runtime& runtime, const void* symbol, const void* from, size_t bytes,
                           size_t offset, CopyKind kind) {
  require_direction(kind, CopyKind::host_to_device);
  return make_copy(in_symbol(runtime, symbol, offset, bytes), from, bytes, kind);
}

Copy3D make_copy_from_symbol(Runtime& runtime, void* to, const void* symbol, size_t bytes,
                             size_t offset, CopyKind kind) {
  require_direction(kind, CopyKind::device_to_host);
  return make_copy(to, in_symbol(runtime, symbol, offset, bytes), bytes, kind);
}

FillWork make_fill(const MemsetParameters* parameters) {
  require(parameters != nullptr);
  const auto& [pointer, pitch, value, element_bytes, width, height] = *parameters;
  size_t bytes = 0;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  require(!__builtin_mul_overflow(width, element_bytes, &bytes) && (height <= 1 || bytes <= pitch));
  return {{pointer, pitch, bytes, height}, {bytes, height, 1}, value, element_bytes};
}

WorkQueue::Action prepare_copy(Runtime& runtime, Copy3D request, const Place& place) {
  const Extent extent = request.extent;
  if (bytes_in(extent) == 0) return {};
  const Box from = source_of(runtime, request);
  const Route route = route_of(from, target_of(runtime, request));
  const auto staged = std::make_shared<std::vector<std::byte>>();
  if (!place.keeps_source && allocation_of(runtime, request.from.memory) == nullptr) {
    staged->resize(extent.width * extent.height * extent.depth);
    request.from = {nullptr, {}, {staged->data(), extent.width, extent.width, extent.height}};
    copy_rows(from, source_of(runtime, request), extent.width);
  }
  const Transfer transfer{route, static_cast<uint64_t>(bytes_in(extent)), place.stream};
  return [&runtime, request, transfer, staged](Ticket task) {
    runtime.queue().copy(task, transfer, [&runtime, request, staged] {
      copy_rows(source_of(runtime, request), target_of(runtime, request), request.extent.width);
    });
  };
}

WorkQueue::Action prepare_fill(Runtime& runtime, const FillWork& fill, const Place& place) {
  if (bytes_in(fill.extent) == 0) return {};
  const auto target = [&runtime, fill] { return Box(runtime, fill.memory, {}, fill.extent, true); };
  target();
  const Transfer transfer{Route::within_device, static_cast<uint64_t>(bytes_in(fill.extent)),
                          place.stream, true};
  return [&runtime, fill, target, transfer](Ticket task) {
    runtime.queue().copy(task, transfer, [=] { fill_rows(target(), fill); });
  };
}

Hold hold_of(Runtime& runtime, const Work& work, bool is_synchronous) {
  if (const auto* fill = std::get_if<FillWork>(&work); fill != nullptr && is_synchronous)
    return is_device_only(allocation_of(runtime, fill->memory)) ? Hold::unless_stuck
                                                                : Hold::until_done;
  const auto* copy = std::get_if<Copy3D>(&work);
  if (copy == nullptr || bytes_in(copy->extent) == 0) return Hold::none;
  const GlobalMemory::Allocation* from = allocation_of(runtime, copy->from.memory);
  const GlobalMemory::Allocation* to = allocation_of(runtime, copy->to.memory);
  if (is_synchronous)
    return is_device_only(from) && is_device_only(to) ? Hold::unless_stuck : Hold::until_done;
  const Route route = route_of(source_of(runtime, *copy), target_of(runtime, *copy));
  return to == nullptr || route == Route::within_host ? Hold::until_done : Hold::none;
}

}  // namespace heddle::cudart
