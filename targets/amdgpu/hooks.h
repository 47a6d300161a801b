#pragma once

#include "combiner/analysis/search.h"
#include "mirparse/schema.h"

extern const Key AMDGPU_INFO_KEYS[];
bool amdgpu_finish_reading(struct Parser *parser);
const char *amdgpu_read_delay(Str word, int64_t *value);
void amdgpu_print_delay(Buf *out, int64_t value);
KnownBits amdgpu_known_bits(BitSearch *search, const Instr *def, uint32_t width, Probe probe);
uint32_t amdgpu_sign_bits(BitSearch *search, const Instr *def, Probe probe);
