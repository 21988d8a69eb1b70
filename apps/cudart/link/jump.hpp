// Functions that consist of one jump, so that they pass on whatever arguments they were given.
#pragma once

#define HEDDLE_ASM_FUNCTION(binding, name, body)                                                 \
  asm(".pushsection .text\n.balign 4\n" binding " " #name "\n.type " #name ", %function\n" #name \
      ":\n" body "\n.size " #name ", . - " #name "\n.popsection");

#if defined(__x86_64__)
#define HEDDLE_JUMP_TO(function) "jmp " #function "@PLT"
#define HEDDLE_JUMP_THROUGH(pointer) "jmp *" #pointer "(%rip)"
#elif defined(__aarch64__)
#define HEDDLE_JUMP_TO(function) "b " #function
#define HEDDLE_JUMP_THROUGH(pointer) \
  "adrp x16, " #pointer "\nldr x16, [x16, :lo12:" #pointer "]\nbr x16"
#else
#error "CUDA programs run only on x86-64 and AArch64 hosts"
#endif
