// Names the cause of a failure, and checks whether the output folder already has that finding.
#include "base/file.h"
#include "fuzz/campaign/case.h"
#include "llc/fault.h"

static OpcodeSet opcodes_of(const Function *function) {
  OpcodeSet set = {0};
  each_function_instr (instr, function)
    if (opcode_is_generic(instr->opcode))
      set.has[instr->opcode] = true;
  set.has[G_CONSTANT] = set.has[G_FCONSTANT] = set.has[G_TRUNC] = set.has[G_BUILD_VECTOR] = false;
  return set;
}

bool resembles_unattributed(const Worker *worker, const Function *function, FaultKind kind) {
  if (!worker->unattributed.count)
    return false;
  OpcodeSet set = opcodes_of(function);
  vec_each (earlier, &worker->unattributed) {
    bool has_all = earlier->kind == kind, is_empty = true;
    for (uint32_t opcode = 0; has_all && opcode < OPCODE_TARGET_FIRST; opcode++) {
      has_all = set.has[opcode] || !earlier->has[opcode];
      is_empty &= !earlier->has[opcode];
    }
    if (has_all && !is_empty)
      return true;
  }
  return false;
}

void cause_remember_unattributed(Case *c) {
  Worker *worker = c->worker;
  FaultKind kind = c->inquiry.wanted.kind;
  Buf text = {0};
  ReadText read;
  file_read(finding_path(&c->arena, worker->campaign->folder, c->finding.cause, kind), &text);
  if (read_text(&read, buf_view(&text), &worker->campaign->read, NULL) &&
      read.module.functions.count &&
      !resembles_unattributed(worker, read.module.functions.items[0], kind)) {
    vec_push(&worker->arena, &worker->unattributed, opcodes_of(read.module.functions.items[0]));
    vec_last(&worker->unattributed).kind = kind;
  }
  read_text_free(&read);
  buf_free(&text);
}

bool cause_is_new_without_rule(Case *c) {
  bool exists =
      finding_exists(c->worker->campaign->folder, c->finding.cause, c->inquiry.wanted.kind);
  if (exists)
    cause_remember_unattributed(c);
  return !exists;
}

bool cause_is_at_known_place(const Worker *worker, Str cause, const Fault *fault) {
  return str_contains(fault->signature, CRASH_PLACE_MARK) &&
         findings_have_summary(worker->campaign->folder, cause, fault);
}

bool cause_goes_by_opcodes(const Case *c) {
  return !c->needed.count &&
         (c->inquiry.wanted.kind == FAULT_WRONG_CODE || c->inquiry.wanted.kind == FAULT_HANG);
}

Str cause_of_opcodes(Case *c) {
  OpcodeSet set = opcodes_of(case_function(c));
  Buf cause = {0};
  buf_text(&cause, "unknown");
  for (uint32_t opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++)
    if (set.has[opcode])
      buf_format(&cause, "-%s", opcode_name(opcode));
  return buf_finish(&cause, &c->arena);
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
  uint32_t culprit = c->needed.items[0];
  Str prepared = blame_one(&c->inquiry, case_function(c), &c->needed, &culprit);
  if (prepared.size && case_load_text(c, prepared)) {
    c->needed.items[0] = culprit;
    c->needed.count = 1;
  }
  vec_each (rule, &c->needed)
    if (*rule == culprit)
      SWAP(*rule, c->needed.items[0]);
  vec_each (rule, &c->needed)
    if (subject->has_own_names && !subject->pass->rules.items[*rule]->is_built_in)
      SWAP(*rule, c->needed.items[0]);
}

static void describe_rules(Case *c) {
  const Subject *subject = &c->worker->subject;
  uint32_t rule = c->needed.items[0];
  c->finding.cause = c->finding.rule = subject->rule_names[rule];
  if (!subject->takes_names)
    c->finding.rule = subject->has_own_names ? str_format(&c->arena, "%.*s (number %u)",
                                                          STR_ARG(c->finding.cause), rule)
                                             : str_format(&c->arena, "number %u", rule);
  Buf others = {0};
  for (uint32_t i = 1; i < c->needed.count; i++)
    buf_format(&others, "%s%.*s", i > 1 ? ", " : "",
               STR_ARG(subject->rule_names[c->needed.items[i]]));
  c->finding.needs = buf_finish(&others, &c->arena);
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
  describe_rules(c);
  return !inquiry->is_interrupted && !atomic_exchange(known_mark(c, c->needed.items[0]), true) &&
         !cause_is_at_known_place(c->worker, c->finding.cause, &inquiry->wanted);
}
