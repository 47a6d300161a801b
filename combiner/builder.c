#include "combiner/builder.h"

#include "combiner/debug_info.h"
#include "combiner/fold.h"
#include "combiner/worklist_state.h"
#include "mir/opcode_types.h"

// One call of build_instr.
typedef struct Request {
  uint32_t opcode;
  const Destination *destinations;
  uint32_t destination_count;
  const Operand *sources;
  uint32_t source_count;
  Flags flags;
} Request;

Builder builder_before(Worklist *worklist, Instr *instr, BuildStyle style) {
  return (Builder){
      worklist,     instr->block, instr, style, debug_inherit(worklist->function, instr),
      REG_BANK_NONE};
}

static Type type_of(const Builder *builder, Destination to) {
  return to.reg ? function_type(builder->worklist->function, to.reg) : to.type;
}

static RegBank bank_of(const Function *function, const Operand *operand) {
  return operand_is_vreg(operand) ? function_bank(function, operand->reg) : REG_BANK_NONE;
}

static RegBank bank_for(const Builder *builder, const Request *request) {
  const Function *function = builder->worklist->function;
  const Instr *root = builder->worklist->root;
  RegBank bank = builder->bank;
  if (LIKELY(!function->reg_bank_selected))
    return bank;
  for (uint32_t i = 0; bank == REG_BANK_NONE && i < request->source_count; i++)
    bank = bank_of(function, &request->sources[i]);
  for (uint32_t i = root ? root->operand_count : 0; bank == REG_BANK_NONE && i-- > 0;)
    bank = bank_of(function, &root->operands[i]);
  return bank;
}

static Reg new_result(Builder *builder, const Request *request, Type type) {
  Reg reg = function_new_vreg(builder->worklist->function, type);
  function_vreg(builder->worklist->function, reg)->bank = bank_for(builder, request);
  return reg;
}

// A new instruction holds nothing that is in the scratch arena, and no stale marks.
static void make_lasting(Function *function, Operand *source) {
  source->tied_to = 0;
  source->offset_in_source = 0;
  if (source->kind == OPERAND_REG)
    source->state &= REG_IMPLICIT | REG_UNDEF;
  else if (source->kind == OPERAND_INT || source->kind == OPERAND_FLOAT)
    source->value = int_copy(&function->arena, source->value);
  else if (source->kind == OPERAND_SHUFFLE_MASK)
    source->mask.lanes = arena_copy(&function->arena, source->mask.lanes,
                                    source->mask.count * sizeof *source->mask.lanes);
}

static Instr *make(Builder *builder, const Request *request) {
  Function *function = builder->worklist->function;
  uint32_t count = request->destination_count + request->source_count;
  Instr *instr = worklist_new_instr(builder->worklist, request->opcode, count);
  instr->operand_count = count; // it is in no block yet, so there are no lists to keep right
  Operand *operand = instr->operands;
  for (uint32_t i = 0; i < request->destination_count; i++) {
    Destination to = request->destinations[i];
    *operand++ = operand_def(to.reg ? to.reg : new_result(builder, request, to.type));
  }
  for (uint32_t i = 0; i < request->source_count; i++) {
    *operand = request->sources[i];
    make_lasting(function, operand++);
  }
  instr->flags = request->flags;
  instr->extra = builder->extra;
  worklist_insert(builder->worklist, builder->block, builder->position, instr);
  return instr;
}

static Instr *find_same(Builder *builder, const Request *request) {
  Worklist *worklist = builder->worklist;
  Destination to = request->destinations[0];
  VReg fresh = {.type = to.type, .reg_class = REG_CLASS_NONE, .bank = bank_for(builder, request)};
  CseKey key = {.block = builder->block,
                .opcode = request->opcode,
                .flags = request->flags,
                .result = to.reg ? function_vreg(worklist->function, to.reg) : &fresh,
                .result_count = request->destination_count,
                .sources = request->sources,
                .source_count = request->source_count};
  Instr *same = cse_find(&worklist->state->cse, &key);
  // The root is about to be erased or changed, and a register cannot be a copy of itself.
  return same && same != worklist->root && instr_reg(same, 0) != to.reg ? same : NULL;
}

