// Immediates that a target spells in its own way.
#pragma once

#include "base/buf.h"
#include "mir/target.h"

// AMDGPU's S_DELAY_ALU, whose operand is written `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`.
bool opcode_is_delay(const Target *target, uint32_t opcode);
// Takes the word after the dot. Returns NULL, or an error.
const char *delay_read(Str word, int64_t *value);
void delay_print(Buf *out, int64_t value);

// RISC-V's ` /* e32, m1, ta, mu */` and the like.
void print_immediate_comment(Buf *out, OperandDescComment comment, int64_t value);
