// In the JSON a dag is {operator, args}, and each of its arguments a pair of a value and a name.
#include "tablegen/translate.h"

#include "language/syntax.h"
#include "mirparse/printer.h"

enum { MAX_FORMS = 256, MAX_FRAGMENT_DEPTH = 8 };

typedef struct Argument {
  Str name, number, type; // any may be empty
} Argument;

typedef VEC(Argument) Arguments;

typedef struct Line {
  Str name;
  bool replaces; // GIReplaceReg
  Opcode opcode;
  uint32_t def_count;
  Arguments operands;
  Flags set, unset;
  VEC(Str) flags_from; // names of matched lines
} Line;

typedef VEC(Line) Lines;
typedef VEC(Lines) Alternatives;

// The names of a pattern fragment: its parameters, and a prefix for the rest.
typedef struct Scope {
  Arguments parameters, given;
  Str prefix;
  uint32_t depth;
} Scope;

typedef struct Translator {
  const Map *records;
  Arena *arena;
  Buf *out;
  uint32_t fragment_count;
  const char *problem;
} Translator;

static bool refuse(Translator *t, const char *problem, Str subject) {
  if (!t->problem)
    t->problem = str_format(t->arena, "%s%.*s", problem, STR_ARG(subject)).data;
  return false;
}

// ---- Records and dags ----

static const Field NOTHING;

bool record_is(const Field *record, const char *class) {
  const Field *classes = field_find(record, "!superclasses");
  return each_finds(each_field (each, classes), str_is(each->text, class));
}

static const Field *record_named(const Translator *t, Str name) {
  return map_get(t->records, name);
}

static Str operator_of(const Field *dag) { return field_text(field_find(dag, "operator"), "def"); }
static const Field *value_of(const Field *pair) { return pair->count ? pair->items : &NOTHING; }
static Str name_of(const Field *pair) {
  return pair->count > 1 && pair->items[1].is_quoted ? pair->items[1].text : STR("");
}

static bool is_number(const Field *value) {
  return value->kind == FIELD_SCALAR && !value->is_quoted && value->text.size &&
         !str_is(value->text, "null");
}

#define each_argument(pair, dag) each_field (pair, field_find(dag, "args"))

// ---- Reading patterns ----

static Str type_named(Translator *t, Str name) {
  const Field *record = record_named(t, name);
  Str like = field_text(record, "OpName");
  if (record_is(record, "GITypeOf") && str_consume(&like, "$"))
    return str_format(t->arena, "%%%.*s", STR_ARG(like));
  uint64_t bits = field_number(record, "Size"), lanes = field_number(record, "nElem");
  if (!record_is(record, "ValueType") || record_is(record, "PtrValueType") || !bits || !lanes ||
      bits > TYPE_MAX_BITS || field_number(record, "isScalable")) {
    refuse(t, "it has an operand of type ",
           record_is(record, "GIVariadic") ? STR("GIVariadic") : name);
    return STR("");
  }
  return str_from(type_text(t->arena, type_vector(lanes, type_scalar(bits / lanes))));
}

static Argument read_argument(Translator *t, const Scope *scope, const Field *pair) {
  const Field *value = value_of(pair), *inner = field_find(value, "args");
  Argument argument = {.name = name_of(pair)};
  if (is_number(value)) {
    argument.number = value->text;
  } else if (inner && inner->count == 1 && is_number(value_of(inner->items))) {
    argument.number = value_of(inner->items)->text;
    argument.type = type_named(t, operator_of(value));
  } else if (field_find(value, "def")) {
    argument.type = type_named(t, field_text(value, "def"));
  } else if (!str_is(value->text, "null")) {
    refuse(t, "it has the operand ",
           value->text.size ? value->text : field_text(value, "printable"));
  }
  for (uint32_t i = 0; i < scope->parameters.count; i++) {
    Argument given = scope->given.items[i];
    if (str_equal(scope->parameters.items[i].name, argument.name))
      return (Argument){given.name, given.number.size ? given.number : argument.number,
                        given.type.size ? given.type : argument.type};
  }
  if (argument.name.size)
    argument.name =
        str_format(t->arena, "%.*s%.*s", STR_ARG(scope->prefix), STR_ARG(argument.name));
  return argument;
}

