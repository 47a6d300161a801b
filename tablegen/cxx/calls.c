// Looks a call up in calls.txt, whose head describes its format, and does what that says.
#include "base/embedded.h"
#include "tablegen/cxx/value.h"

extern const EmbeddedFile tablegen_calls[];

typedef struct Overload {
  Str result, parameters, value, steps;
} Overload;

typedef VEC(Overload) Overloads;

// One use of an overload.
typedef struct Use {
  Cxx *cxx;
  CxxValues arguments; // converted; the first is the object, or a placeholder
  const Node *const *nodes;
  bool is_method;
  Str opcode; // that the name stands for
  uint32_t number;
  bool has_failed;
} Use;

// ---- The table ----

static void add_overload(Map *calls, Str names, Overload overload, Arena *arena) {
  Str object =
      str_contains(names, ".") ? str_take(names, str_before(names, ".").size + 1) : STR("");
  for (names = str_drop(names, object.size); names.size;) {
    Str name = str_cut(&names, ',');
    MapValue *slot =
        map_slot(arena, calls, str_format(arena, "%.*s%.*s", STR_ARG(object), STR_ARG(name)));
    if (!slot->pointer)
      slot->pointer = arena_new(arena, Overloads);
    vec_push(arena, (Overloads *)slot->pointer, overload);
  }
}

static void read_table(Map *calls, const EmbeddedFile *file, Arena *arena) {
  for (Str rest = str_between(file->start, file->end); rest.size;) {
    Str head = str_cut(&rest, '\n');
    if (!head.size || *head.data == '#')
      continue;
    Overload overload = {str_next_word(&head), .steps = str_take(rest, 0)};
    Str names = str_trim(str_cut(&head, '('));
    overload.parameters = str_cut(&head, ')');
    overload.value = str_after(head, "= ");
    while (str_starts_with(rest, " "))
      overload.steps = str_between(overload.steps.data, str_end(str_cut(&rest, '\n')));
    add_overload(calls, names, overload, arena);
  }
}

const Map *cxx_read_calls(bool is_exported, Arena *arena) {
  Map *calls = arena_new(arena, Map);
  read_table(calls, &tablegen_calls[0], arena);
  if (is_exported)
    read_table(calls, &tablegen_calls[1], arena);
  return calls;
}

// G_SEXT_INREG for "SExtInReg".
static Str opcode_spelt(Str word, Arena *arena) {
  Str wanted = str_in_case(arena, word, true);
  for (uint32_t opcode = OPCODE_GENERIC_FIRST; opcode_is_generic(opcode); opcode++) {
    Str name = str_from(opcode_name(opcode)), rest = wanted;
    str_consume(&name, "G_");
    while (name.size && str_consume(&rest, str_copy(arena, str_before(name, "_")).data))
      str_cut(&name, '_');
    if (!name.size && !rest.size)
      return str_from(opcode_name(opcode));
  }
  return STR("");
}

// ---- Arguments ----

static CxxValue retyped(CxxValue value, const char *type) {
  value.type = str_from(type);
  return value;
}

static CxxValue as_source(CxxValue value) {
  if (value_is(value, "MachineInstrBuilder"))
    return value.items.items[0];
  return value_is(value, "RegOperand") || value_is(value, "Register") ? retyped(value, "Register")
                                                                      : UNKNOWN_VALUE;
}

// A new register keeps its type in `items` until it is defined.
static CxxValue as_result(Cxx *cxx, CxxValue value) {
  if (!value_is(value, "LLT"))
    return value_is(value, "MachineInstrBuilder") ? UNKNOWN_VALUE : as_source(value);
  CxxValue reg = value_of_text(cxx, STR("Register"), "%%_%u", ++cxx->draft->name_count);
  vec_push(cxx->draft->arena, &reg.items, value);
  return reg;
}

static CxxValue as_parameter(Cxx *cxx, CxxValue value, Str parameter);

static CxxValue as_list(Cxx *cxx, CxxValue value, Str element) {
  CxxValue list = {value.type, .text = STR("")};
  vec_each (item, &value.items) {
    vec_push(cxx->draft->arena, &list.items, as_parameter(cxx, *item, element));
    if (!vec_last(&list.items).type.size)
      return UNKNOWN_VALUE;
  }
  return value_is(value, "{}") ? list : UNKNOWN_VALUE;
}

