#include "tablegen/draft.h"

#include "mirparse/printer.h"

// ---- Paths ----

uint32_t draft_fork(Draft *draft, uint32_t count) {
  Paths *paths = draft->paths;
  if (draft_has_ended(draft))
    return 0;
  if (draft->fork_count == paths->forks.count)
    vec_push(paths->arena, &paths->forks, (Fork){0, count});
  return paths->forks.items[draft->fork_count++].taken;
}

bool paths_next(Paths *paths) {
  while (paths->forks.count && ++vec_last(&paths->forks).taken == vec_last(&paths->forks).count)
    paths->forks.count--;
  return paths->forks.count && !paths->problem;
}

bool draft_refuse(Draft *draft, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!draft_has_ended(draft))
    draft->paths->problem = str_vformat(draft->paths->arena, format, arguments).data;
  va_end(arguments);
  return false;
}

// ---- Lines ----

bool line_defines(const Line *line, Str name) {
  for (uint32_t i = 0; i < line->def_count; i++)
    if (name.size && str_equal(line->operands.items[i].name, name))
      return true;
  return false;
}

void line_order(Arena *arena, const Lines *lines, const Line *line, bool *seen, Lines *ordered) {
  if (seen[line - lines->items])
    return;
  seen[line - lines->items] = true;
  for (uint32_t i = line->def_count; i < line->operands.count; i++)
    vec_each (other, lines)
      if (line_defines(other, line->operands.items[i].name))
        line_order(arena, lines, other, seen, ordered);
  vec_push(arena, ordered, *line);
}

Flags flag_of_enumerator(Str name) {
  static const struct {
    const char *enumerator;
    Flags flag;
  } known[] = {
      {"FmNoNans", FLAG_NNAN},     {"FmNoInfs", FLAG_NINF},       {"FmNsz", FLAG_NSZ},
      {"FmArcp", FLAG_ARCP},       {"FmContract", FLAG_CONTRACT}, {"FmAfn", FLAG_AFN},
      {"FmReassoc", FLAG_REASSOC}, {"IsExact", FLAG_EXACT},       {"NoSWrap", FLAG_NSW},
      {"NoUWrap", FLAG_NUW},       {"NonNeg", FLAG_NNEG},         {"InBounds", FLAG_INBOUNDS},
      {"Disjoint", FLAG_DISJOINT}, {"NoUSWrap", FLAG_NUSW},       {"SameSign", FLAG_SAMESIGN}};
  if (!str_consume(&name, "MachineInstr::"))
    return 0;
  str_consume(&name, "MIFlag::");
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (str_is(name, known[i].enumerator))
      return known[i].flag;
  return 0;
}

// ---- What C++ adds ----

Line *draft_line_of(Draft *draft, Str reg) {
  vec_each (line, &draft->matched)
    if (line_defines(line, str_drop(reg, 1)))
      return line;
  return NULL;
}

static bool has_guard(const Draft *draft, Str condition) {
  return vec_any(guard, &draft->guards, str_equal(*guard, condition));
}

void draft_guard(Draft *draft, Str condition) {
  if (!draft_has_ended(draft) && !has_guard(draft, condition))
    vec_push(draft->arena, &draft->guards, condition);
}

void draft_assert(Draft *draft, Str condition) {
  if (draft->fails_asserts && !has_guard(draft, condition) && draft_fork(draft, 2)) {
    draft_guard(draft, str_format(draft->arena, "not (%.*s)", STR_ARG(condition)));
    draft->assertion = condition;
  }
  draft_guard(draft, condition);
}

static Str finding_of(const Findings *findings, Str name) {
  vec_each (finding, findings)
    if (str_equal(str_drop(finding->reg, 1), name))
      return finding->text;
  return STR("");
}

static bool is_defined(const Draft *draft, Str name) {
  return finding_of(&draft->defs, name).size ||
         vec_any(line, &draft->matched, line_defines(line, name));
}

