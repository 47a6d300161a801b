// LIFETIME_START and LIFETIME_END. A run only notes them: semantics/safety.c draws the
// consequences.
#include "semantics/execute.h"

void machine_mark_lifetime(Machine *m, const Instr *instr) {
  const Operand *object = instr->operands;
  if (!instr->operand_count || object->kind != OPERAND_FRAME_INDEX || object->index < 0)
    return;
  Lifetime mark = {m->path.guard, object->index, instr->opcode == OP_LIFETIME_START};
  bool is_symbolic = m->world->kind == WORLD_SYMBOLIC;
  bool has_lived = m->is_fragment;
  for (uint32_t i = m->lifetimes.count; is_symbolic && !has_lived && i-- > 0;)
    has_lived = m->lifetimes.items[i].object == mark.object;
  vec_push(m->d->arena, &m->lifetimes, mark);
  // What it held before is lost. Its address is known if anything can have been written to it.
  const Placement *place = world_placement(m->world, object, 0);
  if (!is_symbolic || !mark.starts || !has_lived || !place)
    return;
  WriteRange range = {.size = place->bytes.size};
  memory_write(&m->memory, (Write){WRITE_UNDEF, .guard = m->path.guard,
                                   .address = term_zext(m->d, place->bytes.start, ADDRESS_BITS),
                                   .range = arena_copy(m->d->arena, &range, sizeof range)});
}

const Term *machine_dead_objects(const Machine *m, uint32_t mark_count) {
  Domain *d = m->d;
  if (!m->lifetimes.count)
    return NULL;
  Term *dead = arena_array(d->arena, Term, m->function->stack.count);
  for (uint32_t i = 0; i < m->function->stack.count; i++)
    dead[i] = term_bool(false);
  vec_each (mark, &m->lifetimes)
    dead[mark->object].word |= mark->starts;
  for (const Lifetime *mark = m->lifetimes.items; mark < m->lifetimes.items + mark_count; mark++)
    dead[mark->object] = term_ite(d, mark->guard, term_bool(!mark->starts), dead[mark->object]);
  return dead;
}
