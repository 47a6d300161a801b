// Narrows loads of which only a part is used, and erases stores of undef.
#include "combiner/analysis/facts.h"
#include "combiner/native/access.h"
#include "mir/module.h"

// The def behind copies, if nothing else reads it or any of the copies; else NULL.
static Instr *unshared_def(Worklist *worklist, Reg reg) {
  Reg source = reg_ignoring_copies(worklist, reg);
  for (; worklist_has_one_use(worklist, reg);
       reg = instr_reg(function_def(worklist->function, reg), 1))
    if (reg == source)
      return function_def(worklist->function, reg);
  return NULL;
}

// Replaces the load and the root by an extending load of the low bits.
static bool load_low_bits(Worklist *worklist, Instr *load, Opcode opcode, uint64_t bits) {
  Function *function = worklist->function;
  Type type = instr_type(load, 0);
  const MemoryOperand *memory = access_of(load);
  if (bits < 8 || !is_one_bit(bits) || bits >= type.bits)
    return native_decline(worklist, "the bits kept are not 8, 16, 32... and fewer than all");
  if (bits < access_bits(load) && !memory_is_simple(memory))
    return native_decline(worklist, "a volatile or atomic load must keep its size");
  if (bits < access_bits(load) && function_is_big_endian(function))
    return native_decline(worklist, "the low bits are at another address on a big-endian target");
  bool keeps_type = opcode == G_ZEXTLOAD && !memory_is_simple(memory);
  MemoryOperand narrow =
      access_resized(function, memory, keeps_type ? memory->type : type_with_bits(type, bits));
  if (!load_is_allowed(worklist, load, opcode, type, narrow.type))
    return native_decline(worklist, "the extending load is not legal");

  Builder builder = builder_before(worklist, load, BUILD_SHARED);
  build_load(&builder, opcode, into_reg(instr_reg(worklist->root, 0)), instr_reg(load, 1), &narrow);
  return true;
}

bool native_load_and_mask(Worklist *worklist, Instr *root) {
  Instr *load = operand_def_of(root, 1);
  Int mask;
  if (!load || !instr_is_load(load) || !type_is_scalar(instr_type(root, 0)))
    return native_decline(worklist, "the first operand is not a scalar load");
  if (!constant_int(worklist, instr_reg(root, 2), REACH_CASTS, &mask) || !int_is_mask(mask))
    return native_decline(worklist, "the second operand is not a constant mask of low bits");
  if (!worklist_has_one_use(worklist, instr_reg(load, 0)))
    return native_decline(worklist, "the load has other uses");
  if (int_trailing_ones(mask) > access_bits(load))
    return native_decline(worklist, "the mask is wider than what is loaded");
  if (!load_low_bits(worklist, load, G_ZEXTLOAD, int_trailing_ones(mask)))
    return false;
  worklist_erase(worklist, load);
  return finish(worklist);
}

bool native_sext_inreg_of_load(Worklist *worklist, Instr *root) {
  Instr *load = unshared_def(worklist, instr_reg(root, 1));
  if (!load || load->opcode != G_LOAD || !type_is_scalar(instr_type(root, 0)))
    return native_decline(worklist, "the operand is not a scalar G_LOAD with one use");
  uint64_t bits = MIN((uint64_t)root->operands[2].immediate, access_bits(load));
  if (!load_low_bits(worklist, load, G_SEXTLOAD, bits))
    return false;
  finish(worklist);
  worklist_erase(worklist, load);
  return true;
}

bool native_sext_trunc_sextload(Worklist *worklist, Instr *root) {
  const Instr *truncation = operand_made_by(root, 1, G_TRUNC);
  const Instr *load =
      def_with_opcode(worklist, instr_reg(truncation ? truncation : root, 1), G_SEXTLOAD);
  if (!load || type_is_vector(instr_type(root, 0)))
    return native_decline(worklist, "the operand is not a scalar G_SEXTLOAD, truncated or not");
  if (access_bits(load) != (uint64_t)root->operands[2].immediate)
    return native_decline(worklist, "the load extends from another width");
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  build_copy(&builder, into_reg(instr_reg(root, 0)), instr_reg(root, 1));
  return finish(worklist);
}

