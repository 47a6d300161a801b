// IR constants in the constant pool and in memory operands, respelt as LLVM prints them.
#include "mirparse/ir_scan.h"

#include "base/limits.h"

typedef struct ConstantReader {
  Arena *arena;
  const Module *module;
  Str text;
  Buf out;
  unsigned depth;
  const char *error, *error_at;
} ConstantReader;

static bool fail(ConstantReader *reader, const char *at, const char *message) {
  reader->error = message;
  reader->error_at = at;
  return false;
}

static void write_type(Buf *out, Str text, IrType type) {
  if (type.is_pointer && type.address_space)
    buf_format(out, "ptr addrspace(%u)", type.address_space);
  else
    buf_str(out, type.is_pointer ? STR("ptr") : str_trim(text));
}

static bool read_type(ConstantReader *reader, IrType *type, Str *spelling) {
  const char *start = ir_peek(reader->text).data;
  if (!ir_take_type(&reader->module->ir, reader->module->data_layout, &reader->text, type))
    return fail(reader, start, "expected type");
  *spelling = str_between(start, reader->text.data);
  write_type(&reader->out, *spelling, *type);
  return true;
}

static bool read_typed(ConstantReader *reader, IrType *type);

static Str written_since(ConstantReader *reader, size_t start) {
  return str_drop(buf_view(&reader->out), start);
}

static bool is_zero(Str typed) {
  static const char *const ZEROS[] = {" 0",     " 0.000000e+00", " null",   " zeroinitializer",
                                      " false", " 0xH0000",      " 0xR0000"};
  for (size_t i = 0; i < COUNT_OF(ZEROS); i++)
    if (str_ends_with(typed, ZEROS[i]))
      return true;
  return false;
}

static bool read_aggregate(ConstantReader *reader, Str opening) {
  Buf *out = &reader->out;
  bool is_vector = str_is(opening, "<"), is_packed = is_vector && ir_accept(&reader->text, "{");
  bool is_structure = is_packed || str_is(opening, "{"), all_same = true, all_zero = true;
  const char *closing = is_structure ? "}" : is_vector ? ">" : "]";
  size_t start = out->size;
  buf_text(out, is_packed ? "<{ " : is_structure ? "{ " : is_vector ? "<" : "[");
  Str first = {0};
  while (!ir_accept(&reader->text, closing)) {
    if (first.size && !ir_accept(&reader->text, ","))
      return fail(reader, ir_peek(reader->text).data, "expected end of constant");
    buf_text(out, first.size ? ", " : "");
    size_t element = out->size;
    if (!read_typed(reader, &(IrType){0}))
      return false;
    if (!first.size)
      first = str_copy(reader->arena, written_since(reader, element));
    all_same &= str_equal(first, written_since(reader, element));
    all_zero &= is_zero(written_since(reader, element));
  }
  buf_text(out, is_packed && ir_accept(&reader->text, ">") ? " }>" : is_structure ? " }" : closing);
  bool is_splat = all_same && is_vector && !is_packed;
  if (all_zero || is_splat)
    out->size = start;
  if (all_zero)
    buf_text(out, "zeroinitializer");
  else if (is_splat && (str_ends_with(first, " undef") || str_ends_with(first, " poison")))
    buf_text(out, str_ends_with(first, "undef") ? "undef" : "poison");
  else if (is_splat)
    buf_format(out, "splat (%s)", first.data);
  return true;
}

