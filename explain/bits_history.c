#include "explain/bits_history.h"

#include "combiner/analysis/search.h"
#include "explain/known_bits.h"

// In operands and uses visited.
enum { FIRST_BUDGET = 500000, BUDGET_PER_STEP = 200 };

static MapValue *addresses_of(BitsHistory *bits, const Instr *frame_index) {
  return map_slot_number(bits->history->arena, &bits->addresses,
                         (uint32_t)frame_index->operands[1].index);
}

static void note_address(BitsHistory *bits, const Instr *instr) {
  if (instr->opcode != G_FRAME_INDEX)
    return;
  MapValue *slot = addresses_of(bits, instr);
  if (!slot->pointer)
    slot->pointer = arena_new(bits->history->arena, Regs);
  vec_push(bits->history->arena, (Regs *)slot->pointer, instr_reg(instr, 0));
}

void bits_history_begin(BitsHistory *bits, History *history, const Function *function) {
  *bits = (BitsHistory){history, .budget = FIRST_BUDGET, .followed_until = ALWAYS_FOLLOWED};
  if (!history->wants_known_bits || function->failed_isel)
    return;
  each_block (block, function)
    each_instr (instr, block)
      note_address(bits, instr);
}

void bits_history_note(BitsHistory *bits, const Function *function, WorklistEvent event,
                       const Instr *instr) {
  if (!bits->history->wants_known_bits || bits->followed_until != ALWAYS_FOLLOWED)
    return;
  if (event == WORKLIST_EDITED && instr->block) {
    vec_push(bits->history->arena, &bits->edited, (Instr *)instr);
    note_address(bits, instr);
  } else if (event == WORKLIST_REALIGNED) {
    const Regs *addresses = addresses_of(bits, instr)->pointer;
    vec_each (address, addresses)
      if (function_def(function, *address))
        vec_push(bits->history->arena, &bits->edited, function_def(function, *address));
  }
}

static void record(BitsHistory *bits, LineResult *result, Str text, uint32_t step) {
  Arena *arena = bits->history->arena;
  if (!str_equal(text, line_result_bits(result)))
    vec_push(arena, &result->later, (LaterBits){step, str_copy(arena, text)});
}

// Whether this is the step's first look at the instruction.
static bool claim(BitsHistory *bits, const Instr *instr, uint32_t step) {
  uint32_t *last = &bits->looked_at.items[instr->id];
  bool is_first = *last != step;
  *last = step;
  return is_first;
}

static void reach_users(BitsHistory *bits, const Function *function, const LineResult *result,
                        bool may_go_deeper, uint32_t step) {
  each_use (use, function, result->reg) {
    Instr *user = use->parent;
    bool is_copy = user->opcode == OP_COPY; // which the analysis does not count as depth
    bits->budget--;
    if ((!is_copy && !may_go_deeper) || !claim(bits, user, step))
      continue;
    vec_push(bits->history->arena, is_copy ? &bits->near : &bits->far, user);
  }
}

static void look_at(BitsHistory *bits, Worklist *worklist, const Instr *instr, bool is_edited,
                    bool may_go_deeper, uint32_t step) {
  Line *line = history_line(bits->history, instr);
  // A copy that was not edited is reached from its source, whose bits are thus up to date.
  const Line *source = is_edited ? NULL : history_copied_line(bits->history, instr);
  bits->budget -= line->results.count ? instr->operand_count : 0;
  vec_each (result, &line->results) {
    if (source) {
      record(bits, result, line_result_bits(source->results.items), step);
    } else if (line->born != step) {
      ArenaMark mark = arena_mark(&worklist->scratch);
      record(bits, result, known_bits_text(&worklist->scratch, worklist, result->reg), step);
      arena_rewind(&worklist->scratch, mark);
    }
    reach_users(bits, worklist->function, result, may_go_deeper, step);
  }
}

void bits_history_commit(BitsHistory *bits, Worklist *worklist, uint32_t step) {
  if (!bits->edited.count)
    return;
  Arena *arena = bits->history->arena;
  vec_resize(arena, &bits->looked_at, worklist->function->instr_id_count);
  vec_each (instr, &bits->edited)
    if ((*instr)->block && claim(bits, *instr, step))
      vec_push(arena, &bits->near, *instr);
  bits->edited.count = 0;
  bits->budget += BUDGET_PER_STEP;
  uint32_t edited_count = bits->near.count, reach = search_begin(worklist).depth_limit;
  for (uint32_t distance = 0; bits->near.count; distance++) {
    for (uint32_t i = 0; i < bits->near.count; i++) {
      if (bits->budget < 0) {
        bits->followed_until = step - 1;
        return;
      }
      look_at(bits, worklist, bits->near.items[i], !distance && i < edited_count, distance < reach,
              step);
    }
    Instrs done = bits->near;
    bits->near = bits->far;
    bits->far = (Instrs){done.items, 0, done.capacity};
  }
}