static Instr *cse(Builder *builder, Instr *same, Destination to) {
  worklist_report(builder->worklist, WORKLIST_REUSED, same);
  if (same == builder->position) {
    builder->position = same->next;
  } else if (builder->position && instr_precedes(builder->position, same)) {
    debug_merge_location(same, builder->extra);
    instr_move(same, builder->block, builder->position);
    worklist_report(builder->worklist, WORKLIST_HOISTED, same);
  }
  if (to.reg) {
    Operand source = operand_use(instr_reg(same, 0));
    return make(builder, &(Request){OP_COPY, &to, 1, &source, 1, 0});
  }
  if (builder->extra && builder->extra->debug_location.size) {
    worklist_changing(builder->worklist, same);
    debug_merge_location(same, builder->extra);
    worklist_changed(builder->worklist, same);
  }
  return same;
}

// CSE into several given registers would need a copy for each.
static bool can_take_reused(const Request *request) {
  if (request->destination_count == 1)
    return !reg_is_physical(request->destinations[0].reg);
  for (uint32_t i = 0; i < request->destination_count; i++)
    if (request->destinations[i].reg)
      return false;
  return true;
}

static Instr *cse_or_make(Builder *builder, const Request *request) {
  CseTable *table = &builder->worklist->state->cse;
  if (builder->style == BUILD_PRIVATE || !cse_covers(table, request->opcode))
    return make(builder, request);
  if (!can_take_reused(request)) {
    Instr *instr = make(builder, request);
    cse_forget(table, instr);
    return instr;
  }
  Instr *same = find_same(builder, request);
  if (same)
    return cse(builder, same, request->destinations[0]);
  Instr *instr = make(builder, request);
  cse_flush(table);
  return instr;
}

static Reg build_folded(Builder *builder, Destination to, const Folded *folded) {
  if (folded->format != FLOAT_NONE)
    return build_float(builder, to, folded->format, folded->lanes[0]);
  Type type = type_of(builder, to);
  if (!type_is_vector(type))
    return build_int(builder, to, folded->lanes[0]);
  Reg *regs = arena_array(&builder->worklist->scratch, Reg, type.lanes);
  for (uint32_t i = 0; i < type.lanes; i++)
    regs[i] = build_int(builder, into_new(type_element(type)), folded->lanes[i]);
  return build_from_regs(builder, G_BUILD_VECTOR, to, regs, type.lanes, 0);
}

Instr *build_instr(Builder *builder, uint32_t opcode, const Destination *destinations,
                   uint32_t destination_count, const Operand *sources, uint32_t source_count,
                   Flags flags) {
  Worklist *worklist = builder->worklist;
  Request request = {opcode, destinations, destination_count, sources, source_count, flags};
  if (builder->style != BUILD_SHARED || worklist->options.without_cse)
    return make(builder, &request);
  Folded folded;
  if (destination_count == 1 && !reg_is_physical(destinations[0].reg) &&
      fold_while_building(worklist, opcode, type_of(builder, destinations[0]), sources,
                          source_count, &folded))
    return function_def(worklist->function, build_folded(builder, destinations[0], &folded));
  return cse_or_make(builder, &request);
}

static Reg build_one(Builder *builder, uint32_t opcode, Destination to, const Operand *sources,
                     uint32_t count, Flags flags) {
  return instr_reg(build_instr(builder, opcode, &to, 1, sources, count, flags), 0);
}

Reg build_from_regs(Builder *builder, uint32_t opcode, Destination to, const Reg *sources,
                    uint32_t count, Flags flags) {
  Operand *operands = arena_array(&builder->worklist->scratch, Operand, count);
  for (uint32_t i = 0; i < count; i++)
    operands[i] = operand_use(sources[i]);
  return build_one(builder, opcode, to, operands, count, flags);
}

