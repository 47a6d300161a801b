#include "explain/history.h"

#include "explain/known_bits.h"
#include "mirparse/printer.h"

enum { MANY_OPERANDS = 256, MOST_LONG_LINES = 8, LINES_AT_ONCE = 64 };

const char *instr_text(Arena *arena, const Function *function, const Instr *instr) {
  Buf text = {0};
  mir_print_instr(&text, function, instr, PRINT_AS_SOURCE);
  return buf_finish(&text, arena).data;
}

// Lines lie together, away from their text, so that walking and sorting them stays in the cache.
static Line *new_line(History *history) {
  if (history->unused == history->unused_end) {
    history->unused = arena_alloc_uninitialized(history->arena, LINES_AT_ONCE * sizeof(Line));
    history->unused_end = history->unused + LINES_AT_ONCE;
  }
  return history->unused++;
}

static Line *insert_line(History *history, Line *next, Str text, uint32_t step) {
  Line *line = new_line(history);
  *line = (Line){next->previous, next, next->above, next, text, .born = step, .died = STILL_THERE};
  *(next->previous ? &next->previous->next : &history->first) = line;
  if (line->above)
    line->above->below = line;
  next->previous = next->above = line;
  return line;
}

const Line *history_copied_line(const History *history, const Instr *instr) {
  if (instr->opcode != OP_COPY || instr->operands[1].subreg ||
      !type_equal(instr_type(instr, 0), instr_type(instr, 1)))
    return NULL;
  const Instr *source = function_def(instr->block->function, instr_reg(instr, 1));
  return source && source->opcode == OP_COPY ? history_line(history, source) : NULL;
}

// The analysis follows any number of copies, so it would walk a chain once for each link.
static Str bits_of(const History *history, Worklist *worklist, const Operand *def, uint32_t step) {
  const Line *source =
      step || worklist->function->failed_isel ? NULL : history_copied_line(history, def->parent);
  return source ? source->results.items[0].known_bits
                : known_bits_text(history->arena, worklist, def->reg);
}

static void list_registers(History *history, Worklist *worklist, const Instr *instr, Line *line) {
  Arena *arena = history->arena;
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand))
      continue;
    Str name = str_from(function_reg_name(worklist->function, arena, operand->reg));
    if (!operand_is_def(operand))
      vec_push(arena, &line->operands, name);
    else if (history->wants_known_bits)
      vec_push(arena, &line->results,
               (LineResult){name, operand->reg,
                            .known_bits = bits_of(history, worklist, operand, line->born)});
    else
      vec_push(arena, &line->results, (LineResult){name, .reg = operand->reg});
  }
}

static Line *add_instr(History *history, Worklist *worklist, const Instr *instr, Line *next,
                       uint32_t step) {
  Str text = str_from(instr_text(history->arena, worklist->function, instr));
  Line *line = insert_line(history, next, text, step);
  line->opcode = instr->opcode;
  line->offset_in_source = instr->offset_in_source;
  list_registers(history, worklist, instr, line);
  history->instrs.items[instr->id].line_count++;
  return history->instrs.items[instr->id].line = line;
}

static void make_room(History *history, const Function *function) {
  vec_resize(history->arena, &history->instrs, function->instr_id_count);
}

void history_begin(History *history, Worklist *worklist) {
  const Function *function = worklist->function;
  history->first = history->end = arena_new(history->arena, Line);
  make_room(history, function);
  vec_resize(history->arena, &history->block_ends, function->block_number_count);
  each_block (block, function) {
    Buf text = {0};
    mir_print_block_label(&text, block, PRINT_AS_SOURCE);
    buf_char(&text, ':');
    Line *label = insert_line(history, history->end, buf_finish(&text, history->arena), 0);
    label->is_label = true;
    label->offset_in_source = block->offset_in_source;
    if (block->previous)
      history->block_ends.items[block->previous->number] = label;
    history->block_ends.items[block->number] = history->end;
    each_instr (instr, block)
      add_instr(history, worklist, instr, history->end, 0);
  }
}

Line *history_line(const History *history, const Instr *instr) {
  return instr->id < history->instrs.count ? history->instrs.items[instr->id].line : NULL;
}

