#include "combiner/access.h"

#include "combiner/dead_code.h"

const MemoryOperand *access_of(const Instr *instr) {
  static const MemoryOperand unknown = {.flags = MEMORY_VOLATILE};
  return instr->memory_count ? instr->memory[0] : &unknown;
}

uint64_t access_bits(const Instr *instr) {
  Type type = access_of(instr)->type;
  return type.scalable ? 0 : type_bits(type);
}

bool access_is_plain(Opcode opcode, Type value, Type in_memory) {
  if (!type_is_valid(in_memory) || value.scalable != in_memory.scalable)
    return false;
  if (opcode == G_SEXTLOAD || opcode == G_ZEXTLOAD)
    return type_bits(in_memory) < type_bits(value) &&
           (!type_is_vector(value) || value.lanes == in_memory.lanes);
  return type_is_vector(value) ? type_bits(in_memory) == type_bits(value)
                               : type_bytes(in_memory) <= type_bytes(value);
}

MemoryOperand access_resized(Function *function, const MemoryOperand *memory, Type type) {
  MemoryOperand resized = *memory;
  resized.type = type;
  if (memory->metadata) {
    MemoryMetadata kept = {.sync_scope = memory->metadata->sync_scope};
    resized.metadata = arena_copy(&function->arena, &kept, sizeof kept);
  }
  return resized;
}

MemoryOperand access_part(Function *function, const MemoryOperand *memory, int64_t offset,
                          Type type) {
  MemoryOperand part = *memory;
  part.type = type;
  part.offset = (int64_t)((uint64_t)part.offset + (uint64_t)offset);
  if (part.base == MEMORY_BASE_UNKNOWN && offset)
    part.base_align_log2 = MIN(part.base_align_log2, __builtin_ctzll((uint64_t)offset));
  if (part.metadata && part.metadata->range.size) {
    MemoryMetadata *metadata = arena_copy(&function->arena, part.metadata, sizeof *metadata);
    metadata->range = (Str){0};
    part.metadata = metadata;
  }
  return part;
}

bool load_is_allowed(const Worklist *worklist, const Instr *model, Opcode opcode, Type result,
                     Type in_memory) {
  Type types[] = {result, instr_type(model, 1), in_memory};
  return answers_allow(worklist->answers, worklist->function, opcode, types, COUNT_OF(types));
}

static bool may_change_memory(const Instr *instr) {
  if (instr->opcode == OP_PSEUDO_PROBE)
    return false;
  return instr->opcode == OP_LIFETIME_END ||
         (instr_effects(instr) & (DESC_MAY_STORE | DESC_CALL | DESC_SIDE_EFFECTS));
}

bool load_can_sink(const Instr *first, const Instr *last, uint32_t limit) {
  for (const Instr *instr = first->next; instr != last; instr = instr->next)
    if (!instr_is_debug(instr) && (may_change_memory(instr) || limit-- == 0))
      return false;
  return true;
}