static Reg build_constant(Builder *builder, Opcode opcode, Destination to, Operand value) {
  Type type = type_of(builder, to);
  Builder inner = *builder; // the vector of a constant is reused like the constant itself
  inner.style = builder->style == BUILD_PATTERN ? BUILD_SHARED : builder->style;
  Destination scalar_to = type_is_vector(type) ? into_new(type_element(type)) : to;
  Instr *instr = cse_or_make(&inner, &(Request){opcode, &scalar_to, 1, &value, 1, 0});
  if (instr->opcode == opcode) // a constant has no source line
    debug_merge_location(instr, NULL);
  Reg result = instr_reg(instr, 0);
  if (type_is_vector(type))
    result = build_splat(&inner, to, result);
  builder->position = inner.position;
  return result;
}

Reg build_int(Builder *builder, Destination to, Int value) {
  value = int_sext(&builder->worklist->scratch, value, type_lane_bits(type_of(builder, to)));
  return build_constant(builder, G_CONSTANT, to, operand_int(value));
}

Reg build_i64(Builder *builder, Destination to, int64_t value) {
  return build_int(builder, to, int_small(INT_WORD_BITS, (uint64_t)value));
}

Reg build_float(Builder *builder, Destination to, FloatFormat format, Int bits) {
  return build_constant(builder, G_FCONSTANT, to, operand_float(format, bits));
}

Reg build_splat(Builder *builder, Destination to, Reg scalar) {
  Type type = type_of(builder, to);
  if (type.scalable)
    return build_unary(builder, G_SPLAT_VECTOR, to, scalar, 0);
  Reg *regs = arena_array(&builder->worklist->scratch, Reg, type.lanes);
  for (uint32_t i = 0; i < type.lanes; i++)
    regs[i] = scalar;
  return build_from_regs(builder, G_BUILD_VECTOR, to, regs, type.lanes, 0);
}

Reg build_undef(Builder *builder, Destination to) {
  return build_one(builder, G_IMPLICIT_DEF, to, NULL, 0, 0);
}

Reg build_copy(Builder *builder, Destination to, Reg source) {
  return build_unary(builder, OP_COPY, to, source, 0);
}

Reg build_unary(Builder *builder, uint32_t opcode, Destination to, Reg source, Flags flags) {
  Operand operand = operand_use(source);
  return build_one(builder, opcode, to, &operand, 1, flags);
}

Reg build_binary(Builder *builder, uint32_t opcode, Destination to, Reg left, Reg right,
                 Flags flags) {
  Operand operands[] = {operand_use(left), operand_use(right)};
  return build_one(builder, opcode, to, operands, COUNT_OF(operands), flags);
}

Reg build_compare(Builder *builder, Predicate predicate, Destination to, Reg left, Reg right,
                  Flags flags) {
  Operand operands[] = {operand_predicate(predicate), operand_use(left), operand_use(right)};
  Opcode opcode = predicate_is_float(predicate) ? G_FCMP : G_ICMP;
  return build_one(builder, opcode, to, operands, COUNT_OF(operands), flags);
}

Reg build_resize(Builder *builder, Opcode family, Destination to, Reg source) {
  Type from = function_type(builder->worklist->function, source);
  return build_unary(builder, resized_opcode(family, type_of(builder, to), from), to, source, 0);
}

static void add_memory(Builder *builder, Instr *instr, const MemoryOperand *memory) {
  Function *function = builder->worklist->function;
  instr_add_memory(function, instr, arena_copy(&function->arena, memory, sizeof *memory));
}

Reg build_load(Builder *builder, Opcode opcode, Destination to, Reg address,
               const MemoryOperand *memory) {
  Operand operand = operand_use(address);
  Instr *load = build_instr(builder, opcode, &to, 1, &operand, 1, 0);
  add_memory(builder, load, memory);
  return instr_reg(load, 0);
}

void build_store(Builder *builder, Reg value, Reg address, const MemoryOperand *memory) {
  Operand operands[] = {operand_use(value), operand_use(address)};
  add_memory(builder, build_instr(builder, G_STORE, NULL, 0, operands, COUNT_OF(operands), 0),
             memory);
}
