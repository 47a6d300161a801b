#include "tablegen/export/cpp_text.h"

#include "base/limits.h"

enum { COLUMNS = 80, CONTINUATION = 4 };

// From the loosest binding to the tightest.
static const char *const OPERATORS[] = {"=",     "? :",       "||",    "&&",  "|",     "^", "&",
                                        "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "!", "."};
enum { LEVEL_CHOICE = 1, LEVEL_OR, LEVEL_AND, LEVEL_BIT_OR, LEVEL_BIT_AND = LEVEL_BIT_OR + 2 };
enum { LEVEL_POSTFIX = COUNT_OF(OPERATORS) - 1, LEVEL_PREFIX = LEVEL_POSTFIX - 1, NO_LEVEL = -1 };

static int level_of(Str op) {
  for (int level = 0; level <= LEVEL_POSTFIX; level++)
    if (str_is_among(op, OPERATORS[level]))
      return level;
  return NO_LEVEL;
}

static int depth_change(char c) { return (c == '(' || c == '{') - (c == ')' || c == '}'); }
static Str word_at(const char *at) { return (Str){at, strcspn(at, " ")}; }

// The level of the loosest operator outside all brackets, and the last place where it stands.
static int outermost(const char *text, Str *op) {
  int loosest = strchr("!~-", *text) ? LEVEL_PREFIX : LEVEL_POSTFIX, depth = 0;
  for (const char *at = text; *at; depth += depth_change(*at++)) {
    int level = *at == ' ' && !depth ? level_of(word_at(at + 1)) : NO_LEVEL;
    if (level != NO_LEVEL && level <= loosest) {
      loosest = level;
      *op = word_at(at + 1);
    }
  }
  return loosest;
}

const char *cpp_operand(Arena *arena, const char *text, Str op, bool is_left) {
  Str own = {0};
  int inner = outermost(text, &own), outer = level_of(op);
  bool chains = (is_left && outer != LEVEL_CHOICE && !str_is_among(op, "== != < <= > >= !")) ||
                outer == LEVEL_AND || outer == LEVEL_OR || outer == LEVEL_POSTFIX;
  // Compilers warn of these without parentheses.
  bool is_unclear =
      (outer == LEVEL_OR && inner == LEVEL_AND) ||
      (outer >= LEVEL_BIT_OR && outer <= LEVEL_BIT_AND && inner > outer && inner < LEVEL_PREFIX);
  bool is_bare = outer == NO_LEVEL || (!is_unclear && inner + chains > outer);
  return is_bare ? text : str_format(arena, "(%s)", text).data;
}

const char *cpp_binary(Arena *arena, const char *left, const char *op, const char *right) {
  return str_format(arena, "%s %s %s", cpp_operand(arena, left, str_from(op), true), op,
                    cpp_operand(arena, right, str_from(op), false))
      .data;
}

static bool is_bracketed(Str text) {
  int depth = 0;
  for (size_t i = 0; i + 1 < text.size; i++)
    if (!(depth += depth_change(text.data[i])))
      return false;
  return text.size > 1;
}

const char *cpp_negated(Arena *arena, const char *condition) {
  static const char *const OPPOSITES[] = {"==", "!=", "<", ">=", ">", "<="};
  if (str_is_among(str_from(condition), "true false"))
    return *condition == 't' ? "false" : "true";
  Str op = {0};
  int level = outermost(condition, &op);
  if (level == LEVEL_PREFIX) {
    Str rest = str_from(condition + 1);
    return is_bracketed(rest) ? str_copy(arena, (Str){rest.data + 1, rest.size - 2}).data
                              : rest.data;
  }
  for (size_t i = 0; i < COUNT_OF(OPPOSITES); i++)
    if (str_is(op, OPPOSITES[i]))
      return str_format(arena, "%.*s%s%s", STR_ARG(str_between(condition, op.data)),
                        OPPOSITES[i ^ 1], str_end(op))
          .data;
  return str_format(arena, "!%s", cpp_operand(arena, condition, STR("!"), false)).data;
}

Str cpp_neighbour(Str before, Str after, bool *is_left) {
  Str left = {0}, right = {0};
  if (str_consume_end(&before, " ")) {
    const char *space = memrchr(before.data, ' ', before.size);
    left = space ? str_between(space + 1, str_end(before)) : left;
  } else if (before.size && strchr("!~-", str_end(before)[-1])) {
    left = STR("!");
  }
  if (str_starts_with(after, "."))
    right = STR(".");
  else if (str_starts_with(after, " "))
    right = str_next_word(&after);
  *is_left = level_of(right) > level_of(left);
  return *is_left ? right : left;
}

const char *cpp_find_name(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++) {
    Str before = str_between(text, at);
    if (!char_is_word(at[strlen(name)]) && !(before.size && char_is_word(at[-1])) &&
        !str_ends_with(before, ".") && !str_ends_with(before, "->") &&
        !str_ends_with(before, "::") && !str_ends_with(before, "${"))
      return at;
  }
  return NULL;
}

static bool is_opening(char c) { return depth_change(c) > 0; }

// The last of the spaces within `room` that lie in the fewest brackets and after the loosest
// operator; else the first such space. NULL if there is none.
static const char *best_break(const char *text, size_t room) {
  const char *best = NULL, *word = text;
  int depth = 0, least = INT32_MAX;
  for (const char *at = text; *at && (!best || (size_t)(at - text) <= room);
       depth += depth_change(*at++)) {
    if (*at != ' ')
      continue;
    int level = at[-1] == ',' ? 0 : level_of(str_between(word, at));
    int cost = depth * (LEVEL_POSTFIX + 1) + (at[-1] == '=' && !level ? 2 * LEVEL_POSTFIX : level);
    if (level != NO_LEVEL && cost <= least) {
      least = cost;
      best = at;
    }
    word = at + 1;
  }
  return best;
}

// A further line starts under the innermost open bracket, unless that leaves it little room.
void cpp_write_wrapped(Buf *out, uint32_t indent, const char *statement) {
  uint32_t columns[LIMIT_NESTING] = {indent + CONTINUATION}, depth = 0;
  for (uint32_t column = indent;; column = columns[MIN(depth, LIMIT_NESTING - 1U)]) {
    size_t room = COLUMNS - column;
    const char *end = strnlen(statement, room + 1) > room ? best_break(statement, room) : NULL;
    buf_repeat(out, ' ', column);
    buf_str(out, end ? str_between(statement, end) : str_from(statement));
    buf_char(out, '\n');
    if (!end)
      return;
    for (const char *at = statement; at < end; at++) {
      depth += depth_change(*at);
      uint32_t inside = column + (uint32_t)(at - statement) + 1;
      if (is_opening(*at) && depth < LIMIT_NESTING)
        columns[depth] =
            inside <= COLUMNS / 2 ? inside : MIN(columns[depth - 1] + CONTINUATION, COLUMNS / 2U);
    }
    statement = end + 1;
  }
}
