#include "arch/lowering/unsupported.hpp"

#include <string>

namespace heddle::lowering {
namespace {

/// `list` has a space on both sides of each word.
bool is_among(std::string_view word, std::string_view list) {
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return true;
  }
  return false;
}

}  // namespace

std::optional<std::string_view> unsupported_feature(const ptx::Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (is_among(opcode, " tex tld4 txq istypep ")) return "textures";
  if (is_among(opcode, " suld sust sured suq ")) return "surfaces";
  if (is_among(opcode, " wgmma tcgen05 ")) return "tensor instructions of sm_90 and later";
  if (opcode == "tensormap" || statement.has("bulk")) return "bulk copies (TMA)";
  if (is_among(opcode, " mapa getctarank clusterlaunchcontrol ") ||
      (opcode == "barrier" && statement.has("cluster"))) {
    return "clusters";
  }
  return std::nullopt;
}

bool is_in_the_isa(std::string_view opcode) {
  return is_among(
      opcode,
      " abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra"
      " brev brkpt brx call clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a dp4a"
      " elect ex2 exit fabric fence fma fns griddepcontrol isspacep ld ldmatrix ldu lg2 lop3 mad"
      " mad24 madc match max mbarrier membar min mma mov movmatrix mul mul24 multimem nanosleep neg"
      " not or pmevent popc prefetch prefetchu prmt rcp red redux rem ret rsqrt sad selp set"
      " setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore stacksave stmatrix sub subc"
      " szext tanh testp trap vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax"
      " vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wmma xor ");
}

bool is_unsupported_special(std::string_view name) {
  return name.starts_with("%cluster") || name.starts_with("%reserved_smem") ||
         is_among(name, " %nclusterid %is_explicit_cluster %aggr_smem_size %current_graph_exec ");
}

const isa::SpecialRegister* find_special(std::string_view name, std::string_view component) {
  if (component.empty()) return isa::SpecialRegister::find(name);
  return isa::SpecialRegister::find(std::string(name) + "." + std::string(component));
}

}  // namespace heddle::lowering
