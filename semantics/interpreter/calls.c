// Calls and other opaque instructions. One with side effects joins the sequence of calls; one
// without is an uninterpreted function of its operands.
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/noundef.h"
#include "semantics/interpreter/registers.h"
#include "semantics/interpreter/stack.h"
#include "semantics/term/graph.h"

enum { ROLE = REG_DEF | REG_UNDEF };

uint64_t operand_identity(const Function *function, const Operand *operand) {
  uint64_t hash = hash_pair(operand->kind, operand->target_flags);
  switch ((OperandKind)operand->kind) {
  case OPERAND_REG: return hash_combine(hash_combine(hash, operand->reg), operand->state & ROLE);
  case OPERAND_IMMEDIATE:
  case OPERAND_LANE_MASK: return hash_combine(hash, operand->immediate);
  case OPERAND_INT:
  case OPERAND_FLOAT:
    return hash_combine(hash_combine(hash, operand->value.width), int_hash(operand->value));
  case OPERAND_BLOCK: return hash_combine(hash, operand->block->number);
  case OPERAND_PREDICATE: return hash_combine(hash, operand->predicate);
  case OPERAND_INTRINSIC: return hash_combine(hash, operand->intrinsic);
  case OPERAND_SHUFFLE_MASK:
    return hash_combine(hash, str_hash((Str){(const char *)operand->mask.lanes,
                                             operand->mask.count * sizeof(int32_t)}));
  case OPERAND_REG_MASK:
  case OPERAND_LIVE_OUT:
    return hash_combine(hash,
                        str_hash((Str){(const char *)operand->regs.set,
                                       target_reg_set_words(function->target) * sizeof(uint32_t)}));
  case OPERAND_METADATA:
    return hash_combine(hash, str_hash(function_metadata(function, operand->text)));
  case OPERAND_FRAME_INDEX:
  case OPERAND_JUMP_TABLE:
  case OPERAND_CONSTANT_POOL: {
    Operand object = environment_object(function, operand);
    return hash_combine(hash_combine(hash, object.index), object.offset);
  }
  default:
    hash = hash_combine(hash_combine(hash, operand->index), operand->offset);
    return hash_combine(hash, str_hash(operand->text));
  }
}

uint64_t protocol_identity(const Function *function, const Instr *instr) {
  uint64_t hash = hash_combine(0, instr->opcode);
  each_operand (operand, instr)
    if (!operand_is_vreg(operand))
      hash = hash_combine(hash, operand_identity(function, operand));
  return hash;
}

// The stack pointer is named by every call, and is the same after it.
static bool is_passed_over(const Interpreter *m, const Instr *instr, const Operand *operand) {
  return operand_is_reg(operand) && !reg_is_virtual(operand->reg) &&
         (operand->reg == REG_NONE || (operand_is_implicit(operand) &&
                                       operand->reg == target_stack_pointer(m->function->target) &&
                                       instr_keeps_stack_pointer(m->function->target, instr)));
}

static bool is_argument(const Interpreter *m, const Instr *instr, const Operand *operand) {
  return operand_is_use(operand) && !(operand->state & REG_UNDEF) &&
         !is_passed_over(m, instr, operand);
}

static bool has_landing_pad(const Block *block) {
  return vec_any(successor, &block->successors, successor->block->is_landing_pad);
}

// An exception finds its landing pad by the labels around the call.
static uint64_t labels_around(const Interpreter *m, const Instr *call) {
  uint32_t earlier = 0, later = 0;
  bool has_pad = has_landing_pad(call->block);
  for (const Instr *instr = call->block->first; has_pad && instr; instr = instr->next)
    *(instr_precedes(instr, call) ? &earlier : &later) += instr->opcode == OP_EH_LABEL;
  if (has_pad)
    environment_beware(m->environment, "it depends on the labels around a call that may throw");
  return hash_pair(earlier, later);
}

// The start or end of the call's frame, if that is in its block; else 0.
static uint64_t frame_beside(const Interpreter *m, const Instr *call, bool is_end) {
  const Target *target = m->function->target;
  Opcode wanted = is_end ? target_call_frame_destroy(target) : target_call_frame_setup(target);
  const Instr *instr = call;
  do
    instr = is_end ? instr->next : instr->previous;
  while (instr && instr->opcode != wanted && !instr_has_property(instr, DESC_CALL));
  return instr && instr->opcode == wanted ? protocol_identity(m->function, instr) : 0;
}

