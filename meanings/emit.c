// Builds typed generic instructions for a meaning. It looks through the casts that it made itself,
// so that an address stays a pointer and a vector keeps its lanes from one instruction to the next.
#include "meanings/expander.h"
#include "mir/module.h"
#include "mir/opcode_types.h"

enum { MOST_COPIES = 16, MOST_LIKENESS_DEPTH = 6, NUMBER_BITS = 128 };

void expander_decline(Expander *x) { longjmp(x->on_failure, 1); }

void expander_fail(Expander *x, const char *format, ...) {
  if (x->diags) {
    va_list arguments;
    va_start(arguments, format);
    diag_vadd(x->diags, SEVERITY_ERROR, x->location, format, arguments);
    va_end(arguments);
    diag_note(x->diags, function_location(x->source, x->instr->offset_in_source),
              "in the meaning of this %s", target_opcode_name(x->target, x->instr->opcode).data);
    x->diags = NULL;
  }
  expander_decline(x);
}

static const char *text_of(Expander *x, Type type) { return type_text(&x->arena, type); }

Number thing_as_number(Expander *x, Thing thing) {
  if (thing.kind == THING_OPERAND)
    expander_decline(x);
  if (thing.kind != THING_NUMBER)
    expander_fail(x, "expected a number%s", thing.kind == THING_REGISTER ? ", not a register" : "");
  return thing.number;
}

uint32_t thing_as_count(Expander *x, Thing thing, uint32_t least, uint32_t most) {
  Number number = thing_as_number(x, thing);
  if (number < least || number > most)
    expander_decline(x);
  return number;
}

Type thing_as_type(Expander *x, Thing thing) {
  if (thing.kind != THING_REGISTER && thing.kind != THING_TYPE)
    expander_fail(x, "expected a type or a register");
  return thing.kind == THING_TYPE ? thing.type : expander_type(x, thing.reg);
}

Reg thing_as_register(Expander *x, Thing thing, Type type) {
  if (thing.kind == THING_NUMBER && type_is_valid(type))
    return emit_constant(x, type, thing.number);
  if (thing.kind == THING_OPERAND)
    expander_decline(x);
  if (thing.kind == THING_NUMBER)
    expander_fail(x, "nothing gives this number a type; write constant(T, N)");
  if (thing.kind != THING_REGISTER)
    expander_fail(x, "expected a register that has been defined");
  return thing.reg;
}

Type expander_declared_type(const Expander *x, Reg reg) {
  const VReg *vreg = reg_is_virtual(reg) ? function_vreg(x->source, reg) : NULL;
  if (vreg && type_is_valid(vreg->type))
    return vreg->type;
  uint32_t bits = !vreg ? target_reg_bits(x->target, reg)
                  : vreg->reg_class != REG_CLASS_NONE
                      ? target_class_bits(x->target, vreg->reg_class)
                      : 0;
  return bits ? type_scalar(bits) : NO_TYPE;
}

const Instr *expander_def(const Expander *x, Reg reg) {
  for (uint32_t i = 0; i < MOST_COPIES && x->is_ssa && reg_is_virtual(reg); i++) {
    const Instr *def =
        reg_virtual_index(reg) < x->def_capacity ? x->defs[reg_virtual_index(reg)] : NULL;
    if (!def || def->opcode != OP_COPY || def->operands[1].subreg ||
        !type_identical(expander_type(x, reg), expander_type(x, instr_reg(def, 1))))
      return def;
    reg = instr_reg(def, 1);
  }
  return NULL;
}

Instr *emit_instr(Expander *x, uint32_t opcode, const Operand *operands, uint32_t count) {
  Instr *instr = instr_new(x->function, opcode, operands, count);
  instr->offset_in_source = x->instr->offset_in_source;
  vec_push(&x->arena, &x->pending, instr);
  if (x->function->vregs.count > x->def_capacity) {
    Instr **grown = arena_array(&x->arena, Instr *, 2 * x->function->vregs.count);
    if (x->defs)
      memcpy(grown, x->defs, x->def_capacity * sizeof *grown);
    x->defs = grown;
    x->def_capacity = 2 * x->function->vregs.count;
  }
  each_operand (operand, instr)
    if (operand_is_vreg(operand) && operand_is_def(operand))
      x->defs[reg_virtual_index(operand->reg)] = instr;
  return instr;
}

