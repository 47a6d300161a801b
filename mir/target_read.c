// Turns the text of a description into a blob.
//
//   "mirlab-target" VERSION   "name" NAME   "counts" ...   DEFINITION...   MODE...   "end"
#include "base/limits.h"
#include "mir/target_reader.h"

enum { FORMAT_VERSION = 1 };

static void start_statement(Reader *reader, const char *keyword) {
  reader_end_statement(reader);
  reader_next_statement(reader);
  reader_expect(reader, keyword);
}

static void read_heading(Reader *reader, const Target *(*namesake)(Str)) {
  reader_next_statement(reader);
  reader_expect(reader, "mirlab-target");
  if (reader_number(reader, UINT32_MAX) != FORMAT_VERSION)
    reader_fail(reader,
                "this mirlab reads version %d of the format; generate the description again",
                FORMAT_VERSION);
  start_statement(reader, "name");
  reader->description.name = reader_store_text(reader, reader_word(reader, "a name"));
  reader->description.opcodes_hash = (uint32_t)str_hash(reader->word);
  const Target *base = namesake ? namesake(reader->word) : NULL;
  for (Convention each = 0; base && each < CONVENTION_COUNT; each++)
    reader->description.conventions[each] =
        (ValueRecord){reader_store_text(reader, target_convention_names(base, each)),
                      target_convention(base, each)};
  start_statement(reader, "counts");
  reader_counts(reader);
}

// The closing "end" tells a whole file from one that was cut short.
static Str next_keyword(Reader *reader) {
  reader_end_statement(reader);
  if (!reader_next_statement(reader))
    reader_fail(reader, "the description stops here, before its 'end'");
  return reader_word(reader, "a keyword");
}

static bool is_abi_setting(Str word) {
  Str key = str_before(word, "="), kind = key;
  while (kind.size && char_is_digit(kind.data[kind.size - 1]))
    kind.size--;
  return key.size < word.size &&
         str_is_among(
             kind,
             kind.size < key.size
                 ? "int float int-result float-result"
                 : "modes target-abi features masks returned-masks symbol-flags long-double rules");
}

static bool read_convention(Reader *reader, Str keyword) {
  static const char *const booleans[] = BOOLEAN_CONTENTS_NAMES;
  static const struct {
    char keyword[28];
    enum { NOTHING, NUMBER, BOOLEANS, NAMES, ABI_SETTINGS } follows;
  } forms[] = {
#define CONVENTION(name, keyword, kind) {keyword, kind},
#include "mir/conventions.def"
  };
  Convention found = 0;
  while (!str_is(keyword, forms[found].keyword))
    if (++found == CONVENTION_COUNT)
      return false;
  ValueRecord *record = &reader->description.conventions[found];
  record->value = forms[found].follows == NUMBER ? reader_number(reader, LIMIT_INTEGER_BITS)
                  : forms[found].follows == BOOLEANS
                      ? reader_choice(reader, "a kind of boolean", booleans, COUNT_OF(booleans))
                      : 1;
  Buf names = {0};
  while (forms[found].follows >= NAMES && reader_has_word(reader)) {
    Str name = str_copy(&reader->arena, reader_word(reader, "a name"));
    if (forms[found].follows == ABI_SETTINGS && !is_abi_setting(name))
      reader_fail(reader, "expected KEY=VALUE, with a key of libcall-abis");
    buf_format(&names, "%s%s", names.size ? " " : "", name.data);
  }
  record->name = reader_store_text(reader, buf_finish(&names, &reader->arena));
  return true;
}

static void read_statements(Reader *reader) {
  Str keyword = next_keyword(reader);
  while (reader_register_statement(reader, keyword) ||
         reader_instruction_statement(reader, keyword) || read_convention(reader, keyword))
    keyword = next_keyword(reader);
  if (!str_is(keyword, "mode") && !str_is(keyword, "end"))
    reader_fail(reader, "expected a definition or 'mode'");
  if (reader->failed)
    return;
  reader_finish_registers(reader);
  reader_finish_instructions(reader);
  while (!reader->failed && reader_mode_statement(reader, keyword))
    keyword = next_keyword(reader);
  if (!str_is(keyword, "end"))
    reader_fail(reader, "expected a statement of a mode, or 'end'");
  reader_finish_modes(reader);
  if (reader_next_statement(reader)) {
    reader->word.data = reader->at;
    reader_fail(reader, "nothing may follow 'end'");
  }
}

static NameTable store_names(Reader *reader, const Space *space) {
  uint32_t count = space->names.count, slot_count = 1;
  while (slot_count < 2 * count)
    slot_count *= 2;
  uint32_t *slots = arena_array(&reader->arena, uint32_t, slot_count);
  TextRef *names = arena_array(&reader->arena, TextRef, count);
  for (uint32_t number = 0; number < count; number++) {
    Str name = space->names.items[number];
    names[number] = reader_store_text(reader, name);
    uint32_t slot = str_hash(name) & (slot_count - 1);
    while (slots[slot])
      slot = (slot + 1) & (slot_count - 1);
    slots[slot] = number + 1;
  }
  NameTable table = {.names = reader_store(reader, names, count, sizeof *names)};
  table.slots = reader_store(reader, slots, slot_count, sizeof *slots);
  return table;
}

bool target_build(const Source *source, const Target *(*namesake)(Str), Buf *blob, Diags *diags) {
  Reader reader = {
      .source = source,
      .diags = diags,
      .at = source->text.data,
      .end = str_end(source->text),
      .word = str_take(source->text, 0),
      .blob = blob,
      .spaces = {[NAMES_REG].noun = "register",
                 [NAMES_SUBREG].noun = "subregister index",
                 [NAMES_CLASS].noun = "class",
                 [NAMES_BANK].noun = "bank",
                 [NAMES_MASK].noun = "mask",
                 [NAMES_OPCODE].noun = "opcode",
                 [NAMES_INTRINSIC].noun = "intrinsic"},
      .units.noun = "register unit",
      .slots.noun = "slot",
      .modes.noun = "mode",
      .dwarf_numbers = {.noun = "DWARF number", .limit = UINT16_MAX},
  };
  buf_repeat(blob, '\0', sizeof(Description));
  reader_start_instructions(&reader);
  read_heading(&reader, namesake);
  read_statements(&reader);
  for (NameKind kind = 0; kind < NAMES_KIND_COUNT && !reader.failed; kind++)
    reader.description.tables[kind] = store_names(&reader, &reader.spaces[kind]);
  memcpy(blob->data, &reader.description, sizeof(Description));
  arena_free(&reader.arena);
  return !reader.failed;
}
