#include "apps/cudart/device_code.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <utility>

#include "apps/cudart/shared/device_image.hpp"
#include "arch/ptx/lexer.hpp"
#include "runtime/host_view.hpp"

namespace heddle::cudart {
namespace {

/// The bytes from `start` to the end of the loaded segment that holds it: the most that a damaged
/// size may make us read.
std::string_view loaded_bytes(const void* start) {
  struct Search {
    uintptr_t start;
    size_t bytes;
  } search{std::bit_cast<uintptr_t>(start), 0};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    auto& wanted = *static_cast<Search*>(data);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t offset = wanted.start - object->dlpi_addr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && offset < segment.p_memsz)
        wanted.bytes = segment.p_memsz - offset;
    }
    return wanted.bytes > 0 ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  return {static_cast<const char*>(start), search.bytes};
}

std::vector<FatBinary> fat_binaries_of(const void* address) {
  const auto wrapper = read_at<FatBinaryWrapper>(loaded_bytes(address), 0);
  if (wrapper.magic != FatBinaryWrapper::kMagic)
    throw InputError("its wrapper has no magic number");
  std::vector<FatBinary> found{FatBinary(loaded_bytes(wrapper.fat_binary))};
  if (wrapper.version != FatBinaryWrapper::kLinkedVersion || found[0].ptx_for(0) != nullptr)
    return found;
  const std::string_view parts = loaded_bytes(wrapper.parts);
  for (size_t at = 0; const auto* part = read_at<const void*>(parts, at); at += sizeof(void*)) {
    found.emplace_back(loaded_bytes(part));
  }
  return found;
}

std::string stem_of(size_t number) {
  return fmt::format("{}.{}", program_invocation_short_name, number);
}

/// No one registers those of a loaded image. Its text must have parsed.
void find_managed_variables(Image& image) {
  using TokenKind = ptx::Token::Kind;
  constexpr std::string_view kAttribute = ".managed";
  for (const PtxSource& source : image.sources) {
    if (source.text.find(kAttribute) == std::string::npos) continue;
    bool is_managed = false;
    for (ptx::Lexer lexer(source.file, source.text, 1); !lexer.at(TokenKind::end); lexer.next()) {
      is_managed |= lexer.at(kAttribute);
      if (lexer.at(TokenKind::name) && std::exchange(is_managed, false))
        image.managed.push_back({std::string(lexer.peek().text), nullptr});
    }
  }
}

}  // namespace

std::vector<PtxSource> sources_named(const std::string& stem, std::vector<std::string> texts) {
  std::vector<PtxSource> sources;
  for (std::string& text : texts) {
    const std::string part = sources.empty() ? "" : fmt::format(".{}", sources.size() + 1);
    sources.push_back({fmt::format("{}{}.ptx", stem, part), std::move(text)});
  }
  return sources;
}

Image& DeviceCode::add_image(const void* wrapper) {
  return images_.emplace_back(Image{wrapper, static_cast<unsigned>(images_.size() + 1)});
}

Image& DeviceCode::add_image(Image::Origin origin, DeviceImage code, const std::string& stem) {
  Image& added = add_image(nullptr);
  added.origin = origin;
  added.sources = sources_named(stem, std::move(code.texts));
  added.registers = std::move(code.registers);
  load(added);
  find_managed_variables(added);
  share_managed_variables(added);
  return added;
}

std::string DeviceCode::next_stem() const { return stem_of(images_.size() + 1); }

void DeviceCode::add_kernel(Image& image, const void* host_function, const char* name) {
  kernels_.insert_or_assign(host_function, Kernel{&image, name});
  image.kernels.insert_or_assign(name, host_function);
}

void DeviceCode::add_variable(Image& image, const void* host_variable, const char* name) {
  variables_.insert_or_assign(host_variable, Symbol{&image, name});
}

void DeviceCode::extract(Image& image) const {
  const std::string program = program_invocation_short_name;
  std::optional<DeviceImage> code;
  try {
    code.emplace(fat_binaries_of(image.wrapper), device_.config()[kComputeCapability]);
  } catch (const InputError& error) {
    throw Failure{Error::invalid_kernel_image,
                  InputError({program}, fmt::format("fat binary {} is damaged: {}", image.number,
                                                    error.what()))};
  }
  if (code->texts.empty()) {
    throw Failure{Error::no_kernel_image_for_device,
                  InputError({program}, fmt::format("fat binary {} has no PTX. {}", image.number,
                                                    advice_on_missing_ptx(code->target)))};
  }
  image.sources = sources_named(stem_of(image.number), std::move(code->texts));
  image.registers = std::move(code->registers);
}