static CxxValue as_parameter(Cxx *cxx, CxxValue value, Str parameter) {
  if (str_consume(&parameter, "{"))
    return as_list(cxx, value, str_before(parameter, "}"));
  if (str_is(parameter, "Dst"))
    return as_result(cxx, value);
  if (str_is(parameter, "Src"))
    return value_is(value, "Predicate") ? value : as_source(value);
  bool is_root = str_consume(&parameter, "Root"), is_instr = value_is(value, "MachineInstr");
  if (is_root || str_consume(&parameter, "Instr")) {
    bool has_opcode = !str_consume(&parameter, ":");
    while (is_instr && parameter.size)
      has_opcode |= str_is(str_cut(&parameter, '|'), opcode_name(value.line->opcode));
    return is_instr && has_opcode && (!is_root || value.line == draft_root(cxx->draft))
               ? value
               : UNKNOWN_VALUE;
  }
  value = value_as(cxx, value, parameter);
  // An integer variable may hold flags or an opcode, but their numbers are not known.
  return str_is_among(value.type, "Flags Opcode") && !str_equal(value.type, parameter)
             ? UNKNOWN_VALUE
             : value;
}

static bool bind(Use *use, Str parameters, CxxValues given) {
  Arena *arena = use->cxx->draft->arena;
  uint32_t next = use->is_method;
  use->arguments = (CxxValues){0};
  vec_push(arena, &use->arguments, use->is_method ? given.items[0] : UNKNOWN_VALUE);
  for (; parameters.size; next++) {
    Str parameter = str_trim_left(str_cut(&parameters, ','));
    Str fallback = str_after(parameter, " = ");
    bool is_optional = str_contains(parameter, " = ");
    parameter = str_before(parameter, " = ");
    CxxValue value = {parameter, .text = fallback};
    if (next >= given.count && !is_optional)
      return false;
    if (str_consume_end(&value.type, "&")) {
      if (!use->nodes || !cxx_may_assign(use->cxx, use->nodes[next], value.type))
        return false;
      value.text = use->nodes[next]->word;
    } else if (str_consume_end(&parameter, "...")) {
      CxxValue rest = {STR("{}"), .items = {given.items + next, given.count - next, 0}};
      value = as_list(use->cxx, rest, parameter);
      next = given.count;
    } else if (next < given.count) {
      value = as_parameter(use->cxx, given.items[next], parameter);
    }
    if (!value.type.size)
      return false;
    vec_push(arena, &use->arguments, value);
  }
  return next >= given.count && !use->arguments.items[0].is_optional;
}

// ---- Templates ----

static CxxValue item_at(Use *use, CxxValue whole, Str index) {
  uint64_t number;
  bool is_there = str_to_u64(index, &number) && number < whole.items.count &&
                  !value_is(whole.items.items[number], "List");
  use->has_failed |= !is_there;
  return is_there ? whole.items.items[number] : UNKNOWN_VALUE;
}

// reference = digit ["." (digit | "$" digit | "op" | "type" | "list")], after its "$"
static CxxValue take_reference(Use *use, Str *rest) {
  CxxValue value = use->arguments.items[*rest->data - '0'];
  *rest = str_drop(*rest, 1);
  if (str_consume(rest, ".op"))
    return (CxxValue){STR("Opcode"), .text = str_from(opcode_name(value.line->opcode))};
  if (str_consume(rest, ".type"))
    return value.items.count
               ? value.items.items[0]
               : value_of_text(use->cxx, STR("LLT"), "type(%.*s)", STR_ARG(value.text));
  if (str_consume(rest, ".list")) {
    use->has_failed |= value.items.count != 2 || !value_is(value.items.items[1], "List");
    return vec_last(&value.items);
  }
  if (str_consume(rest, ".$"))
    return item_at(use, value, take_reference(use, rest).text);
  if (rest->size < 2 || rest->data[0] != '.' || !char_is_digit(rest->data[1]))
    return value;
  Str index = str_take(str_drop(*rest, 1), 1);
  *rest = str_drop(*rest, 2);
  return item_at(use, value, index);
}

static void write_value(Buf *out, CxxValue value, bool is_def) {
  if (value_is(value, "{}")) {
    vec_each (item, &value.items) {
      buf_text(out, item == value.items.items ? "" : ", ");
      write_value(out, *item, is_def);
    }
    return;
  }
  buf_str(out, value.text);
  if (is_def && value_is(value, "Register") && value.items.count)
    buf_format(out, ":_(%.*s)", STR_ARG(value.items.items->text));
}

