#include "validate/causes.h"

#include "fuzz/handling.h"
#include "validate/steps.h"
#include "validate/suspect.h"

static bool is_of_same_pass(const Suspect *s, const Cause *cause) {
  const Step *first = &s->program->validation->steps.items[cause->first_step];
  return first->pass == s->step->pass && first->fault.kind == s->step->fault.kind &&
         str_equal(cause->triple, s->program->read.triple);
}

// These give a place in Validation.causes plus 1, or 0.
#define find_cause(cause, s, condition)                                                            \
  ({                                                                                               \
    const Validation *validation_ = (s)->program->validation;                                      \
    uint32_t place_ = 0;                                                                           \
    vec_any(cause, &validation_->causes, (place_++, is_of_same_pass(s, cause) && (condition)))     \
        ? place_                                                                                   \
        : 0;                                                                                       \
  })

// A crash at one place has one cause, whichever rule led there; so has a message of the verifier.
static uint32_t known_by_signature(const Suspect *s) {
  const Fault *fault = &s->step->fault;
  bool is_telling = fault->kind == FAULT_INVALID_OUTPUT ||
                    str_contains(fault->signature, CRASH_PLACE_MARK) ||
                    str_starts_with(fault->signature, "assertion");
  return find_cause(cause, s, is_telling && str_equal(cause->fault.signature, fault->signature));
}

// Where no rule is to blame, poison that arises at one kind of place has one cause. A wrong value
// matters too much to be filed so cheaply, as the list of places may be incomplete.
static MapValue *site_slot(const Suspect *s, Str site) {
  Validation *validation = s->program->validation;
  Str key = str_format(&validation->arena, "%u %.*s %.*s", s->step->pass,
                       STR_ARG(s->program->read.triple), STR_ARG(site));
  return map_slot(&validation->arena, &validation->causes_by_site, key);
}

static uint32_t known_by_sites(const Suspect *s) {
  uint32_t first = 0;
  for (Str rest = s->step->sites; rest.size && !fault_is_wrong_value(&s->step->fault);) {
    uint32_t found = (uint32_t)site_slot(s, str_cut(&rest, '\n'))->number;
    if (!found)
      return 0;
    first = first ? first : found;
  }
  return first;
}

static void learn_site(const Suspect *s) {
  const Step *step = s->step;
  Str rest = step->sites, site = str_cut(&rest, '\n');
  const Cause *cause = step->cause ? &s->program->validation->causes.items[step->cause - 1] : NULL;
  if (cause && cause->mir && cause->rule_number == NO_NUMBER && site.size && !rest.size)
    site_slot(s, site)->number = step->cause;
}

static uint32_t known_by_name(const Suspect *s) {
  return find_cause(cause, s, str_equal(cause->culprit, s->culprit.name));
}

static bool add_ir(Suspect *s, Cause *cause) {
  Validation *validation = s->program->validation;
  if (s->program->is_mir || interrupts_pending() || (cause->mir && !validation->ir_seconds))
    return true;
  ReducedIr ir = suspect_reduce_ir(s);
  if (!interrupts_pending() && (ir.remark.size || !cause->remark.size))
    cause->remark = str_copy(
        &validation->arena,
        ir.text.size ? ir.remark : STR("it does not fail from the IR of this function alone"));
  return !ir.text.size || (cause->mir && !ir.is_reduced) || suspect_save_ir(s, cause, ir.text);
}

static uint32_t add_cause(Suspect *s) {
  Validation *validation = s->program->validation;
  Arena *arena = &validation->arena;
  Cause cause = {.first_step = (uint32_t)(s->step - validation->steps.items),
                 .triple = str_copy(arena, s->program->read.triple),
                 .culprit = str_copy(arena, s->culprit.name),
                 .rule = str_copy(arena, s->needed.count ? s->culprit.rule : STR("")),
                 .rule_number = s->needed.count ? s->needed.items[0] : NO_NUMBER,
                 .trigger = s->trigger,
                 .fault = fault_copy(&s->finding.fault, arena)};
  if (!s->finding.function.size)
    cause.remark = STR("the pass does not fail, or cannot be run, on the MIR that llc prints");
  else if (!s->finding.is_reduced)
    cause.remark = STR("the test is not fully reduced (see --mir-seconds)");
  if (!suspect_save_mir(s, &cause) || !add_ir(s, &cause))
    return 0;
  vec_push(arena, &validation->causes, cause);
  if (validation->found)
    validation->found(validation->context, &cause);
  return validation->causes.count;
}

