// Parses a target description's statements on instructions, named values and intrinsics.
#include "mir/target_reader.h"

enum { MOST_OPERANDS = UINT16_MAX, LAST_TYPE_INDEX = 5 };

#define SPELLING(name, spelling) spelling,
static const char *const instr_properties[] = {DESC_PROPERTIES(SPELLING)};
static const char *const intrinsic_properties[] = {INTRINSIC_PROPERTIES(SPELLING)};

static uint32_t properties_from_table(Opcode opcode) {
  static const uint32_t pairs[][2] = {
      {OPCODE_COMMUTATIVE, DESC_COMMUTABLE},
      {OPCODE_MAY_LOAD, DESC_MAY_LOAD},
      {OPCODE_MAY_STORE, DESC_MAY_STORE},
      {OPCODE_SIDE_EFFECTS, DESC_SIDE_EFFECTS},
      {OPCODE_TERMINATOR, DESC_TERMINATOR},
      {OPCODE_BRANCH, DESC_BRANCH},
      {OPCODE_INDIRECT_BRANCH, DESC_INDIRECT_BRANCH},
      {OPCODE_BARRIER, DESC_BARRIER},
      {OPCODE_CALL, DESC_CALL},
      {OPCODE_RETURN, DESC_RETURN},
      {OPCODE_CONVERGENT, DESC_CONVERGENT},
      {OPCODE_MAY_RAISE_FP_EXCEPTION, DESC_FP_EXCEPTION},
      {OPCODE_META, DESC_META},
  };
  uint32_t properties = DESC_PSEUDO;
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    properties |= opcode_has(opcode, pairs[i][0]) ? pairs[i][1] : 0;
  properties |= opcode_is_generic(opcode) ? DESC_GENERIC : 0;
  return properties | (opcode_info(opcode)->variadic != VARIADIC_NONE ? DESC_VARIADIC : 0);
}

static OperandDesc operand_from_table(Opcode opcode, unsigned index) {
  const Slot *slot = &opcode_info(opcode)->slots[index];
  OperandDesc operand = {.reg_class = REG_CLASS_NONE,
                         .tied_to = index == 1 && opcode_has(opcode, OPCODE_TIED) ? 0 : -1};
  if (slot->kind == SLOT_REGISTER && slot->type_index != SLOT_UNTYPED) {
    operand.kind = DESC_OPERAND_GENERIC_TYPE;
    operand.type_index = slot->type_index;
  } else if (slot->kind == SLOT_IMMEDIATE) {
    operand.kind =
        opcode_is_generic(opcode) ? DESC_OPERAND_GENERIC_IMMEDIATE : DESC_OPERAND_IMMEDIATE;
  }
  return operand;
}

static uint32_t add_shape(Reader *reader, ShapeRecord shape) {
  vec_push(&reader->arena, &reader->shapes, shape);
  return reader->shapes.count - 1;
}

// Every target-independent opcode starts out with a descriptor made from the opcode table. It
// keeps that if it is newer than the LLVM which the description came from.
void reader_start_instructions(Reader *reader) {
  for (Opcode opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++) {
    const OpcodeInfo *info = opcode_info(opcode);
    reader_define(reader, &reader->spaces[NAMES_OPCODE], str_from(info->name));
    ShapeRecord shape = {.properties = properties_from_table(opcode),
                         .first_operand = reader->operands.count,
                         .operand_count = info->slot_count,
                         .def_count = info->def_count};
    vec_push(&reader->arena, &reader->opcode_shapes, add_shape(reader, shape));
    for (unsigned i = 0; i < info->slot_count; i++)
      vec_push(&reader->arena, &reader->operands, operand_from_table(opcode, i));
  }
  reader_define(reader, &reader->spaces[NAMES_INTRINSIC], STR(""));
  vec_push(&reader->arena, &reader->intrinsic_properties, 0);
}

// PROPERTY... ":"
static uint32_t read_properties(Reader *reader, const char *const *spellings, size_t count) {
  uint32_t properties = 0;
  while (reader_has_word(reader))
    properties |= 1U << reader_choice(reader, "a property", spellings, count);
  reader_expect(reader, ":");
  return properties;
}

// "behaviour" NUMBER PROPERTY... ":" REG... ":" REG...
static void read_behaviour(Reader *reader) {
  if (reader_number(reader, UINT32_MAX) != reader->behaviours.count)
    reader_fail(reader, "expected the next number, %u", reader->behaviours.count);
  ShapeRecord shape = {0};
  shape.properties = read_properties(reader, instr_properties, COUNT_OF(instr_properties));
  shape.implicit_defs = reader_stored_list(reader, &reader->spaces[NAMES_REG]);
  reader_expect(reader, ":");
  shape.implicit_uses = reader_stored_list(reader, &reader->spaces[NAMES_REG]);
  vec_push(&reader->arena, &reader->behaviours, shape);
}

