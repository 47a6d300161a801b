#include "tablegen/patterns.h"

enum { MAX_FRAGMENT_DEPTH = 8, MAX_PATTERNS = 256 };

static bool is_number(const Field *value) {
  return value->kind == FIELD_SCALAR && !value->is_quoted && value->text.size &&
         !str_is(value->text, "null");
}

Str new_name(Translator *t) { return str_format(t->arena, "_%u", ++t->draft->name_count); }

// The names that the translation makes begin with '_' and a digit.
Str own_name(Translator *t, const Scope *scope, Str name) {
  const char *escape = str_starts_with(name, "_") ? "_" : "";
  return str_format(t->arena, "%.*s%s%.*s", STR_ARG(scope->prefix), escape, STR_ARG(name));
}

static Str type_named(Translator *t, Str name) {
  const Field *record = record_named(t, name);
  Str like = field_text(record, "OpName");
  if (record_is(record, "GITypeOf") && str_consume(&like, "$"))
    return str_format(t->arena, "%%%s", own_name(t, &(Scope){0}, like).data);
  uint64_t bits = field_number(record, "Size"), lanes = field_number(record, "nElem");
  if (!record_is(record, "ValueType") || record_is(record, "PtrValueType") || !bits || !lanes ||
      bits > TYPE_MAX_BITS || field_number(record, "isScalable")) {
    refuse(t, "it has an operand of type ",
           record_is(record, "GIVariadic") ? STR("GIVariadic with bounds") : name);
    return STR("");
  }
  return str_from(type_text(t->arena, type_vector(lanes, type_scalar(bits / lanes))));
}

static bool is_any_list(const Field *record) {
  return record_is(record, "GIVariadic") && field_number(record, "MinArgs") == 1 &&
         !field_number(record, "MaxArgs");
}

static Str one_of(Translator *t, Str inner, Str outer) {
  if (inner.size && outer.size && !str_equal(inner, outer))
    refuse(t, "it and a fragment disagree about an operand: ", inner);
  return outer.size ? outer : inner;
}

static Argument in_scope(Translator *t, Scope *scope, Argument argument) {
  Str name = argument.name;
  argument.name = name.size ? own_name(t, scope, name) : new_name(t);
  for (uint32_t i = 0; i < scope->parameters.count; i++) {
    Argument given = scope->given.items[i];
    if (str_equal(scope->parameters.items[i].name, name))
      argument = (Argument){given.name, one_of(t, argument.number, given.number),
                            one_of(t, argument.type, given.type), argument.is_list};
  }
  vec_push(t->arena, &scope->operands, (Alias){name, argument.name});
  return argument;
}

static Argument read_argument(Translator *t, Scope *scope, const Field *pair) {
  const Field *value = value_of(pair), *inner = field_find(value, "args");
  Argument argument = {.name = name_of(pair)};
  if (is_number(value)) {
    argument.number = value->text;
  } else if (inner && inner->count == 1 && is_number(value_of(inner->items))) {
    argument.number = value_of(inner->items)->text;
    argument.type = type_named(t, operator_of(value));
  } else if (is_any_list(record_named(t, field_text(value, "def")))) {
    argument.is_list = true;
  } else if (field_find(value, "def")) {
    argument.type = type_named(t, field_text(value, "def"));
  } else if (!str_is(value->text, "null")) {
    refuse(t, "it has the operand ",
           value->text.size ? value->text : field_text(value, "printable"));
  }
  return in_scope(t, scope, argument);
}

