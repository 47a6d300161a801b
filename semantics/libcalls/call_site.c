#include "semantics/libcalls/call_site.h"

#include "mir/module.h"

enum { LONGEST_CHAIN = 8 };

static const Function *function_of(const CallSite *site) { return site->call->block->function; }

// ---- The callee ----

// The IR may call a function of the same name, but that call may set errno, or be no builtin.
Str call_site_symbol(const Instr *instr) {
  const Operand *callee = instr->operands;
  return instr->operand_count && callee->kind == OPERAND_EXTERNAL_SYMBOL && !callee->offset &&
                 instr_has_property(instr, DESC_CALL)
             ? callee->text
             : STR("");
}

static bool module_overrides(const Module *module, Str name) {
  const IrGlobal *own = module ? ir_find_global(&module->ir, name) : NULL;
  if (own && own->kind == IR_DECLARATION)
    return ir_find_attribute(&module->ir, own->attributes, "nobuiltin", NULL);
  return own || (module && !module->ir.indent &&
                 vec_any(function, &module->functions, str_equal((*function)->name, name)));
}

// An immediate of a tail call moves the stack pointer.
static bool read_operands(CallSite *site, Str *mask) {
  each_operand (operand, site->call) {
    if (operand->kind == OPERAND_REG_MASK && !site->preserved) {
      *mask = operand->regs.name;
      site->preserved = operand->regs.set;
    } else if (operand != site->call->operands &&
               !(operand_is_physical(operand) && operand_is_implicit(operand)) &&
               !(operand->kind == OPERAND_IMMEDIATE && !operand->immediate)) {
      return false;
    }
  }
  return site->preserved ? mask->size : site->is_tail;
}

// The callee must keep all the registers that the function's caller expects it to keep, and gets
// no address in a frame that is gone.
static bool may_be_tail_call(const CallSite *site) {
  const Function *function = function_of(site);
  const Layout *layout = &site->layout;
  for (uint32_t i = 0; i < layout->routine.parameter_count; i++)
    if (layout->parameters[i].is_indirect || !layout->parameters[i].parts->reg ||
        layout->routine.parameters[i].is_output)
      return false;
  Str convention = function_calling_convention(function);
  return !layout->result.is_indirect && target_convention(function->target, CONVENTION_RETURN) &&
         !function->has_callee_saved_regs && (!convention.size || str_is(convention, "fastcc"));
}

// ---- The frame ----

static Instr *frame_end(const CallSite *site, bool is_last) {
  const Target *target = function_of(site)->target;
  Opcode wanted = is_last ? target_call_frame_destroy(target) : target_call_frame_setup(target);
  Instr *instr = site->call;
  do
    instr = is_last ? instr->next : instr->previous;
  while (instr && !target_is_call_frame(target, instr->opcode) &&
         !instr_has_property(instr, DESC_CALL));
  return instr && instr->opcode == wanted ? instr : NULL;
}

// The size that one end gives the frame; -1 if it says more, such as that the callee pops some.
static int64_t frame_bytes(const Instr *end) {
  if (!end || !end->operand_count || end->operands->kind != OPERAND_IMMEDIATE ||
      any_operand(operand, end,
                  operand != end->operands && operand->kind == OPERAND_IMMEDIATE &&
                      operand->immediate))
    return -1;
  return end->operands->immediate;
}

const StackStore *call_site_store(const CallSite *site, uint64_t offset) {
  vec_each (store, &site->stores)
    if (offset - store->offset < store->bytes)
      return store;
  return NULL;
}

static bool has_one_def(const Function *function, const Operand *operand) {
  const Operand *def =
      operand_is_vreg(operand) ? function_vreg(function, operand->reg)->defs : NULL;
  return def && !def->next && !operand->subreg;
}

static bool note_store(Arena *arena, CallSite *site, const Instr *store, uint64_t offset) {
  const MemoryOperand *memory = store->memory_count == 1 ? store->memory[0] : NULL;
  uint64_t size = frame_bytes(site->frame.items[0]), bytes = memory ? type_bytes(memory->type) : 0;
  if (!bytes || !memory_is_simple(memory) || offset >= size || bytes > size - offset ||
      offset % (site->layout.word_bits / BYTE_BITS) || type_is_vector(instr_type(store, 0)) ||
      type_bits(memory->type) % BYTE_BITS || store->block != site->call->block ||
      !instr_precedes(store, site->call) || !has_one_def(function_of(site), store->operands) ||
      vec_any(old, &site->stores,
              old->offset < offset + bytes && offset < old->offset + old->bytes))
    return false;
  vec_push(arena, &site->stores, (StackStore){store, offset, bytes});
  return true;
}

