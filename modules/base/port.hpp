// The ports through which units reach links, and connect(), which joins two of them.
//
// With simulator.process_per_unit each port is bound as an sc_port of its unit. Otherwise SystemC
// is not told of it: registering all the ports of a large GPU takes longer than many a kernel.
#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "modules/base/link.hpp"
#include "modules/base/unit.hpp"
#include "support/bits.hpp"

namespace heddle {

/// A port is a member of a unit: `Input<Request> requests{"requests"};`.
class Port {
 public:
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  Unit& owner() const { return owner_; }
  std::string name() const;

 protected:
  /// A port that takes any number of links names its table of them. Another must be connected once.
  explicit Port(const char* port_name, const std::vector<LinkBase*>* links = nullptr);

  void bind(sc_core::sc_interface& channel);
  void bind_callee(const Unit& callee, sc_core::sc_interface& service);

 private:
  Unit& owner_;
};

/// A port with one link.
template <class Message>
class SinglePort : public Port {
 public:
  explicit SinglePort(const char* port_name) : Port(port_name) {}

  Link<Message>* operator->() const { return link_; }

  void attach(Link<Message>& link) {
    bind(link);
    link_ = &link;
  }

 private:
  Link<Message>* link_ = nullptr;
};

/// A port with a link to each of several units, numbered in the order of connection.
template <class Message>
class MultiPort : public Port {
 public:
  explicit MultiPort(const char* port_name) : Port(port_name, &links_) {}

  unsigned count() const { return count_; }
  Link<Message>& operator[](size_t index) const {
    return static_cast<Link<Message>&>(*links_[index]);
  }

  void attach(Link<Message>& link) {
    bind(link);
    links_.push_back(&link);
    ++count_;
  }

 private:
  std::vector<LinkBase*> links_;
  unsigned count_ = 0;
};

template <class Message>
struct Input : SinglePort<Message> {
  using Reads = Message;
  using SinglePort<Message>::SinglePort;
};

template <class Message>
struct Output : SinglePort<Message> {
  using Writes = Message;
  using SinglePort<Message>::SinglePort;
};

template <class Message>
struct Outputs : MultiPort<Message> {
  using Writes = Message;
  using MultiPort<Message>::MultiPort;
};

/// Knows which of its links may hold messages, so that the reader need not poll them all.
template <class Message, unsigned kMaxLinks = 64>
class Inputs : public MultiPort<Message> {
 public:
  using Reads = Message;
  using MultiPort<Message>::MultiPort;

  void attach(Link<Message>& link) {
    link.flag_in(occupied_.at(this->count() / 64), this->count() % 64);
    MultiPort<Message>::attach(link);
  }

  /// These two are for a reader that mostly finds nothing, and must be quick about it.
  bool may_hold_any() const
    requires(kMaxLinks == 64)
  {
    return occupied_[0] != 0;
  }
  bool any_ready(Cycle now) const
    requires(kMaxLinks == 64)
  {
    bool is_ready = false;
    for (const unsigned index : SetBits(occupied_[0])) is_ready |= (*this)[index].ready(now);
    return is_ready;
  }

  /// Calls visit(index, link) once for each link whose oldest message has arrived, in order.
  template <class Visit>
  void for_each_ready(Cycle now, const Visit& visit) const {
    unsigned base = 0;
    do {
      uint64_t& occupied = occupied_[base / 64];
      for (const unsigned bit : SetBits(occupied)) {
        Link<Message>& link = (*this)[base + bit];
        if (link.ready(now)) visit(base + bit, link);
        occupied &= ~(uint64_t{link.empty()} << bit);
      }
      base += 64;
    } while (kMaxLinks > 64 && base < this->count());
  }

  /// For a reader that keeps its own track of the links, and uses nothing else here. Calls
  /// visit(index) for each that has been pushed on since the last call.
  template <class Visit>
  void for_each_pushed(const Visit& visit) const {
    for (unsigned base = 0; base < this->count(); base += 64) {
      for (const unsigned bit : SetBits(std::exchange(occupied_[base / 64], 0))) visit(base + bit);
    }
  }

  /// Round-robin arbitration: the first ready link at or after `from`, wrapping round, or count().
  unsigned next_ready(Cycle now, unsigned from) const {
    const unsigned winner = first_ready(now, from);
    return winner == this->count() && from != 0 ? first_ready(now, 0) : winner;
  }

 private:
  unsigned first_ready(Cycle now, unsigned from) const {
    for (; from < this->count(); from = (from / 64 + 1) * 64) {
      uint64_t& occupied = occupied_[kMaxLinks > 64 ? from / 64 : 0];
      for (const unsigned offset : SetBits(occupied >> from % 64)) {
        const Link<Message>& link = (*this)[from + offset];
        if (link.ready(now)) return from + offset;
        occupied &= ~(uint64_t{link.empty()} << (from + offset) % 64);
      }
    }
    return this->count();
  }

  mutable std::array<uint64_t, kMaxLinks / 64> occupied_{};
};

/// For a link from each SM, each slice or the like.
template <class Message>
using ManyInputs = Inputs<Message, 1024>;

/// The half of connect() that does not depend on the message type.
class Connection {
 public:
  Connection(const Port& output, const Port& input, LinkTiming timing);

  /// The clock domain keeps the link alive.
  void keep(std::unique_ptr<LinkBase> link) const;

  Unit& writer;
  Unit& reader;
  const Cycle credit_latency;
};

/// Makes a link from an Output or Outputs to an Input or Inputs.
template <class From, class To>
  requires std::is_same_v<typename From::Writes, typename To::Reads>
void connect(From& from, To& to, LinkTiming timing = {}) {
  const Connection ends(from, to, timing);
  auto link = std::make_unique<Link<typename To::Reads>>(timing, ends.credit_latency,
                                                         ends.writer.alarm(), ends.reader.alarm());
  from.attach(*link);
  to.attach(*link);
  ends.keep(std::move(link));
}

}  // namespace heddle
