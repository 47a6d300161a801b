// Turns a function on which the combiner under test failed into a finding.
#include "base/clock.h"
#include "base/process.h"
#include "fuzz/campaign/case.h"
#include "fuzz/handling.h"
#include "llc/command_line.h"
#include "reduce/reduce.h"

// Past this size, the solver is asked to help: tests may be missing the fault in smaller
// candidates.
enum { SMALL_FINDING = 8 };
enum { IMPATIENCE_FACTOR = 5 };

static bool fails_as_wanted(Case *c, Function *input) {
  return (!c->needed.count ||
          inquiry_test(&c->inquiry, input, inquiry_all_but(&c->inquiry, &c->needed))) &&
         ((c->needed.count && !c->tries_both) || inquiry_test(&c->inquiry, input, NULL));
}

// A candidate must fail with the blamed rules alone, or it could drift to another bug. Only if
// needed is it also tried under the plain command.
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
  Fed fed = {0};
  feed_functions(&c->worker->feed, candidate->module->functions, &fed);
  bool fails = fed.inputs.count && fails_as_wanted(c, fed.inputs.items[0]);
  fed_free(&fed);
  arena_rewind(&c->arena, mark);
  return c->inquiry.is_interrupted ? INTEREST_STOP : fails ? INTEREST_YES : INTEREST_NO;
}

static void shrink_once(Case *c) {
  Reduction reduction = {test_candidate, NULL, c, .read = c->worker->campaign->read};
  c->finding.is_reduced = reduce(&reduction, c->source_text) != REDUCE_STOPPED;
  if (reduction.text.size && !case_load_text(c, buf_view(&reduction.text)))
    c->finding.is_reduced = false;
  buf_free(&reduction.text);
}

// With all rules on, another may get to the result first. That is seldom so, and then it starts
// over.
static void shrink(Case *c) {
  Str start = c->source_text;
  shrink_once(c);
  if (!c->needed.count || c->tries_both || !c->finding.is_reduced ||
      inquiry_test(&c->inquiry, case_function(c), NULL))
    return;
  c->tries_both = true;
  case_load_text(c, start);
  shrink_once(c);
}

// Waiting out a hang at every step would take minutes, so only the last test does.
static bool confirm(Case *c, bool is_patient) {
  Subject *subject = &c->worker->subject;
  Llc usual = subject->judge.llc;
  if (is_patient)
    subject->judge.llc = (Llc){usual.command, usual.file, .seconds = usual.seconds};
  const Fault *fault = inquiry_test(&c->inquiry, case_function(c), NULL);
  subject->judge.llc = usual;
  if (fault) {
    c->finding.fault = *fault;
    c->finding.output = subject->judge.prints_claims ? STR("") : c->inquiry.latest.output;
    c->finding.rank = fault_rank(case_source(c), fault);
    c->finding.source = c->worker->feed.earlier.command ? c->source_text : STR("");
  }
  return fault;
}

static void guess_name(Case *c) {
  Worker *worker = c->worker;
  if (c->needed.count && !worker->subject.has_names && !worker_has_pipeline(worker) &&
      c->inquiry.wanted.kind != FAULT_HANG)
    c->finding.resembles =
        guess_rule(&worker->rule_guesser, &worker->subject, &worker->board->dialect,
                   c->needed.items[0], case_function(c));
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
  *news = (News){
      c->finding.fault.kind, function_instr_count(case_function(c)), c->finding.rank, "", "", ""};
  snprintf(news->resembles, sizeof news->resembles, "%.*s", STR_ARG(c->finding.resembles));
  snprintf(news->path, sizeof news->path, "%s",
           finding_path(&c->arena, c->worker->campaign->folder, c->finding.cause, news->kind));
  snprintf(news->summary, sizeof news->summary, "%.*s", STR_ARG(c->finding.fault.signature));
  board->news[place].is_ready = true;
}

