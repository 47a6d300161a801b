// Narrows the load of a vector of which only one lane is used.
#include "combiner/access.h"
#include "combiner/analysis/facts.h"
#include "combiner/native/support.h"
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

Reg build_lane_offset(Builder *builder, Reg index, Type vector, Type offset_type) {
  index = build_safe_index(builder, index, vector.lanes);
  if (offset_type.bits != function_type(builder->worklist->function, index).bits)
    index = build_resize(builder, G_SEXT, into_new(offset_type), index);
  Reg stride = build_i64(builder, into_new(offset_type), vector.bits / 8);
  return build_binary(builder, G_MUL, into_new(offset_type), index, stride, 0);
}

static Reg build_lane_address(Builder *builder, const Instr *load, Reg index) {
  const Function *function = builder->worklist->function;
  Type pointer = instr_type(load, 1);
  Type offset_type = type_with_bits(function_type(function, index),
                                    function_index_bits(function, pointer.address_space));
  Reg offset = build_lane_offset(builder, index, instr_type(load, 0), offset_type);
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
