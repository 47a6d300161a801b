#include "fuzz/judge.h"

#include "base/file.h"
#include "fuzz/symptoms.h"
#include "reduce/text.h"
#include "verifier/verifier.h"

enum { WAITING_FACTOR = 5, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

const char *fault_kind_name(FaultKind kind) {
  static const char NAMES[][16] = {"crash", "hang", "invalid-output", "wrong-code", "error"};
  return NAMES[kind];
}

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

static bool find_invalidity(const Function *after, Arena *arena, Fault *fault) {
  if (verify_function(after, arena, NULL))
    return false;
  Diags diags = {0};
  verify_function(after, arena, &diags);
  fault->kind = FAULT_INVALID_OUTPUT;
  fault->signature = without_numbers(arena, diags.list.items[0].message);
  fault->detail = str_format(arena, "%.*s\n", STR_ARG(diags.list.items[0].message));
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
  if (refinement.verdict != VERDICT_REFUTED)
    return false;
  Buf description = {0};
  counterexample_print(&description, &refinement.counterexample);
  fault->kind = FAULT_WRONG_CODE;
  fault->detail = buf_finish(&description, arena);
  fault->signature = str_from(failure_name(refinement.counterexample.failure));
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

// LLVM changes opcodes in place and leaves flags behind that then mean nothing.
static void drop_stale_flags(Function *function) {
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
    drop_stale_flags(*function);
    map_slot(arena, &by_name, (*function)->name)->pointer = *function;
  }
  for (size_t i = 0; i < count && judgement->ending == JUDGE_COMPLETE; i++) {
    const MapValue *after = is_read ? map_find(&by_name, functions[i]->name) : NULL;
    Fault fault;
    if (judge->wants_one_fault && judgement->faults.count)
      break;
    if (interrupts_pending()) {
      judgement->ending = JUDGE_INTERRUPTED;
    } else if (!after) {
      Str why = is_read ? STR("a function is missing") : buf_view(&error);
      judgement->ending = JUDGE_DIED;
      judgement->faults.count = 0;
      vec_push(arena, &judgement->faults,
               (Fault){FAULT_INVALID_OUTPUT, .signature = without_numbers(arena, why),
                       .detail = str_format(arena, "%.*s\n", STR_ARG(why))});
    } else if (judge_function(functions[i], after->pointer, judge->scrutiny, arena, &fault)) {
      vec_push(arena, &judgement->faults, fault);
    }
  }
  buf_free(&error);
  read_text_free(&read);
}

// At its limit of processor time LLVM prints a stack dump, which names the function. Symbolizing a
// dump would take seconds.
static ProcessResult run_command(const Judge *judge, Arena *arena) {
  Str limit = judge->seconds ? str_format(arena, "ulimit -S -t %u; ", judge->seconds) : STR("");
  Str command = str_format(arena, "ulimit -c 0; %sexport LLVM_DISABLE_SYMBOLIZATION=1; %s",
                           limit.data, judge->command);
  const char *argv[] = {judge->file, "-o", "-", NULL};
  double seconds = judge->impatience ? judge->impatience : (double)judge->seconds * WAITING_FACTOR;
  return process_run_shell(command.data, &(Process){argv, .seconds = seconds});
}

// The function in which an error's line lies, or "".
static Str function_at_error(Str text, Str errors, Arena *arena) {
  Str rest = str_after(errors, INPUT_NAME ":"), name = STR("");
  uint64_t line_number = 0;
  str_to_u64(str_cut(&rest, ':'), &line_number);
  for (; text.size && line_number; line_number--) {
    Str line = str_cut(&text, '\n');
    if (str_consume(&line, "name:"))
      name = str_trim(line);
  }
  return str_copy(arena, name);
}

Judgement judge_run(const Judge *judge, Str text, Function *const *functions, size_t count,
                    Arena *arena) {
  int error = file_replace(judge->file, text);
  if (error)
    return (Judgement){JUDGE_CANNOT_RUN, .output = str_format(arena, "cannot write %s: %s",
                                                              judge->file, strerror(error))};
  ProcessResult result = run_command(judge, arena);
  bool has_exited = result.ending == PROCESS_EXITED;
  Judgement judgement = {.ending = JUDGE_COMPLETE};
  if (result.ending == PROCESS_INTERRUPTED) {
    judgement.ending = JUDGE_INTERRUPTED;
  } else if (result.ending == PROCESS_NOT_STARTED ||
             (has_exited &&
              (result.code == SHELL_CANNOT_EXECUTE || result.code == SHELL_NOT_FOUND))) {
    Str why = has_exited ? str_trim(buf_view(&result.err)) : str_from(strerror(result.code));
    judgement.ending = JUDGE_CANNOT_RUN;
    judgement.output = str_format(arena, "cannot run '%s': %.*s", judge->command, STR_ARG(why));
  } else if (!has_exited || result.code) {
    judgement.ending = JUDGE_DIED;
    Fault fault = fault_of_process(&result, judge->file, arena);
    if (fault.kind == FAULT_REFUSED && !fault.function.size)
      fault.function = function_at_error(text, fault.detail, arena);
    vec_push(arena, &judgement.faults, fault);
  } else {
    judgement.output = str_copy(arena, buf_view(&result.out));
    if (count)
      judge_output(judge, functions, count, arena, &judgement);
  }
  process_result_free(&result);
  return judgement;
}

const Fault *judgement_find(const Judgement *judgement, const Fault *wanted) {
  vec_each (fault, &judgement->faults)
    if (fault->kind == wanted->kind &&
        (!wanted->signature.size || str_equal(fault->signature, wanted->signature)))
      return fault;
  return NULL;
}
