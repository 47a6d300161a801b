// The flag words of INLINEASM: its options, then one before each group of operands. LLVM 22 prints
// each as a number with a comment; later versions print the words of the comment alone.
#pragma once

#include "mir/instr.h"

enum { INLINE_ASM_OPTIONS_INDEX = 1 };
enum { INLINE_ASM_LOADS = 8, INLINE_ASM_STORES = 16, INLINE_ASM_CONVERGENT = 32 };

// How many operands follow a group's flag word.
uint32_t inline_asm_group_size(int64_t flags);

// The index of the flag word after the one at `index`; past the operands if there is none.
uint32_t inline_asm_next_flags(const Instr *instr, uint32_t index);
// The words of the flag word at that index: "sideeffect attdialect", "regdef:GPR32".
void inline_asm_describe(Buf *out, const Target *target, uint32_t index, uint32_t flags);
// The reverse, for as much of the text as is such words, which `spelling` is set to. The count of
// a group's operands is left at 0.
bool inline_asm_read_words(const Target *target, uint32_t index, Str text, Str *spelling,
                           uint32_t *flags);
// Sets the counts of the groups that were read as words.
void inline_asm_count_groups(Operand *operands, uint32_t count);