Module& DeviceCode::load(Image& image) {
  if (image.module != nullptr) return *image.module;
  if (image.failure) throw Failure(*image.failure);
  GlobalMemory& memory = device_.memory();
  if (image.sources.empty()) extract(image);
  image.place = memory.next_place();
  try {
    image.module = &device_.load(image.sources);
  } catch (const InputError& error) {
    image.failure = Failure{Error::invalid_ptx, error};
    throw Failure(*image.failure);
  }
  for (const GlobalMemory::Allocation& allocation : memory.allocations()) {
    if (allocation.base >= image.place && allocation.base < memory.next_place()) {
      image.allocations.push_back(allocation.base);
    }
  }
  for (const Signature& signature : image.module->kernels()) {
    if (!image.kernels.contains(signature.name))
      add_kernel(image, std::bit_cast<const void*>(next_handle()), signature.name.c_str());
  }
  share_managed_variables(image);
  return *image.module;
}

void DeviceCode::share_managed_variables(Image& image) {
  for (const auto& [name, pointer] : image.managed) {
    const std::optional<Module::Variable> found = image.module->find_variable(name);
    if (!found) continue;
    device_.memory().share_with_host(found->address);
    if (pointer == nullptr) continue;
    *pointer = std::bit_cast<void*>(found->address);
    add_variable(image, *pointer, name.c_str());
  }
}

void DeviceCode::free_variables(Image& image) {
  for (const Address base : std::exchange(image.allocations, {})) device_.memory().free(base);
}

void DeviceCode::drop_module(Image& image) {
  if (image.module != nullptr) device_.unload(*std::exchange(image.module, nullptr));
}

void DeviceCode::unload(Image& image) {
  free_variables(image);
  drop_module(image);
  image.sources.clear();
  image.is_unloaded = true;
}

Image& DeviceCode::image(ModuleId id) {
  const auto found = std::ranges::find(images_, id, &Image::id);
  require(found != images_.end() && !found->is_unloaded, Error::invalid_resource_handle);
  return *found;
}

bool DeviceCode::has_kernel(const void* handle) const {
  const auto found = kernels_.find(handle);
  return found != kernels_.end() && !found->second.image->is_unloaded;
}

Kernel& DeviceCode::kernel(const void* handle) {
  require(has_kernel(handle), Error::invalid_device_function);
  return kernels_.at(handle);
}

const void* DeviceCode::kernel_handle(const Module& module, std::string_view name) const {
  const auto owner = std::ranges::find(images_, &module, &Image::module);
  if (owner == images_.end()) return nullptr;
  const auto found = owner->kernels.find(name);
  return found != owner->kernels.end() ? found->second : nullptr;
}

std::shared_ptr<const Program> DeviceCode::program(const Kernel& kernel) {
  try {
    return load(*kernel.image).kernel(kernel.name);
  } catch (const InputError& error) {
    throw Failure{Error::invalid_ptx, error};
  }
}

Module::Variable DeviceCode::variable(const void* host_variable) {
  const auto symbol = variables_.find(host_variable);
  require(symbol != variables_.end(), Error::invalid_symbol);
  const auto found = load(*symbol->second.image).find_variable(symbol->second.name);
  require(found.has_value(), Error::invalid_symbol);
  return *found;
}

bool DeviceCode::is_from_cuda_12() {
  const auto first = std::ranges::find(images_, Image::Origin::program, &Image::origin);
  if (first == images_.end()) return false;
  if (!is_from_cuda_12_) {
    if (first->sources.empty()) extract(*first);
    is_from_cuda_12_ = first->sources[0].text.find(".version 8.") != std::string::npos;
  }
  return *is_from_cuda_12_;
}

void DeviceCode::reset() {
  GlobalMemory& memory = device_.memory();
  const Address next_place = memory.next_place();
  for (Image& image : images_) free_variables(image);
  for (Image& image : images_) {
    if (image.origin == Image::Origin::module) unload(image);
    if (image.is_unloaded) continue;
    const bool is_in_use = image.module != nullptr && !image.managed.empty();
    memory.place_next_at(image.place);
    drop_module(image);
    image.failure.reset();
    if (is_in_use) load(image);
  }
  memory.place_next_at(next_place);
  for (auto& [host_function, entry] : kernels_) entry = Kernel{entry.image, entry.name};
}

}  // namespace heddle::cudart
