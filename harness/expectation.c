#include "harness/expectation.h"

#include "base/vec.h"

static const struct {
  const char *opcode, *name;
} SHORT_NAMES[] = {
    {"CONSTANT", "C"},        {"EXTRACT_VECTOR_ELT", "EVEC"},
    {"FCONSTANT", "C"},       {"GLOBAL_VALUE", "GV"},
    {"IMPLICIT_DEF", "DEF"},  {"INSERT_VECTOR_ELT", "IVEC"},
    {"INTRINSIC", "INT"},     {"INTRINSIC_W_SIDE_EFFECTS", "INT"},
    {"MERGE_VALUES", "MV"},   {"SHUFFLE_VECTOR", "SHUF"},
    {"UNMERGE_VALUES", "UV"},
};

// What LLVM's updater keeps of an opcode that ends in _PSEUDO.
enum { PSEUDO_NAME_SIZE = 7 };

typedef struct Variables {
  Arena *arena;
  Map by_vreg;    // to its name
  Map times_used; // by stem
} Variables;

static Str stem_for(Str opcode, Arena *arena) {
  str_consume(&opcode, "G_");
  if (str_ends_with(opcode, "_PSEUDO"))
    opcode = str_take(opcode, PSEUDO_NAME_SIZE);
  for (size_t i = 0; i < COUNT_OF(SHORT_NAMES); i++)
    if (str_is(opcode, SHORT_NAMES[i].opcode))
      return str_from(SHORT_NAMES[i].name);
  bool ends_in_digit = !opcode.size || char_is_digit(opcode.data[opcode.size - 1]);
  return ends_in_digit ? str_format(arena, "%.*s_", STR_ARG(opcode)) : opcode;
}

static const char *variable_for(Variables *variables, Str vreg, Str opcode) {
  Arena *arena = variables->arena;
  MapValue *name = map_slot(arena, &variables->by_vreg, vreg);
  if (!name->constant) {
    Str stem = stem_for(opcode, arena);
    unsigned earlier = (unsigned)map_slot(arena, &variables->times_used, stem)->number++;
    name->constant = earlier ? str_format(arena, "%.*s%u", STR_ARG(stem), earlier).data
                             : str_copy(arena, stem).data;
  }
  return name->constant;
}

static Str leading_word(Str text) { return str_cut_while(&text, char_is_word); }

// "%12" if the text starts with a numbered vreg.
static Str leading_vreg(Str text) {
  uint64_t number;
  if (!str_consume(&text, "%"))
    return (Str){0};
  Str digits = leading_word(text);
  return str_to_u64(digits, &number) ? (Str){digits.data - 1, digits.size + 1} : (Str){0};
}

// The opcode of an instruction whose results are all numbered vregs; *results_end is at its `=`.
static Str defining_opcode(Str line, const char **results_end) {
  const char *equals = str_find(line, STR(" = "));
  if (!equals)
    return (Str){0};
  for (Str results = str_between(line.data, equals); results.size;) {
    Str result = str_trim(str_cut(&results, ','));
    while (str_consume(&result, "dead ") || str_consume(&result, "undef "))
      continue;
    if (!leading_vreg(result).size)
      return (Str){0};
  }
  *results_end = equals;
  // Flags are in lower case. So is the first letter of a Thumb opcode, which no flag shares.
  for (Str rest = str_between(equals + strlen(" = "), str_end(line)); rest.size;) {
    Str word = leading_word(str_cut(&rest, ' '));
    if (word.size && (char_is_upper(word.data[0]) || word.data[0] == 't'))
      return word;
  }
  return (Str){0};
}

static void write_literal_step(Str *rest, Buf *out) {
  if (str_consume(rest, "[[")) {
    buf_text(out, "{{\\[\\[}}");
  } else if (str_consume(rest, "{{")) {
    buf_text(out, "{{\\{\\{}}");
  } else {
    buf_char(out, rest->data[0]);
    *rest = str_drop(*rest, 1);
  }
}

void expectation_write_literal(Str text, Buf *out) {
  while (text.size)
    write_literal_step(&text, out);
}

static void write_pattern(Variables *variables, Str line, Buf *out) {
  const char *results_end = line.data;
  Str opcode = defining_opcode(line, &results_end);
  while (line.size) {
    Str vreg = leading_vreg(line);
    const MapValue *known = vreg.size ? map_find(&variables->by_vreg, vreg) : NULL;
    if (vreg.size && opcode.size && vreg.data < results_end)
      buf_format(out, "[[%s:%%[0-9]+]]", variable_for(variables, vreg, opcode));
    else if (known)
      buf_format(out, "[[%s]]", (const char *)known->constant);
    else if (vreg.size)
      buf_str(out, vreg);
    else
      write_literal_step(&line, out);
    line = str_drop(line, vreg.size);
  }
  buf_char(out, '\n');
}

// The indented lines that follow a key.
static Str read_block(Str *rest, Arena *arena) {
  Variables variables = {.arena = arena};
  Buf patterns = {0};
  while (rest->size && char_is_space(rest->data[0]))
    write_pattern(&variables, str_cut(rest, '\n'), &patterns);
  Str block = buf_finish(&patterns, arena);
  size_t used = str_trim_right(block).size;
  return used ? str_take(block, used + strcspn(block.data + used, "\n") + 1) : (Str){0};
}

Str expectation_function_name(Str line) {
  if (!str_consume(&line, "name:"))
    return (Str){0};
  line = str_trim(line);
  if (line.size && (line.data[0] == '\'' || line.data[0] == '"')) {
    const char *close = memrchr(line.data + 1, line.data[0], line.size - 1);
    return close ? str_between(line.data + 1, close) : line;
  }
  return str_trim(str_before(line, " #"));
}

Map expectations_read(Str output, Arena *arena) {
  Map functions = {0};
  Expectation current = {0};
  while (output.size) {
    Str line = str_cut(&output, '\n');
    if (str_starts_with(line, "name:")) {
      current = (Expectation){.name_line = line};
    } else if (str_starts_with(line, "fixedStack:")) {
      current.fixed_stack = read_block(&output, arena);
    } else if (str_starts_with(line, "body:") && current.name_line.size) {
      current.body = read_block(&output, arena);
      map_slot(arena, &functions, expectation_function_name(current.name_line))->pointer =
          arena_copy(arena, &current, sizeof current);
      current = (Expectation){0};
    }
  }
  return functions;
}