static Flags flag_of(Translator *t, const Field *value) {
  static const struct {
    const char *record;
    Flags flag;
  } known[] = {
      {"FmNoNans", FLAG_NNAN},     {"FmNoInfs", FLAG_NINF},       {"FmNsz", FLAG_NSZ},
      {"FmArcp", FLAG_ARCP},       {"FmContract", FLAG_CONTRACT}, {"FmAfn", FLAG_AFN},
      {"FmReassoc", FLAG_REASSOC}, {"IsExact", FLAG_EXACT},       {"NoSWrap", FLAG_NSW},
      {"NoUWrap", FLAG_NUW},       {"NonNeg", FLAG_NNEG},         {"InBounds", FLAG_INBOUNDS},
      {"Disjoint", FLAG_DISJOINT}, {"NoUSWrap", FLAG_NUSW},       {"SameSign", FLAG_SAMESIGN}};
  Str name = field_text(record_named(t, field_text(value, "def")), "EnumName");
  str_consume(&name, "MachineInstr::");
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (str_is(name, known[i].record))
      return known[i].flag;
  return refuse(t, "it has the flag ", field_text(value, "printable"));
}

static void read_flags(Translator *t, const Field *dag, Line *line) {
  each_argument (pair, dag) {
    if (str_is(operator_of(value_of(pair)), "not"))
      each_argument (inner, value_of(pair))
        line->unset |= flag_of(t, value_of(inner));
    else if (name_of(pair).size)
      vec_push(t->arena, &line->flags_from, name_of(pair));
    else
      line->set |= flag_of(t, value_of(pair));
  }
}

static Line read_line(Translator *t, const Scope *scope, const Field *pair) {
  Line line = {.name = name_of(pair)};
  each_argument (operand, value_of(pair)) {
    if (str_is(operator_of(value_of(operand)), "MIFlags"))
      read_flags(t, value_of(operand), &line);
    else
      vec_push(t->arena, &line.operands, read_argument(t, scope, operand));
  }
  return line;
}

static bool find_opcode(Translator *t, Str name, Line *line) {
  line->replaces = str_is(name, "GIReplaceReg");
  if (line->replaces)
    line->opcode = OP_COPY;
  else if (!opcode_find(name.data, name.size, &line->opcode) ||
           !opcode_suits_rules(opcode_info(line->opcode)))
    return refuse(t, "the prover does not cover ", name);
  const OpcodeInfo *info = opcode_info(line->opcode);
  line->def_count = info->variadic == VARIADIC_DEFS ? line->operands.count - 1 : info->def_count;
  return (line->def_count < line->operands.count + 1 &&
          opcode_takes_operands(opcode_info(line->opcode), line->def_count,
                                line->operands.count)) ||
         refuse(t, "it has the wrong number of operands for ", name);
}

// Each of `heads` followed by each of `tails`.
static Alternatives product(Translator *t, Alternatives heads, Alternatives tails) {
  Alternatives all = {0};
  if ((uint64_t)heads.count * tails.count > MAX_FORMS) {
    refuse(t, "it has too many alternatives", STR(""));
    return all;
  }
  vec_each (head, &heads) {
    vec_each (tail, &tails) {
      Lines lines = {0};
      vec_append(t->arena, &lines, head);
      vec_append(t->arena, &lines, tail);
      vec_push(t->arena, &all, lines);
    }
  }
  return all;
}

static Alternatives read_patterns(Translator *t, const Scope *scope, const Field *dag);

static Alternatives read_fragment(Translator *t, const Scope *outer, const Field *fragment,
                                  Arguments given) {
  Scope scope = {.given = given,
                 .prefix = str_format(t->arena, "f%u_", ++t->fragment_count),
                 .depth = outer->depth + 1};
  each_argument (pair, field_find(fragment, "OutOperands"))
    vec_push(t->arena, &scope.parameters, (Argument){.name = name_of(pair)});
  each_argument (pair, field_find(fragment, "InOperands"))
    vec_push(t->arena, &scope.parameters, (Argument){.name = name_of(pair)});
  Alternatives all = {0};
  if (scope.parameters.count != given.count || scope.depth > MAX_FRAGMENT_DEPTH)
    refuse(t, "it misuses the fragment ", fragment->key);
  each_field (alternative, field_find(fragment, "Alternatives")) {
    Alternatives some = t->problem ? (Alternatives){0} : read_patterns(t, &scope, alternative);
    vec_append(t->arena, &all, &some);
  }
  return all;
}