static void parse_operand_kind(Reader *reader, Str text, OperandDesc *operand) {
  static const char *const kinds[] = {
      [DESC_OPERAND_UNKNOWN] = "any",       [DESC_OPERAND_IMMEDIATE] = "imm",
      [DESC_OPERAND_REGISTER] = "reg",      [DESC_OPERAND_MEMORY] = "mem",
      [DESC_OPERAND_PC_RELATIVE] = "pcrel", [DESC_OPERAND_GENERIC_IMMEDIATE] = "untyped-imm",
      [DESC_OPERAND_TARGET] = "own"};
  if (str_consume(&text, "type")) {
    operand->kind = DESC_OPERAND_GENERIC_TYPE;
    operand->type_index = reader_parse_number(reader, text, LAST_TYPE_INDEX);
    return;
  }
  while (operand->kind < COUNT_OF(kinds) &&
         !(kinds[operand->kind] && str_is(text, kinds[operand->kind])))
    operand->kind++;
  if (operand->kind == COUNT_OF(kinds))
    reader_fail(reader, "unknown kind of operand");
}

static void parse_operand_option(Reader *reader, Str text, uint32_t index, OperandDesc *operand) {
  if (str_consume(&text, "tied")) {
    operand->tied_to = (int8_t)reader_parse_number(reader, text, INT8_MAX);
    if ((uint32_t)operand->tied_to >= index)
      reader_fail(reader, "an operand can only be tied to an earlier one");
  } else if (str_is(text, "early")) {
    operand->early_clobber = true;
  } else if (str_is(text, "optional")) {
    operand->optional_def = true;
  } else if (str_is(text, "predicate")) {
    operand->predicate = true;
  } else if (str_is(text, "element-width")) {
    operand->comment = DESC_COMMENT_ELEMENT_WIDTH;
  } else if (str_is(text, "vector-policy")) {
    operand->comment = DESC_COMMENT_VECTOR_POLICY;
  } else if (str_is(text, "vector-type")) {
    operand->comment = DESC_COMMENT_VECTOR_TYPE;
  } else {
    reader_fail(reader, "unknown option of an operand");
  }
}

// KIND ["=" (CLASS | "@" SLOT)] {"," OPTION}
static void read_operand(Reader *reader, uint32_t index) {
  Str options = reader_word(reader, "an operand");
  Str reg_class = str_cut(&options, ',');
  OperandDesc operand = {.reg_class = REG_CLASS_NONE, .tied_to = -1};
  parse_operand_kind(reader, str_cut(&reg_class, '='), &operand);
  if (str_consume(&reg_class, "@")) {
    uint32_t slot = reader_parse_number(reader, reg_class, MOST_NUMBERED - 1);
    reader->slots.limit = MAX(reader->slots.limit, slot + 1);
    vec_push(&reader->arena, &reader->slot_uses, {reader->operands.count, slot});
  } else if (reg_class.size) {
    operand.reg_class = reader_parse_item(reader, &reader->spaces[NAMES_CLASS], reg_class);
  }
  while (options.size)
    parse_operand_option(reader, str_cut(&options, ','), index, &operand);
  vec_push(&reader->arena, &reader->operands, operand);
}

// "operands" DEFS ":" OPERAND...
static void read_operands(Reader *reader) {
  ShapeRecord *list = &reader->operand_list;
  *list = (ShapeRecord){.first_operand = reader->operands.count};
  list->def_count = reader_number(reader, MOST_OPERANDS);
  reader_expect(reader, ":");
  while (reader_has_word(reader) && list->operand_count < MOST_OPERANDS &&
         reader_spend(reader, sizeof(OperandDesc)))
    read_operand(reader, list->operand_count++);
  if (list->def_count > list->operand_count)
    reader_fail(reader, "there are more defs than operands");
}

typedef void NameVisitor(Reader *reader, Str name, uint32_t value);

// {NAME | PREFIX "{" SUFFIX {"," SUFFIX} "}"}
static void read_names(Reader *reader, NameVisitor *visit, uint32_t value) {
  Buf name = {0};
  while (reader_has_word(reader)) {
    Str suffixes = reader_word(reader, "a name");
    Str prefix = str_cut(&suffixes, '{');
    if (prefix.size < reader->word.size && !str_ends_with(suffixes, "}"))
      reader_fail(reader, "this '{' is not closed");
    do { // the '}' stays in `suffixes` until the last one, which may be empty
      Str suffix = str_cut(&suffixes, ',');
      name.size = 0;
      buf_str(&name, prefix);
      buf_str(&name, suffixes.size ? suffix : str_take(suffix, suffix.size - 1));
      if (reader_spend(reader, name.size / sizeof(uint32_t)))
        visit(reader, buf_view(&name), value);
    } while (suffixes.size && !reader->failed);
  }
  buf_free(&name);
}

