// The rate of a launch that has settled, from one trial.
#pragma once

#include "runtime/sampling/trial.hpp"

namespace heddle {

/// What a trial did between two readings.
struct Window {
  Window(const Trial::Reading& from, const Trial::Reading& to);

  double cycles_per_operation() const { return cost.cycles / static_cast<double>(operations); }
  /// For so many operations at the same rate.
  Estimate cost_of(double count) const;

  Estimate cost;
  uint64_t operations;
  std::vector<uint64_t> executions;
  double spread = 0;  ///< How far apart the rates of its halves were, as a fraction.
};

/// Runs the trial until its rate holds. `like` is the work that the window is to stand for, of
/// which `room` operations lie ahead. There is none if the trial has soon passed on to other work.
/// These three throw a Trial::Failure if they would take too much of the launch.
std::optional<Window> measure_steady(Trial& trial, const Work& like, uint64_t room);

/// A part of a block's life stands for all of it only if that is nearly all one loop.
inline constexpr double kLoopMixTolerance = 0.05;

/// The waves that it mostly takes where blocks are not long loops.
inline constexpr unsigned kWavesOfStretch = 3;
/// Whether they may be.
bool may_be_loop(const Work& work);

/// The whole cost of a trial whose blocks are all resident from its start. Where they are alike,
/// and long loops, it is projected from their first part.
Estimate measure_last_wave(Trial& trial, const Work& work);

/// The same without a short cut.
Estimate measure_to_end(Trial& trial, const Work& work);

}  // namespace heddle