// The finding is saved before it is reduced, so that an interruption cannot lose it.
static void report(Case *c) {
  if (!cause_goes_by_opcodes(c) &&
      ((c->inquiry.wanted.kind != FAULT_HANG && !confirm(c, true)) || !save(c)))
    return;
  if (c->is_one_part && c->inquiry.wanted.kind == FAULT_HANG) // too slow for the little it gains
    c->finding.is_reduced = true;
  else
    shrink(c);
  if (c->inquiry.wanted.kind == FAULT_WRONG_CODE && c->finding.is_reduced &&
      function_instr_count(case_source(c)) > SMALL_FINDING && !c->inquiry.scrutiny.always_solves) {
    c->inquiry.scrutiny.always_solves = true;
    c->inquiry.scrutiny.effort.milliseconds /= 10;
    shrink(c);
    c->inquiry.scrutiny.effort.milliseconds *= 10;
  }
  if (!c->finding.is_reduced || !confirm(c, false))
    return;
  if (cause_goes_by_opcodes(c)) {
    c->finding.cause = cause_of_opcodes(c);
    remember_footprint(c->worker, case_function(c), &c->finding.fault);
    if (!cause_is_new_without_rule(c))
      return;
  }
  if (c->inquiry.wanted.kind == FAULT_HANG && !confirm(c, true))
    return;
  guess_name(c);
  if (!save(c))
    return;
  announce(c);
  if (!c->needed.count)
    remember_footprint(c->worker, case_function(c), &c->finding.fault);
}

// A combiner's crashes and invalid output are told apart by their signatures.
static bool is_seen_before(Worker *worker, const Function *input, const Fault *fault) {
  if (claims_quoted(fault).size)
    return finding_exists(worker->campaign->folder, claims_cause(fault, &worker->arena),
                          fault->kind);
  bool has_pipeline = worker_has_pipeline(worker);
  bool has_signature = fault->kind != FAULT_WRONG_CODE && fault->kind != FAULT_HANG;
  return ((has_pipeline || !has_signature) && has_known_footprint(worker, input, fault)) ||
         ((!worker->subject.rule_count || has_scalable_vectors(input)) &&
          cause_is_at_known_place(worker, STR(""), fault));
}

// A legalizer has so many lesser faults that reducing them would leave no time to search. One that
// is passed over will come again.
static bool must_wait(const Worker *worker, const Function *source, const Fault *fault) {
  const double head_start = 8, share_by_rank = 0.03, first_share = 0.4;
  uint32_t rank = fault_rank(source, fault);
  return worker_has_pipeline(worker) && !worker->campaign->most_functions &&
         !(fault_is_wrong_value(fault) && !fault_needs_undef(source, fault)) &&
         worker->triage_seconds > (first_share - share_by_rank * rank) *
                                      (clock_seconds() - worker->started + head_start);
}

void triage(Worker *worker, const Function *source, const Function *input, const Fault *fault,
            Scrutiny scrutiny) {
  if (is_seen_before(worker, input, fault) || must_wait(worker, source, fault))
    return;
  double start = clock_seconds();
  Case c = {
      worker,
      .inquiry = {&worker->subject, {.kind = fault->kind}, SCRUTINY_THOROUGH, .arena = &c.arena}};
  c.inquiry.scrutiny.effort.seed = scrutiny.effort.seed;
  if (fault->kind != FAULT_WRONG_CODE || !worker->subject.rule_count)
    c.inquiry.wanted.signature = fault->signature;
  if (fault->kind != FAULT_WRONG_CODE)
    c.inquiry.scrutiny = (Scrutiny){0};
  c.finding.fault = *fault;
  c.finding.run_line = worker->run_line;
  c.finding.pass = flag_value(command_line_of_text(worker->run_line), "run-pass");
  c.finding.origin = str_format(
      &c.arena, "seed %llu, stream %llu, function %.*s", (unsigned long long)worker->campaign->seed,
      (unsigned long long)worker->assignment.stream, STR_ARG(str_drop(source->name, 1)));
  bool is_loaded = worker_has_pipeline(worker) && !worker->subject.rule_count
                       ? case_load_narrowed(&c, source)
                       : case_load(&c, source);
  if (fault->kind == FAULT_HANG) // for a command that waits, or that runs llc as its child
    worker->subject.judge.llc.impatience =
        IMPATIENCE_FACTOR * MAX(worker->subject.usual_seconds, 0.1);
  bool recurs = is_loaded && confirm(&c, worker->subject.rule_count);
  if (is_loaded && !recurs && scrutiny.effort.milliseconds) {
    c.inquiry.scrutiny.always_solves = true;
    recurs = confirm(&c, false);
  }
  worker->board->irregular += is_loaded && !recurs && !c.inquiry.is_interrupted;
  if (recurs && cause_find(&c))
    report(&c);
  worker->wrong_code_calls += fault->kind == FAULT_WRONG_CODE ? c.inquiry.calls : 0;
  worker->subject.judge.llc.impatience = 0;
  worker->triage_seconds += clock_seconds() - start;
  case_free(&c);
}