static uint32_t with_info(Reader *reader, Str name, ShapeRecord shape) {
  const uint32_t harmless = DESC_GENERIC | DESC_PSEUDO | DESC_COMMUTABLE | DESC_FP_EXCEPTION;
  OpcodeInfo info;
  memset(&info, 0, sizeof info); // its padding is stored too
  info.flags = FLAGS_FAST_MATH | FLAGS_POISON;
  memcpy(info.name, name.data, MIN(name.size, sizeof info.name - 1));
  if (!(shape.properties & ~harmless) && !shape.implicit_defs && !shape.implicit_uses &&
      shape.operand_count <= OPCODE_MAX_SLOTS) {
    info.slot_count = shape.operand_count;
    info.def_count = shape.def_count;
  }
  for (uint32_t i = 0; i < info.slot_count; i++) {
    const OperandDesc *operand = &reader->operands.items[shape.first_operand + i];
    if (operand->kind == DESC_OPERAND_GENERIC_TYPE && operand->type_index < OPCODE_MAX_TYPES)
      info.slots[i] = (Slot){SLOT_REGISTER, operand->type_index, "operand"};
    else
      info.slots[i] = (Slot){i < info.def_count ? SLOT_ANY : SLOT_REGISTER_OR_IMMEDIATE,
                             SLOT_UNTYPED, "operand"};
  }
  shape.info = reader_store(reader, &info, 1, sizeof info);
  return add_shape(reader, shape);
}

// A target's rules know its opcodes and intrinsics by their numbers.
static void note_numbered_name(Reader *reader, Str name) {
  uint32_t *hash = &reader->description.opcodes_hash;
  *hash = (uint32_t)hash_combine(*hash, str_hash(name));
}

static void add_own_opcode(Reader *reader, Str name, uint32_t shape) {
  note_numbered_name(reader, name);
  if (str_starts_with(name, "G_") && reader_spend(reader, sizeof(OpcodeInfo)))
    shape = with_info(reader, name, reader->shapes.items[shape]);
  reader_define(reader, &reader->spaces[NAMES_OPCODE], name);
  vec_push(&reader->arena, &reader->opcode_shapes, shape);
}

// One that the opcode table lacks, from a newer LLVM, is taken as the target's own.
static void add_common_opcode(Reader *reader, Str name, uint32_t shape) {
  Opcode opcode;
  if (opcode_find(name.data, name.size, &opcode))
    reader->opcode_shapes.items[opcode] = shape;
  else
    add_own_opcode(reader, name, shape);
}

// ("common" | "instrs") BEHAVIOUR NAMES
static void read_instrs(Reader *reader, NameVisitor *add) {
  uint32_t number = reader_item(reader, &(Space){"behaviour", .limit = reader->behaviours.count});
  if (!reader_spend(reader, sizeof(ShapeRecord)))
    return;
  ShapeRecord shape = reader->behaviours.items[number];
  shape.first_operand = reader->operand_list.first_operand;
  shape.operand_count = reader->operand_list.operand_count;
  shape.def_count = reader->operand_list.def_count;
  read_names(reader, add, add_shape(reader, shape));
}

static void add_intrinsic(Reader *reader, Str name, uint32_t properties) {
  note_numbered_name(reader, name);
  reader_define(reader, &reader->spaces[NAMES_INTRINSIC], name);
  vec_push(&reader->arena, &reader->intrinsic_properties, properties);
}

// "value" KIND NAME NUMBER
static void read_value(Reader *reader) {
  static const char *const kinds[TARGET_VALUE_KIND_COUNT] = {"direct-flag", "bitmask-flag",
                                                             "memory-flag", "index", "vreg-flag"};
  uint32_t kind = reader_choice(reader, "a kind of value", kinds, COUNT_OF(kinds));
  ValueRecord record = {.name = reader_store_text(reader, reader_word(reader, "a name"))};
  record.value = reader_number(reader, UINT32_MAX);
  vec_push(&reader->arena, &reader->values[kind], record);
}

bool reader_instruction_statement(Reader *reader, Str keyword) {
  if (str_is(keyword, "behaviour"))
    read_behaviour(reader);
  else if (str_is(keyword, "operands"))
    read_operands(reader);
  else if (str_is(keyword, "common"))
    read_instrs(reader, add_common_opcode);
  else if (str_is(keyword, "instrs"))
    read_instrs(reader, add_own_opcode);
  else if (str_is(keyword, "value"))
    read_value(reader);
  else if (str_is(keyword, "direct-flag-mask"))
    reader->description.direct_flag_mask = reader_number(reader, UINT32_MAX);
  else if (str_is(keyword, "intrinsics"))
    read_names(reader, add_intrinsic,
               read_properties(reader, intrinsic_properties, COUNT_OF(intrinsic_properties)));
  else
    return false;
  return true;
}

void reader_finish_instructions(Reader *reader) {
  Description *description = &reader->description;
  reader->spaces[NAMES_OPCODE].limit = reader->opcode_shapes.count;
  description->shapes = reader_store_vec(reader, &reader->shapes);
  description->opcode_shapes = reader_store_vec(reader, &reader->opcode_shapes);
  description->intrinsic_properties = reader_store_vec(reader, &reader->intrinsic_properties);
  for (int kind = 0; kind < TARGET_VALUE_KIND_COUNT; kind++)
    description->values[kind] = reader_store_vec(reader, &reader->values[kind]);
}
