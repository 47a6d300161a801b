// Parses a target description's registers, subregister indices, classes, banks and masks.
#include "mir/target_reader.h"

#define SPACE(kind) (&reader->spaces[NAMES_##kind])

static uint32_t read_count(Reader *reader, const char *word, uint32_t least) {
  reader_expect(reader, word);
  uint32_t count = reader_number(reader, MOST_NUMBERED);
  if (count < least)
    reader_fail(reader, "this count includes number 0, so it is at least %u", least);
  return count;
}

// "counts" "regs" N "units" N "subregs" N "classes" N
void reader_counts(Reader *reader) {
  uint32_t regs = read_count(reader, "regs", 1);
  reader->units.limit = read_count(reader, "units", 0);
  SPACE(SUBREG)->limit = read_count(reader, "subregs", 1);
  SPACE(CLASS)->limit = read_count(reader, "classes", 0);
  SPACE(REG)->limit = regs;
  reader->regs = arena_array(&reader->arena, RegRecord, regs);
  reader->supers = arena_array(&reader->arena, Numbers, regs);
  reader->classes_of_reg = arena_array(&reader->arena, Numbers, regs);
  reader->classes = arena_array(&reader->arena, ClassRecord, SPACE(CLASS)->limit);
  reader_define(reader, SPACE(REG), STR("noreg"));
  reader_define(reader, SPACE(SUBREG), STR(""));
  vec_push(&reader->arena, &reader->subreg_lanes, {UINT32_MAX, UINT32_MAX});
}

// MIR writes the names of classes and banks in lower case.
static Str lower_case(Arena *arena, Str name) { return str_in_case(arena, name, false); }

static uint32_t define_counted(Reader *reader, Space *space, Str name) {
  if (space->names.count >= space->limit)
    reader_fail(reader, "'counts' leaves no room for another %s", space->noun);
  return reader_define(reader, space, name);
}

static uint32_t define_uncounted(Reader *reader, Space *space, Str name) {
  if (space->limit++ == MOST_NUMBERED)
    reader_fail(reader, "there is no room for another %s", space->noun);
  return reader_define(reader, space, name);
}

static Lanes read_lanes(Reader *reader) {
  uint64_t lanes = reader_number(reader, UINT64_MAX);
  return (Lanes){(uint32_t)lanes, (uint32_t)(lanes >> 32)};
}

// "subreg" NAME LANES
static void read_subreg(Reader *reader) {
  define_counted(reader, SPACE(SUBREG), reader_word(reader, "a name"));
  vec_push(&reader->arena, &reader->subreg_lanes, read_lanes(reader));
}

// "parts" NUMBER SUBREG... ":" DISTANCE...
static void read_parts(Reader *reader) {
  if (reader_number(reader, UINT32_MAX) != reader->parts.count)
    reader_fail(reader, "expected the next number, %u", reader->parts.count);
  Parts parts = {.indices = reader_stored_list(reader, SPACE(SUBREG))};
  reader_expect(reader, ":");
  while (reader_has_word(reader)) {
    Str word = reader_word(reader, "a distance");
    bool backwards = str_consume(&word, "-");
    uint32_t distance = reader_parse_number(reader, word, MOST_NUMBERED);
    vec_push(&reader->arena, &parts.distance_items, (uint16_t)(backwards ? -distance : distance));
  }
  if (parts.distance_items.count != reader->list.count)
    reader_fail(reader, "expected %u distances, one for each index", reader->list.count);
  parts.distances = reader_store_vec(reader, &parts.distance_items);
  vec_push(&reader->arena, &reader->parts, parts);
}

// The pattern with `step` added to each number that follows a '#'.
static Str expand_pattern(Reader *reader, Str pattern, uint32_t step, Buf *name) {
  name->size = 0;
  for (buf_str(name, str_cut(&pattern, '#')); pattern.size;) {
    Str piece = str_cut(&pattern, '#'), digits = str_cut_while(&piece, char_is_digit);
    buf_u64(name, reader_parse_number(reader, digits, UINT32_MAX) + step);
    buf_str(name, piece);
  }
  reader_spend(reader, name->size / 2);
  return buf_view(name);
}

