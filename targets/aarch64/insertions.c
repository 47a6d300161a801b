// The lowering of vectors that are filled lane by lane.
#include "combiner/native/support.h"
#include "mir/module.h"

static bool has_only_constants(Worklist *worklist, const Instr *vector) {
  FloatConstant value;
  for (uint32_t i = 1; i < vector->operand_count; i++)
    if (!constant_or_splat(worklist, instr_reg(vector, i), LITERAL_BITS, REACH_CASTS,
                           UNDEF_LANES_REFUSED, &value))
      return false;
  return true;
}

// In C because each insertion reads the one before.
bool native_build_vector_to_vector_insert(Worklist *worklist, Instr *root) {
  if (has_only_constants(worklist, root))
    return native_decline(worklist, "all lanes are constants");
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Destination vector = into_new(instr_type(root, 0));
  Destination index = into_new(type_scalar(worklist->answers->vector_index_bits));
  Reg filled = build_undef(&builder, vector);
  for (uint32_t i = 1; i < root->operand_count; i++) {
    if (operand_made_by(root, i, G_IMPLICIT_DEF))
      continue;
    Reg sources[] = {filled, instr_reg(root, i), build_i64(&builder, index, i - 1)};
    filled = build_from_regs(&builder, G_INSERT_VECTOR_ELT, vector, sources, COUNT_OF(sources), 0);
  }
  build_copy(&builder, into_reg(instr_reg(root, 0)), filled);
  return finish(worklist);
}

enum { VECTOR, ELEMENT, INDEX };
enum { STACK_ALIGNMENT = 16, WORD_ALIGNMENT_LOG2 = 3 };

static Reg build_slot(Builder *builder, uint64_t size, MemoryOperand *memory) {
  Function *function = builder->worklist->function;
  memory->base = MEMORY_BASE_FRAME_INDEX;
  memory->frame_index = (int32_t)function->stack.count;
  vec_push(&function->arena, &function->stack,
           (StackObject){.size = size, .alignment = MIN(size, STACK_ALIGNMENT)});
  Destination to = into_new(function_pointer_type(function, 0));
  Operand slot = {.kind = OPERAND_FRAME_INDEX, .index = memory->frame_index};
  return instr_reg(build_instr(builder, G_FRAME_INDEX, &to, 1, &slot, 1, 0), 0);
}

bool native_insertelt_nonconst(Worklist *worklist, Instr *root) {
  Type type = instr_type(root, 0), lane = instr_type(root, 1 + ELEMENT);
  Reg index = instr_reg(root, 1 + INDEX);
  Int constant;
  if (constant_int(worklist, index, REACH_CASTS, &constant))
    return native_decline(worklist, "the index is a constant");
  if (type.scalable || !is_one_bit(type.lanes) || lane.bits != type.bits ||
      !is_one_bit(lane.bits / BYTE_BITS) || lane.bits % BYTE_BITS ||
      instr_type(root, 1 + INDEX).bits != function_index_bits(worklist->function, 0))
    return native_decline(worklist,
                          "the lanes are not 2, 4, 8... of whole bytes, or the index is narrow");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  MemoryOperand whole = {.flags = MEMORY_STORE,
                         .base_align_log2 =
                             (uint8_t)MIN(__builtin_ctzll(type_bytes(type)), WORD_ALIGNMENT_LOG2),
                         .type = type};
  Reg slot = build_slot(&builder, type_bytes(type), &whole);
  build_store(&builder, instr_reg(root, 1 + VECTOR), slot, &whole);
  Reg offset = build_lane_offset(&builder, index, type, instr_type(root, 1 + INDEX));
  Reg address = build_binary(&builder, G_PTR_ADD, into_new(function_type(worklist->function, slot)),
                             slot, offset, 0);
  MemoryOperand part = whole;
  part.type = lane;
  part.base_align_log2 = 0;
  build_store(&builder, instr_reg(root, 1 + ELEMENT), address, &part);
  whole.flags = MEMORY_LOAD;
  build_load(&builder, G_LOAD, into_reg(instr_reg(root, 0)), slot, &whole);
  return finish(worklist);
}
