#include "tablegen/export/statements.h"

#include "tablegen/export/cpp_text.h"

enum { INDENT = 2, LONGEST_WITH_ALIAS = 72 };

// Counts up to two, and gives the last statement that has one.
static uint32_t count_uses(const Statements *statements, uint32_t index, Statement **user) {
  const char *name = statements->items[index].name;
  uint32_t count = 0;
  for (uint32_t i = index + 1; i < statements->count && count < 2; i++) {
    const char *text = statements->items[i].text, *use = text ? cpp_find_name(text, name) : NULL;
    if (use) {
      count += 1 + (cpp_find_name(use + strlen(name), name) != NULL);
      *user = &statements->items[i];
    }
  }
  return count;
}

void statements_simplify(Statements *statements, Arena *arena) {
  for (uint32_t i = statements->count; i-- > 0;) {
    const Statement *statement = &statements->items[i];
    Statement *user = NULL;
    if (!statement->name || count_uses(statements, i, &user) > (statement->kind == STATEMENT_ALIAS))
      continue;
    if (user && strlen(user->text) + strlen(statement->text) > LONGEST_WITH_ALIAS)
      continue;
    if (user) {
      const char *use = cpp_find_name(user->text, statement->name);
      user->text = str_format(arena, "%.*s%s%s", STR_ARG(str_between(user->text, use)),
                              statement->text, use + strlen(statement->name))
                       .data;
    }
    vec_remove(statements, i);
  }
}

static const char *declaration_text(const Statement *statement, Arena *arena) {
  return str_format(arena, "%s %s%s%s;", statement->type, statement->name,
                    statement->text ? " = " : "", statement->text ? statement->text : "")
      .data;
}

// Takes the guards from `*next` on. Gives the condition that all hold, or that one does not.
static const char *join_guards(const Statements *statements, uint32_t *next, Arena *arena,
                               bool *is_last) {
  uint32_t first = *next;
  while (*next < statements->count && statements->items[*next].kind == STATEMENT_GUARD)
    ++*next;
  *is_last = *next == statements->count;
  const char *joined = NULL;
  for (uint32_t i = first; i < *next; i++) {
    const char *text = statements->items[i].text;
    text = *is_last ? text : cpp_negated(arena, text);
    joined = joined ? cpp_binary(arena, joined, *is_last ? "&&" : "||", text) : text;
  }
  return joined;
}

void statements_write(Buf *out, const Statements *statements, uint32_t indent, Arena *arena) {

  uint32_t column = indent + INDENT;
  for (uint32_t next = 0; next < statements->count;) {
    const Statement *statement = &statements->items[next];
    if (statement->kind == STATEMENT_GUARD) {
      bool is_last;
      const char *condition = join_guards(statements, &next, arena, &is_last);
      cpp_write_wrapped(out, column,
                        str_format(arena, is_last ? "return %s;" : "if (%s)", condition).data);
      if (!is_last)
        cpp_write_wrapped(out, column + INDENT, "return false;");
      continue;
    }
    const char *text = statement->name ? declaration_text(statement, arena) : statement->text;
    column -= *text == '}' ? INDENT : 0;
    cpp_write_wrapped(out, column, text);
    column += str_ends_with(str_from(text), "{") ? INDENT : 0;
    next++;
  }
  buf_repeat(out, ' ', indent);
  buf_text(out, "}]");
}
