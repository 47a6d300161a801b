// From a function on which the subject failed to a finding.
#include "base/file.h"
#include "base/process.h"
#include "fuzz/campaign/blame.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/worker.h"
#include "fuzz/reduce/reduce.h"
#include "fuzz/symptoms.h"
#include "fuzz/text.h"

// Past this size, the solver is asked to help: tests may be missing the fault in smaller
// candidates.
enum { SMALL_FINDING = 8 };
enum { IMPATIENCE_FACTOR = 5 };

typedef struct Case {
  Worker *worker;
  Inquiry inquiry;
  Arena arena;
  ReadText read; // the function as it stands
  Switches needed;
  Finding finding;
  uint32_t instruction_count;
} Case;

static Function *case_function(const Case *c) { return c->read.module.functions.items[0]; }

// The function alone, under a plain name and as a reader would have it.
static bool load(Case *c, const Function *function) {
  Function *copy = function_clone(function);
  copy->name = STR("f");
  copy->header = (Field){.kind = FIELD_MAP};
  function_detach_from_ir(copy);
  function_renumber(copy);
  vec_each (vreg, &copy->vregs)
    vreg->name = STR("");
  Buf text = {0};
  function_print_briefly(&text, copy);
  function_free(copy);
  c->finding.function = buf_finish(&text, &c->arena);
  read_text_free(&c->read);
  return read_text(&c->read, c->finding.function, &c->worker->campaign->read, NULL);
}

static bool load_text(Case *c, Str text) {
  ReadText read;
  bool is_loaded = read_text(&read, text, &c->worker->campaign->read, NULL) &&
                   read.module.functions.count == 1 && load(c, read.module.functions.items[0]);
  read_text_free(&read);
  return is_loaded;
}

// ---- The cause ----

