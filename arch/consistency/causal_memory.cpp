#include "arch/consistency/causal_memory.hpp"

#include <algorithm>
#include <tuple>

namespace heddle {

SmPort& CausalMemory::add_port() {
  return *ports_.emplace_back(std::make_unique<SmPort>(*this, ports_.size()));
}

void CausalMemory::use(const GlobalMemory& memory) {
  for (const auto& port : ports_) port->use(memory);
}

void CausalMemory::settle(Cycle from, Cycle end) {
  recent_writes_.forget_until(from);
  apply_arrivals(end - 1);
}

void CausalMemory::apply_arrivals(Cycle seen_by) {
  if (has_trips_.load(std::memory_order_relaxed)) {
    has_trips_ = false;
    for (const auto& port : ports_) {
      arrivals_.insert(arrivals_.end(), port->trips_.begin(), port->trips_.end());
      port->trips_.clear();
    }
  }
  if (sorted_ != arrivals_.size()) {
    std::ranges::sort(arrivals_, {}, [](const PieceArrival& arrival) {
      return std::tuple(arrival.cycle, arrival.sm, arrival.piece.low_bits());
    });
  }
  auto next = arrivals_.begin();
  for (; next != arrivals_.end() && next->cycle + lag_ <= seen_by; ++next) {
    // Each SM's state has left the host's cache since it ran.
    constexpr ptrdiff_t kAhead = 6;
    if (arrivals_.end() - next > 2 * kAhead) {
      ports_[next[2 * kAhead].sm]->prefetch_piece(next[2 * kAhead].piece);
      ports_[next[kAhead].sm]->prefetch_target(next[kAhead].piece);
    }
    ports_[next->sm]->arrive(next->piece, next->cycle + lag_);
  }
  arrivals_.erase(arrivals_.begin(), next);
  sorted_ = arrivals_.size();
}

std::vector<Address> CausalMemory::unsettled_words(Cycle now) {
  settle(now, now + 1);
  std::vector<Address> words;
  for (const auto& port : ports_) {
    LineQueue<SmPort::Piece>& pieces = port->pieces_;
    for (uint64_t number = pieces.first_number(); number < pieces.next_number(); ++number) {
      const SmPort::Piece& piece = pieces[number];
      if (piece.has_taken_effect()) continue;
      LineBytes before{};
      port->lines_.read(piece.line, piece.patch.mask, before);
      LineBytes after = before;
      SmPort::foresee(piece, after);
      for (unsigned at = 0; at < kLineBytes; at += sizeof(Word)) {
        if (std::memcmp(&before[at], &after[at], sizeof(Word)) == 0) continue;
        words.push_back(piece.line * kLineBytes + at);
      }
    }
  }
  return words;
}

void CausalMemory::end_launch(Cycle now) {
  settle(now, now + 1);
  for (const auto& port : ports_) port->let_go_of_seen(now);
}

void CausalMemory::end_launches() {
  constexpr Cycle kLast = kNever - 1;
  recent_writes_.forget_until(kLast);
  apply_arrivals(kLast);
  for (const auto& port : ports_) {
    port->take_effect_before(port->pieces_.next_number(), kLast);
    port->retire(kLast);
  }
}

}  // namespace heddle
