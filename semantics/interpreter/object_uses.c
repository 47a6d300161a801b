// Records how the addresses of objects are used and when the objects are live, for proofs.
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/execute.h"
#include "semantics/term/graph.h"

// ---- Addresses ----

// The flags of a G_PTR_ADD hold for certain only within the object. Past it, much depends on where
// the object lies. A constant step from an unknown place is left to the accesses that it serves.
void interpreter_leave_bounds_open(Interpreter *m, const Instr *instr, const Operation *operation) {
  Domain *d = m->d;
  const Operand *base = access_base_object(m, instr_reg(instr, 1));
  Lane *sum = operation->results->lanes;
  if (!base || m->environment->moves_stack || type_is_vector(operation->results->type))
    return;
  Operand object = environment_object(m->function, base);
  const Placement *place = environment_placement(m->environment, &object, sum->bits.width);
  Extent ends = place->bytes;
  if (place->region == REGION_ARGUMENTS) {
    ends.start = environment_address(m->environment, &object, sum->bits.width);
    ends.size.word = function_stack_object(m->function, base->index)->size;
  }
  ends.size.word++;
  Term inside = extent_holds(d, ends, sum->bits);
  if (!place->has_size || term_is_true(inside) ||
      (!term_is_false(inside) && term_is_constant(operation->operands[1].lanes->bits)))
    return;
  Leeway bounds = {LEEWAY_BOUNDS, flags_term(instr->flags & FLAGS_POISON), sum->bits};
  sum->poison = term_or(d, sum->poison, term_and_not(d, term_leeway(d, bounds, 1), inside));
}

// ---- Lifetimes ----

void interpreter_mark_lifetime(Interpreter *m, const Instr *instr) {
  const Operand *object = instr->operands;
  if (!instr->operand_count || object->kind != OPERAND_FRAME_INDEX || object->index < 0)
    return;
  Lifetime mark = {m->path.guard, object->index, instr->opcode == OP_LIFETIME_START};
  bool is_symbolic = m->environment->kind == ENVIRONMENT_SYMBOLIC;
  bool has_lived = m->is_fragment;
  for (uint32_t i = m->lifetimes.count; is_symbolic && !has_lived && i-- > 0;)
    has_lived = m->lifetimes.items[i].object == mark.object;
  vec_push(m->d->arena, &m->lifetimes, mark);
  // What it held before is lost. Its address is known if anything can have been written to it.
  const Placement *place = environment_stack_object(m->environment, mark.object);
  if (!is_symbolic || !mark.starts || !has_lived || !place)
    return;
  WriteRange range = {.size = place->bytes.size};
  memory_write(&m->memory, (Write){WRITE_UNDEF, .guard = m->path.guard,
                                   .address = term_zext(m->d, place->bytes.start, ADDRESS_BITS),
                                   .range = arena_copy(m->d->arena, &range, sizeof range)});
}

const Term *interpreter_dead_objects(const Interpreter *m, uint32_t mark_count) {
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