static Str expand(Use *use, Str template, bool builds) {
  Buf out = {0};
  const char *defs_end = builds ? str_find(template, STR(" = ")) : NULL;
  while (template.size) {
    if (str_consume(&template, "@")) {
      buf_u64(&out, use->number);
    } else if (str_consume(&template, "$*")) {
      buf_str(&out, use->opcode);
    } else if (str_consume(&template, "$")) {
      CxxValue value = take_reference(use, &template);
      write_value(&out, value, defs_end && template.data <= defs_end);
    } else {
      buf_char(&out, *template.data);
      template = str_drop(template, 1);
    }
  }
  return buf_finish(&out, use->cxx->draft->arena);
}

static CxxValue value_of_template(Use *use, Str type, Str template) {
  bool is_small = str_consume(&type, "small:");
  CxxValue value;
  Str rest = template;
  if (str_is(type, "auto") && str_consume(&rest, "$"))
    return take_reference(use, &rest);
  if (str_consume(&rest, "parent $")) {
    const Line *line = take_reference(use, &rest).line;
    return line ? value_of_line(use->cxx, line) : UNKNOWN_VALUE;
  }
  if (str_consume(&rest, "def $")) {
    const Line *line = draft_line_of(use->cxx->draft, take_reference(use, &rest).text);
    return line && (line->is_direct || line == draft_root(use->cxx->draft))
               ? value_of_line(use->cxx, line)
               : UNKNOWN_VALUE;
  }
  if (str_consume(&rest, "result $")) {
    Str reg = take_reference(use, &rest).text;
    const Line *line = draft_line_of(use->cxx->draft, reg);
    if (!line)
      return UNKNOWN_VALUE;
    Str index = expand(use, str_trim(rest), false);
    return truth_value(str_equal(item_at(use, value_of_line(use->cxx, line), index).text, reg));
  }
  if (str_is(type, "Words"))
    return (CxxValue){type, .text = expand(use, template, false)};
  value = value_of_text(use->cxx, type, "%.*s", STR_ARG(expand(use, template, false)));
  value.is_small = is_small;
  return value;
}

// ---- Steps ----

static void take_change(Use *use, Str verb, Str text) {
  Cxx *cxx = use->cxx;
  const Line *object = use->arguments.items[0].line;
  use->has_failed |=
      cxx->role == CODE_MATCH || cxx->is_erased || (object && object != draft_root(cxx->draft));
  if (use->has_failed)
    return;
  if (str_is(verb, "erase"))
    cxx->is_erased = true;
  else if (str_is(verb, "call"))
    use->has_failed |= !cxx_run_lambda(cxx, value_of_template(use, STR("auto"), text).lambda);
  else
    vec_push(cxx->draft->arena, &cxx->draft->actions, expand(use, text, true));
}

static void take_step(Use *use, Str step) {
  Draft *draft = use->cxx->draft;
  Str verb = str_next_word(&step), text = str_trim(step);
  if (str_is_among(verb, "build erase call")) {
    take_change(use, verb, text);
  } else if (str_is(verb, "for")) {
    CxxValue *argument = &use->arguments.items[str_next_word(&text).data[1] - '0'];
    CxxValues items = argument->items;
    vec_each (item, &items) {
      *argument = *item;
      take_step(use, text);
    }
  } else if (str_is(verb, "direct")) {
    Line *line = draft_line_of(draft, expand(use, text, false));
    use->has_failed |= !line;
    if (line)
      line->is_direct = true;
  } else if (str_is(verb, "set")) {
    CxxValue variable = value_of_template(use, STR("auto"), str_next_word(&text));
    CxxValue value = value_of_template(use, variable.type, str_after(text, "= "));
    use->has_failed |= !cxx_assign(use->cxx, variable.text, value);
  } else if (str_is(verb, "if")) {
    draft_guard(draft, expand(use, text, false));
  } else if (str_is(verb, "assert")) {
    draft_assert(draft, expand(use, text, false));
  } else if (str_is(verb, "match")) {
    Str line = expand(use, text, false), constant = str_after(line, " is ");
    Str reg = str_before(str_drop(line, str_starts_with(line, "each ") ? strlen("each ") : 0), " ");
    use->has_failed |= constant.size ? !draft_add_constant(draft, reg, constant)
                                     : !draft_add_def(draft, reg, line);
  }
}

