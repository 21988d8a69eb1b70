// Operations that name physical registers, and do nothing.
#pragma once

#include <deque>
#include <vector>

#include "arch/program/operation.hpp"

namespace heddle::test {

using Registers = std::vector<uint32_t>;

class Operations {
 public:
  Operation& make(const Registers& writes, const Registers& reads, Pipe pipe = Pipe::integer) {
    std::vector<Row>& own = rows_.emplace_back();
    for (const uint32_t index : writes) own.emplace_back(Row::Kind::general, index);
    for (const uint32_t index : reads) own.emplace_back(Row::Kind::general, index);
    Operation& operation =
        operations_.emplace_back(Operation{.rows = own.data(),
                                           .destination_count = static_cast<uint8_t>(writes.size()),
                                           .read_count = static_cast<uint8_t>(reads.size()),
                                           .guard = {},
                                           .pipe = pipe});
    operation.summarize();
    return operation;
  }

 private:
  std::deque<std::vector<Row>> rows_;
  std::deque<Operation> operations_;
};

}  // namespace heddle::test
