#include "fuzz/judge.h"

#include "fuzz/tracking/claims.h"
#include "reduce/text.h"
#include "verifier/verifier.h"

enum { OTHER_SEEDS = 3 };

static bool same_instr(const Instr *a, const Instr *b) {
  if (a->opcode != b->opcode || a->flags != b->flags || a->operand_count != b->operand_count ||
      a->memory_count || b->memory_count)
    return false;
  for (uint32_t i = 0; i < a->operand_count; i++)
    if (!operand_equal(&a->operands[i], &b->operands[i]) ||
        (operand_is_vreg(&a->operands[i]) && !type_identical(instr_type(a, i), instr_type(b, i))))
      return false;
  return true;
}

// A quick test, which says no to anything with branches or memory.
static bool is_plainly_unchanged(const Function *before, const Function *after) {
  if (!before->first || !after->first || before->first->next || after->first->next)
    return false;
  const Instr *a = before->first->first, *b = after->first->first;
  for (; a && b && same_instr(a, b); a = a->next)
    b = b->next;
  return !a && !b;
}

Fault fault_of_invalidity(const Diags *diags, Arena *arena) {
  Str message = diags->list.items[0].message;
  return (Fault){FAULT_INVALID_OUTPUT, .signature = without_numbers(arena, message),
                 .detail = str_format(arena, "%.*s\n", STR_ARG(message))};
}

Fault fault_of_counterexample(const Counterexample *example, Arena *arena) {
  Buf description = {0};
  counterexample_print(&description, example);
  return (Fault){FAULT_WRONG_CODE, .signature = str_from(failure_name(example->failure)),
                 .detail = buf_finish(&description, arena)};
}

static bool find_invalidity(const Function *after, Arena *arena, Fault *fault) {
  if (verify_function(after, arena, NULL))
    return false;
  Diags diags = {0};
  verify_function(after, arena, &diags);
  *fault = fault_of_invalidity(&diags, arena);
  diags_free(&diags);
  return true;
}

// Z3 does not heed its time limit while it builds the circuit of a wide division.
static bool suits_solver(const Function *function) {
  return !vec_any(vreg, &function->vregs, vreg->type.bits > INT_WORD_BITS);
}

static bool find_wrong_code(const Function *before, const Function *after, Scrutiny scrutiny,
                            Arena *arena, Fault *fault) {
  Effort tests = scrutiny.effort;
  tests.milliseconds = 0;
  Refinement refinement = refine_function(arena, before, after, tests);
  if (refinement.verdict == VERDICT_UNDECIDED && scrutiny.effort.milliseconds &&
      (scrutiny.always_solves || (refinement.unsure && suits_solver(before))))
    refinement = refine_function(arena, before, after, scrutiny.effort);
  // Poison may have nothing to do with it, and would lower the finding's rank.
  for (int tries = 0;
       tries < OTHER_SEEDS && refinement.verdict == VERDICT_REFUTED && refinement.needs_poison;
       tries++) {
    tests.seed++;
    Refinement other = refine_function(arena, before, after, tests);
    refinement = other.verdict == VERDICT_REFUTED ? other : refinement;
  }
  if (refinement.verdict != VERDICT_REFUTED)
    return false;
  *fault = fault_of_counterexample(&refinement.counterexample, arena);
  return true;
}

bool judge_function(const Function *before, const Function *after, Scrutiny scrutiny, Arena *arena,
                    Fault *fault) {
  if (after->failed_isel || is_plainly_unchanged(before, after))
    return false;
  if (find_invalidity(after, arena, fault)) {
    fault->function = str_copy(arena, before->name);
    return verify_function(before, arena, NULL);
  }
  ArenaMark mark = arena_mark(arena);
  if (scrutiny.effort.tests && find_wrong_code(before, after, scrutiny, arena, fault)) {
    fault->function = str_copy(arena, before->name);
    return true;
  }
  arena_rewind(arena, mark);
  return false;
}