static OpcodeSet opcodes_of(const Function *function) {
  OpcodeSet set = {0};
  each_block (block, function)
    each_instr (instr, block)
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

// Learns the opcodes of the case's finding, which is in the folder.
static void remember_unattributed(Case *c) {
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

static bool is_new_without_rule(Case *c) {
  bool exists =
      finding_exists(c->worker->campaign->folder, c->finding.cause, c->inquiry.wanted.kind);
  if (exists)
    remember_unattributed(c);
  return !exists;
}

// A crash at a known place has the same cause, whichever rule led there.
static bool is_at_known_place(const Worker *worker, Str cause, const Fault *fault) {
  return str_contains(fault->signature, CRASH_PLACE_MARK) &&
         findings_have_summary(worker->campaign->folder, cause, fault);
}

// With no rule to blame, a crash goes by its signature, and anything else by its opcodes.
static bool goes_by_opcodes(const Case *c) {
  return !c->needed.count &&
         (c->inquiry.wanted.kind == FAULT_WRONG_CODE || c->inquiry.wanted.kind == FAULT_HANG);
}

static Str cause_of_opcodes(Case *c) {
  OpcodeSet set = opcodes_of(case_function(c));
  Buf cause = {0};
  buf_text(&cause, "unknown");
  for (uint32_t opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++)
    if (set.has[opcode])
      buf_format(&cause, "-%s", opcode_name(opcode));
  return buf_finish(&cause, &c->arena);
}

static void note_firing(void *context, Sweep *sweep, const Rule *rule, Instr *root) {
  (void)sweep, (void)root;
  ((bool *)context)[rule->number] = true;
}

// Those that mirlab's own combiner uses on the function.
static Switches likely_rules(Case *c) {
  const Subject *subject = &c->worker->subject;
  Switches likely = {0};
  if (!subject->has_own_names || c->worker->assignment.fatal_function != NO_FUNCTION)
    return likely;
  bool *has_fired = arena_array(&c->arena, bool, subject->pass->set->rules.count);
  Fault ignored;
  own_combiner_fails(subject->pass, case_function(c),
                     &(Observer){.fired = note_firing, .context = has_fired}, (Scrutiny){0},
                     &c->arena, &ignored);
  for (uint32_t i = 0; i < subject->rule_count; i++)
    if (has_fired[subject->pass->rules.items[i]->number])
      vec_push(&c->arena, &likely, i);
  return likely;
}

static _Atomic bool *known_mark(const Case *c, uint32_t rule) {
  return &c->worker->board->rules[rule].is_known[c->inquiry.wanted.kind];
}

// Puts the rule to blame first in `needed`. Where none fails alone, as in a loop, that is a user's
// rule before a built-in one.
static void narrow_blame(Case *c) {
  const Subject *subject = &c->worker->subject;
  uint32_t culprit = c->needed.items[0];
  Str prepared = blame_one(&c->inquiry, case_function(c), &c->needed, &culprit);
  if (prepared.size && load_text(c, prepared)) {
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

static bool is_known(const Case *c) {
  vec_each (rule, &c->needed)
    if (*known_mark(c, *rule))
      return true;
  return false;
}

// Tests miss some faults, such as a second use of undef, until later rules have made them plain.
static void blame_with_solver(Case *c) {
  Scrutiny usual = c->inquiry.scrutiny;
  c->inquiry.scrutiny.always_solves = true;
  Switches fewer = blame_rules(&c->inquiry, case_function(c), &c->needed);
  if (fewer.count < c->needed.count)
    c->needed = fewer;
  else
    c->inquiry.scrutiny = usual;
}

// False if the cause is known.
static bool find_cause(Case *c) {
  Inquiry *inquiry = &c->inquiry;
  if (!inquiry->subject->rule_count ||
      inquiry_test(inquiry, case_function(c), inquiry_all_but(inquiry, &c->needed))) {
    c->finding.rule = STR("unknown");
    Str name = inquiry->wanted.signature;
    const char *place = str_find(name, STR(CRASH_PLACE_MARK));
    name = place ? str_between(place + strlen(CRASH_PLACE_MARK), str_end(name)) : name;
    c->finding.cause = str_format(&c->arena, "unknown-%.*s", STR_ARG(name));
    return goes_by_opcodes(c) || is_new_without_rule(c);
  }
  if (inquiry->latest.faults.count) // the rules only trip over another fault, which has no switch
    return false;
  Switches likely = likely_rules(c);
  c->needed = blame_rules(inquiry, case_function(c), &likely);
  if (c->needed.count > 1 && inquiry->wanted.kind == FAULT_WRONG_CODE && !is_known(c))
    blame_with_solver(c);
  bool is_deadly =
      inquiry->wanted.kind != FAULT_WRONG_CODE && !has_scalable_vectors(case_function(c));
  vec_each (rule, &c->needed) {
    if (*known_mark(c, *rule)) {
      c->worker->board->rules[*rule].is_deadly |= is_deadly;
      return false;
    }
  }
  if (c->needed.count > 1)
    narrow_blame(c);
  c->worker->board->rules[c->needed.items[0]].is_deadly |= is_deadly;
  describe_rules(c);
  return !inquiry->is_interrupted && !atomic_exchange(known_mark(c, c->needed.items[0]), true) &&
         !is_at_known_place(c->worker, c->finding.cause, &inquiry->wanted);
}

// ---- Reducing ----

// A candidate must fail with the blamed rules alone, lest it slip into another fault, and also
// under the plain command.
static Interest test_candidate(void *context, const Attempt *candidate) {
  Case *c = context;
  if (interrupts_pending())
    return INTEREST_STOP;
  if (!candidate->module || candidate->module->functions.count != 1)
    return INTEREST_NO;
  Function *function = candidate->module->functions.items[0];
  if (!material_admits(c->worker->campaign->material, function))
    return INTEREST_NO;
  ArenaMark mark = arena_mark(&c->arena);
  bool fails = (!c->needed.count ||
                inquiry_test(&c->inquiry, function, inquiry_all_but(&c->inquiry, &c->needed))) &&
               inquiry_test(&c->inquiry, function, NULL);
  arena_rewind(&c->arena, mark);
  return c->inquiry.is_interrupted ? INTEREST_STOP : fails ? INTEREST_YES : INTEREST_NO;
}

static void shrink(Case *c) {
  Reduction reduction = {test_candidate, NULL, c, .read = c->worker->campaign->read};
  c->finding.is_reduced = reduce(&reduction, c->finding.function) != REDUCE_STOPPED;
  if (reduction.text.size)
    load_text(c, buf_view(&reduction.text));
  c->instruction_count =
      reduction.text.size ? reduction.after.instructions : reduction.before.instructions;
  buf_free(&reduction.text);
}

// Waiting out a hang at every step would take minutes, so only this does.
static bool confirm(Case *c) {
  Subject *subject = &c->worker->subject;
  subject->judge.impatience = 0;
  const Fault *fault = inquiry_test(&c->inquiry, case_function(c), NULL);
  if (c->inquiry.wanted.kind == FAULT_HANG)
    subject->judge.impatience = IMPATIENCE_FACTOR * MAX(subject->usual_seconds, 0.05);
  if (fault) {
    c->finding.fault = *fault;
    c->finding.output = c->inquiry.latest.output;
  }
  return fault;
}

static bool save(Case *c) {
  int error = finding_save(c->worker->campaign->folder, &c->finding);
  if (error)
    worker_fail(c->worker, str_format(&c->arena, "cannot write to %s: %s",
                                      c->worker->campaign->folder, strerror(error)));
  return !error;
}

static void announce(Case *c) {
  Board *board = c->worker->board;
  uint32_t place = board->news_count++;
  if (place >= MOST_NEWS)
    return;
  News *news = &board->news[place].news;
  *news = (News){c->finding.fault.kind, c->instruction_count, "", ""};
  snprintf(news->path, sizeof news->path, "%s",
           finding_path(&c->arena, c->worker->campaign->folder, c->finding.cause, news->kind));
  snprintf(news->summary, sizeof news->summary, "%.*s", STR_ARG(c->finding.fault.signature));
  board->news[place].is_ready = true;
}

// The finding is saved before it is reduced, so that an interruption cannot lose it.
static void report(Case *c) {
  if ((c->inquiry.wanted.kind != FAULT_HANG && !confirm(c)) || (!goes_by_opcodes(c) && !save(c)))
    return;
  shrink(c);
  if (c->inquiry.wanted.kind == FAULT_WRONG_CODE && c->instruction_count > SMALL_FINDING &&
      c->finding.is_reduced && !c->inquiry.scrutiny.always_solves) {
    c->inquiry.scrutiny.always_solves = true;
    c->inquiry.scrutiny.effort.milliseconds /= 10;
    shrink(c);
    c->inquiry.scrutiny.effort.milliseconds *= 10;
  }
  if (!c->finding.is_reduced || !confirm(c))
    return;
  if (goes_by_opcodes(c)) {
    c->finding.cause = cause_of_opcodes(c);
    if (!is_new_without_rule(c))
      return;
  }
  if (!save(c))
    return;
  announce(c);
  if (!c->needed.count)
    remember_unattributed(c);
}

void triage(Worker *worker, const Function *function, const Fault *fault, Scrutiny scrutiny) {
  bool has_signature = fault->kind != FAULT_WRONG_CODE && fault->kind != FAULT_HANG;
  if ((!has_signature && resembles_unattributed(worker, function, fault->kind)) ||
      (has_scalable_vectors(function) && is_at_known_place(worker, STR(""), fault)))
    return;
  Case c = {
      worker,
      .inquiry = {&worker->subject, {.kind = fault->kind}, SCRUTINY_THOROUGH, .arena = &c.arena}};
  c.inquiry.scrutiny.effort.seed = scrutiny.effort.seed;
  if (fault->kind != FAULT_WRONG_CODE) {
    c.inquiry.wanted.signature = fault->signature;
    c.inquiry.scrutiny = (Scrutiny){0};
  }
  c.finding.run_line = worker->campaign->run_line;
  c.finding.origin = str_format(
      &c.arena, "seed %llu, stream %llu, function %.*s", (unsigned long long)worker->campaign->seed,
      (unsigned long long)worker->assignment.stream, STR_ARG(str_drop(function->name, 1)));
  bool is_loaded = load(&c, function), recurs = is_loaded && confirm(&c);
  if (is_loaded && !recurs && scrutiny.effort.milliseconds) {
    c.inquiry.scrutiny.always_solves = true;
    recurs = confirm(&c);
  }
  worker->board->irregular += !recurs && !c.inquiry.is_interrupted;
  if (recurs && find_cause(&c))
    report(&c);
  worker->subject.judge.impatience = 0;
  read_text_free(&c.read);
  arena_free(&c.arena);
}