// Whether what `def` gives, which is that far from the stack pointer, only serves to store there.
static bool follow_address(Arena *arena, CallSite *site, Instr *def, uint64_t offset,
                           unsigned depth) {
  const Function *function = function_of(site);
  Reg address = instr_reg(def, 0);
  if (!has_one_def(function, def->operands) ||
      type_bits(instr_type(def, 0)) != site->layout.word_bits || depth == LONGEST_CHAIN)
    return false;
  vec_push(arena, &site->frame, def);
  each_use (use, function, address) {
    Instr *user = use->parent;
    const Instr *step = user->opcode == G_PTR_ADD || user->opcode == G_ADD
                            ? function_def(function, instr_reg(user, 2))
                            : NULL;
    if (use != &user->operands[1])
      return false;
    if (user->opcode == G_STORE && note_store(arena, site, user, offset)) {
      vec_push(arena, &site->frame, user);
      continue;
    }
    bool adds = step && step->opcode == G_CONSTANT && int_is_small(step->operands[1].value);
    bool keeps =
        user->opcode == OP_COPY || user->opcode == G_INTTOPTR || user->opcode == G_PTRTOINT;
    if (!(adds || keeps) ||
        !follow_address(arena, site, user, offset + (adds ? step->operands[1].value.word : 0),
                        depth + 1))
      return false;
  }
  return true;
}

static bool read_frame(Arena *arena, CallSite *site) {
  const Target *target = function_of(site)->target;
  Instr *first = frame_end(site, false), *last = frame_end(site, true);
  if (frame_bytes(first) < 0 || frame_bytes(first) != frame_bytes(last))
    return false;
  vec_push(arena, &site->frame, first);
  vec_push(arena, &site->frame, last);
  for (Instr *instr = first->next; instr != last; instr = instr->next)
    if (instr != site->call &&
        any_operand(operand, instr,
                    operand_is_physical(operand) &&
                        target_regs_overlap(target, operand->reg, target_stack_pointer(target))) &&
        !(instr->opcode == OP_COPY && follow_address(arena, site, instr, 0, 0)))
      return false;
  return true;
}

// ---- What it passes ----

Reg call_site_listed(const CallSite *site, Reg reg, bool is_def) {
  const Target *target = function_of(site)->target;
  Reg widest = REG_NONE;
  each_operand (operand, site->call)
    if (operand_is_physical(operand) && operand_is_def(operand) == is_def &&
        !(operand->state & REG_UNDEF) &&
        (target_is_sub_reg_or_equal(target, operand->reg, reg) ||
         (target_is_sub_reg_or_equal(target, reg, operand->reg) &&
          !target_subreg_offset(target, target_subreg_between(target, reg, operand->reg)))) &&
        (!widest || target_is_sub_reg_or_equal(target, operand->reg, widest)))
      widest = operand->reg;
  return widest;
}

static bool passes_part_of(const CallSite *site, const Passing *passing, bool is_def) {
  for (const Part *part = passing->parts; part < passing->parts + passing->count; part++)
    if (part->reg ? call_site_listed(site, part->reg, is_def) != REG_NONE
                  : call_site_store(site, part->offset) != NULL)
      return true;
  return false;
}

// A call that has its first argument or its result elsewhere may follow another ABI, as with a
// soft-float feature that the target's description does not know of.
static bool follows_the_abi(const CallSite *site) {
  const Layout *layout = &site->layout;
  const Target *target = function_of(site)->target;
  RegList own_defs = target_instr(target, site->call->opcode).implicit_defs;
  bool lists_results = any_operand(operand, site->call,
                                   operand_is_reg(operand) && operand_is_def(operand) &&
                                       !each_finds(each_reg (own, own_defs), own == operand->reg) &&
                                       operand->reg != target_stack_pointer(target));
  return passes_part_of(site, layout->parameters, false) &&
         (!lists_results || !layout->result.count || passes_part_of(site, &layout->result, true));
}

// The register masks keep the link register, so only this def makes the prologue save it.
static bool lists_its_own_defs(const CallSite *site) {
  RegList own_defs = target_instr(function_of(site)->target, site->call->opcode).implicit_defs;
  return !each_finds(each_reg (own, own_defs), !call_site_listed(site, own, true));
}

bool call_site_read(Arena *arena, Instr *call, CallSite *site) {
  const Function *function = call->block->function;
  Str name = call_site_symbol(call), mask = STR("");
  *site = (CallSite){call, .is_tail = instr_has_property(call, DESC_RETURN)};
  if (!name.size || call->bundled_with_previous || !read_operands(site, &mask) ||
      !abi_lay_out(function, call->operands, mask, &site->layout) ||
      module_overrides(function->module, name))
    return false;
  // There the routine's exceptions are observable, and the opcode has none.
  if (routine_has_floats(&site->layout.routine) &&
      function_has_attribute(function, "strictfp", NULL))
    return false;
  return (site->is_tail ? may_be_tail_call(site) : read_frame(arena, site)) &&
         lists_its_own_defs(site) && follows_the_abi(site);
}
