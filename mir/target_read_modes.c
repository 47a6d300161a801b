// Parses a target description's statements that define a mode or choose one.
#include "base/limits.h"
#include "mir/target_reader.h"

#define SPACE(kind) (&reader->spaces[NAMES_##kind])

static const char *const fact_keywords[FACT_COUNT] = {"class-bits",  "class-types", "legal-super",
                                                      "with-subreg", "subreg-bits", "subreg-offset",
                                                      "bank-bits",   "slot"};
static const char *const layer_keywords[RESERVED_KIND_COUNT] = {
    "reserved-always", "reserved-plain", "reserved-with-frame", "reserved-ever"};

static const Space *subjects_of(const Reader *reader, Fact fact) {
  switch (fact) {
  case FACT_SUBREG_BITS:
  case FACT_SUBREG_OFFSET: return SPACE(SUBREG);
  case FACT_BANK_BITS: return SPACE(BANK);
  case FACT_SLOT: return &reader->slots;
  default: return SPACE(CLASS);
  }
}

static void store_mode(Reader *reader) {
  if (reader->targets.count == 0 || !reader_spend(reader, reader->slot_uses.count))
    return;
  Target *mode = &vec_last(&reader->targets);
  for (Fact fact = 0; fact < FACT_COUNT; fact++)
    mode->facts[fact] = reader_store_vec(reader, &reader->facts[fact]);
  vec_each (use, &reader->slot_uses) {
    uint32_t reg_class = reader->facts[FACT_SLOT].items[use->slot];
    reader->operands.items[use->operand].reg_class = (RegClass)(reg_class - 1);
  }
  mode->operands = reader_store_vec(reader, &reader->operands);
}

// "mode" NAME ["like" MODE]
static void read_mode(Reader *reader) {
  store_mode(reader);
  Str name = reader_word(reader, "a name");
  reader_define(reader, &reader->modes, name);
  Target mode = {.stack_alignment = 1,
                 .function_alignment = 1,
                 .call_frame_setup = TARGET_NO_OPCODE,
                 .call_frame_destroy = TARGET_NO_OPCODE};
  if (reader_accept(reader, "like")) {
    uint32_t model = reader_item(reader, &reader->modes);
    mode = reader->failed ? mode : reader->targets.items[model];
  }
  mode.name = reader_store_text(reader, name);
  const Description *blob = (const void *)reader->blob->data;
  for (Fact fact = 0; fact < FACT_COUNT; fact++) {
    Words *values = &reader->facts[fact];
    values->count = 0;
    vec_resize(&reader->arena, values, subjects_of(reader, fact)->limit);
    if (mode.facts[fact])
      memcpy(values->items, blob_words(blob, mode.facts[fact]), values->count * sizeof(uint32_t));
  }
  vec_push(&reader->arena, &reader->targets, mode);
  vec_push(&reader->arena, &reader->switches, {0});
  if (reader->modes.limit++ == MOST_NUMBERED)
    reader_fail(reader, "there is no room for another mode");
}

// {"untyped" | [["nx"] "v" LANES] "s" BITS}
static ListRef read_types(Reader *reader) {
  VEC(TypeRecord) types = {0};
  while (reader_has_word(reader) && reader_spend(reader, sizeof(TypeRecord))) {
    Str bits = reader_word(reader, "a type");
    TypeRecord type = {0};
    if (!str_is(bits, "untyped")) {
      Str lanes = str_cut(&bits, 's');
      type.scalable = str_consume(&lanes, "nxv");
      if (type.scalable || str_consume(&lanes, "v"))
        type.lanes = reader_parse_number(reader, lanes, UINT32_MAX);
      else if (lanes.size)
        reader_fail(reader, "expected a type, such as s32, v4s32, nxv4s32 or untyped");
      type.element_bits = reader_parse_number(reader, bits, UINT32_MAX);
    }
    vec_push(&reader->arena, &types, type);
  }
  return reader_store_vec(reader, &types);
}

static void set_entry(Reader *reader, Numbers *table, uint32_t key, uint32_t value) {
  if (key >= table->count)
    vec_resize(&reader->arena, table, key + 1);
  table->items[key] = (uint16_t)value;
}

