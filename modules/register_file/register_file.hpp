// One scheduler's banked register file. Its read ports and its write ports are separate, and work
// at opposite ends of a cycle, so each side is a unit of its own.
#pragma once

#include "modules/register_file/operand_collectors.hpp"
#include "modules/register_file/write_back.hpp"

namespace heddle {

struct RegisterFile final : sc_core::sc_module {
  RegisterFile(const sc_core::sc_module_name& module_name, const Site& site)
      : sc_module(module_name), collectors("collectors", site), write_back("write_back", site) {}

  OperandCollectors collectors;
  WriteBack write_back;
};

}  // namespace heddle