static Flags flag_of(Translator *t, const Field *value) {
  Flags flag =
      flag_of_enumerator(field_text(record_named(t, field_text(value, "def")), "EnumName"));
  return flag ? flag : refuse(t, "it has the flag ", field_text(value, "printable"));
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

static Line read_operands(Translator *t, Scope *scope, const Field *dag) {
  Line line = {0};
  each_argument (operand, dag) {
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
    return refuse(t, "mirlab's translation does not cover ", name);
  return true;
}

static bool count_defs(Translator *t, Line *line) {
  const OpcodeInfo *info = opcode_info(line->opcode);
  uint32_t count = line->operands.count;
  line->def_count = info->variadic == VARIADIC_DEFS ? count - 1 : info->def_count;
  return (count && line->def_count <= count &&
          opcode_takes_operands(info, line->def_count, count)) ||
         refuse(t, "it has the wrong number of operands for ", str_from(info->name));
}

// (wip_match_opcode G_ADD, G_SUB)
static bool read_any_of(Translator *t, const Field *dag, Line *line) {
  const Field *choices = field_find(dag, "args");
  if (!choices || !choices->count)
    return refuse(t, "it matches no opcode", STR(""));
  const Field *chosen = &choices->items[draft_fork(t->draft, choices->count)];
  if (!find_opcode(t, field_text(value_of(chosen), "def"), line))
    return false;
  const OpcodeInfo *info = opcode_info(line->opcode);
  if (info->variadic == VARIADIC_DEFS)
    return refuse(t, "mirlab's translation does not cover any number of results of ",
                  str_from(info->name));
  for (uint32_t i = 0; i < info->slot_count; i++)
    vec_push(t->arena, &line->operands, (Argument){.name = new_name(t)});
  vec_last(&line->operands).is_list =
      info->variadic == VARIADIC_USES && line->opcode != G_SHUFFLE_VECTOR;
  return true;
}

static void read_fragment(Translator *t, const Scope *outer, const Field *fragment, Arguments given,
                          Patterns *patterns) {
  Scope *scope = arena_new(t->arena, Scope);
  *scope = (Scope){.given = given,
                   .prefix = str_format(t->arena, "%s_", new_name(t).data),
                   .depth = outer->depth + 1};
  each_argument (pair, field_find(fragment, "OutOperands"))
    vec_push(t->arena, &scope->parameters, (Argument){.name = name_of(pair)});
  each_argument (pair, field_find(fragment, "InOperands"))
    vec_push(t->arena, &scope->parameters, (Argument){.name = name_of(pair)});
  const Field *alternatives = field_find(fragment, "Alternatives");
  if (scope->parameters.count != given.count || !given.count || scope->depth > MAX_FRAGMENT_DEPTH ||
      !alternatives || !alternatives->count)
    refuse(t, "it misuses the fragment ", fragment->key);
  else
    read_patterns(t, scope, &alternatives->items[draft_fork(t->draft, alternatives->count)],
                  patterns);
}

static void read_pattern(Translator *t, Scope *scope, const Field *pair, Patterns *patterns) {
  Str name = operator_of(value_of(pair));
  bool is_any = str_is(name, "wip_match_opcode");
  Line line = is_any ? (Line){0} : read_operands(t, scope, value_of(pair));
  line.name = scope->depth ? STR("") : name_of(pair);
  if (record_is(record_named(t, name), "GICombinePatFrag"))
    read_fragment(t, scope, record_named(t, name), line.operands, patterns);
  else if ((is_any ? read_any_of(t, value_of(pair), &line) : find_opcode(t, name, &line)) &&
           count_defs(t, &line))
    vec_push(t->arena, &patterns->lines, line);
  if (line.operands.count)
    vec_push(t->arena, &scope->lines, (Alias){name_of(pair), line.operands.items->name});
}

void read_patterns(Translator *t, Scope *scope, const Field *dag, Patterns *patterns) {
  each_argument (pair, dag) {
    if (++t->pattern_count > MAX_PATTERNS)
      refuse(t, "it has too many patterns", STR(""));
    if (draft_has_ended(t->draft))
      return;
    if (value_of(pair)->is_quoted)
      vec_push(t->arena, &patterns->code, (Code){value_of(pair)->text, scope});
    else
      read_pattern(t, scope, pair, patterns);
  }
}