static Alternatives read_patterns(Translator *t, const Scope *scope, const Field *dag) {
  Alternatives all = {0};
  vec_push(t->arena, &all, (Lines){0});
  each_argument (pair, dag)
    if (value_of(pair)->is_quoted || str_is(operator_of(value_of(pair)), "wip_match_opcode"))
      refuse(t, "it has C++", STR(""));
  each_argument (pair, dag) {
    Str name = operator_of(value_of(pair));
    Line line = read_line(t, scope, pair);
    if (t->problem)
      break;
    if (record_is(record_named(t, name), "GICombinePatFrag"))
      all = product(t, all, read_fragment(t, scope, record_named(t, name), line.operands));
    else if (find_opcode(t, name, &line))
      all = product(t, all, (Alternatives){&(Lines){&line, 1, 1}, 1, 1});
  }
  return all;
}

// ---- Writing ----

static bool defines(const Line *line, Str name) {
  for (uint32_t i = 0; i < line->def_count; i++)
    if (name.size && str_equal(line->operands.items[i].name, name))
      return true;
  return false;
}

// Appends the line to `ordered` after the lines that it reads.
static void order_line(Translator *t, const Lines *lines, const Line *line, bool *seen,
                       Lines *ordered) {
  if (seen[line - lines->items])
    return;
  seen[line - lines->items] = true;
  for (uint32_t i = line->def_count; i < line->operands.count; i++)
    vec_each (other, lines)
      if (defines(other, line->operands.items[i].name))
        order_line(t, lines, other, seen, ordered);
  vec_push(t->arena, ordered, *line);
}

static void write_content(Translator *t, SlotKind slot, Argument argument, bool is_match) {
  const char *opening = slot == SLOT_INTEGER_PREDICATE ? "intpred("
                        : slot == SLOT_FLOAT_PREDICATE ? "floatpred("
                                                       : "";
  uint64_t number;
  bool is_predicate = *opening && str_to_u64(argument.number, &number) &&
                      (number <= FCMP_TRUE || (number >= ICMP_EQ && number <= ICMP_SLE));
  if (is_predicate)
    buf_format(t->out, "%s%s)", opening, predicate_name(number));
  else if (argument.number.size)
    buf_str(t->out, argument.number);
  else if (slot == SLOT_SHUFFLE_MASK)
    buf_format(t->out, "shufflemask(V_%.*s...)", STR_ARG(argument.name));
  else if (*opening && is_match)
    buf_format(t->out, "%sV_%.*s)", opening, STR_ARG(argument.name));
  else
    buf_format(t->out, "V_%.*s", STR_ARG(argument.name));
}

// LLVM matches a number as an int64_t, in a constant or a splat.
static void write_register(Translator *t, Argument argument, bool is_match) {
  bool is_named = argument.name.size && (is_match || !argument.number.size);
  if (is_named)
    buf_format(t->out, "%%%.*s", STR_ARG(argument.name));
  else
    buf_format(t->out, "%s%.*s", is_match ? "narrow " : "", STR_ARG(argument.number));
  if (argument.type.size)
    buf_format(t->out, ":_(%.*s)", STR_ARG(argument.type));
  if (is_named && argument.number.size)
    buf_format(t->out, " is narrow %.*s", STR_ARG(argument.number));
}

static void write_operands(Translator *t, const Line *line, bool are_defs, bool is_match) {
  uint32_t first = are_defs ? 0 : line->def_count;
  for (uint32_t i = first; i < (are_defs ? line->def_count : line->operands.count); i++) {
    SlotKind slot = opcode_slot(line->opcode, i, line->operands.count)->kind;
    buf_text(t->out, i > first ? ", " : " ");
    if (slot == SLOT_REGISTER)
      write_register(t, line->operands.items[i], is_match);
    else
      write_content(t, slot, line->operands.items[i], is_match);
  }
}

