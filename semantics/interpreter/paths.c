// Control flow. Until a branch depends on a variable there is one path. From then on the blocks are
// visited in reverse post-order, so that paths merge before a block is executed; each further round
// unrolls the loops once more.
#include "mir/cfg.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/packing.h"

enum { VREGS_A_STEP = 32 };

typedef struct Schedule {
  Blocks order;
  InterpreterPath *waiting; // by block number; one without registers is none
  uint32_t position, waiting_count;
  bool has_forked; // in this round
} Schedule;

static void start_schedule(Interpreter *m, const Block *current) {
  Arena *arena = m->d->arena;
  Schedule *s = m->schedule = arena_new(arena, Schedule);
  s->order = cfg_reverse_post_order(arena, m->function);
  s->waiting = arena_array(arena, InterpreterPath, m->function->block_number_count);
  while (s->position < s->order.count && s->order.items[s->position] != current)
    s->position++;
  m->forked = true;
}

static void join(Interpreter *m, InterpreterPath *waiting, const InterpreterPath *arriving) {
  Domain *d = m->d;
  for (uint32_t i = 0; i < m->function->vregs.count; i++) {
    Value *value = &waiting->vregs[i];
    if (arriving->vregs[i].lanes)
      *value = value->lanes ? packing_select(m, arriving->guard, arriving->vregs[i], *value)
                            : arriving->vregs[i];
  }
  waiting->call_count = term_ite(d, arriving->guard, arriving->call_count, waiting->call_count);
  waiting->guard = term_or(d, waiting->guard, arriving->guard);
}

static const Operand *incoming(const Instr *phi, const Block *from) {
  uint32_t entry = phi_entry(phi, from);
  return entry ? &phi->operands[entry] : NULL;
}

// All phis read before any writes.
static void execute_phis(Interpreter *m, const Block *from, const Block *to) {
  VEC(Value) values = {0};
  uint32_t choices = m->d->choice_count;
  const Instr *phi;
  for (phi = to->first; phi && instr_is_phi(phi); phi = phi->next) {
    const Operand *source = incoming(phi, from);
    m->stopped_at = phi;
    if (!source)
      interpreter_stop(m, STOP_UNSUPPORTED);
    if (!interpreter_spend(m, 1) || !source)
      return;
    vec_push(m->d->arena, &values,
             value_convert(m->d, interpreter_read(m, source), interpreter_type(m, phi->operands),
                           false));
  }
  phi = to->first;
  vec_each (value, &values) {
    interpreter_write(m, phi->operands, *value);
    interpreter_finish_instr(m, phi, choices);
    phi = phi->next;
  }
}

// Moves the current path to the block.
static void arrive(Interpreter *m, const Block *from, const Block *to) {
  execute_phis(m, from, to);
  Schedule *s = m->schedule;
  if (!s) {
    m->next = to;
    return;
  }
  InterpreterPath *waiting = &s->waiting[to->number];
  if (waiting->vregs) {
    join(m, waiting, &m->path);
  } else {
    *waiting = m->path;
    s->waiting_count++;
  }
}

void interpreter_branch(Interpreter *m, const Block *from, const Block *to, Term condition) {
  Domain *d = m->d;
  if (condition.kind == TERM_PARTIAL)
    interpreter_stop(m, STOP_UNKNOWN);
  if (m->stop || m->is_fragment)
    return;
  InterpreterPath rest = m->path;
  rest.guard = term_and_not(d, rest.guard, condition);
  m->path.guard = term_and(d, m->path.guard, condition);
  if (m->driver) {
    if (!term_is_false(m->path.guard))
      m->driver->branch(m->driver, from, to, m->path.guard);
    m->path = rest;
    return;
  }
  if (!term_is_false(m->path.guard) && !term_is_false(rest.guard)) {
    if (!m->schedule)
      start_schedule(m, from);
    m->schedule->has_forked = true;
    uint32_t count = m->function->vregs.count;
    interpreter_spend(m, count / VREGS_A_STEP);
    m->path.vregs = arena_copy(d->arena, rest.vregs, count * sizeof(Value));
  }
  if (!term_is_false(m->path.guard))
    arrive(m, from, to);
  m->path = rest;
}