static bool is_constant(const Draft *draft, Str name) {
  vec_each (line, &draft->matched)
    if (vec_any(use, &line->operands, str_equal(use->name, name) && use->number.size))
      return true;
  return finding_of(&draft->constants, name).size;
}

bool draft_reads(const Draft *draft, Str name) {
  vec_each (line, &draft->matched)
    for (uint32_t i = line->def_count; i < line->operands.count; i++)
      if (str_equal(line->operands.items[i].name, name))
        return true;
  return false;
}

static bool add_finding(Draft *draft, Findings *findings, Str reg, Str text) {
  Str name = reg;
  if (!str_consume(&name, "%") || !draft_reads(draft, name) || is_defined(draft, name) ||
      is_constant(draft, name))
    return false;
  if (!draft_has_ended(draft))
    vec_push(draft->arena, findings, (Finding){reg, text});
  return true;
}

bool draft_add_constant(Draft *draft, Str reg, Str constant) {
  return add_finding(draft, &draft->constants, reg, constant);
}

bool draft_add_def(Draft *draft, Str reg, Str line) {
  return add_finding(draft, &draft->defs, reg, line);
}

// A proof assumes nothing from a use count, or from what a register is not.
bool draft_is_loose(const Draft *draft) {
  vec_each (reg, &draft->denied)
    if (is_defined(draft, str_drop(*reg, 1)) || is_constant(draft, str_drop(*reg, 1)))
      return true;
  return vec_any(line, &draft->matched, line->opcode == G_FREEZE && line != draft_root(draft)) &&
         vec_any(guard, &draft->guards,
                 str_contains(*guard, "uses(") || str_contains(*guard, "one_user("));
}

// ---- Writing ----

static void write_content(Buf *out, SlotKind slot, Argument argument, bool is_match) {
  const char *opening = slot == SLOT_INTEGER_PREDICATE ? "intpred("
                        : slot == SLOT_FLOAT_PREDICATE ? "floatpred("
                                                       : "";
  uint64_t number;
  bool is_predicate = *opening && str_to_u64(argument.number, &number) &&
                      (number <= FCMP_TRUE || (number >= ICMP_EQ && number <= ICMP_SLE));
  if (is_predicate)
    buf_format(out, "%s%s)", opening, predicate_name(number));
  else if (argument.number.size && !is_match)
    buf_str(out, argument.number);
  else if (slot == SLOT_SHUFFLE_MASK)
    buf_format(out, "shufflemask(V_%.*s...)", STR_ARG(argument.name));
  else if (*opening && is_match)
    buf_format(out, "%sV_%.*s)", opening, STR_ARG(argument.name));
  else
    buf_format(out, "V_%.*s", STR_ARG(argument.name));
}

// LLVM matches a number in a constant or a splat of up to 64 bits, after wrapping it to that width.
static void write_register(Buf *out, const Draft *matching, Argument argument, bool is_def) {
  if (matching || !argument.number.size)
    buf_format(out, "%%%.*s%s", STR_ARG(argument.name), argument.is_list ? "..." : "");
  else
    buf_str(out, argument.number);
  if (argument.type.size && (matching || is_def || argument.number.size))
    buf_format(out, ":_(%.*s)", STR_ARG(argument.type));
  if (matching && str_is_among(argument.number, "-1 0 1"))
    buf_format(out, " is narrow %.*s", STR_ARG(argument.number));
  else if (matching && argument.number.size)
    buf_format(out, " is narrow constant(%%%.*s, %.*s)", STR_ARG(argument.name),
               STR_ARG(argument.number));
  else if (matching && finding_of(&matching->constants, argument.name).size)
    buf_format(out, " is %.*s", STR_ARG(finding_of(&matching->constants, argument.name)));
}

static void write_operands(Buf *out, const Draft *matching, const Line *line, bool are_defs) {
  uint32_t first = are_defs ? 0 : line->def_count;
  for (uint32_t i = first; i < (are_defs ? line->def_count : line->operands.count); i++) {
    buf_text(out, i > first ? ", " : are_defs ? "" : " ");
    if (line_slot(line, i) == SLOT_REGISTER)
      write_register(out, matching, line->operands.items[i], are_defs);
    else
      write_content(out, line_slot(line, i), line->operands.items[i], matching);
  }
}