// OPCODE FLAGS (OPERANDS). LLVM drops a cast or a getelementptr that changes nothing.
static bool read_expression(ConstantReader *reader, Str opcode) {
  Buf *out = &reader->out;
  size_t start = out->size;
  buf_str(out, opcode);
  while (!ir_accept(&reader->text, "(")) {
    Str flag = ir_next(&reader->text);
    if (!flag.size)
      return fail(reader, opcode.data, "expected value token");
    buf_format(out, " %.*s", STR_ARG(flag));
  }
  buf_text(out, " (");
  IrType type;
  Str spelling, base = {0};
  bool is_offset = str_is(opcode, "getelementptr"),
       is_idle = is_offset || str_is(opcode, "bitcast");
  if (is_offset && !read_type(reader, &type, &spelling))
    return false;
  for (bool is_first = !is_offset; is_first || ir_accept(&reader->text, ","); is_first = false) {
    buf_text(out, is_first ? "" : ", ");
    size_t operand = out->size;
    if (!read_typed(reader, &type))
      return false;
    Str written = written_since(reader, operand);
    is_idle &= base.size ? is_zero(written) || str_ends_with(written, " poison") ||
                               str_ends_with(written, " undef")
                         : type.is_pointer;
    if (!base.size)
      base = str_copy(reader->arena, written_since(reader, operand));
  }
  if (ir_accept(&reader->text, "to")) {
    buf_text(out, " to ");
    if (!read_type(reader, &type, &spelling))
      return false;
  }
  buf_char(out, ')');
  if (is_idle && ir_take_type(&reader->module->ir, STR(""), &base, &type)) {
    out->size = start;
    buf_str(out, str_trim(base));
  }
  return ir_accept(&reader->text, ")") || fail(reader, reader->text.data, "expected ')'");
}

static bool read_number(ConstantReader *reader, Str type, Str token) {
  FloatFormat format = float_format_named(type.data, type.size);
  uint64_t width;
  Int value;
  if (format != FLOAT_NONE) {
    if (float_parse(reader->arena, format, token.data, token.size, &value) != FLOAT_LITERAL_OK)
      return fail(reader, token.data, "floating point constant invalid for type");
    reader->out.size += float_print(format, value, buf_reserve(&reader->out, FLOAT_TEXT_SIZE));
    return true;
  }
  if (type.data[0] != 'i' || !str_to_u64(str_drop(type, 1), &width) || !width ||
      width > LIMIT_INTEGER_BITS ||
      !int_parse(reader->arena, token.data, token.size, 10, (uint32_t)width, &value, NULL))
    return fail(reader, token.data, "integer constant must have integer type");
  buf_text(&reader->out, width > 1            ? int_to_decimal(reader->arena, value, true)
                         : int_is_zero(value) ? "false"
                                              : "true");
  return true;
}

static bool read_value(ConstantReader *reader, Str type) {
  Str token = ir_next(&reader->text);
  if (!token.size)
    return fail(reader, token.data, "expected value token");
  char first = token.data[0];
  if (first == '<' || first == '[' || first == '{')
    return read_aggregate(reader, token);
  if (char_is_digit(first) || first == '-' || first == '+')
    return read_number(reader, type, token);
  if (str_is(token, "blockaddress") && ir_accept(&reader->text, "("))
    ir_take_bracketed(&reader->text);
  else if (str_is(token, "c"))
    ir_next(&reader->text);
  else if (first != '@' && !str_starts_with(token, "f0x") &&
           !str_is_among(token, "null undef poison zeroinitializer true false none"))
    return read_expression(reader, token);
  buf_str(&reader->out, str_between(token.data, reader->text.data));
  return true;
}

static bool read_typed(ConstantReader *reader, IrType *type) {
  Str spelling;
  if (!read_type(reader, type, &spelling))
    return false;
  if (reader->depth == LIMIT_NESTING)
    return fail(reader, spelling.data, "the constant is nested too deeply");
  buf_char(&reader->out, ' ');
  reader->depth++;
  bool ok = read_value(reader, spelling);
  reader->depth--;
  return ok;
}

IrConstant ir_read_constant(Arena *arena, const Module *module, Str text) {
  ConstantReader reader = {arena, module, .text = text};
  IrConstant constant = {0};
  if (read_typed(&reader, &constant.type) && ir_peek(reader.text).size)
    fail(&reader, ir_peek(reader.text).data, "expected end of string");
  constant.text = buf_finish(&reader.out, arena);
  constant.error = reader.error;
  constant.error_offset = reader.error ? (size_t)(reader.error_at - text.data) : 0;
  return constant;
}
