// Walks a function once, and then runs the checks that need all of it.
#include "verifier/context.h"

const Dominators *verifier_dominators(Verifier *v) {
  if (!v->dominators.nodes)
    v->dominators = dominators_build(v->arena, v->function);
  return &v->dominators;
}

uint32_t bundle_properties(const Verifier *v, const Instr *instr) {
  uint32_t properties = target_instr_properties(v->target, instr->opcode);
  if (opcode_is_inline_asm(instr->opcode))
    properties |= inline_asm_properties(instr);
  if (instr->bundled_with_previous)
    return properties;
  for (instr = instr->next; instr && instr->bundled_with_previous; instr = instr->next)
    properties |= target_instr_properties(v->target, instr->opcode);
  return properties;
}

const Instr *last_bundle(const Block *block) {
  const Instr *last = block->last;
  while (last && last->bundled_with_previous && last->previous)
    last = last->previous;
  return last;
}

// The first instructions of their kind in the block so far.
typedef struct Landmarks {
  const Instr *non_phi, *terminator;
} Landmarks;

static void check_terminator_order(Verifier *v, Landmarks *first) {
  const Instr *instr = v->instr;
  bool heads_bundle = instr->next && instr->next->bundled_with_previous;
  if ((heads_bundle ? bundle_properties(v, instr) : v->desc.properties) & DESC_TERMINATOR) {
    first->terminator = first->terminator ? first->terminator : instr;
  } else if (first->terminator && first->terminator->opcode != G_INVOKE_REGION_START) {
    instr_fault(v, "Non-terminator instruction after the first terminator",
                "{op} follows a terminator");
    llvm_instr_detail(v, "First terminator was:\t", first->terminator);
    plain_note(v, at_instr(first->terminator), "the block's first terminator is here");
  }
}

static void check_phi_order(Verifier *v, Landmarks *first) {
  if (!instr_is_phi(v->instr)) {
    first->non_phi = first->non_phi ? first->non_phi : v->instr;
    return;
  }
  v->has_phis = true;
  if (v->function->no_phis)
    instr_fault(v, "Found PHI instruction with NoPHIs property set",
                "{op} in a function marked noPhis");
  if (first->non_phi) {
    instr_fault(v, "Found PHI instruction after non-PHI", "{op} must be at the top of its block");
    plain_note(v, at_instr(first->non_phi), "it follows this instruction");
  }
}

static void select_instr(Verifier *v, const Instr *instr) {
  v->instr = instr;
  v->desc = target_instr(v->target, instr->opcode);
  v->explained = false;
}

// Returns the instruction after the bundle. One that is in no bundle counts as a bundle of one.
static const Instr *walk_bundle(Verifier *v, const Instr *head, Landmarks *first) {
  const Instr *instr = head;
  do {
    instr_read_ahead(instr);
    select_instr(v, instr);
    if (instr == head)
      check_terminator_order(v, first);
    check_operand_count(v);
    check_phi_order(v, first);
    check_instr(v);
    check_operands(v);
    instr = instr->next;
  } while (instr && instr->bundled_with_previous);
  if (v->touches_physical && v->function->tracks_liveness)
    physical_step(v, head, instr);

  if (v->facts)
    virtual_step(v, head, instr);
  v->touches_physical = v->ends_values = false;
  return instr;
}

static void walk_block(Verifier *v, const Block *block) {
  check_block(v, block);
  check_branches(v, block);
  if (v->function->tracks_liveness)
    physical_enter_block(v, block);
  Landmarks first = {0};
  for (const Instr *instr = block->first; instr;)
    instr = walk_bundle(v, instr, &first);
  if (v->function->tracks_liveness)
    physical_leave_block(v, block);
}

static uint32_t run(Verifier *v) {
  const Function *function = v->function;
  if (function->failed_isel)
    return 0;
  ArenaMark mark = arena_mark(v->arena);
  v->target = function->target;
  v->hooks = target_hooks(v->target);
  v->block_marks = arena_array(v->arena, uint32_t, function->block_number_count);
  if (function->tracks_liveness || v->needs_meaning)
    v->facts = arena_array(v->arena, BlockFact *, function->vregs.count);

  if (function->no_vregs && function->vregs.count)
    fault(v, at_function(), "Function has NoVRegs property but there are VReg operands",
          "the function is marked noVRegs, but has virtual registers");
  check_edge_lists(v);
  check_call_frames(v);
  check_stack_protector(v);
  each_block (block, function)
    walk_block(v, block);
  if (v->has_convergence_tokens)
    check_convergence(v);
  if (v->has_phis)
    check_phis(v);
  if (v->facts)
    check_virtual_liveness(v);
  check_live_ins(v);
  if (v->has_debug_numbers)
    check_debug_numbers(v);
  arena_rewind(v->arena, mark);
  return v->fault_count;
}

bool verify_function(const Function *function, Arena *scratch, Diags *diags) {
  Verifier v = {.function = function,
                .arena = scratch,
                .diags = diags,
                .strict = true,
                .needs_meaning = true};
  return function->fails_verification || run(&v) == 0;
}

bool verify_function_leniently(const Function *function, Arena *scratch, Diags *diags) {
  Verifier v = {.function = function, .arena = scratch, .diags = diags};
  return run(&v) == 0;
}

bool verify_function_has_meaning(const Function *function, Arena *scratch, Diags *diags) {
  Verifier v = {.function = function, .arena = scratch, .diags = diags, .needs_meaning = true};
  if (!function->failed_isel)
    return run(&v) == 0;
  return diags &&
         diag_error(diags, function_location(function, 0), "the function is marked failedISel");
}

bool verify_instr_alone(const Instr *instr, Arena *scratch) {
  const Function *function = instr->block->function;
  Verifier v = {function, function->target, target_hooks(function->target), scratch,
                .needs_meaning = true};
  ArenaMark mark = arena_mark(scratch);
  const Instr *previous = instr->previous, *next = instr->next;
  Landmarks first = {0};
  if (previous && !instr_is_phi(previous))
    first.non_phi = previous;
  if (previous && instr_has_property(previous, DESC_TERMINATOR))
    first.terminator = previous;
  select_instr(&v, instr);
  check_terminator_order(&v, &first);
  check_operand_count(&v);
  check_phi_order(&v, &first);
  check_instr(&v);
  check_operands(&v);
  if (next) {
    select_instr(&v, next);
    check_terminator_order(&v, &first);
    check_phi_order(&v, &first);
  }
  arena_rewind(scratch, mark);
  return !v.fault_count;
}

uint32_t verify_function_as_llvm(const Function *function, Arena *scratch, const char *banner,
                                 Buf *report) {
  Verifier v = {.function = function, .arena = scratch, .report = report, .banner = banner};
  return run(&v);
}
