// What a reader needs beside the text of a meaning.
#include "meanings/syntax.h"

Str meaning_cells(Arena *arena, const MeaningEntry *entry) {
  const MeaningForm *form = entry->form;
  Buf out = {0};
  vec_each (loop, &form->loops) {
    const Cell *row = loop_row(loop, entry->rows[loop - form->loops.items]);
    for (uint32_t i = 0; i < loop->table->width; i++)
      buf_format(&out, "%s%.*s = %.*s", out.size ? ", " : "",
                 STR_ARG(form->names.items[loop->first_slot + i]),
                 STR_ARG(row[i].text.size ? row[i].text : STR("_")));
  }
  return buf_finish(&out, arena);
}

static void visit_body(Arena *arena, const Statements *body, MeaningTexts *texts);

static void visit(Arena *arena, const MeaningNode *node, MeaningTexts *texts) {
  const Definition *definition =
      node->literal.kind == THING_DEFINITION ? node->literal.definition : NULL;
  if (definition && !vec_any(known, texts, known->text.data == definition->text.text.data)) {
    vec_push(arena, texts, definition->text);
    visit_body(arena, &definition->body, texts);
  }
  vec_each (child, &node->children)
    visit(arena, *child, texts);
}

static void visit_body(Arena *arena, const Statements *body, MeaningTexts *texts) {
  vec_each (statement, body)
    visit(arena, statement->value, texts);
}

void meaning_list_definitions(Arena *arena, const MeaningEntry *entry, MeaningTexts *texts) {
  const MeaningForm *form = entry->form;
  vec_each (loop, &form->loops)
    for (uint32_t i = 0; i < loop->table->width; i++)
      visit(arena, loop_row(loop, entry->rows[loop - form->loops.items])[i].value, texts);
  visit_body(arena, &form->body, texts);
}