void function_drop_stale_flags(Function *function) {
  each_function_instr (instr, function)
    if (opcode_is_generic(instr->opcode))
      instr->flags &= opcode_info(instr->opcode)->flags | FLAGS_NEUTRAL;
}

static void judge_output(const Judge *judge, Function *const *functions, size_t count, Arena *arena,
                         Judgement *judgement) {
  ReadText read;
  Buf error = {0};
  bool is_read = read_text(&read, judgement->output, &judge->read, &error);
  Map by_name = {0};
  vec_each (function, &read.module.functions) {
    function_drop_stale_flags(*function);
    map_slot(arena, &by_name, (*function)->name)->pointer = *function;
  }
  for (size_t i = 0; i < count && judgement->ending == LLC_COMPLETE; i++) {
    const MapValue *after = is_read ? map_find(&by_name, functions[i]->name) : NULL;
    Fault fault;
    if (judge->wants_one_fault && judgement->faults.count)
      break;
    if (interrupts_pending()) {
      judgement->ending = LLC_INTERRUPTED;
    } else if (!after) {
      Str why = is_read ? STR("a function is missing") : buf_view(&error);
      judgement->ending = LLC_DIED;
      judgement->faults.count = 0;
      vec_push(arena, &judgement->faults,
               (Fault){FAULT_INVALID_OUTPUT, .signature = without_numbers(arena, why),
                       .detail = str_format(arena, "%.*s\n", STR_ARG(why))});
    } else if (((const Function *)after->pointer)->failed_isel) {
      vec_push(arena, &judgement->declined, functions[i]);
    } else if (judge_function(functions[i], after->pointer, judge->scrutiny, arena, &fault)) {
      vec_push(arena, &judgement->faults, fault);
    }
  }
  buf_free(&error);
  read_text_free(&read);
}

static void judge_claims(const Judge *judge, Str text, Function *const *functions, size_t count,
                         Arena *arena, Judgement *judgement) {
  for (size_t i = 0; i < count && !interrupts_pending(); i++) {
    const Facts *claims = claims_read(&text, functions[i], arena);
    Fault fault;
    if (!claims) {
      *judgement = (Judgement){
          LLC_CANNOT_RUN,
          .output = str_format(arena, "'%s' does not print the known bits of each register",
                               judge->llc.command)};
      return;
    }
    if (judge->survey)
      claims_survey(functions[i], claims, judge->survey, arena);
    if (claims_refute(functions[i], claims, judge->scrutiny, arena, &fault))
      vec_push(arena, &judgement->faults, fault);
  }
  judgement->ending = interrupts_pending() ? LLC_INTERRUPTED : LLC_COMPLETE;
}

Judgement judge_run(const Judge *judge, Str text, Function *const *functions, size_t count,
                    Arena *arena) {
  LlcRun run = llc_run_text(&judge->llc, text, arena);
  Judgement judgement = {run.ending, .output = run.output};
  if (run.ending == LLC_DIED)
    vec_push(arena, &judgement.faults, run.fault);
  if (run.ending == LLC_COMPLETE && judge->prints_claims)
    judge_claims(judge, run.errors, functions, count, arena, &judgement);
  else if (run.ending == LLC_COMPLETE && count)
    judge_output(judge, functions, count, arena, &judgement);
  return judgement;
}

Function *functions_split_at_death(Functions functions, const Fault *fault, Functions *before,
                                   Functions *after) {
  uint32_t place = functions.count == 1 ? 0 : functions_find(&functions, fault->function);
  bool is_named = place < functions.count;
  uint32_t end = is_named ? place : functions.count / 2, rest = end + is_named;
  *before = (Functions){functions.items, end, end};
  *after = (Functions){functions.items + rest, functions.count - rest, 0};
  return is_named ? functions.items[place] : NULL;
}

const Fault *judgement_find(const Judgement *judgement, const Fault *wanted) {
  vec_each (fault, &judgement->faults)
    if (fault->kind == wanted->kind &&
        (!wanted->signature.size || str_equal(fault->signature, wanted->signature)))
      return fault;
  return NULL;
}
