// Reproduces a failure from IR, through the real pipeline, and reduces the IR.
#include "llc/reduce_ir.h"
#include "validate/suspect.h"

// If a rule is to blame, it must be enough for the failure, or needed for it.
static bool pass_fails(const Suspect *s, const Llc *llc, Str text, Functions inputs, Arena *arena) {
  const Program *program = s->program;
  Subject subject = s->subject;
  Llc whole = llc_compiling_to(llc, &program->pipeline, s->place, arena);
  subject.judge.llc = llc_with_flags(&whole, arena, "%s", program_verifier_flag(program));
  subject.judge.read = program->read;
  const Fault *wanted = &s->inquiry.wanted;
  Scrutiny scrutiny = {.always_solves = s->inquiry.scrutiny.always_solves};
  if (wanted->kind == FAULT_WRONG_CODE)
    scrutiny.effort = program->validation->effort;
  Judgement judgement =
      subject_judge_text(&subject, text, inputs.items, inputs.count, NULL, scrutiny, arena);
  bool fails = judgement_find(&judgement, wanted);
  if (!fails || !s->needed.count)
    return fails;
  bool *off = rules_off_but(subject.rule_count, &s->needed, arena);
  judgement = subject_judge_text(&subject, text, inputs.items, inputs.count, off, scrutiny, arena);
  if (judgement_find(&judgement, wanted))
    return true;
  off = arena_array(arena, bool, subject.rule_count);
  off[s->needed.items[0]] = true;
  judgement = subject_judge_text(&subject, text, inputs.items, inputs.count, off, scrutiny, arena);
  return !judgement_find(&judgement, wanted);
}

static bool may_have_the_cause(const Suspect *s, const Function *function) {
  return !function->failed_isel && (!s->trigger.flags || trigger_is_in(&s->trigger, function)) &&
         (!s->footprint.traits.count || footprint_fits(&s->footprint, function, &s->finding.fault));
}

static bool fails_from_ir(void *context, Str text) {
  Suspect *s = context;
  const Program *program = s->program;
  validation_progress(program->validation, "%s: reducing the IR of %.*s: %zu bytes", program->path,
                      STR_ARG(s->step->function), text.size);
  Arena arena = {0};
  Llc llc = program_llc(program, "candidate.ll", text.size, &arena);
  llc.pace = s->is_hasty ? &s->pace : NULL;
  LlcRun before = {.ending = LLC_COMPLETE};
  if (s->place) {
    Llc earlier = llc_compiling_to(&llc, &program->pipeline, s->place - 1, &arena);
    before = llc_run_text(&earlier, text, &arena);
  }
  ReadText read;
  Functions inputs = {0};
  if (read_text(&read, before.output, &program->read, NULL))
    inputs = read.module.functions;
  vec_keep(input, &inputs, may_have_the_cause(s, *input));
  bool fails = before.ending == LLC_COMPLETE && (inputs.count || !s->finding.function.size) &&
               pass_fails(s, &llc, text, inputs, &arena);
  read_text_free(&read);
  arena_free(&arena);
  return fails;
}

static Str run_reducer(Suspect *s, IrReduction *reduction) {
  Validation *validation = s->program->validation;
  const char *name = validation_companion(validation, "llvm-reduce");
  if (!process_find_program(&s->arena, name))
    return str_format(&s->arena, "%s is not installed", name);
  Words words = {0};
  vec_push(&s->arena, &words, name);
  if (program_command_without_ir(s->program, &s->arena).count < s->program->command.count)
    vec_push(&s->arena, &words, OPAQUE_POINTERS_FLAG);
  reduction->command = shell_text_of(&s->arena, &words);
  switch (llvm_reduce(reduction)) {
  case IR_REDUCED: return STR("");
  case IR_REDUCTION_STOPPED:
    return str_format(&s->arena, "%s was stopped early (see --ir-seconds)", name);
  default: return str_format(&s->arena, "%s failed", name);
  }
}

ReducedIr suspect_reduce_ir(Suspect *s) {
  const Program *program = s->program;
  const Validation *validation = program->validation;
  bool *is_kept = arena_array(&s->arena, bool, program->functions.count);
  for (uint32_t i = 0; i < program->functions.count; i++)
    is_kept[i] = str_equal(program->functions.items[i].text.name, s->step->function);
  Str text = program_with_only(program, is_kept, &s->arena);
  if (!s->finding.function.size)
    s->inquiry.scrutiny.always_solves = true;
  s->pace = (Pace){0};
  s->is_hasty = s->step->fault.kind == FAULT_HANG && s->place; // the earlier passes set the pace
  if (!fails_from_ir(s, text))
    return (ReducedIr){0};
  if (!validation->ir_seconds)
    return (ReducedIr){text, STR("the IR is not reduced"), false};
  IrReduction reduction = {NULL, validation->scratch, validation->ir_seconds, fails_from_ir,
                           .context = s};
  buf_str(&reduction.text, text);
  Str remark = run_reducer(s, &reduction);
  Str best = buf_finish(&reduction.text, &s->arena);
  bool was_hasty = s->is_hasty;
  s->is_hasty = false;
  if (was_hasty && !fails_from_ir(s, best))
    return (ReducedIr){text, STR("the IR no longer hangs when it is reduced"), false};
  return (ReducedIr){best, remark, !remark.size || best.size < text.size};
}
