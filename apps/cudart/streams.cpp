#include "apps/cudart/streams.hpp"

#include "apps/cudart/failure.hpp"
#include "apps/cudart/handle.hpp"
#include "apps/cudart/per_thread.hpp"

namespace heddle::cudart {

Stream Streams::create(unsigned flags, int priority) {
  return made_.emplace(new_handle<Stream>(), StreamState{flags, priority, ++count_}).first->first;
}

void Streams::destroy(Stream handle) {
  order_.forget(look_up(made_, handle, Error::invalid_resource_handle).number);
  made_.erase(handle);
}

StreamState Streams::state(Stream handle) {
  if (handle > kAwaitedStream) return look_up(made_, handle, Error::invalid_resource_handle);
  if (meant(handle) != kPerThreadStream) return {};
  const auto [own, is_new] = of_threads_.try_emplace(std::this_thread::get_id());
  if (is_new) own->second.number = ++count_;
  return own->second;
}

std::vector<Ticket> Streams::unfinished(Stream handle) {
  const StreamState stream = state(handle);
  if (stream.number == StreamOrder::kDefault) return before_next(stream);
  return {order_.last_of(stream.number)};
}

}  // namespace heddle::cudart