// The path on which no alternative holds. Unless an `else` says exactly when, it is a guess.
static void take_failure(Use *use, Str steps) {
  Draft *draft = use->cxx->draft;
  Str condition = str_before(str_after(steps, "  else "), "\n");
  if (condition.size)
    draft_guard(draft, expand(use, condition, false));
  else if (!draft->unknown.size)
    draft->unknown = STR("a matching function that fails");
  while (steps.size) {
    Str step = str_cut(&steps, '\n'), verb = str_next_word(&step), subject = str_next_word(&step);
    if (str_is(verb, "match") && condition.size)
      vec_push(draft->arena, &draft->denied, expand(use, subject, false));
    if (str_is(verb, "set"))
      cxx_assign(use->cxx, expand(use, subject, false), UNKNOWN_VALUE);
  }
}

static uint32_t alternative_count(Str steps) {
  uint32_t count = 1;
  while (steps.size)
    count += str_is(str_cut(&steps, '\n'), "  or");
  return count;
}

// Whether the function succeeds on this path.
static bool take_steps(Use *use, Str steps, bool may_fail) {
  uint32_t count = alternative_count(steps);
  uint32_t chosen = may_fail ? draft_fork(use->cxx->draft, count + 1) : 0, current = 0;
  if (chosen == count)
    take_failure(use, steps);
  while (steps.size && !use->has_failed && !draft_has_ended(use->cxx->draft)) {
    Str step = str_cut(&steps, '\n');
    current += str_is(step, "  or");
    if (current == chosen)
      take_step(use, step);
  }
  return chosen < count;
}

static CxxValue built_by(Use *use) {
  CxxValue built = {STR("MachineInstrBuilder"), .text = STR("")};
  // The results are the first argument, or follow an opcode or a predicate.
  CxxValue *given = use->arguments.items;
  CxxValue results = given[str_is_among(given[1].type, "Opcode Predicate") ? 2 : 1];
  if (value_is(results, "{}"))
    built.items = results.items;
  else
    vec_push(use->cxx->draft->arena, &built.items, results);
  return built.items.count ? built : UNKNOWN_VALUE;
}

static CxxValue apply_overload(Use *use, const Overload *overload) {
  Str type = overload->result;
  if (str_consume(&type, "early:") && cxx_has_changed(use->cxx))
    return UNKNOWN_VALUE;
  bool is_optional = str_consume_end(&type, "?"),
       is_test = str_is(type, "bool") && !overload->value.size;
  use->number = ++use->cxx->draft->name_count;
  if (overload->steps.size && !cxx_may_change(use->cxx))
    return UNKNOWN_VALUE;
  bool succeeds = take_steps(use, overload->steps, is_optional || is_test);
  CxxValue value = is_test ? truth_value(succeeds)
                   : str_is(type, "MachineInstrBuilder")
                       ? built_by(use)
                       : value_of_template(use, type, overload->value);
  value.is_optional = is_optional;
  value.is_absent = !succeeds && is_optional;
  return use->has_failed ? UNKNOWN_VALUE : value;
}

CxxValue cxx_call(Cxx *cxx, Str name, CxxValues arguments, const Node *const *nodes) {
  Use use = {cxx, .nodes = nodes, .is_method = str_contains(name, ".")};
  const Overloads *overloads = map_get(cxx->calls, name);
  if (!overloads && str_consume(&name, "MachineIRBuilder.build") &&
      (use.opcode = opcode_spelt(name, cxx->draft->arena)).size)
    overloads = map_get(cxx->calls, STR("MachineIRBuilder.build*"));
  // A LegalityQuery is written in braces.
  if (arguments.count == 2 && use.is_method && value_is(arguments.items[1], "{}")) {
    CxxValues flat = {0};
    vec_push(cxx->draft->arena, &flat, arguments.items[0]);
    vec_append(cxx->draft->arena, &flat, &arguments.items[1].items);
    arguments = flat;
    use.nodes = NULL;
  }
  for (uint32_t i = 0; overloads && i < overloads->count; i++)
    if (bind(&use, overloads->items[i].parameters, arguments))
      return apply_overload(&use, &overloads->items[i]);
  return UNKNOWN_VALUE;
}