void interpreter_end_path(Interpreter *m) {
  m->has_ended = true;
  m->call_count = term_ite(m->d, m->path.guard, m->path.call_count, m->call_count);
  m->path.guard = term_bool(false);
}

static void branch_by_table(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  Term index =
      interpreter_definite(m, *interpreter_read(m, &instr->operands[2]).lanes, term_bool(true));
  const Blocks *table = &m->function->jump_tables.items[instr->operands[1].index];
  interpreter_undefined_if(m, term_not(d, term_below(d, index, table->count)));
  index = term_zext(d, index, MAX(index.width, (uint32_t)INT_WORD_BITS));
  uint32_t first = term_is_constant(index) ? int_limited(term_int(index), table->count) : 0;
  for (uint32_t i = first; i < table->count && !term_is_false(m->path.guard); i++) {
    Term is_taken = term_eq(d, index, term_like(d, index, i));
    interpreter_branch(m, instr->block, table->items[i],
                       i + 1 < table->count ? is_taken : term_bool(true));
  }
}

// An address that is no successor's is undefined behaviour. A block that the IR does not name is
// reached through a jump table, whose bytes are not known.
static void branch_to_address(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  if (!instr->block->successors.count || !m->function->name.size ||
      vec_any(successor, &instr->block->successors, !successor->block->ir_address_taken.size)) {
    interpreter_stop(m, STOP_UNSUPPORTED);
    return;
  }
  Term address =
      interpreter_definite(m, *interpreter_read(m, instr->operands).lanes, term_bool(true));
  Str function = ir_quote(d->arena, m->function->name);
  vec_each (successor, &instr->block->successors) {
    Str block = successor->block->ir_address_taken;
    Operand label = {.kind = OPERAND_BLOCK_ADDRESS,
                     .text = str_format(d->arena, "blockaddress(@%.*s, %.*s)", STR_ARG(function),
                                        STR_ARG(block))};
    Term start = environment_address(m->environment, &label, address.width);
    interpreter_branch(m, instr->block, successor->block, term_eq(d, address, start));
  }
  interpreter_undefined_if(m, term_bool(!m->stop));
  m->path.guard = term_bool(false);
}

bool interpreter_execute_branch(Interpreter *m, const Instr *instr) {
  uint32_t properties = target_instr_properties(m->function->target, instr->opcode);
  if (instr->opcode != OP_INLINEASM_BR && (!(properties & DESC_BRANCH) || properties & DESC_RETURN))
    return false;
  if (m->is_fragment)
    return true;
  if (m->trace)
    m->trace(m->trace_context, instr, NULL, 0);
  const Block *target = instr_block_operand(instr);
  if (instr->opcode == G_BRJT) {
    branch_by_table(m, instr);
  } else if (instr->opcode == G_BRINDIRECT) {
    branch_to_address(m, instr);
  } else if (instr->opcode == G_BRCOND) {
    Lane condition = *interpreter_read(m, instr->operands).lanes;
    condition.bits = meaning_condition(m->d, condition.bits);
    interpreter_branch(m, instr->block, target,
                       interpreter_definite(m, condition, term_bool(true)));
  } else if (target && properties & DESC_BARRIER && instr->operand_count == 1) {
    interpreter_branch(m, instr->block, target, term_bool(true));
  } else {
    interpreter_stop(m, STOP_UNSUPPORTED);
  }
  return true;
}

static void fall_off(Interpreter *m) {
  m->falls_off = term_or(m->d, m->falls_off, m->path.guard);
  interpreter_end_path(m);
}

// If nothing follows, the call does not return.
static bool ends_in_call(const Block *block) {
  const Instr *last = block->last;
  if (last && last->opcode == target_call_frame_destroy(block->function->target))
    last = last->previous;
  return last && instr_has_property(last, DESC_CALL);
}