void history_note(History *history, const Instr *instr, bool may_have_moved) {
  vec_push(history->arena, &history->edited, (Instr *)instr);
  if (may_have_moved && instr->id < history->instrs.count)
    history->instrs.items[instr->id].has_moved = true;
}

// Whether its line is still in order: the next line that predates this step belongs to the next
// instruction that does.
static bool is_in_place(const History *history, const Instr *instr) {
  const Instr *below = instr->next;
  while (below && (!history_line(history, below) || history->instrs.items[below->id].has_moved))
    below = below->next;
  const Line *expected =
      below ? history_line(history, below) : history->block_ends.items[instr->block->number];
  return history_line(history, instr)->below == expected;
}

static void retire(History *history, const Instr *instr, uint32_t step, Lines *changes) {
  Line *line = history_line(history, instr);
  line->died = step;
  line->above->below = line->below; // at least its label is above it
  line->below->above = line->above;
  vec_push(history->arena, changes, line);
  history->instrs.items[instr->id].line = NULL;
}

static bool is_outdated(const History *history, Worklist *worklist, const Instr *instr) {
  return !instr->block || !str_is(history_line(history, instr)->text,
                                  instr_text(&worklist->scratch, worklist->function, instr));
}

// Gives lines to the whole run of instructions without one that `instr` stands in.
static void add_run(History *history, Worklist *worklist, const Instr *instr, uint32_t step,
                    Lines *changes) {
  while (instr->next && !history_line(history, instr->next))
    instr = instr->next;
  Line *next = instr->next ? history_line(history, instr->next)
                           : history->block_ends.items[instr->block->number];
  for (; instr && !history_line(history, instr); instr = instr->previous) {
    next = add_instr(history, worklist, instr, next, step);
    vec_push(history->arena, changes, next);
  }
}

static bool is_too_costly(const History *history, const Instr *instr) {
  return instr->block && instr->operand_count > MANY_OPERANDS &&
         history->instrs.items[instr->id].line_count >= MOST_LONG_LINES;
}

void history_commit(History *history, Worklist *worklist, uint32_t step, Lines *changes) {
  make_room(history, worklist->function);
  vec_each (instr, &history->edited) {
    if (is_too_costly(history, *instr))
      vec_push(history->arena, &history->postponed, *instr);
    else if (history_line(history, *instr) && is_outdated(history, worklist, *instr))
      retire(history, *instr, step, changes);
  }
  vec_each (instr, &history->edited) {
    if (history->instrs.items[(*instr)->id].has_moved && history_line(history, *instr) &&
        !is_in_place(history, *instr))
      retire(history, *instr, step, changes);
    history->instrs.items[(*instr)->id].has_moved = false;
  }
  vec_each (instr, &history->edited)
    if ((*instr)->block && !history_line(history, *instr))
      add_run(history, worklist, *instr, step, changes);
  history->edited.count = 0;
}

void history_catch_up(History *history, Worklist *worklist, uint32_t step, Lines *changes) {
  vec_each (instr, &history->postponed) {
    InstrHistory *past = &history->instrs.items[(*instr)->id];
    if (past->line_count)
      history_note(history, *instr, false);
    past->line_count = 0;
  }
  history_commit(history, worklist, step, changes);
}

void history_finish(History *history) {
  uint32_t number = 0;
  for (Line *line = history->first; line != history->end; line = line->next)
    line->number = number++;
}

void history_cut(History *history, uint32_t step) {
  Line **link = &history->first;
  for (Line *line = history->first; line != history->end; line = line->next) {
    if (line->born > step)
      continue;
    if (line->died > step)
      line->died = STILL_THERE;
    vec_each (result, &line->results)
      vec_keep(later, &result->later, later->step <= step);
    *link = line;
    link = &line->next;
  }
  *link = history->end;
  history_finish(history);
}

static int compare_lines(const void *a, const void *b) {
  uint32_t first = (*(Line *const *)a)->number, second = (*(Line *const *)b)->number;
  return COMPARE(first, second);
}

void lines_sort(Lines *lines) {
  if (!lines->count)
    return;
  vec_sort(lines, compare_lines);
  uint32_t kept = 1;
  for (uint32_t i = 1; i < lines->count; i++)
    if (lines->items[i] != lines->items[kept - 1])
      lines->items[kept++] = lines->items[i];
  lines->count = kept;
}