static void add_as_super(Reader *reader, Reg reg, const Parts *parts) {
  vec_each (distance, &parts->distance_items) {
    uint16_t sub = (uint16_t)(reg + *distance);
    if (sub == REG_NONE || sub >= SPACE(REG)->limit)
      reader_fail(reader, "a part of this register is not a register");
    if (!reader_spend(reader, 1))
      return;
    vec_push(&reader->arena, &reader->supers[sub], (uint16_t)(reg - sub));
  }
}

// ("reg" NAME | "regs" PATTERN COUNT STRIDE) PARTS ["constant"] ":" UNIT...
static void read_regs(Reader *reader, bool is_run) {
  Str pattern = reader_word(reader, "a name");
  uint32_t count = is_run ? reader_number(reader, MOST_NUMBERED) : 1;
  uint32_t stride = is_run ? reader_number(reader, MOST_NUMBERED) : 0;
  uint32_t parts = reader_item(reader, &(Space){"list of parts", .limit = reader->parts.count});
  RegRecord record = {.constant = reader_accept(reader, "constant")};
  reader_expect(reader, ":");
  Numbers *units = &reader->list;
  reader_ascending_list(reader, &reader->units, units);
  uint32_t first_unit = units->count ? units->items[0] : 0;
  if (count && units->count && vec_last(units) + (count - 1) * stride >= reader->units.limit)
    reader_fail(reader, "this run has more units than 'counts' allows");
  vec_each (unit, units)
    *unit -= first_unit;
  record.unit_distances = reader_store_vec(reader, units);

  Buf name = {0};
  reader->word = pattern;
  for (uint32_t step = 0; step < count && !reader->failed; step++) {
    Reg reg = define_counted(reader, SPACE(REG), expand_pattern(reader, pattern, step, &name));
    record.first_unit = (uint16_t)(first_unit + step * stride);
    record.sub_indices = reader->parts.items[parts].indices;
    record.sub_distances = reader->parts.items[parts].distances;
    reader->regs[reg] = record;
    add_as_super(reader, reg, &reader->parts.items[parts]);
  }
  buf_free(&name);
}

// "class" NAME LANES ["allocatable"] ":" REG...
static void read_class(Reader *reader) {
  Str name = reader_word(reader, "a name");
  RegClass number = define_counted(reader, SPACE(CLASS), lower_case(&reader->arena, name));
  if (reader->failed)
    return;
  ClassRecord *record = &reader->classes[number];
  record->llvm_name = reader_store_text(reader, name);
  record->lanes = read_lanes(reader);
  record->allocatable = reader_accept(reader, "allocatable");
  reader_expect(reader, ":");
  reader_ascending_list(reader, SPACE(REG), &reader->list);
  record->members = reader_store_vec(reader, &reader->list);
  vec_each (member, &reader->list) {
    vec_push(&reader->arena, &reader->classes_of_reg[*member], number);
  }
}

// "subclasses" CLASS ":" CLASS...
static void read_subclasses(Reader *reader) {
  RegClass number = reader_item(reader, SPACE(CLASS));
  reader_expect(reader, ":");
  reader_list(reader, SPACE(CLASS), &reader->list);
  if (reader->failed)
    return;
  vec_push(&reader->arena, &reader->list, number);
  reader->classes[number].subclasses = reader_store_set(reader, SPACE(CLASS), &reader->list);
}

// CLASS..., each standing for its subclasses too
static ListRef read_families(Reader *reader) {
  uint32_t words[MOST_SET_WORDS], count = (SPACE(CLASS)->limit + 31) / 32;
  memset(words, 0, count * sizeof *words);
  reader_list(reader, SPACE(CLASS), &reader->list);
  for (uint32_t i = 0; i < reader->list.count && reader_spend(reader, count); i++) {
    RegClass number = reader->list.items[i];
    reg_set_add(words, number);
    blob_add_set((const void *)reader->blob->data, reader->classes[number].subclasses, words);
  }
  return reader_store(reader, words, count, sizeof *words);
}

