// Memory operands.
#include "mirparse/print.h"

#include "mirparse/spellings.h"

static void print_flags(Buf *out, const Target *target, uint32_t flags) {
  for (size_t i = 0; i < COUNT_OF(MEMORY_FLAG_WORDS); i++)
    if (flags & MEMORY_VOLATILE << i)
      print_between(out, "", str_from(MEMORY_FLAG_WORDS[i]), " ");
  for (uint32_t rest = flags / MEMORY_FIRST_TARGET_FLAG; rest; rest &= rest - 1)
    print_between(out, "\"", target_value_name(target, TARGET_MEMORY_FLAG, rest & -rest), "\" ");
  if (flags & MEMORY_LOAD)
    buf_text(out, "load ");
  if (flags & MEMORY_STORE)
    buf_text(out, "store ");
}

static void print_atomicity(Buf *out, const MemoryOperand *memory) {
  if (memory->metadata && memory->metadata->sync_scope.size)
    print_between(out, "syncscope(\"", memory->metadata->sync_scope, "\") ");
  if (memory->ordering)
    print_between(out, "", str_from(ORDERING_WORDS[memory->ordering]), " ");
  if (memory->failure_ordering)
    print_between(out, "", str_from(ORDERING_WORDS[memory->failure_ordering]), " ");
}

static void print_address(Buf *out, const Function *function, const MemoryOperand *memory,
                          PrintStyle style) {
  if (memory->base == MEMORY_BASE_UNKNOWN && !memory->offset)
    return;
  print_between(out, " ", str_from(memory_preposition(memory)), " ");
  if (memory->base == MEMORY_BASE_FRAME_INDEX)
    print_frame_index(out, function, memory->frame_index, style);
  else if (memory->base == MEMORY_BASE_IR || memory->base == MEMORY_BASE_OTHER)
    buf_str(out, memory->text);
  else
    buf_text(out, MEMORY_BASE_WORDS[memory->base]);
  print_offset(out, memory->offset);
}

static void print_alignment(Buf *out, const MemoryOperand *memory) {
  uint64_t alignment = memory_alignment(memory), size = type_bytes(memory->type);
  if (!type_is_valid(memory->type) || (size && alignment != size))
    print_number(out, ", align ", alignment);
  if (alignment != UINT64_C(1) << memory->base_align_log2)
    print_number(out, ", basealign ", UINT64_C(1) << memory->base_align_log2);
}

void print_memory(Buf *out, const Function *function, const MemoryOperand *memory,
                  PrintStyle style) {
  buf_char(out, '(');
  print_flags(out, function->target, memory->flags);
  print_atomicity(out, memory);
  if (type_is_valid(memory->type)) {
    buf_char(out, '(');
    type_print(out, memory->type);
    buf_char(out, ')');
  } else {
    buf_text(out, "unknown-size");
  }
  print_address(out, function, memory, style);
  print_alignment(out, memory);
  for (size_t i = 0; memory->metadata && i < COUNT_OF(MEMORY_NODES); i++) {
    Str node = *text_at(memory->metadata, &MEMORY_NODES[i]);
    if (!node.size)
      continue;
    print_between(out, ", ", str_from(MEMORY_NODES[i].word), " ");
    print_node(out, function, node, style);
  }
  if (memory->address_space)
    print_number(out, ", addrspace ", memory->address_space);
  buf_char(out, ')');
}
