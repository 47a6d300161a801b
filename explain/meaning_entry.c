// The reference entry for a target's own opcode or intrinsic: its meanings, as they were written.
#include "explain/reference.h"
#include "meanings/set.h"

static void print_text(Buf *out, MeaningText text) {
  Position position = {0};
  source_seek(text.source, &position, text.text.data - text.source->text.data);
  buf_format(out, "\n# %s:%zu\n", text.source->name, position.line);
  Str comment = comment_above(text.source, text.text.data);
  buf_format(
      out, "%.*s\n",
      STR_ARG(str_between(comment.size ? comment.data : text.text.data, str_end(text.text))));
}

static bool print_for(Buf *out, const MeaningSet *set, const Target *target, Str name) {
  uint32_t opcode;
  if (target_find_opcode(target, name, &opcode) ? !opcode_is_target(opcode)
                                                : !target_find_intrinsic(target, name))
    return false;
  const MeaningEntry *entry = meanings_find(set, target, name);
  buf_format(out, "%s%.*s, of %s, %s\n", out->size ? "\n" : "", STR_ARG(name),
             target_name(target).data,
             entry ? "means:"
                   : "has no meaning, so it is an unknown function. --meanings can give it one.");
  Arena arena = {0};
  MeaningTexts definitions = {0};
  for (; entry; entry = entry->next) {
    print_text(out, (MeaningText){entry->source, entry->text});
    Str cells = meaning_cells(&arena, entry);
    if (cells.size)
      buf_format(out, "# with %.*s\n", STR_ARG(cells));
    meaning_list_definitions(&arena, entry, &definitions);
  }
  vec_each (definition, &definitions)
    print_text(out, *definition);
  arena_free(&arena);
  return true;
}

bool meanings_print_entry(Buf *out, const MeaningSet *set, const Target *target, Str name) {
  if (target)
    return print_for(out, set, target, name);
  size_t size = out->size;
  for (size_t i = 0; (target = target_built_in(i)); i++)
    print_for(out, set, target, name);
  return out->size > size;
}