Reg emit_value(Expander *x, Opcode opcode, Type type, const Operand *uses, uint32_t count) {
  Operand *operands = arena_array(&x->arena, Operand, count + 1);
  operands[0] = operand_def(function_new_vreg(x->function, type));
  for (uint32_t i = 0; i < count; i++)
    operands[i + 1] = uses[i];
  return instr_reg(emit_instr(x, opcode, operands, count + 1), 0);
}

static Reg emit_unary(Expander *x, Opcode opcode, Type type, Reg reg) {
  return emit_value(x, opcode, type, (Operand[]){operand_use(reg)}, 1);
}

Reg emit_constant(Expander *x, Type type, Number number) {
  Arena *arena = &x->function->arena;
  uint64_t limbs[] = {number, number >> INT_WORD_BITS};
  Int value = type.bits <= INT_WORD_BITS
                  ? int_small(type.bits, number)
                  : int_sext(arena, int_from_limbs(arena, NUMBER_BITS, limbs, 2), type.bits);
  Reg lane = emit_value(x, G_CONSTANT, type_element(type), (Operand[]){operand_int(value)}, 1);
  if (!type.lanes)
    return lane;
  Operand *lanes = arena_array(&x->arena, Operand, type.lanes);
  for (uint32_t i = 0; i < type.lanes; i++)
    lanes[i] = operand_use(lane);
  return emit_value(x, G_BUILD_VECTOR, type, lanes, type.lanes);
}

static Type as_integers(Type type) { return type_with_element(type, type_scalar(type.bits)); }

// What the register was cast from, or itself.
static Reg uncast(const Expander *x, Reg reg) {
  const Instr *def = expander_def(x, reg);
  bool is_cast = def && (def->opcode == G_PTRTOINT || def->opcode == G_INTTOPTR ||
                         (def->opcode == G_BITCAST && !x->is_big_endian));
  bool is_ours = is_cast && def->id >= x->source->instr_id_count;
  return is_ours ? instr_reg(def, 1) : reg;
}

Reg emit_cast(Expander *x, Type type, Reg reg) {
  Type from = expander_type(x, reg);
  if (type_bits(from) != type_bits(type))
    expander_fail(x, "this is %s, where %s is needed", text_of(x, from), text_of(x, type));
  if (type_equal(from, type))
    return reg;
  if (type_equal(expander_type(x, uncast(x, reg)), type))
    return uncast(x, reg);
  if (type_has_pointers(from))
    return emit_cast(x, type, emit_unary(x, G_PTRTOINT, as_integers(from), reg));
  if (type_has_pointers(type))
    return emit_unary(x, G_INTTOPTR, type, emit_cast(x, as_integers(type), reg));
  // A register's lanes are in one order whatever their size, which a big-endian cast would change.
  if (x->is_big_endian)
    expander_decline(x);
  return emit_unary(x, G_BITCAST, type, reg);
}

static Reg without_pointers(Expander *x, Reg reg) {
  Type type = expander_type(x, reg);
  return type_has_pointers(type) ? emit_cast(x, as_integers(type), reg) : reg;
}

Reg emit_resize(Expander *x, Opcode extension, Type type, Reg reg) {
  reg = without_pointers(x, reg);
  Type from = expander_type(x, reg);
  if (type.bits == from.bits)
    return reg;
  return emit_unary(x, resized_opcode(extension, type, from),
                    type_with_element(from, type_scalar(type.bits)), reg);
}

Reg emit_field(Expander *x, Reg reg, uint32_t low, uint32_t count) {
  if (low)
    reg = emit_binary(x, G_LSHR, thing_register(reg), thing_number(low));
  return emit_resize(x, G_ZEXT, type_scalar(count), reg);
}

