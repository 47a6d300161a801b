#include "llc/names.h"

#include "base/embedded.h"

extern const EmbeddedFile llvm_names[];

// Takes a line off the text, and leaves in *rest what follows its kind and name.
static Str take_line(Str *lines, Str *name, Str *rest) {
  *rest = str_cut(lines, '\n');
  Str kind = str_cut(rest, ' ');
  *name = str_cut(rest, ' ');
  return kind;
}

bool llvm_name_find(const char *kind, Str name, Str *rest) {
  for (const char *low = llvm_names->start, *high = llvm_names->end; low < high;) {
    const char *newline = memrchr(low, '\n', (size_t)(high - low) / 2);
    const char *middle = newline ? newline + 1 : low;
    Str lines = str_between(middle, high), other, tail;
    int order = str_compare(str_from(kind), take_line(&lines, &other, &tail));
    order = order ? order : str_compare(name, other);
    if (!order && rest)
      *rest = tail;
    if (!order)
      return true;
    if (order < 0)
      high = middle;
    else
      low = lines.data;
  }
  return false;
}

bool llvm_name_has_prefix(const char *kind, Str name) {
  Str prefixes = {0};
  llvm_name_find("prefixes", str_from(kind), &prefixes);
  for (Str prefix; (prefix = str_next_word(&prefixes)).size;)
    if (str_equal(str_take(name, prefix.size), prefix))
      return true;
  return false;
}

void llvm_names_offer(const char *kind, Suggestion *suggestion) {
  for (Str lines = str_between(llvm_names->start, llvm_names->end), name, rest; lines.size;)
    if (str_is(take_line(&lines, &name, &rest), kind))
      suggestion_offer(suggestion, name);
}
