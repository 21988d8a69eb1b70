#include "modules/register_file/register_file.hpp"

namespace heddle {
namespace {

const ChoiceParameter kModel{"register_file.model", "booked", Registry<RegisterFileModel>::choices,
                             "How the operand collectors and banks are simulated"};

}  // namespace

std::unique_ptr<RegisterFile> RegisterFile::create(const char* module_name, const Site& site) {
  return Registry<RegisterFileModel>::create(site.config[kModel], site.config)
      ->build(module_name, site);
}

void RegisterFile::serve(const Unit& scheduler) {
  scheduler_ = &scheduler.alarm();
  const auto adopt = [&](Pipe pipe, const Outputs<InFlight>& port) {
    links_[index(pipe)] = &port[0];
    port[0].delegate_waiting(scheduler.alarm(), room_at_[index(pipe)]);
  };
  if (!has_own_unit(Pipe::fp64)) adopt(Pipe::fp64, to_fp64);
  adopt(Pipe::shuffle, to_shuffle);
  adopt(Pipe::memory, to_memory);
}

void RegisterFile::announce_room(Pipe pipe, Cycle cycle) {
  if (room_at(pipe) <= cycle) return;
  room_at_[index(pipe)] = cycle;
  scheduler_->set(cycle);
}

}  // namespace heddle
