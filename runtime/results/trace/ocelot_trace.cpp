#include "runtime/results/trace/ocelot_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ostream>
#include <vector>

#include "arch/isa/special_register.hpp"
#include "arch/program/outline.hpp"
#include "arch/state/block.hpp"
#include "arch/state/grid.hpp"

namespace heddle {
namespace {

using Mention = Outline::Mention;

/// A run of an instruction's text: a name, with any dotted parts, or one other character.
struct Piece {
  std::string_view text;
  const Mention* mention = nullptr;
};

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' ||
         c == '.';
}

std::vector<Piece> split(std::string_view text, const std::vector<Mention>& mentions) {
  std::vector<Piece> pieces;
  unsigned names = 0;
  const unsigned opcode = text.starts_with('@') ? 2 : 1;
  while (!text.empty()) {
    const size_t length =
        std::find_if_not(text.begin(), text.end(), is_name_character) - text.begin();
    Piece& piece = pieces.emplace_back(Piece{text.substr(0, std::max<size_t>(length, 1))});
    text.remove_prefix(piece.text.size());
    if (length == 0 || ++names == opcode) continue;
    if (piece.text.find('.') != std::string::npos && isa::SpecialRegister::find(piece.text))
      continue;
    const std::string_view name = piece.text.substr(0, piece.text.find('.'));
    // A register with two roles is numbered in the earlier one.
    for (const Mention& mention : mentions) {
      if (mention.name == name && (!piece.mention || mention.role < piece.mention->role)) {
        piece.mention = &mention;
      }
    }
  }
  return pieces;
}

/// Renames the registers and labels of one function, instruction by instruction.
class Renamer {
 public:
  std::string rename(std::string_view text, const Outline::Entry& entry) {
    const std::vector<Piece> pieces = split(text, entry.mentions);
    for (const auto role :
         {Mention::Role::source, Mention::Role::destination, Mention::Role::guard}) {
      for (const Piece& piece : pieces) {
        if (piece.mention == nullptr || piece.mention->role != role) continue;
        numbers_.try_emplace(piece.mention->id, numbers_.size());
      }
    }
    std::string renamed;
    for (const Piece& piece : pieces) {
      if (renamed.ends_with(',') && piece.text != " ") renamed += ' ';
      if (const Mention* mention = piece.mention; mention == nullptr) {
        renamed += piece.text;
      } else if (mention->role == Mention::Role::label) {
        renamed += fmt::format("$BB_{}_{}", entry.function, mention->id);
      } else {
        renamed += fmt::format("%{}{}{}", mention->is_predicate ? 'p' : 'r',
                               numbers_.at(mention->id), piece.text.substr(mention->name.size()));
      }
    }
    return renamed;
  }

 private:
  std::map<uint32_t, size_t> numbers_;
};

class OcelotTrace final : public Observer {
 public:
  explicit OcelotTrace(std::ostream& out) : out_(out) {}

  void begin_launch(Grid& grid) override {
    program_ = &grid.program;
    width_ = std::min(grid.width, grid.threads_per_block);
    names_warps_ = grid.warps_per_block > 1 || grid.launch.grid.volume() > 1;
    last_warp_ = {~uint64_t{0}, 0};
    lay_out();
    out_ << "Running kernel " << program_->signature.name << '\n';
  }

  void end_launch(Grid& /*grid*/) override { out_ << "Finished kernel\n" << std::flush; }

  void issue(const Warp& warp, const Operation& operation, LaneMask enabled) override {
    const LaneMask active = warp.path.lanes;
    for (const Line& line : lines_[program_->pc_of(operation)]) {
      print(warp, line.number, line.text, active);
      if (!line.is_branch) continue;
      out_ << fmt::format("  taken: [{}]\n  fall-through: [{}]\n  reconverge: [{}]\n",
                          enabled.to_binary(width_), (active - enabled).to_binary(width_),
                          active.to_binary(width_));
    }
  }

  void popped(const Warp& warp, const StackEntry& entry) override {
    const auto found = markers_.find(entry.path.at.pc);
    if (found == markers_.end() || entry.path.lanes.none()) return;
    const auto& [first, owners] = found->second;
    const auto own = std::find(owners.begin(), owners.end(), entry.continues);
    // A continuation that owns the block's last marker has no later one to stand at.
    const size_t passed = own == owners.end() ? 0 : own - owners.begin() + 1;
    print(warp, first + std::min(passed, owners.size() - 1), "reconverge", entry.path.lanes);
  }

 private:
  struct Line {
    size_t number;
    std::string text;
    bool is_branch;
  };

  /// The markers at the front of one block.
  struct Markers {
    size_t first = 0;
    std::vector<Pc> owners;
  };

  void lay_out() {
    const std::vector<Outline::Entry>& outline = program_->outline->entries;
    std::map<uint32_t, std::vector<Pc>> owners;  // By the instruction that the markers precede.
    for (size_t i = outline.size(); i-- > 0;) {
      if (!outline[i].is_branch || outline[i].is_uniform || outline[i].join == Outline::kNone)
        continue;
      owners[outline[i].join].push_back(program_->instructions[i].counted_at);
    }
    lines_.assign(program_->operations.size(), {});
    markers_.clear();
    std::map<unsigned, Renamer> renamers;
    size_t number = 0;
    for (uint32_t i = 0; i < outline.size(); ++i, ++number) {
      if (const auto here = owners.find(i); here != owners.end()) {
        markers_[program_->operations[here->second.front()].join] = {number, here->second};
        number += here->second.size();
      }
      const Instruction& instruction = program_->instructions[i];
      if (instruction.counted_at == kNoPc) continue;
      lines_[instruction.counted_at].push_back(
          {number, renamers[outline[i].function].rename(instruction.text, outline[i]),
           outline[i].is_branch});
    }
  }

  void print(const Warp& warp, size_t number, std::string_view text, LaneMask lanes) {
    const std::pair current{warp.block->number, warp.index};
    if (names_warps_ && current != last_warp_) {
      out_ << fmt::format("Block {}, warp {}\n", current.first, current.second);
      last_warp_ = current;
    }
    out_ << fmt::format("[{}] - {} - [{}]\n", number, text, lanes.to_binary(width_));
  }

  std::ostream& out_;
  const Program* program_ = nullptr;
  unsigned width_ = 0;
  bool names_warps_ = false;
  std::pair<uint64_t, unsigned> last_warp_;
  std::vector<std::vector<Line>> lines_;  ///< By Pc.
  std::map<Pc, Markers> markers_;
};

}  // namespace

std::unique_ptr<Observer> make_ocelot_trace(std::ostream& out) {
  return std::make_unique<OcelotTrace>(out);
}

}  // namespace heddle