// A call or a return takes bits, whatever their type or class.
static uint64_t identity_of(const Interpreter *m, const Instr *instr) {
  uint32_t properties = target_instr_properties(m->function->target, instr->opcode);
  bool is_transfer = properties & (DESC_CALL | DESC_RETURN);
  uint64_t hash = hash_combine(0, instr->opcode);
  each_operand (operand, instr) {
    if (operand_is_vreg(operand)) {
      Type type = is_transfer ? NO_TYPE : interpreter_type(m, operand);
      hash =
          hash_combine(hash_combine(hash, type.bits), hash_pair(type.lanes, operand->state & ROLE));
    } else if (!is_passed_over(m, instr, operand)) {
      hash = hash_combine(hash, operand_identity(m->function, operand));
    }
  }
  for (uint32_t i = 0; !is_transfer && i < instr->memory_count; i++)
    hash = hash_combine(hash, memory_operand_identity(m->function, instr->memory[i]));
  if (properties & DESC_CALL && m->environment->is_wary && !m->is_fragment)
    hash = hash_combine(hash_combine(hash, labels_around(m, instr)),
                        hash_pair(frame_beside(m, instr, false), frame_beside(m, instr, true)));
  // A convergent operation involves the GPU lanes that are active in its block.
  if (properties & DESC_CONVERGENT && m->environment->is_wary && instr->block) {
    environment_beware(m->environment, "it depends on what a GPU's other lanes do");
    hash = hash_combine(hash, instr->block->number);
  }
  return hash;
}

InterpreterCall *interpreter_add_call(Interpreter *m, const Instr *instr, uint64_t identity) {
  Domain *d = m->d;
  m->path.call_count = term_add(d, m->path.call_count, term_word(CALL_NUMBER_BITS, 1));
  interpreter_can_follow(m, m->path.call_count);
  vec_push(d->arena, &m->calls,
           (InterpreterCall){instr, identity, m->path.guard, m->path.call_count,
                             .memory_time = m->memory.writes.count,
                             .lifetime_count = m->lifetimes.count});
  InterpreterCall *call = &vec_last(&m->calls);
  if (m->environment->is_wary)
    vec_each (write, &m->registers)
      if (write->value.lanes && register_is_reserved(m->environment, write->reg))
        vec_push(d->arena, &call->reserved, *write);
  return call;
}

void interpreter_share_memory(Interpreter *m, InterpreterCall *call) {
  call->sees_memory = true;
  WriteRange range = {.source = call->number};
  memory_write(&m->memory, (Write){WRITE_CALL, .guard = m->path.guard,
                                   .range = arena_copy(m->d->arena, &range, sizeof range)});
}

static void take_call_results(Interpreter *m, const Instr *instr, Term number) {
  RegisterWrite unknown = {m->path.guard, .call = number, .caller = instr,
                           .is_before = m->is_before};
  each_operand (operand, instr) {
    unknown.preserved = operand->kind == OPERAND_REG_MASK ? operand->regs.set : NULL;
    if (unknown.preserved)
      registers_write(m->environment, &m->registers, unknown);
  }
  unknown.preserved = NULL;
  uint32_t def_count = 0;
  each_operand (operand, instr) {
    if (!operand_is_reg(operand) || !operand_is_def(operand) || is_passed_over(m, instr, operand))
      continue;
    unknown.reg = operand->reg;
    Type type = interpreter_type(m, operand);
    if (type.bits)
      interpreter_write(m, operand,
                        interpreter_convert(m,
                                            environment_call_result(m->environment, instr, number,
                                                                    reg_virtual(def_count++), type),
                                            type));
    else
      registers_write(m->environment, &m->registers, unknown);
  }
}

static Str callee_attributes(const Interpreter *m, const Instr *call) {
  const Module *module = m->environment->function->module;
  Str symbol = call_symbol(call);
  const IrGlobal *callee = module && symbol.size ? ir_find_global(&module->ir, symbol) : NULL;
  return callee && callee->kind >= IR_DECLARATION ? callee->attributes : STR("");
}

static bool callee_says(const Interpreter *m, const Instr *call, const char *name) {
  Str attributes = callee_attributes(m, call);
  return attributes.size &&
         ir_find_attribute(&m->environment->function->module->ir, attributes, name, NULL);
}

// No counterexample has a callee do what the IR may forbid. A proof does not rely on that.
static bool heeds(Interpreter *m, const char *reason) {
  environment_beware(m->environment, reason);
  return !m->environment->is_wary && m->environment->other;
}

