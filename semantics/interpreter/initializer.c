// The bytes of an IR constant: numbers, strings, addresses of globals, and aggregates of those.
#include "base/limits.h"
#include "mir/module.h"
#include "semantics/interpreter/objects.h"

enum { DECIMAL = 10 };

typedef struct Reader {
  Environment *environment;
  const Module *module;
  Str text;
  uint8_t *bytes;
  uint64_t size;
  unsigned depth;
} Reader;

static bool put_number(Reader *r, uint64_t offset, Int number) {
  Arena *arena = r->environment->d->arena;
  uint32_t count = (number.width + BYTE_BITS - 1) / BYTE_BITS;
  if (offset + count > r->size)
    return false;
  number = int_zext(arena, number, count * BYTE_BITS);
  bool big_endian = function_is_big_endian(r->environment->function);
  for (uint32_t i = 0; i < count; i++)
    r->bytes[offset + (big_endian ? count - 1 - i : i)] =
        int_extract(arena, number, i * BYTE_BITS, BYTE_BITS).word;
  return true;
}

// All up to the next separator, as a float's literal may be several tokens.
static Str take_literal(Str *text) {
  *text = str_trim_left(*text);
  size_t size = 0;
  while (size < text->size && !char_is_space(text->data[size]) &&
         !strchr(",]}>)", text->data[size]))
    size++;
  Str literal = str_take(*text, size);
  *text = str_drop(*text, size);
  return literal;
}

static bool read_scalar(Reader *r, Str type_name, IrType type, uint64_t offset) {
  Arena *arena = r->environment->d->arena;
  if (type.is_pointer) {
    Str name = ir_next(&r->text);
    Operand global = {.kind = OPERAND_GLOBAL, .text = str_drop(name, 1)};
    return str_starts_with(name, "@") &&
           put_number(
               r, offset,
               term_int(environment_address(r->environment, &global, type.size * BYTE_BITS)));
  }
  Str literal = take_literal(&r->text);
  Int number = int_small(1, 1);
  uint64_t bits = 0;
  FloatFormat format = float_format_named(type_name.data, type_name.size);
  if (format)
    return float_parse(arena, format, literal.data, literal.size, &number) == FLOAT_LITERAL_OK &&
           put_number(r, offset, number);
  return str_to_u64(str_drop(type_name, 1), &bits) && bits && bits <= LIMIT_INTEGER_BITS &&
         (str_is(literal, "true") ||
          int_parse(arena, literal.data, literal.size, DECIMAL, bits, &number, NULL)) &&
         put_number(r, offset, number);
}

static bool read_typed(Reader *r, uint64_t start, uint64_t *used, bool is_packed);

// Lanes of one bit share bytes.
static bool at_bit_lane(const Reader *r) { return str_is(ir_peek(r->text), "i1"); }

static bool read_members(Reader *r, uint64_t offset, const char *closer, bool is_packed) {
  for (uint64_t used = 0; !ir_accept(&r->text, closer); ir_accept(&r->text, ",")) {
    if ((*closer == '>' && at_bit_lane(r)) || !read_typed(r, offset, &used, is_packed))
      return false;
  }
  return true;
}

// `shape` is the vector's type after its `<`.
static bool read_splat(Reader *r, Str shape, uint64_t offset) {
  uint64_t lanes = 0;
  if (!str_to_u64(ir_next(&shape), &lanes) || !ir_accept(&r->text, "(") || at_bit_lane(r))
    return false;
  Str lane = r->text;
  for (uint64_t i = 0, used = 0; i < MIN(lanes, r->size); i++) {
    r->text = lane;
    if (!read_typed(r, offset, &used, true))
      return false;
  }
  return ir_accept(&r->text, ")");
}

static bool read_string(Reader *r, uint64_t offset) {
  Str string = ir_unquote(r->environment->d->arena, ir_next(&r->text));
  if (offset + string.size > r->size)
    return false;
  if (string.size)
    memcpy(r->bytes + offset, string.data, string.size);
  return true;
}

static bool read_value(Reader *r, Str type_name, IrType type, uint64_t offset) {
  static const char *const zeros[] = {"zeroinitializer", "null", "false", "undef", "poison"};
  for (size_t i = 0; i < COUNT_OF(zeros); i++)
    if (ir_accept(&r->text, zeros[i]))
      return true;
  if (ir_accept(&r->text, "splat"))
    return read_splat(r, str_between(str_end(type_name), r->text.data), offset);
  if (ir_accept(&r->text, "c"))
    return read_string(r, offset);
  if (ir_accept(&r->text, "["))
    return read_members(r, offset, "]", true);
  if (ir_accept(&r->text, "{"))
    return read_members(r, offset, "}", false);
  if (!ir_accept(&r->text, "<"))
    return read_scalar(r, type_name, type, offset);
  if (ir_accept(&r->text, "{"))
    return read_members(r, offset, "}", true) && ir_accept(&r->text, ">");
  return read_members(r, offset, ">", true);
}

// Reads the next member of an aggregate at `start`, of which `*used` bytes are taken.
static bool read_typed(Reader *r, uint64_t start, uint64_t *used, bool is_packed) {
  Str type_name = ir_peek(r->text);
  IrType type;
  if (r->depth == LIMIT_NESTING ||
      !ir_take_type(&r->module->ir, r->module->data_layout, &r->text, &type) || type.size > r->size)
    return false;
  if (!is_packed && type.alignment)
    *used = (*used + type.alignment - 1) / type.alignment * type.alignment;
  r->depth++;
  bool is_read = read_value(r, type_name, type, start + *used);
  r->depth--;
  *used += type.size;
  return is_read;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the reader writes through it.
bool initializer_read(Environment *w, const Module *module, Str text, uint8_t *bytes,
                      uint64_t size) {
  Reader reader = {w, module, text, bytes, size, 0};
  return read_typed(&reader, 0, &(uint64_t){0}, true);
}