// The number of a G_CONSTANT is compared as a uint64_t, so -1 matches nothing narrower.
static void write_implied_guards(Buf *out, const Line *line) {
  Argument last = vec_last(&line->operands);
  if (line->opcode == G_CONSTANT && last.number.size)
    buf_format(out, "  if uint(V_%.*s) == uint(constant(s64, %.*s))\n", STR_ARG(last.name),
               STR_ARG(last.number));
  if (!line->unset)
    return;
  buf_format(out, "  if flags(%%%.*s) & (", STR_ARG(line->operands.items->name));
  mir_print_flags(out, line->unset, " | ");
  buf_text(out, "no_flags) == no_flags\n");
}

static void write_lines(Buf *out, const char *opening, const Strs *lines) {
  vec_each (line, lines)
    buf_format(out, "  %s%.*s\n", opening, STR_ARG(*line));
}

void draft_write(const Draft *draft, Buf *out) {
  vec_each (def, &draft->defs)
    buf_format(out, "  %.*s\n", STR_ARG(def->text));
  vec_each (line, &draft->matched) {
    buf_text(out, "  ");
    write_operands(out, draft, line, true);
    buf_text(out, line == draft_root(draft) || line->is_direct ? " = " : " = via_copies ");
    mir_print_flags(out, line->set, " ");
    buf_text(out, opcode_name(line->opcode));
    write_operands(out, draft, line, false);
    buf_char(out, '\n');
  }
  vec_each (line, &draft->matched)
    write_implied_guards(out, line);
  write_lines(out, "if ", &draft->guards);
  buf_text(out, draft->is_pattern ? "=> pattern\n" : "=>\n");
  if (draft->assertion.size) // only whether it matches is of interest
    buf_format(out, "  %%%.*s = G_IMPLICIT_DEF\n",
               STR_ARG(draft_root(draft)->operands.items->name));
  else
    write_lines(out, "", &draft->actions);
}

// LLVM adds the root's flags last, so `not` cannot take one of those away.
static void write_new_flags(Buf *out, Draft *draft, const Line *line) {
  buf_format(out, "{flags(%%%.*s) | (", STR_ARG(draft_root(draft)->operands.items->name));
  mir_print_flags(out, line->set, " | ");
  vec_each (name, &line->flags_from) {
    size_t size = out->size;
    vec_each (source, &draft->matched)
      if (str_equal(source->name, *name))
        buf_format(out, "flags(%%%.*s) | ", STR_ARG(source->operands.items->name));
    if (out->size == size)
      draft_refuse(draft, "it copies the flags of $%.*s, which is no matched instruction",
                   STR_ARG(*name));
  }
  buf_text(out, "no_flags) & ~(");
  mir_print_flags(out, line->unset, " | ");
  buf_text(out, "no_flags)} ");
}

void draft_apply_patterns(Draft *draft, const Lines *applied) {
  Lines ordered = {0};
  bool *seen = arena_array(draft->arena, bool, applied->count);
  vec_each (line, applied)
    line_order(draft->arena, applied, line, seen, &ordered);
  draft->is_pattern = true;
  vec_each (line, &ordered) {
    Buf text = {0};
    if (line->replaces) {
      buf_format(&text, "replace %%%.*s, %%%.*s", STR_ARG(line->operands.items[0].name),
                 STR_ARG(line->operands.items[1].name));
    } else {
      write_operands(&text, NULL, line, true);
      buf_text(&text, " = ");
      if (line->set || line->flags_from.count)
        write_new_flags(&text, draft, line);
      buf_text(&text, opcode_name(line->opcode));
      write_operands(&text, NULL, line, false);
    }
    vec_push(draft->arena, &draft->actions, buf_finish(&text, draft->arena));
  }
}