// [("self" | CLASS) SUBREG... {":" ("self" | CLASS) SUBREG...}]
static ListRef read_subclass_row(Reader *reader) {
  Numbers row = {0};
  for (bool more = reader_has_word(reader); more; more = reader_accept(reader, ":")) {
    uint32_t result =
        reader_accept(reader, "self") ? CLASS_SELF : reader_item(reader, SPACE(CLASS)) + 1;
    reader_list(reader, SPACE(SUBREG), &reader->list);
    vec_each (index, &reader->list)
      set_entry(reader, &row, *index, result);
  }
  return reader_store_vec(reader, &row);
}

static uint32_t read_fact_value(Reader *reader, Fact fact) {
  switch (fact) {
  case FACT_CLASS_TYPES: return read_types(reader);
  case FACT_WITH_SUBREG: return read_subclass_row(reader);
  case FACT_LEGAL_SUPER:
  case FACT_SLOT: return reader_has_word(reader) ? reader_item(reader, SPACE(CLASS)) + 1 : 0;
  default: return reader_number(reader, UINT32_MAX);
  }
}

// KEYWORD SUBJECT... ":" VALUE
static void read_fact(Reader *reader, Fact fact) {
  reader_list(reader, subjects_of(reader, fact), &reader->other_list);
  reader_expect(reader, ":");
  uint32_t value = read_fact_value(reader, fact);
  vec_each (subject, &reader->other_list)
    reader->facts[fact].items[*subject] = value;
}

// ("to-dwarf" | "from-dwarf") REG... ":" NUMBER...
static ListRef read_dwarf(Reader *reader, bool by_number) {
  Numbers *regs = &reader->list, *numbers = &reader->other_list, table = {0};
  reader_list(reader, SPACE(REG), regs);
  reader_expect(reader, ":");
  reader_list(reader, &reader->dwarf_numbers, numbers);
  if (numbers->count != regs->count)
    reader_fail(reader, "expected %u numbers, one for each register", regs->count);
  for (uint32_t i = 0; i < regs->count && !reader->failed; i++) {
    if (by_number)
      set_entry(reader, &table, numbers->items[i], regs->items[i]);
    else
      set_entry(reader, &table, regs->items[i], numbers->items[i] + 1U);
  }
  return reader_store_vec(reader, &table);
}

static uint32_t parse_pointer_bits(Reader *reader, Str text) {
  uint32_t bits = reader_parse_number(reader, text, LIMIT_INTEGER_BITS);
  if (bits == 0)
    reader_fail(reader, "a pointer has at least one bit");
  return bits;
}

// "p" [LETTER...] [SPACE] ["(" NAME ")"] ":" BITS ":" ALIGN [":" PREFERRED [":" INDEX-BITS]]
static PointerRecord parse_pointer(Reader *reader, Str fields) {
  Str head = str_cut(&fields, ':');
  Str space = str_cut(&head, '(');
  str_cut_while(&space, char_is_letter);
  PointerRecord pointer = {0};
  pointer.space = space.size ? reader_parse_number(reader, space, UINT32_MAX) : 0;
  pointer.bits = parse_pointer_bits(reader, str_cut(&fields, ':'));
  str_cut(&fields, ':');
  str_cut(&fields, ':');
  pointer.index_bits = fields.size ? parse_pointer_bits(reader, fields) : pointer.bits;
  return pointer;
}

// "data-layout" TEXT
static void read_data_layout(Reader *reader, Target *mode) {
  Str layout = reader_word(reader, "a data layout");
  VEC(PointerRecord) pointers = {0};
  mode->data_layout = reader_store_text(reader, layout);
  mode->big_endian = false;
  while (layout.size && !reader->failed) {
    Str part = str_cut(&layout, '-');
    mode->big_endian |= str_is(part, "E");
    if (str_starts_with(part, "p"))
      vec_push(&reader->arena, &pointers, parse_pointer(reader, part));
  }
  mode->pointers = reader_store_vec(reader, &pointers);
}

static uint32_t read_alignment(Reader *reader) {
  uint32_t bytes = reader_number(reader, UINT32_MAX);
  if (__builtin_popcount(bytes) != 1)
    reader_fail(reader, "an alignment is a power of two");
  return bytes;
}

static uint32_t read_optional_opcode(Reader *reader) {
  return reader_has_word(reader) ? reader_item(reader, SPACE(OPCODE)) : TARGET_NO_OPCODE;
}

