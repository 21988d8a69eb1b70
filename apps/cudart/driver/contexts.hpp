// The driver's contexts. They all stand for the one device, and share its memory, its limits and a
// kernel's fault. What sets one apart is what was made in it, which ends with it.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <vector>

#include "apps/cudart/abi.hpp"

namespace heddle::cudart::driver {

enum class ContextId : uintptr_t {};
/// The runtime's.
inline constexpr ContextId kPrimaryContext{1};

/// Something that belongs to a context.
struct Object {
  /// None depends on an earlier one.
  enum class Kind : uint8_t {
    texture,
    surface,
    array,
    mipmapped_array,
    module,
    event,
    stream,
    memory,
    host_memory,
    registered_memory,
  };

  Kind kind;
  uintptr_t handle;

  auto operator<=>(const Object&) const = default;
};

class Contexts {
 public:
  /// From its first call, the runtime holds the primary context, and lends it to a thread that has
  /// none.
  static void start_runtime();
  static bool has_runtime();

  void initialize() { is_initialized_ = true; }
  void require_initialized() const;

  ContextId create(unsigned flags);
  void erase(ContextId id);
  bool exists(ContextId id) const { return flags_.contains(id); }
  /// Refuses a context that does not exist.
  unsigned& flags(ContextId id);

  void retain_primary() { ++primary_holders_; }
  void release_primary();
  bool is_primary_active() const { return primary_holders_ > 0 || has_runtime(); }

  // The calling thread's stack.
  /// Null if it is empty.
  ContextId current() const;
  /// The current one, for a call that needs it.
  ContextId in_use();
  void push(ContextId id);
  ContextId pop();

  void adopt(Object object) { owners_[object] = in_use(); }
  void forget(Object object) { owners_.erase(object); }
  /// What the runtime made counts as the primary context's.
  ContextId owner(Object object) const;
  /// Forgets and returns all that the context owns.
  std::vector<Object> take_objects(ContextId id);

 private:
  bool is_initialized_ = false;
  unsigned primary_holders_ = 0;
  std::map<ContextId, unsigned> flags_ = {{kPrimaryContext, 0}};
  std::map<Object, ContextId> owners_;
};

/// Runs the body under the runtime's lock, also after a fault. Throws its Failure.
void with_contexts(const std::function<void(Contexts&)>& body);

}  // namespace heddle::cudart::driver
