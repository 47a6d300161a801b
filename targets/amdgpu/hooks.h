#pragma once

#include "combiner/analysis/constants.h"
#include "combiner/analysis/search.h"
#include "language/builtin.h"
#include "mirparse/schema.h"

extern const Key AMDGPU_INFO_KEYS[];
bool amdgpu_finish_reading(struct Parser *parser);
const char *amdgpu_read_delay(Str word, int64_t *value);
void amdgpu_print_delay(Buf *out, int64_t value);
KnownBits amdgpu_known_bits(BitSearch *search, const Instr *def, uint32_t width, Probe probe);
uint32_t amdgpu_sign_bits(BitSearch *search, const Instr *def, Probe probe);

extern const Builtin AMDGPU_RULE_FUNCTIONS[];
// The name of its intrinsic, or else of its opcode.
Str amdgpu_operation_name(const Instr *instr);
// Whether it is 1 / 2pi, on a processor where that fits in an instruction.
bool amdgpu_is_inverse_tau(const Worklist *worklist, FloatConstant value);
