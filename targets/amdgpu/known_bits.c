// What is known of the results of AMDGPU's own opcodes and intrinsics.
#include "mir/module.h"
#include "targets/amdgpu/hooks.h"

enum {
  WORK_GROUP_LIMIT = 1024,
  WAVE32_LANE_BITS = 5,
  WAVE64_LANE_BITS = 6,
  MASKED_COUNT_ADDEND = 3, // an operand of llvm.amdgcn.mbcnt
  MEDIAN_SOURCES = 3,
};

// The opcode's name after G_AMDGPU_, or the intrinsic's after llvm.amdgcn.; else empty.
static Str amdgpu_name(const Instr *def) {
  const Target *target = def->block->function->target;
  Str name = {0};
  if (opcode_is_target(def->opcode))
    name = target_opcode_name(target, def->opcode);
  else if ((def->opcode == G_INTRINSIC || def->opcode == G_INTRINSIC_CONVERGENT) &&
           def->operand_count > 1 && def->operands[1].kind == OPERAND_INTRINSIC)
    name = target_intrinsic_name(target, def->operands[1].intrinsic);
  return str_consume(&name, "G_AMDGPU_") || str_consume(&name, "llvm.amdgcn.") ? name : STR("");
}

static bool is_median(Str name) { return str_is(name, "SMED3") || str_is(name, "UMED3"); }

// How many bits a narrow buffer load reads, or 0. `sign` is 'U' or 'S'.
static uint32_t buffer_load_bits(Str name, const char *sign) {
  if (!str_consume(&name, "BUFFER_LOAD_") || !str_consume(&name, sign))
    return 0;
  return str_is(name, "BYTE") ? 8 : str_is(name, "SHORT") ? 16 : 0;
}

static uint32_t work_item_bits(const Function *function) {
  uint64_t size = WORK_GROUP_LIMIT;
  Str sizes;
  if (function_has_attribute(function, "amdgpu-flat-work-group-size", &sizes)) {
    str_cut(&sizes, ',');
    if (!str_to_u64(str_trim(sizes), &size) || size == 0 || size > WORK_GROUP_LIMIT)
      size = WORK_GROUP_LIMIT;
  }
  return int_active_bits(int_small(INT_WORD_BITS, size - 1));
}

// Of the size of the local memory: 64 KiB, or on later processors 160 or 320.
static uint32_t local_size_bits(const Function *function) {
  return str_starts_with(function->cpu, "gfx125") ? 19 : str_is(function->cpu, "gfx950") ? 18 : 17;
}

static KnownBits unsigned_of(BitSearch *search, uint32_t bits, uint32_t width) {
  KnownBits known = bits_unknown(search->arena, width);
  known.zero = int_bit_range(search->arena, width, bits, width);
  return known;
}

static bool has_source(const Instr *def, uint32_t index) {
  return index < def->operand_count && operand_is_vreg(&def->operands[index]) &&
         type_equal(instr_type(def, index), instr_type(def, 0));
}

KnownBits amdgpu_known_bits(BitSearch *search, const Instr *def, uint32_t width, Probe probe) {
  const Function *function = search->worklist->function;
  Str name = amdgpu_name(def);
  if (!name.size)
    return bits_unknown(search->arena, width);
  if (str_starts_with(name, "workitem.id."))
    return unsigned_of(search, work_item_bits(function), width);
  if (str_is(name, "groupstaticsize"))
    return unsigned_of(search, local_size_bits(function), width);
  if (buffer_load_bits(name, "U"))
    return unsigned_of(search, buffer_load_bits(name, "U"), width);
  if (str_starts_with(name, "mbcnt.") && has_source(def, MASKED_COUNT_ADDEND)) {
    bool may_reach_32 =
        str_is(name, "mbcnt.lo") && !target_has_feature(function->target, "wavefrontsize32");
    return bits_add(
        search->arena,
        unsigned_of(search, may_reach_32 ? WAVE64_LANE_BITS : WAVE32_LANE_BITS, width),
        search_known_bits(search, instr_reg(def, MASKED_COUNT_ADDEND), probe_deeper(probe)));
  }
  KnownBits known = bits_unknown(search->arena, width);
  for (uint32_t i = 1; i <= MEDIAN_SOURCES; i++) {
    if (!is_median(name) || !has_source(def, i))
      return bits_unknown(search->arena, width);
    KnownBits part = search_known_bits(search, instr_reg(def, i), probe_deeper(probe));
    known = i == 1 ? part : bits_either(search->arena, known, part);
  }
  return known;
}

uint32_t amdgpu_sign_bits(BitSearch *search, const Instr *def, Probe probe) {
  Str name = amdgpu_name(def);
  uint32_t width = name.size ? instr_type(def, 0).bits : 1, loaded = buffer_load_bits(name, "S");
  if (loaded && loaded <= width)
    return width - loaded + 1;
  uint32_t count = width;
  for (uint32_t i = 1; i <= MEDIAN_SOURCES; i++) {
    if (!is_median(name) || !has_source(def, i))
      return 1;
    uint32_t part = search_sign_bits(search, instr_reg(def, i), probe_deeper(probe));
    count = MIN(count, part);
  }
  return count;
}