static void maybe_throw(Interpreter *m, const Instr *instr, Term number) {
  if (m->is_fragment || !has_landing_pad(instr->block) ||
      (callee_says(m, instr, "nounwind") &&
       heeds(m, "it depends on whether a nounwind callee throws")))
    return;
  // Only a block's last call can be one that has a landing pad.
  for (const Instr *later = instr->next; later; later = later->next)
    if (instr_has_property(later, DESC_CALL))
      return;
  vec_each (successor, &instr->block->successors) {
    if (successor->block->is_landing_pad) {
      Value throws =
          environment_call_result(m->environment, NULL, number, REG_NONE, type_scalar(1));
      interpreter_branch(m, instr->block, successor->block, throws.lanes->bits);
    }
  }
}

// In `memory(read, argmem: write)` only the first part speaks of all memory.
static void heed_memory_attribute(Interpreter *m, InterpreterCall *call, bool is_call) {
  Str attributes = callee_attributes(m, call->instr);
  Str effects = attributes.size ? memory_effects(m->environment->function->module, attributes)
                                : STR("readwrite");
  Str anywhere = str_cut(&(Str){effects.data, effects.size}, ',');
  if (str_contains(anywhere, ":"))
    anywhere = STR("");
  if (is_call && access_has_noalias_parameter(m->environment->function) &&
      heeds(m, "it depends on whether a callee reaches the memory of a noalias parameter"))
    return;
  if (str_contains(anywhere, "readwrite") ||
      !heeds(m, "it depends on a callee's memory attribute")) {
    interpreter_share_memory(m, call);
    return;
  }
  call->sees_memory = str_contains(anywhere, "read");
  m->approximate |= !str_contains(effects, "write") && callee_says(m, call->instr, "willreturn");
}

static void note_escapes(Interpreter *m, const InterpreterCall *call, uint32_t properties) {
  Environment *w = m->environment;
  vec_each (argument, &call->arguments)
    environment_note_escape(w, call->number, *argument);
  if (call->instr->opcode == G_VASTART || properties & DESC_RETURN)
    environment_note_arguments_escape(w, call->number);
  for (uint32_t i = 0; call->instr->opcode == G_VASTART && i < m->function->stack.count; i++) {
    const Placement *object = environment_stack_object(w, i);
    if (object && !m->function->stack.items[i].name.size)
      environment_note_escape(w, call->number, value_immediate(m->d, object->bytes.start));
  }
}

static void call_out(Interpreter *m, const Instr *instr, uint32_t properties) {
  Domain *d = m->d;
  bool traps = instr->opcode == G_TRAP || instr->opcode == G_UBSANTRAP;
  InterpreterCall *call = interpreter_add_call(m, instr, identity_of(m, instr));
  Term number = call->number;
  if (m->stop)
    return;
  each_operand (operand, instr)
    if (is_argument(m, instr, operand))
      vec_push(d->arena, &call->arguments, interpreter_read(m, operand));
  if (m->is_before)
    note_escapes(m, call, properties);
  stack_execute_opaque(m, call);
  if (!(properties & DESC_CALL) && !traps && instr->opcode != OP_INLINEASM) {
    m->approximate = true;
    m->opaque_effect = m->opaque_effect ? m->opaque_effect : instr;
  }
  heed_memory_attribute(m, call, properties & DESC_CALL);
  take_call_results(m, instr, number);
  bool may_throw = instr->block && has_landing_pad(instr->block);
  if (traps || properties & (DESC_RETURN | DESC_TRAP) ||
      (!m->is_fragment && !may_throw && callee_says(m, instr, "noreturn") &&
       heeds(m, "it depends on whether a noreturn callee returns")))
    interpreter_end_path(m);
  else if (properties & DESC_CALL)
    maybe_throw(m, instr, number);
}

// Virtual registers are returned as the arguments of a last call.
static void return_from(Interpreter *m, const Instr *instr) {
  InterpreterCall *call = NULL;
  each_operand (operand, instr) {
    if (!is_argument(m, instr, operand))
      continue;
    if (!reg_is_virtual(operand->reg)) {
      vec_push(m->d->arena, &m->returned, (Returned){operand->reg, m->path.guard});
      continue;
    }
    call = call ? call : interpreter_add_call(m, instr, identity_of(m, instr));
    vec_push(m->d->arena, &call->arguments, interpreter_read(m, operand));
  }
  if (m->environment->is_wary)
    m->ending =
        term_ite(m->d, m->path.guard,
                 term_word(INT_WORD_BITS, protocol_identity(m->function, instr)), m->ending);
  interpreter_end_path(m);
}

