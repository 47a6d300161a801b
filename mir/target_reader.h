// The state of reading a description (docs/targets.md). Private to mir/target_read*.c.
//
// The first error sets `failed`. From then on every statement looks finished, lists are empty and
// numbers are 0, so a function need only test `failed` before it uses a number as an index.
#pragma once

#include "base/map.h"
#include "mir/target_blob.h"

// Registers, units, indices and classes are numbered in 16 bits, less the marks for none and self.
enum { MOST_NUMBERED = 0xfffe, MOST_SET_WORDS = (MOST_NUMBERED + 31) / 32 };

typedef VEC(uint16_t) Numbers;
typedef VEC(uint32_t) Words;

// One kind of thing that statements refer to, by name or by number.
typedef struct {
  const char *noun;
  uint32_t limit; // numbers are below this
  Map numbers;
  VEC(Str) names;
} Space;

typedef struct {
  ListRef indices, distances;
  Numbers distance_items;
} Parts;

typedef struct {
  uint32_t operand, slot;
} SlotUse;

typedef VEC(ValueRecord) Values;

typedef struct {
  const Source *source;
  Diags *diags;
  bool failed;
  const char *at, *end;
  Str word;      // the last one taken, where errors point
  uint64_t work; // ranges and runs let a short text ask for much, so it is counted

  Arena arena;
  Buf *blob;
  Map stored;
  Description description;
  Space spaces[NAMES_KIND_COUNT], units, slots, modes, dwarf_numbers;
  Numbers list, other_list; // for the statement being read

  VEC(Parts) parts;
  RegRecord *regs;
  Numbers *supers, *classes_of_reg;
  ClassRecord *classes;
  VEC(Lanes) subreg_lanes;
  VEC(BankRecord) banks;
  Words masks;

  VEC(ShapeRecord) behaviours, shapes;
  ShapeRecord operand_list; // as the last `operands` statement set it
  VEC(OperandDesc) operands;
  VEC(SlotUse) slot_uses;
  Words opcode_shapes, intrinsic_properties;
  Values values[TARGET_VALUE_KIND_COUNT];
  VEC(FeatureRecord) features;

  VEC(Target) targets; // the last is being read
  VEC(Values) switches;
  Words facts[FACT_COUNT];
  VEC(TripleRecord) triples;
} Reader;

// ---- Words and lists: target_read_words.c ----

void reader_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2);
// Counts work; false, with an error, past the limit.
bool reader_spend(Reader *reader, uint64_t work);

// Moves to the next statement; false at the end of the text.
bool reader_next_statement(Reader *reader);
// Whether a word other than ':' follows in this statement.
bool reader_has_word(Reader *reader);
Str reader_word(Reader *reader, const char *expected);
bool reader_accept(Reader *reader, const char *word);
void reader_expect(Reader *reader, const char *word);
void reader_end_statement(Reader *reader);

// Decimal, or hexadecimal after "0x". The `parse` forms take a piece of the last word.
uint64_t reader_parse_number(Reader *reader, Str text, uint64_t most);
uint64_t reader_number(Reader *reader, uint64_t most);
// The position of the next word among `choices`.
uint32_t reader_choice(Reader *reader, const char *noun, const char *const *choices, size_t count);
uint32_t reader_parse_item(Reader *reader, const Space *space, Str text);
uint32_t reader_item(Reader *reader, const Space *space);
// Replaces `list` with the items and ranges up to a ':' or the end of the statement.
void reader_list(Reader *reader, const Space *space, Numbers *list);
void reader_ascending_list(Reader *reader, const Space *space, Numbers *list);
// Gives the name, which is copied, the next number of the space.
uint32_t reader_define(Reader *reader, Space *space, Str name);

ListRef reader_store(Reader *reader, const void *items, size_t count, size_t item_size);
#define reader_store_vec(reader, vec)                                                              \
  reader_store(reader, (vec)->items, (vec)->count, sizeof *(vec)->items)
TextRef reader_store_text(Reader *reader, Str text);
ListRef reader_store_set(Reader *reader, const Space *space, const Numbers *members);
// These read a list and store it.
ListRef reader_stored_list(Reader *reader, const Space *space);
ListRef reader_stored_set(Reader *reader, const Space *space);

// ---- Statements: those that take a `keyword` say whether it was one of theirs ----

void reader_counts(Reader *reader);
bool reader_register_statement(Reader *reader, Str keyword);
void reader_finish_registers(Reader *reader);

void reader_start_instructions(Reader *reader);
bool reader_instruction_statement(Reader *reader, Str keyword);
void reader_finish_instructions(Reader *reader);

bool reader_mode_statement(Reader *reader, Str keyword);
void reader_finish_modes(Reader *reader);