static bool has_return(const Function *function) {
  return each_finds(each_block (block, function),
                    block->last && instr_has_property(block->last, DESC_RETURN));
}

void interpreter_leave_block(Interpreter *m, const Block *block) {
  // An empty block takes a step too, as it may be its own successor.
  if (term_is_false(m->path.guard) || !interpreter_spend(m, !block->first))
    return;
  if (!block->first && !block->successors.count && has_return(m->function))
    m->is_unreachable = term_or(m->d, m->is_unreachable, m->path.guard);
  if (block->next && block_has_successor(block, block->next) && !block->next->is_landing_pad)
    interpreter_branch(m, block, block->next, term_bool(true));
  else if (ends_in_call(block))
    interpreter_end_path(m);
  else
    fall_off(m);
}

static void execute_block(Interpreter *m, const Block *block) {
  const Instr *instr = block_first_non_phi(block);
  for (; instr && !m->stop && !term_is_false(m->path.guard); instr = instr->next)
    interpreter_execute(m, instr);
  interpreter_leave_block(m, block);
}

// Gives up on all the paths that wait.
static void abandon(Interpreter *m, const Schedule *s) {
  vec_each (block, &s->order)
    if (s->waiting[(*block)->number].vregs)
      m->unfinished = term_or(m->d, m->unfinished, s->waiting[(*block)->number].guard);
}

static const Block *take_next(Interpreter *m) {
  Schedule *s = m->schedule;
  const Block *block = m->next;
  m->next = NULL;
  if (!s) {
    m->path.guard = term_bool(true);
    return block;
  }
  while (s->waiting_count) {
    if (++s->position >= s->order.count) {
      if (s->has_forked && !m->unroll) {
        abandon(m, s);
        break;
      }
      m->unroll -= s->has_forked;
      s->position = 0;
      s->has_forked = false;
      if (!interpreter_spend(m, s->order.count / VREGS_A_STEP))
        break;
    }
    InterpreterPath *waiting = &s->waiting[s->order.items[s->position]->number];
    if (waiting->vregs) {
      m->path = *waiting;
      waiting->vregs = NULL;
      s->waiting_count--;
      return s->order.items[s->position];
    }
  }
  return NULL;
}

static void add_result(Interpreter *m, Reg reg) {
  if (!vec_any(result, &m->results, *result == reg))
    vec_push(m->d->arena, &m->results, reg);
}

void interpreter_list_results(Interpreter *m) {
  vec_each (returned, &m->returned)
    add_result(m, returned->reg);
  vec_each (write, &m->registers)
    if (write->is_result)
      add_result(m, write->reg);
}

// Any value must be able to become one number.
static void refuse_huge_values(Interpreter *m, const Instr *instr) {
  each_operand (operand, instr) {
    if (operand_is_vreg(operand) && type_bits(interpreter_type(m, operand)) > TYPE_MAX_BITS) {
      m->stopped_at = instr;
      interpreter_stop(m, STOP_UNSUPPORTED);
    }
  }
}

void interpreter_run(Interpreter *m) {
  m->memory.starts_at_entry = true;
  vec_each (vreg, &m->function->vregs)
    if (type_bits(vreg->type) > TYPE_MAX_BITS && (vreg->defs || vreg->uses))
      refuse_huge_values(m, (vreg->defs ? vreg->defs : vreg->uses)->parent);
  for (const Block *block = m->function->first; block && !m->stop; block = take_next(m))
    execute_block(m, block);
  interpreter_list_results(m);
}

void interpreter_run_line(Interpreter *m, Instr *const *instrs, uint32_t count) {
  m->is_fragment = true;
  for (uint32_t i = 0; i < count; i++)
    refuse_huge_values(m, instrs[i]);
  for (uint32_t i = 0; i < count && !m->stop && !term_is_false(m->path.guard); i++)
    if (!instr_is_phi(instrs[i]))
      interpreter_execute(m, instrs[i]);
  fall_off(m);
  interpreter_list_results(m);
}
