// The sizes and alignments of IR types, by the rules of LLVM's data layouts.
#include "base/limits.h"
#include "mir/float.h"
#include "mir/ir.h"

enum { LAYOUT_FIELDS = 4 };

// Named types may refer to each other, so the work on one type has a limit.
enum { DEFAULT_POINTER_BITS = 64, MOST_STEPS = 100000 };

typedef struct TypeReader {
  const IrModule *ir;
  Str layout;
  unsigned depth, steps;
} TypeReader;

typedef struct Shape {
  IrType type;
  uint64_t bits; // as an element of a vector
} Shape;

// Splits "i64:32:64" into its number and fields, if it starts with the letter.
static bool read_entry(Str entry, char letter, uint64_t *number, uint64_t *fields) {
  if (!entry.size || entry.data[0] != letter)
    return false;
  Str head = str_drop(str_cut(&entry, ':'), 1);
  *number = 0;
  for (size_t i = 0; i < LAYOUT_FIELDS; i++)
    if (!str_to_u64(str_cut(&entry, ':'), &fields[i]))
      fields[i] = 0;
  return !head.size || str_to_u64(head, number);
}

// The fields after a data layout's entry such as "p1:" or "i64:", in bits; 0 for those it omits.
// False if it has no such entry.
static bool layout_entry(Str data_layout, char letter, uint64_t number,
                         uint64_t fields[LAYOUT_FIELDS]) {
  for (uint64_t found; data_layout.size;)
    if (read_entry(str_cut(&data_layout, '-'), letter, &found, fields) && found == number)
      return true;
  return false;
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static uint64_t natural_bits(uint64_t bits) {
  uint64_t power = BYTE_BITS;
  while (power < bits && power <= UINT32_MAX)
    power *= 2;
  return power;
}

static Shape aligned_shape(uint64_t bits, uint64_t required, uint64_t preferred) {
  uint64_t alignment = MAX(required / BYTE_BITS, 1);
  uint64_t size = round_up(round_up(bits, BYTE_BITS) / BYTE_BITS, alignment);
  return (Shape){{size, alignment, MAX(preferred / BYTE_BITS, alignment), 0, false, false}, bits};
}

static Shape listed_or_natural(const TypeReader *reader, char letter, uint64_t bits) {
  uint64_t fields[LAYOUT_FIELDS];
  if (layout_entry(reader->layout, letter, bits, fields))
    return aligned_shape(bits, fields[0], fields[1]);
  return aligned_shape(bits, natural_bits(bits), 0);
}

// An integer is aligned as the next wider one that has an entry, or else as the widest.
static Shape integer_shape(const TypeReader *reader, uint64_t bits) {
  enum { WIDEST_BUILT_IN = 64, WIDEST_LISTED = 128, BUILT_IN_ALIGNMENT = 32 };
  uint64_t fields[LAYOUT_FIELDS], width = bits == 1 ? 1 : natural_bits(bits);
  if (width > WIDEST_BUILT_IN)
    width =
        layout_entry(reader->layout, 'i', WIDEST_LISTED, fields) ? WIDEST_LISTED : WIDEST_BUILT_IN;
  if (layout_entry(reader->layout, 'i', width, fields))
    return aligned_shape(bits, fields[0], fields[1]);
  return aligned_shape(bits, MIN(width, (uint64_t)BUILT_IN_ALIGNMENT), width);
}

static Shape pointer_shape(const TypeReader *reader, uint32_t address_space) {
  uint64_t fields[LAYOUT_FIELDS];
  Shape shape = aligned_shape(DEFAULT_POINTER_BITS, DEFAULT_POINTER_BITS, 0);
  if (layout_entry(reader->layout, 'p', address_space, fields) ||
      layout_entry(reader->layout, 'p', 0, fields))
    shape = aligned_shape(fields[0], fields[1], fields[2]);
  shape.type.is_pointer = true;
  shape.type.address_space = address_space;
  return shape;
}

static bool take_shape(TypeReader *reader, Str *text, Shape *shape);

static bool take_structure(TypeReader *reader, Str *text, bool is_packed, Shape *shape) {
  uint64_t size = 0, alignment = 1, fields[LAYOUT_FIELDS];
  for (Shape member; !ir_accept(text, "}"); ir_accept(text, ",")) {
    if (!take_shape(reader, text, &member))
      return false;
    uint64_t needed = is_packed ? 1 : member.type.alignment;
    size = round_up(size, needed) + member.type.size;
    alignment = MAX(alignment, needed);
  }
  uint64_t preferred = layout_entry(reader->layout, 'a', 0, fields) ? fields[1] : 64;
  *shape = aligned_shape(size * BYTE_BITS, alignment * BYTE_BITS, preferred);
  return !is_packed || ir_accept(text, ">");
}

static bool take_repeated(TypeReader *reader, Str *text, bool is_vector, Shape *shape) {
  uint64_t count;
  if (ir_accept(text, "vscale"))
    ir_accept(text, "x");
  if (!str_to_u64(ir_next(text), &count) || !ir_accept(text, "x") ||
      !take_shape(reader, text, shape))
    return false;
  if (is_vector)
    *shape = listed_or_natural(reader, 'v', shape->bits * count);
  else
    shape->type.size *= count;
  shape->type.is_pointer = false;
  return ir_accept(text, is_vector ? ">" : "]");
}

static bool take_word(TypeReader *reader, Str word, Str *text, Shape *shape) {
  uint64_t bits;
  uint32_t address_space = 0;
  FloatFormat format = float_format_named(word.data, word.size);
  *shape = aligned_shape(0, 0, 0);
  if (str_is(word, "ptr")) {
    ir_take_address_space(text, &address_space);
    *shape = pointer_shape(reader, address_space);
  } else if (word.data[0] == 'i' && str_to_u64(str_drop(word, 1), &bits)) {
    *shape = integer_shape(reader, bits);
  } else if (format != FLOAT_NONE) {
    *shape = listed_or_natural(reader, 'f', float_width(format));
  } else if (word.data[0] == '%') {
    const MapValue *named = map_find(&reader->ir->type_by_name, str_drop(word, 1));
    Str definition = named ? *(const Str *)named->constant : STR("");
    if (!take_shape(reader, &definition, shape))
      *shape = aligned_shape(0, 0, 0);
  } else {
    shape->type.is_void = str_is(word, "void");
    return shape->type.is_void || str_is_among(word, "token metadata label x86_amx x86_mmx target");
  }
  return true;
}

// The parameters of a function type, which counts as its result, and the stars of typed pointers.
static void take_suffixes(const TypeReader *reader, Str *text, Shape *shape) {
  for (;;) {
    uint32_t address_space = 0;
    Str rest = *text;
    ir_take_address_space(&rest, &address_space);
    if (ir_accept(&rest, "*"))
      *shape = pointer_shape(reader, address_space);
    else if (ir_accept(&rest, "("))
      ir_take_bracketed(&rest);
    else
      return;
    *text = rest;
  }
}

static bool take_shape(TypeReader *reader, Str *text, Shape *shape) {
  Str token = ir_next(text);
  if (!token.size || reader->depth == LIMIT_NESTING || ++reader->steps > MOST_STEPS)
    return false;
  reader->depth++;
  bool is_vector = str_is(token, "<"), found;
  if (str_is(token, "{") || (is_vector && ir_accept(text, "{")))
    found = take_structure(reader, text, is_vector, shape);
  else if (is_vector || str_is(token, "["))
    found = take_repeated(reader, text, is_vector, shape);
  else
    found = take_word(reader, token, text, shape);
  reader->depth--;
  if (found)
    take_suffixes(reader, text, shape);
  return found;
}

bool ir_take_type(const IrModule *ir, Str data_layout, Str *text, IrType *type) {
  Str rest = *text;
  Shape shape;
  if (!take_shape(&(TypeReader){.ir = ir, .layout = data_layout}, &rest, &shape))
    return false;
  *text = rest;
  *type = shape.type;
  return true;
}