static ListRef read_texts(Reader *reader) {
  Words texts = {0};
  while (reader_has_word(reader))
    vec_push(&reader->arena, &texts, reader_store_text(reader, reader_word(reader, "a name")));
  return reader_store_vec(reader, &texts);
}

static bool read_setting(Reader *reader, Str keyword, Target *mode) {
  if (str_is(keyword, "data-layout"))
    read_data_layout(reader, mode);
  else if (str_is(keyword, "stack-alignment"))
    mode->stack_alignment = read_alignment(reader);
  else if (str_is(keyword, "function-alignment"))
    mode->function_alignment = read_alignment(reader);
  else if (str_is(keyword, "stack-pointer"))
    mode->stack_pointer = reader_item(reader, SPACE(REG));
  else if (str_is(keyword, "frame-pointer"))
    mode->frame_pointer = reader_item(reader, SPACE(REG));
  else if (str_is(keyword, "call-frame-setup"))
    mode->call_frame_setup = read_optional_opcode(reader);
  else if (str_is(keyword, "call-frame-destroy"))
    mode->call_frame_destroy = read_optional_opcode(reader);
  else if (str_is(keyword, "callee-saved"))
    mode->callee_saved = reader_stored_list(reader, SPACE(REG));
  else if (str_is(keyword, "has"))
    mode->features = read_texts(reader);
  else if (str_is(keyword, "to-dwarf"))
    mode->to_dwarf = read_dwarf(reader, false);
  else if (str_is(keyword, "from-dwarf"))
    mode->from_dwarf = read_dwarf(reader, true);
  else
    return false;
  return true;
}

// "triple" MODE ":" ARCHITECTURE... ":" SYSTEM...
static void read_triple(Reader *reader) {
  TripleRecord triple = {.mode = reader_item(reader, &reader->modes)};
  reader_expect(reader, ":");
  triple.architectures = read_texts(reader);
  reader_expect(reader, ":");
  triple.systems = read_texts(reader);
  vec_push(&reader->arena, &reader->triples, triple);
}

// "switch" MODE MODE ":" NAME...
static void read_switch(Reader *reader) {
  uint32_t from = reader_item(reader, &reader->modes);
  uint32_t to = reader_item(reader, &reader->modes);
  reader_expect(reader, ":");
  while (reader_has_word(reader))
    vec_push(&reader->arena, &reader->switches.items[from],
             {reader_store_text(reader, reader_word(reader, "a name")), to});
}

static bool read_table(Reader *reader, Str keyword, Target *mode) {
  for (Fact fact = 0; fact < FACT_COUNT; fact++) {
    if (str_is(keyword, fact_keywords[fact])) {
      read_fact(reader, fact);
      return true;
    }
  }
  for (int layer = 0; layer < RESERVED_KIND_COUNT; layer++) {
    if (str_is(keyword, layer_keywords[layer])) {
      mode->reserved[layer] = reader_stored_set(reader, SPACE(REG));
      return true;
    }
  }
  return false;
}

bool reader_mode_statement(Reader *reader, Str keyword) {
  if (str_is(keyword, "mode"))
    read_mode(reader);
  else if (reader->targets.count == 0)
    return false;
  else if (str_is(keyword, "triple"))
    read_triple(reader);
  else if (str_is(keyword, "switch"))
    read_switch(reader);
  else
    return read_setting(reader, keyword, &vec_last(&reader->targets)) ||
           read_table(reader, keyword, &vec_last(&reader->targets));
  return true;
}

void reader_finish_modes(Reader *reader) {
  if (reader->targets.count == 0)
    reader_fail(reader, "a description needs at least one mode");
  store_mode(reader);
  reader->description.triples = reader_store_vec(reader, &reader->triples);
  for (uint32_t i = 0; i < reader->targets.count; i++)
    reader->targets.items[i].switches = reader_store_vec(reader, &reader->switches.items[i]);
  // Each mode holds its own offset, so these are appended without looking for an equal list.
  Buf *blob = reader->blob;
  reader->description.modes = (ListRef)blob->size;
  buf_str(blob, (Str){(const char *)&reader->targets.count, sizeof(uint32_t)});
  vec_each (mode, &reader->targets) {
    mode->offset = (uint32_t)blob->size;
    buf_str(blob, (Str){(const char *)mode, sizeof *mode});
  }
}