// No relocation gives the address of such a variable, which is another in each thread.
static bool is_thread_local(const Module *module, const Operand *symbol) {
  const IrGlobal *global =
      module && symbol->kind == OPERAND_GLOBAL ? ir_find_global(&module->ir, symbol->text) : NULL;
  Str text = global ? global->text : STR(""), word;
  do
    word = ir_next(&text);
  while (word.size && !str_is_among(word, "thread_local global constant alias"));
  return str_is(word, "thread_local");
}

Reg emit_address(Expander *x, const Operand *symbol) {
  static const Opcode opcodes[] = {
      [OPERAND_FRAME_INDEX] = G_FRAME_INDEX,      [OPERAND_CONSTANT_POOL] = G_CONSTANT_POOL,
      [OPERAND_JUMP_TABLE] = G_JUMP_TABLE,        [OPERAND_GLOBAL] = G_GLOBAL_VALUE,
      [OPERAND_EXTERNAL_SYMBOL] = G_GLOBAL_VALUE, [OPERAND_BLOCK_ADDRESS] = G_BLOCK_ADDR};
  if (symbol->kind >= COUNT_OF(opcodes) || !opcodes[symbol->kind] ||
      is_thread_local(x->source->module, symbol))
    expander_decline(x);
  Operand plain = *symbol;
  plain.target_flags = 0;
  return emit_value(x, opcodes[symbol->kind], function_pointer_type(x->function, 0), &plain, 1);
}

// ---- Any opcode ----

static Type lanes_of(Type shape, uint32_t bits) {
  return type_with_element(shape, type_scalar(bits));
}

// Fills in the types that no operand has.
static void infer_types(const OpcodeInfo *info, Type *types) {
  if (!type_is_valid(types[0]) && info->type_count > 1 && type_is_valid(types[1])) {
    Type last = types[info->type_count - 1];
    if (info->types[0].relations & RELATION_BOOLEAN)
      types[0] = lanes_of(types[1], 1);
    else if (info->types[1].relations & RELATION_USUALLY_ELEMENT)
      types[0] = info->types[0].shapes == SHAPE_SCALAR ? type_element(types[1]) : NO_TYPE;
    else if (info->types[1].relations == RELATION_SAME_LANES)
      types[0] = type_is_valid(last) ? last : types[1];
  }
  for (uint32_t i = 1; i < info->type_count && type_is_valid(types[0]); i++) {
    const TypeRule *rule = &info->types[i];
    if (!type_is_valid(types[i]))
      types[i] = rule->relations & RELATION_BOOLEAN               ? lanes_of(types[0], 1)
                 : rule->relations & RELATION_USUALLY_ELEMENT     ? type_element(types[0])
                 : rule->shapes == SHAPE_SCALAR && types[0].lanes ? type_scalar(INT_WORD_BITS)
                                                                  : as_integers(types[0]);
  }
}

static Operand fill_slot(Expander *x, const Slot *slot, const Type *types, Thing thing) {
  switch (slot->kind) {
  case SLOT_REGISTER: {
    Type type = slot->type_index == SLOT_UNTYPED ? NO_TYPE : types[slot->type_index];
    Reg reg = thing_as_register(x, thing, type);
    Type given = expander_type(x, reg);
    if (type_is_valid(type) && !type_equal(as_integers(type), as_integers(given)))
      expander_fail(x, "the operand '%s' is %s, and must be %s", slot->name, text_of(x, given),
                    text_of(x, type));
    return operand_use(type_is_valid(type) ? emit_cast(x, type, reg) : reg);
  }
  case SLOT_IMMEDIATE: return operand_immediate(thing_as_count(x, thing, 0, TYPE_MAX_BITS));
  case SLOT_INTEGER_PREDICATE:
  case SLOT_FLOAT_PREDICATE:
    if (thing.kind == THING_PREDICATE &&
        predicate_is_float(thing.predicate) == (slot->kind == SLOT_FLOAT_PREDICATE))
      return operand_predicate(thing.predicate);
    break;
  case SLOT_BLOCK:
  case SLOT_JUMP_TABLE:
    if (thing.kind != THING_OPERAND)
      break;
    if (thing.operand->kind != (slot->kind == SLOT_BLOCK ? OPERAND_BLOCK : OPERAND_JUMP_TABLE))
      expander_decline(x);
    Operand operand = *thing.operand;
    operand.target_flags = 0;
    return operand;
  default: break;
  }
  expander_fail(x, "this cannot be the operand '%s'", slot->name);
}

