#include "semantics/interpreter/stack.h"

#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/registers.h"

bool instr_keeps_stack_pointer(const Target *target, const Instr *instr) {
  return target_instr_properties(target, instr->opcode) & (DESC_CALL | DESC_RETURN) ||
         target_is_call_frame(target, instr->opcode);
}

bool instr_sets_stack_pointer(const Target *target, const Instr *instr) {
  Reg top = target_stack_pointer(target);
  return instr->opcode == G_DYN_STACKALLOC || instr->opcode == G_STACKRESTORE ||
         (top &&
          any_operand(def, instr,
                      operand_is_physical(def) && operand_is_def(def) &&
                          target_regs_overlap(target, def->reg, top)) &&
          !instr_keeps_stack_pointer(target, instr));
}

static bool sets_stack_pointer(const Function *function) {
  return function && any_instr(instr, function, instr_sets_stack_pointer(function->target, instr));
}

bool stack_is_dynamic(Environment *w) {
  if (!w->knows_stack)
    w->has_dynamic_stack = sets_stack_pointer(w->function) || sets_stack_pointer(w->other);
  w->knows_stack = true;
  return w->has_dynamic_stack;
}

static Operand stack_pointer(const Interpreter *m) {
  return (Operand){
      .kind = OPERAND_REG, .reg = target_stack_pointer(m->function->target), .state = REG_IMPLICIT};
}

// AMDGPU's stack grows up, and its pointer counts the bytes of a whole wave.
static bool is_modelled(const Target *target) {
  return target_stack_pointer(target) && !target_convention(target, CONVENTION_STACK_GROWS_UP);
}

static Value stack_top(Interpreter *m) {
  Operand top = stack_pointer(m);
  return interpreter_convert(m, interpreter_read(m, &top),
                             type_scalar(target_reg_bits(m->function->target, top.reg)));
}

// ---- Allocations ----

Allocation *allocation_at(const Environment *w, Term address, uint64_t call) {
  for (uint32_t i = w->allocations.count; address.kind == TERM_WORD && i-- > 0;) {
    Allocation *allocation = &w->allocations.items[i];
    if (allocation->first_call <= call && address.word - allocation->start < allocation->size)
      return allocation;
  }
  return NULL;
}

static bool is_test_of_before(const Interpreter *m) {
  return m->is_before && environment_is_test(m->environment);
}

// The stack pointer has just been written. The callee knows of a frame from the start.
static void track_allocations(Interpreter *m, bool is_frame) {
  Environment *w = m->environment;
  if (!is_test_of_before(m) || !is_modelled(m->function->target))
    return;
  Term entry = registers_read(w, &(RegisterWrites){0}, m->path.guard, stack_pointer(m).reg, NO_TYPE)
                   .lanes->bits;
  Term top = stack_top(m).lanes->bits;
  if (top.kind != TERM_WORD || entry.kind != TERM_WORD || top.word > entry.word ||
      entry.word - top.word > DEEPEST_STACK) {
    m->possible = term_bool(false);
    return;
  }
  uint64_t next_call = m->path.call_count.word + 1, old_top = entry.word;
  vec_each (allocation, &w->allocations) {
    if (allocation->end_call != UINT64_MAX)
      continue;
    if (allocation->start < top.word) {
      allocation->end_call = next_call;
      allocation->end_access = m->accesses.count;
    } else {
      old_top = MIN(old_top, allocation->start);
    }
  }
  interpreter_spend(m, w->allocations.count);
  if (top.word < old_top)
    vec_push(m->d->arena, &w->allocations,
             (Allocation){top.word, old_top - top.word, .first_call = next_call,
                          .escape_call = is_frame ? next_call : UINT64_MAX, .end_call = UINT64_MAX,
                          .first_access = m->accesses.count, .end_access = UINT32_MAX,
                          .time = m->memory.writes.count});
}

// ---- Instructions ----

// Like a call, it may allocate or free memory, so no access may pass it.
static void note_move(Interpreter *m, const Instr *instr, bool is_frame) {
  track_allocations(m, is_frame);
  if (!m->environment->is_wary || m->is_fragment)
    return;
  m->environment->saw_stack_move = true;
  Value top = stack_top(m);
  InterpreterCall *move = interpreter_add_call(m, instr, G_DYN_STACKALLOC);
  vec_push(m->d->arena, &move->arguments, top);
}

void stack_note_move(Interpreter *m, const Instr *instr) { note_move(m, instr, false); }

void stack_execute_opaque(Interpreter *m, InterpreterCall *call) {
  const Instr *instr = call->instr;
  Reg top = stack_pointer(m).reg;
  bool sets = instr_sets_stack_pointer(m->function->target, instr);
  if (!top || !(sets || instr->opcode == G_STACKSAVE))
    return;
  Value old = stack_top(m);
  vec_push(m->d->arena, &call->arguments, old);
  if (!sets)
    return;
  registers_write(m->environment, &m->registers,
                  (RegisterWrite){m->path.guard, top, .call = call->number, .caller = instr,
                                  .is_before = m->is_before});
  if (is_test_of_before(m)) // a run does not know where it goes
    m->possible = term_bool(false);
}

bool stack_execute(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  Operand top = stack_pointer(m);
  if (!is_modelled(m->function->target))
    return false;
  if (instr->opcode == G_STACKRESTORE) {
    interpreter_write(m, &top, interpreter_read(m, instr->operands));
    stack_note_move(m, instr);
    return true;
  }
  Type type = interpreter_type(m, instr->operands);
  Value value = interpreter_convert(m, interpreter_read(m, &top), type);
  if (instr->opcode == G_DYN_STACKALLOC) {
    Term size =
        interpreter_definite(m, *interpreter_read(m, &instr->operands[1]).lanes, term_bool(true));
    Term bits = term_sub(d, value.lanes->bits, term_zext(d, size, type.bits));
    uint64_t alignment = MAX((uint64_t)instr->operands[2].immediate, 1U);
    bits = term_and(d, bits, term_neg(d, term_u64(d, type.bits, alignment)));
    value = value_splat(d, type, bits);
    interpreter_write(m, &top, value);
    stack_note_move(m, instr);
  }
  interpreter_write(m, instr->operands, value);
  return true;
}

// Without a dynamic stack, the prologue has reserved room for the largest frame.
void stack_execute_frame(Interpreter *m, const Instr *instr) {
  const Target *target = m->function->target;
  const Operand *size = instr->operands;
  Operand top = stack_pointer(m);
  if (!is_modelled(target) || !instr->operand_count || size->kind != OPERAND_IMMEDIATE ||
      !size->immediate || m->is_fragment || !stack_is_dynamic(m->environment))
    return;
  uint64_t spare = target_stack_alignment(target) - 1, bytes = (size->immediate + spare) & ~spare;
  Value old = stack_top(m), value = value_new(m->d, old.type);
  *value.lanes = *old.lanes;
  Term step =
      term_like(m->d, value.lanes->bits,
                (int64_t)(instr->opcode == target_call_frame_setup(target) ? -bytes : bytes));
  value.lanes->bits = term_add(m->d, value.lanes->bits, step);
  interpreter_write(m, &top, value);
  note_move(m, instr, true);
}