// An index that is out of range or poison gives poison, but such an address would be undefined
// behaviour.
static Reg build_safe_index(Builder *builder, Reg index, uint32_t lanes) {
  Worklist *worklist = builder->worklist;
  Destination to = into_new(function_type(worklist->function, index));
  Int constant;
  if (constant_int(worklist, index, REACH_DIRECT, &constant) &&
      int_limited(constant, lanes) < lanes)
    return index;
  if (!is_never_indefinite(worklist, index, INDEFINITE_POISON | INDEFINITE_BY_IR))
    index = build_unary(builder, G_FREEZE, to, index, 0);
  Reg last = build_i64(builder, to, lanes - 1);
  return build_binary(builder, is_one_bit(lanes) ? G_AND : G_UMIN, to, index, last, 0);
}

static Reg build_lane_address(Builder *builder, const Instr *load, Reg index) {
  const Function *function = builder->worklist->function;
  Type vector = instr_type(load, 0), pointer = instr_type(load, 1);
  Type index_type = function_type(function, index);
  Type offset_type =
      type_with_bits(index_type, function_index_bits(function, pointer.address_space));
  index = build_safe_index(builder, index, vector.lanes);
  if (offset_type.bits != index_type.bits)
    index = build_resize(builder, G_SEXT, into_new(offset_type), index);
  Reg stride = build_i64(builder, into_new(offset_type), vector.bits / 8);
  Reg offset = build_binary(builder, G_MUL, into_new(offset_type), index, stride, 0);
  return build_binary(builder, G_PTR_ADD, into_new(pointer), instr_reg(load, 1), offset, 0);
}

bool native_combine_extracted_vector_load(Worklist *worklist, Instr *root) {
  Instr *load = unshared_def(worklist, instr_reg(root, 1));
  if (!load || load->opcode != G_LOAD)
    return native_decline(worklist, "the vector is not a G_LOAD with one use");
  Type vector = instr_type(load, 0), lane = instr_type(root, 0);
  const MemoryOperand *whole = access_of(load);
  if (!memory_is_simple(whole) || access_bits(load) != type_bits(vector))
    return native_decline(worklist, "the load is volatile, atomic, scalable or extending");
  if (lane.bits % 8 || lane.bits != vector.bits)
    return native_decline(worklist, "a lane is not whole bytes");
  if (!int_fits_signed(int_small(INT_WORD_BITS, vector.lanes - 1), instr_type(root, 2).bits))
    return native_decline(worklist, "the index is too narrow for the last lane");
  if (load->block != root->block || !load_can_sink(load, root, SINK_LIMIT - 1))
    return native_decline(worklist, "the load is far away, or memory may change after it");
  MemoryOperand memory = {.flags = MEMORY_LOAD,
                          .base_align_log2 =
                              (uint8_t)__builtin_ctzll(memory_alignment(whole) | lane.bits / 8),
                          .address_space = whole->address_space,
                          .type = lane};
  MemoryOperand asked = access_resized(worklist->function, whole, lane);
  asked.offset = 0;
  if (!load_is_allowed(worklist, load, G_LOAD, lane, lane) ||
      !answers_access_is_fast(worklist->answers, worklist->function, &asked, instr_type(load, 1)))
    return native_decline(worklist, "a load of one lane is illegal or slow");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Reg address = build_lane_address(&builder, load, instr_reg(root, 2));
  build_load(&builder, G_LOAD, into_reg(instr_reg(root, 0)), address, &memory);
  worklist_erase(worklist, load);
  return finish(worklist);
}

bool native_erase_undef_store(Worklist *worklist, Instr *root) {
  const Instr *value = def_ignoring_copies(worklist, instr_reg(root, 0));
  if (!value || value->opcode != G_IMPLICIT_DEF)
    return native_decline(worklist, "the value is not undef");
  if (!memory_is_simple(access_of(root)))
    return native_decline(worklist, "the store is volatile or atomic");
  worklist_erase(worklist, root);
  return true;
}