// The interpreter relies on what the verifier checks beside the types.
static bool is_well_formed(const Expander *x, const Instr *instr, const Type *types) {
  const OpcodeInfo *info = opcode_info(instr->opcode);
  const Operand *last = &instr->operands[instr->operand_count - 1];
  uint64_t offset = last->kind == OPERAND_IMMEDIATE ? last->immediate : 0;
  if (info->variadic)
    return opcode_part_count(instr->opcode, types) == instr->operand_count - 1;
  switch (instr->opcode) {
  case G_EXTRACT: return offset + type_bits(types[0]) <= type_bits(types[1]);
  case G_INSERT: return offset + type_bits(types[1]) <= type_bits(types[0]);
  case G_EXTRACT_SUBVECTOR: return offset + types[0].lanes <= types[1].lanes;
  case G_INSERT_SUBVECTOR: return offset + types[1].lanes <= types[0].lanes;
  case G_SEXT_INREG:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT: return offset && offset < types[0].bits;
  case G_SMULFIX ... G_UDIVFIXSAT: return offset <= types[0].bits;
  default:
    return !opcode_has(instr->opcode, OPCODE_BRANCH) || instr_has_property(x->instr, DESC_BRANCH);
  }
}

static void take_type(const OpcodeInfo *info, const Slot *slot, Type type, Type *types) {
  if (slot->type_index == SLOT_UNTYPED || !type_is_valid(type) ||
      type_is_valid(types[slot->type_index]))
    return;
  uint8_t elements = info->types[slot->type_index].elements;
  types[slot->type_index] =
      type_has_pointers(type) && !(elements & ELEMENT_POINTER) ? as_integers(type) : type;
}

Instr *emit_generic(Expander *x, Opcode opcode, const Type *given, uint32_t result_count,
                    const Thing *things, uint32_t count) {
  const OpcodeInfo *info = opcode_info(opcode);
  uint32_t total = result_count + count;
  if ((opcode == G_TRAP || opcode == G_DEBUGTRAP) && !total)
    return emit_instr(x, opcode, NULL, 0);
  if (info->properties & (OPCODE_MAY_LOAD | OPCODE_MAY_STORE | OPCODE_CALL) ||
      info->variadic > VARIADIC_USES || !info->slot_count)
    expander_fail(x, "a meaning cannot name %s; memory is for load() and store()", info->name);
  if (total < info->slot_count || (!info->variadic && total > info->slot_count) ||
      (info->variadic == VARIADIC_DEFS ? count != 1 : result_count != info->def_count))
    expander_fail(x, "%s has %u results and %u other operands", info->name, info->def_count,
                  info->slot_count - info->def_count);
  Type types[OPCODE_MAX_TYPES] = {0};
  for (uint32_t i = 0; i < total; i++) {
    const Thing *thing = i < result_count ? NULL : &things[i - result_count];
    take_type(info, opcode_slot(opcode, i, total),
              !thing                          ? given[i]
              : thing->kind == THING_REGISTER ? expander_type(x, thing->reg)
                                              : NO_TYPE,
              types);
  }
  infer_types(info, types);
  for (uint32_t i = 0; i < info->type_count; i++) {
    if (!type_is_valid(types[i]))
      expander_fail(x, "nothing gives this %s a type; write %s(T, ...)", info->name, info->name);
    if (info->types[i].elements == ELEMENT_POINTER && !type_has_pointers(types[i]))
      types[i] = type_with_element(types[i], type_pointer(0, types[i].bits));
  }
  Operand *operands = arena_array(&x->arena, Operand, total);
  for (uint32_t i = 0; i < total; i++) {
    const Slot *slot = opcode_slot(opcode, i, total);
    operands[i] = i >= result_count
                      ? fill_slot(x, slot, types, things[i - result_count])
                      : operand_def(function_new_vreg(x->function, types[slot->type_index]));
  }
  Instr *instr = emit_instr(x, opcode, operands, total);
  if (!opcode_accepts_types(opcode, types, TYPES_VALID, NULL) ||
      !opcode_has_float_formats(opcode, types) || !is_well_formed(x, instr, types))
    expander_fail(x, "%s cannot give %s from these operands", info->name, text_of(x, types[0]));
  return instr;
}