// Gives the finding's cause, which it adds if that is new.
static uint32_t settle(Suspect *s) {
  if (!s->culprit.name.size) // without a reduced test, this is all that is known
    s->culprit =
        (Culprit){str_format(&s->arena, "%s-%.*s", s->program->pipeline.items[s->place].name.data,
                             STR_ARG(s->step->fault.signature)),
                  STR("unknown"), STR("")};
  uint32_t found = known_by_name(s);
  return found || (interrupts_pending() && !s->finding.function.size) ? found : add_cause(s);
}

static uint32_t investigate(Suspect *s) {
  suspect_blame(s);
  if (interrupts_pending())
    return 0;
  if (!known_by_name(s))
    suspect_reduce(s);
  return settle(s);
}

static void attribute(Validation *validation, Step *step, uint32_t cause) {
  if (cause && cause != step->cause)
    validation->causes.items[cause - 1].step_count++;
  step->cause = step->cause ? step->cause : cause;
}

// Sets the known causes aside in turn, until the failure is gone. If it outlasts them, it has a new
// one, and behind that may be another.
static void explain(Suspect *s, Step *step) {
  Validation *validation = s->program->validation;
  bool is_unexplained = true;
  for (uint32_t next = 0; program_goes_on(s->program); next++) {
    if (next == validation->causes.count && is_unexplained)
      attribute(validation, step, investigate(s));
    is_unexplained &= !step->cause;
    if (next == validation->causes.count || (step->cause && step->outcome == STEP_FAILED))
      return;
    const Cause *cause = &validation->causes.items[next];
    if (!is_of_same_pass(s, cause) || !suspect_set_aside(s, cause))
      continue;
    is_unexplained = suspect_still_fails(s);
    if (!is_unexplained) {
      attribute(validation, step, step->cause ? 0 : next + 1);
      return;
    }
  }
}

static void find(Suspect *s, Step *step) {
  uint32_t known = step->outcome == STEP_REFUTED ? known_by_sites(s) : known_by_signature(s);
  if (!known && suspect_recurs(s))
    explain(s, step);
  else
    attribute(s->program->validation, step, known ? known : settle(s));
  learn_site(s);
}

typedef struct Sized {
  size_t size;
  Step *step;
} Sized;

static int smaller_first(const void *left, const void *right) {
  const Sized *a = left, *b = right;
  return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(a->step, b->step);
}

// A small function is quick to reduce, and its cause may explain the larger ones.
bool causes_find(Program *program, const Stages *stages, uint32_t first_step) {
  Validation *validation = program->validation;
  VEC(Sized) failures = {0};
  for (uint32_t i = first_step; i < validation->steps.count; i++) {
    Step *step = &validation->steps.items[i];
    const FunctionText *text = stage_text(&stages->items[stages->start], step->function);
    if (step_is_failure(step))
      vec_push(&program->arena, &failures, (Sized){text ? text->document.size : 0, step});
  }
  vec_sort(&failures, smaller_first);
  vec_each (failure, &failures) {
    Step *step = failure->step;
    Suspect suspect = {program, stages, step, step_place(program, step),
                       .finding.fault = step->fault};
    // Another search may find another symptom of a miscompile first.
    suspect.inquiry.wanted =
        (Fault){step->fault.kind,
                .signature = step->outcome == STEP_FAILED ? step->fault.signature : STR("")};
    find(&suspect, step);
    arena_free(&suspect.arena);
    if (!program_goes_on(program))
      return false;
  }
  return true;
}