// The bits of all the operands as one term, and a bit for each lane that says if it is poison.
static Lane join_arguments(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  Lane all = lane_of(term_bool(false));
  each_operand (operand, instr) {
    Value value = is_argument(m, instr, operand) ? interpreter_read(m, operand) : (Value){0};
    for (uint32_t i = 0; value.lanes && i < value_lane_count(value); i++)
      all = (Lane){term_concat(d, value.lanes[i].bits, all.bits),
                   term_concat(d, value.lanes[i].poison, all.poison)};
  }
  return all;
}

// It may make poison, and may pass on that of any of the operands' lanes.
static Lane unknown_lane(Domain *d, uint64_t function, Lane arguments, uint32_t width) {
  Term causes = term_insert(d, arguments.poison, term_bool(true), 0);
  Term both = term_apply(d, function, arguments.bits, width + causes.width);
  Term passed = term_extract(d, both, width, causes.width);
  return (Lane){term_extract(d, both, 0, width), term_is_nonzero(d, term_and(d, passed, causes))};
}

static void apply_unknown(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  bool is_symbolic = m->environment->kind == ENVIRONMENT_SYMBOLIC;
  if (d->mode == CHOOSE_SYMBOLIC && !is_symbolic) {
    interpreter_stop(m, STOP_UNKNOWN);
    return;
  }
  Lane arguments = join_arguments(m, instr);
  uint64_t function = hash_combine(identity_of(m, instr), instr->flags & ~FLAGS_NEUTRAL);
  m->saw_opaque = m->saw_opaque ? m->saw_opaque : instr;
  each_operand (operand, instr) {
    if (!operand_is_reg(operand) || !operand_is_def(operand) || is_passed_over(m, instr, operand))
      continue;
    Type type = interpreter_type(m, operand);
    if (!type.bits)
      type = type_scalar(MAX(target_reg_bits(m->function->target, operand->reg), 1U));
    Value value = value_new(d, type);
    for (uint32_t i = 0; i < value_lane_count(value); i++) {
      function = hash_combine(function, 1);
      value.lanes[i] = is_symbolic ? unknown_lane(d, function, arguments, type.bits)
                                   : (Lane){partial_unknown(d, type.bits), partial_unknown(d, 1)};
    }
    interpreter_write(m, operand, value);
  }
}

static bool is_seen_by_the_wary(const Interpreter *m, const Instr *instr, uint32_t properties) {
  return properties & DESC_CONVERGENT ||
         (properties & DESC_FP_EXCEPTION && m->float_mode & ROUNDS_DYNAMICALLY &&
          !(instr->flags & FLAG_NOFPEXCEPT));
}

void interpreter_execute_opaque(Interpreter *m, const Instr *instr) {
  enum { EFFECTS = DESC_CALL | DESC_SIDE_EFFECTS | DESC_MAY_LOAD | DESC_MAY_STORE | DESC_TRAP };
  const Target *target = m->function->target;
  uint32_t properties = target_instr_properties(target, instr->opcode);
  if (target_is_call_frame(target, instr->opcode))
    stack_execute_frame(m, instr);
  else if ((properties & (DESC_RETURN | DESC_CALL)) == DESC_RETURN)
    return_from(m, instr);
  else if (properties & DESC_TERMINATOR && !(properties & (DESC_CALL | DESC_TRAP)))
    interpreter_stop(m, STOP_UNSUPPORTED);
  else if (properties & EFFECTS || instr->opcode == OP_INLINEASM ||
           instr_sets_stack_pointer(target, instr) ||
           (m->environment->is_wary && is_seen_by_the_wary(m, instr, properties)))
    call_out(m, instr, properties);
  else
    apply_unknown(m, instr);
}

const char *interpreter_call_name(const Interpreter *m, const InterpreterCall *call) {
  const Instr *instr = call->instr;
  const Target *target = m->function->target;
  Buf name = {0};
  if (!call->sees_memory && instr->memory_count)
    buf_text(&name, instr->memory[0]->flags & MEMORY_VOLATILE ? "volatile " : "atomic ");
  buf_str(&name, target_opcode_name(target, instr->opcode));
  each_operand (operand, instr) {
    if (operand->kind == OPERAND_INTRINSIC)
      buf_format(&name, " @%s", target_intrinsic_name(target, operand->intrinsic).data);
    else if (operand->kind == OPERAND_GLOBAL || operand->kind == OPERAND_EXTERNAL_SYMBOL)
      buf_format(&name, " %c%.*s", operand->kind == OPERAND_GLOBAL ? '@' : '&',
                 STR_ARG(operand->text));
  }
  return buf_finish(&name, m->d->arena).data;
}
