// Names the cause of a failure, and checks whether the output folder already has that finding.
#include "base/file.h"
#include "fuzz/campaign/case.h"
#include "fuzz/culprit.h"
#include "fuzz/handling.h"

bool has_known_footprint(const Worker *worker, const Function *function, const Fault *fault) {
  return vec_any(known, &worker->footprints, footprint_fits(known, function, fault));
}

void remember_footprint(Worker *worker, const Function *function, const Fault *fault) {
  if (!claims_quoted(fault).size && !has_known_footprint(worker, function, fault))
    vec_push(&worker->arena, &worker->footprints,
             footprint_of(function, fault, worker_has_pipeline(worker), &worker->arena));
}

// The finding's function is reduced, which the case's need not be.
bool cause_is_new_without_rule(Case *c) {
  Worker *worker = c->worker;
  const Fault *fault = &c->finding.fault;
  if (!finding_exists(worker->campaign->folder, c->finding.cause, fault->kind))
    return true;
  Buf text = {0};
  ReadText read;
  file_read(finding_path(&c->arena, worker->campaign->folder, c->finding.cause, fault->kind),
            &text);
  if (read_text(&read, buf_view(&text), &worker->campaign->read, NULL) &&
      read.module.functions.count)
    remember_footprint(worker, read.module.functions.items[0], fault);
  read_text_free(&read);
  buf_free(&text);
  return false;
}

bool cause_is_at_known_place(const Worker *worker, Str cause, const Fault *fault) {
  return str_contains(fault->signature, CRASH_PLACE_MARK) &&
         findings_have_summary(worker->campaign->folder, cause, fault);
}

bool cause_goes_by_opcodes(const Case *c) {
  FaultKind kind = c->inquiry.wanted.kind;
  return !c->needed.count && !claims_quoted(&c->finding.fault).size &&
         (worker_has_pipeline(c->worker) || kind == FAULT_WRONG_CODE || kind == FAULT_HANG);
}

Str cause_of_opcodes(Case *c) {
  bool has_pipeline = worker_has_pipeline(c->worker);
  Culprit culprit = culprit_of_opcodes(case_function(c), has_pipeline ? c->finding.output : STR(""),
                                       &c->finding.fault, &c->worker->campaign->read, &c->arena);
  return has_pipeline ? culprit.name : str_format(&c->arena, "unknown-%s", culprit.name.data);
}

static _Atomic bool *known_mark(const Case *c, uint32_t rule) {
  return &c->worker->board->rules[rule].is_known[c->inquiry.wanted.kind];
}

// Those that mirlab's own combiner uses on the function; or, where the numbers are not its own,
// those that have killed the subject in this way before.
static Switches likely_rules(Case *c) {
  const Subject *subject = &c->worker->subject;
  Switches likely = {0};
  for (uint32_t i = 0; !subject->has_own_names && i < subject->rule_count; i++)
    if (c->inquiry.wanted.kind != FAULT_WRONG_CODE && *known_mark(c, i))
      vec_push(&c->arena, &likely, i);
  if (!subject->has_own_names || c->worker->assignment.was_fatal)
    return likely;
  const bool *has_fired = own_combiner_firings(subject->pass, case_function(c), &c->arena);
  for (uint32_t i = 0; i < subject->rule_count; i++)
    if (has_fired[subject->pass->rules.items[i]->number])
      vec_push(&c->arena, &likely, i);
  return likely;
}

// Puts the rule to blame first in `needed`. Where none fails alone, as in a loop, that is a user's
// rule before a built-in one.
static void narrow_blame(Case *c) {
  const Subject *subject = &c->worker->subject;
  Switches all = {0};
  vec_append(&c->arena, &all, &c->needed);
  Str prepared = blame_one(&c->inquiry, case_function(c), &c->needed);
  if (prepared.size && (worker_has_pipeline(c->worker) || !case_load_text(c, prepared))) {
    vec_keep(rule, &all, *rule != c->needed.items[0]); // they still have to produce its input
    vec_append(&c->arena, &c->needed, &all);
  }
  vec_each (rule, &c->needed)
    if (subject->has_own_names && !subject->pass->rules.items[*rule]->is_built_in)
      SWAP(*rule, c->needed.items[0]);
}

static bool is_known(const Case *c) { return vec_any(rule, &c->needed, *known_mark(c, *rule)); }

// Tests miss some miscompiles, such as a second use of undef, until later rules expose them.
static void blame_with_solver(Case *c) {
  Scrutiny usual = c->inquiry.scrutiny;
  c->inquiry.scrutiny.always_solves = true;
  Switches fewer = blame_rules(&c->inquiry, case_function(c), &c->needed);
  if (fewer.count < c->needed.count)
    c->needed = fewer;
  else
    c->inquiry.scrutiny = usual;
}

// Scalable vectors have batches of their own, and a hang is too slow to repeat.
static void count_death(const Case *c, uint32_t rule) {
  FaultKind kind = c->inquiry.wanted.kind;
  if (kind != FAULT_WRONG_CODE && !has_scalable_vectors(case_function(c)))
    c->worker->board->rules[rule].deaths += kind == FAULT_HANG ? DEATHS_BORNE : 1;
}

bool cause_find(Case *c) {
  Inquiry *inquiry = &c->inquiry;
  if (!inquiry->subject->rule_count ||
      inquiry_test(inquiry, case_function(c), inquiry_all_but(inquiry, &c->needed))) {
    c->finding.rule = STR("unknown");
    Str name = inquiry->wanted.signature;
    const char *place = str_find(name, STR(CRASH_PLACE_MARK));
    name = place ? str_between(place + strlen(CRASH_PLACE_MARK), str_end(name)) : name;
    c->finding.cause = str_format(&c->arena, "unknown-%.*s", STR_ARG(name));
    if (claims_quoted(&c->finding.fault).size)
      c->finding.cause = claims_cause(&c->finding.fault, &c->arena);
    return cause_goes_by_opcodes(c) || cause_is_new_without_rule(c);
  }
  if (inquiry->latest.faults.count) // the rules only expose a bug that no flag disables
    return false;
  Switches likely = likely_rules(c);
  c->needed = blame_rules(inquiry, case_function(c), &likely);
  if (c->needed.count > 1 && inquiry->wanted.kind == FAULT_WRONG_CODE && !is_known(c))
    blame_with_solver(c);
  vec_each (rule, &c->needed) {
    if (*known_mark(c, *rule)) {
      count_death(c, *rule);
      return false;
    }
  }
  if (c->needed.count > 1)
    narrow_blame(c);
  count_death(c, c->needed.items[0]);
  Culprit culprit = culprit_of_rules(inquiry->subject, &c->needed, &c->arena);
  c->finding.cause = culprit.name;
  c->finding.rule = culprit.rule;
  c->finding.needs = culprit.needs;
  return !inquiry->is_interrupted && !atomic_exchange(known_mark(c, c->needed.items[0]), true) &&
         !cause_is_at_known_place(c->worker, c->finding.cause, &inquiry->wanted);
}