static void write_match(Translator *t, const Lines *matched) {
  vec_each (line, matched) {
    write_operands(t, line, true, true);
    buf_text(t->out, " = ");
    mir_print_flags(t->out, line->set, " ");
    buf_text(t->out, opcode_name(line->opcode));
    write_operands(t, line, false, true);
    buf_char(t->out, '\n');
  }
  vec_each (line, matched) {
    if (!line->unset)
      continue;
    buf_format(t->out, " if flags(%%%.*s) & (", STR_ARG(line->operands.items->name));
    mir_print_flags(t->out, line->unset, " | ");
    buf_text(t->out, "no_flags) == no_flags\n");
  }
}

// LLVM adds the root's flags last, so `not` cannot take one of those away.
static void write_new_flags(Translator *t, const Line *line, const Lines *matched) {
  buf_format(t->out, "{flags(%%%.*s) | (", STR_ARG(vec_last(matched).operands.items->name));
  mir_print_flags(t->out, line->set, " | ");
  vec_each (name, &line->flags_from)
    vec_each (source, matched)
      if (str_equal(source->name, *name))
        buf_format(t->out, "flags(%%%.*s) | ", STR_ARG(source->operands.items->name));
  buf_text(t->out, "no_flags) & ~(");
  mir_print_flags(t->out, line->unset, " | ");
  buf_text(t->out, "no_flags)} ");
}

static void write_apply(Translator *t, const Lines *applied, const Lines *matched) {
  Lines ordered = {0};
  bool *seen = arena_array(t->arena, bool, applied->count);
  vec_each (line, applied)
    order_line(t, applied, line, seen, &ordered);
  buf_text(t->out, "=> pattern\n");
  vec_each (line, &ordered) {
    if (line->replaces) {
      buf_format(t->out, " replace %%%.*s, %%%.*s\n", STR_ARG(line->operands.items[0].name),
                 STR_ARG(line->operands.items[1].name));
      continue;
    }
    write_operands(t, line, true, false);
    buf_text(t->out, " = ");
    write_new_flags(t, line, matched);
    buf_text(t->out, opcode_name(line->opcode));
    write_operands(t, line, false, false);
    buf_char(t->out, '\n');
  }
}

static void write_form(Translator *t, const Lines *lines, Str root, const Lines *applied) {
  Lines matched = {0};
  bool *seen = arena_array(t->arena, bool, lines->count);
  vec_each (line, lines)
    if (!matched.count && (str_equal(line->name, root) || defines(line, root)))
      order_line(t, lines, line, seen, &matched);
  if (!matched.count || matched.count < lines->count) {
    refuse(t, "not all of its lines lead to the root", STR(""));
    return;
  }
  write_match(t, &matched);
  write_apply(t, applied, &matched);
}

const char *translate_rule(Buf *out, const Field *rule, const Map *records, Arena *arena) {
  Translator *t = &(Translator){records, arena, out, .problem = NULL};
  const Field *match = field_find(rule, "Action0"), *apply = field_find(rule, "Action1");
  if (!match) { // before LLVM 20
    match = field_find(rule, "Match");
    apply = field_find(rule, "Apply");
  }
  if (!str_is(operator_of(apply), "apply"))
    return "it has C++";
  Str root = {0};
  each_argument (pair, field_find(rule, "Defs"))
    if (str_is(field_text(value_of(pair), "def"), "root"))
      root = name_of(pair);
  Alternatives results = read_patterns(t, &(Scope){0}, apply);
  Alternatives forms = read_patterns(t, &(Scope){0}, match);
  if (results.count != 1 || !forms.count)
    refuse(t, "it does not have one thing to apply", STR(""));
  buf_format(out, "rule %.*s\n", STR_ARG(rule->key));
  for (uint32_t i = 0; i < forms.count && !t->problem; i++) {
    buf_text(out, i ? "or\n" : "");
    write_form(t, &forms.items[i], root, results.items);
  }
  return t->problem;
}