// "part-of" CLASS {":" SUBREG... ":" CLASS...}
static void read_part_of(Reader *reader) {
  RegClass number = reader_item(reader, SPACE(CLASS));
  VEC(Wholes) wholes = {0};
  while (reader_accept(reader, ":")) {
    reader_list(reader, SPACE(SUBREG), &reader->other_list);
    reader_expect(reader, ":");
    ListRef classes = read_families(reader);
    if (wholes.count + reader->other_list.count > SPACE(SUBREG)->limit)
      reader_fail(reader, "an index is given twice");
    vec_each (index, &reader->other_list)
      vec_push(&reader->arena, &wholes, {*index, classes});
  }
  if (!reader->failed)
    reader->classes[number].wholes = reader_store_vec(reader, &wholes);
}

// "bank" NAME ":" CLASS...
static void read_bank(Reader *reader) {
  Str name = reader_word(reader, "a name");
  define_uncounted(reader, SPACE(BANK), lower_case(&reader->arena, name));
  BankRecord bank = {.llvm_name = reader_store_text(reader, name)};
  reader_expect(reader, ":");
  bank.classes = reader_stored_set(reader, SPACE(CLASS));
  vec_push(&reader->arena, &reader->banks, bank);
}

// "mask" NAME ":" REG...
static void read_mask(Reader *reader) {
  define_uncounted(reader, SPACE(MASK), reader_word(reader, "a name"));
  reader_expect(reader, ":");
  vec_push(&reader->arena, &reader->masks, reader_stored_set(reader, SPACE(REG)));
}

// "feature" NAME ":" REG... ":" REG...
static void read_feature(Reader *reader) {
  FeatureRecord feature = {.name = reader_store_text(reader, reader_word(reader, "a name"))};
  reader_expect(reader, ":");
  feature.reserved = reader_stored_set(reader, SPACE(REG));
  reader_expect(reader, ":");
  feature.released = reader_stored_set(reader, SPACE(REG));
  vec_push(&reader->arena, &reader->features, feature);
}

bool reader_register_statement(Reader *reader, Str keyword) {
  if (str_is(keyword, "subreg"))
    read_subreg(reader);
  else if (str_is(keyword, "parts"))
    read_parts(reader);
  else if (str_is(keyword, "reg") || str_is(keyword, "regs"))
    read_regs(reader, str_is(keyword, "regs"));
  else if (str_is(keyword, "class"))
    read_class(reader);
  else if (str_is(keyword, "subclasses"))
    read_subclasses(reader);
  else if (str_is(keyword, "part-of"))
    read_part_of(reader);
  else if (str_is(keyword, "bank"))
    read_bank(reader);
  else if (str_is(keyword, "mask"))
    read_mask(reader);
  else if (str_is(keyword, "feature"))
    read_feature(reader);
  else
    return false;
  return true;
}

static void check_complete(Reader *reader, const Space *space) {
  if (space->names.count != space->limit)
    reader_fail(reader, "%s %u is counted but not defined", space->noun, space->names.count);
}

void reader_finish_registers(Reader *reader) {
  check_complete(reader, SPACE(REG));
  check_complete(reader, SPACE(SUBREG));
  check_complete(reader, SPACE(CLASS));
  uint32_t reg_count = SPACE(REG)->limit, class_count = SPACE(CLASS)->limit;
  for (Reg reg = 0; reg < reg_count; reg++) {
    RegRecord *record = &reader->regs[reg];
    record->super_distances = reader_store_vec(reader, &reader->supers[reg]);
    record->classes = reader_store_vec(reader, &reader->classes_of_reg[reg]);
    vec_each (number, &reader->classes_of_reg[reg]) {
      record->allocatable |= reader->classes[*number].allocatable;
    }
  }
  for (RegClass number = 0; number < class_count && !reader->failed; number++)
    if (!reader->classes[number].subclasses)
      reader->classes[number].subclasses =
          reader_store_set(reader, SPACE(CLASS), &(Numbers){.items = &number, .count = 1});

  Description *description = &reader->description;
  description->reg_count = reg_count;
  description->unit_count = reader->units.limit;
  description->regs = reader_store(reader, reader->regs, reg_count, sizeof(RegRecord));
  description->classes = reader_store(reader, reader->classes, class_count, sizeof(ClassRecord));
  description->subreg_lanes = reader_store_vec(reader, &reader->subreg_lanes);
  description->banks = reader_store_vec(reader, &reader->banks);
  description->masks = reader_store_vec(reader, &reader->masks);
  description->features = reader_store_vec(reader, &reader->features);
}