// Whether two registers are computed in the same way from the same symbols.
static bool are_alike(const Expander *x, Reg a, Reg b, uint32_t depth) {
  const Instr *left = expander_def(x, a), *right = expander_def(x, b);
  if (!left || !right || depth == MOST_LIKENESS_DEPTH || left->opcode != right->opcode ||
      left->flags || right->flags || left->operand_count != right->operand_count ||
      !type_identical(expander_type(x, a), expander_type(x, b)))
    return false;
  switch (left->opcode) {
  case G_CONSTANT:
  case G_GLOBAL_VALUE:
  case G_CONSTANT_POOL:
  case G_JUMP_TABLE: return operand_equal(&left->operands[1], &right->operands[1]);
  case G_PTRTOINT:
  case G_AND:
  case G_TRUNC:
  case G_ZEXT:
  case G_SEXT:
    for (uint32_t i = 1; i < left->operand_count; i++)
      if (!are_alike(x, instr_reg(left, i), instr_reg(right, i), depth + 1))
        return false;
    return true;
  default: return false;
  }
}

// (a - low) + low is a: this puts an address together again from the parts that relocations give.
// A sum with a pointer stays a pointer, so that it is still known which object it points into.
static Reg emit_sum(Expander *x, Reg left, Reg right) {
  Type type = expander_type(x, left);
  const Instr *def = expander_def(x, type_is_pointer(type) ? uncast(x, left) : left);
  if (def && def->opcode == G_SUB && !def->flags && are_alike(x, instr_reg(def, 2), right, 0))
    return emit_cast(x, type, instr_reg(def, 1));
  Reg base = type_is_pointer(type) ? left : uncast(x, left);
  if (!type_is_pointer(expander_type(x, base))) {
    SWAP(left, right);
    base = uncast(x, left);
  }
  Type pointer = expander_type(x, base);
  if (!type_is_pointer(pointer) || !type_equal(as_integers(pointer), as_integers(type)) ||
      !type_equal(as_integers(pointer), as_integers(expander_type(x, right))))
    return REG_NONE;
  Operand uses[] = {operand_use(base), operand_use(without_pointers(x, right))};
  return emit_cast(x, type, emit_value(x, G_PTR_ADD, pointer, uses, COUNT_OF(uses)));
}

Reg emit_binary(Expander *x, Opcode opcode, Thing left, Thing right) {
  if (right.kind == THING_NUMBER && right.number == (opcode == G_AND ? -1 : opcode == G_MUL))
    return thing_as_register(x, left, NO_TYPE);
  if (left.kind == THING_NUMBER && !left.number && (opcode == G_ADD || opcode == G_OR))
    return thing_as_register(x, right, NO_TYPE);
  if (opcode == G_SUB && right.kind == THING_NUMBER && left.kind == THING_REGISTER &&
      type_is_pointer(expander_type(x, uncast(x, left.reg))))
    return emit_binary(x, G_ADD, left, thing_number(-(UnsignedNumber)right.number));
  if (opcode == G_ADD && left.kind == THING_REGISTER) {
    right = thing_register(thing_as_register(x, right, as_integers(expander_type(x, left.reg))));
    Reg sum = emit_sum(x, left.reg, right.reg);
    if (sum)
      return sum;
  }
  return instr_reg(emit_generic(x, opcode, &NO_TYPE, 1, (Thing[]){left, right}, 2), 0);
}

Reg emit_natural(Expander *x, Reg reg) {
  Type source = expander_type(x, uncast(x, reg));
  bool is_richer = source.lanes || type_is_pointer(source);
  return is_richer && type_is_scalar(expander_type(x, reg)) ? uncast(x, reg) : reg;
}
