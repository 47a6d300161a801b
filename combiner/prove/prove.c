#include "combiner/prove/prove.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/parallel.h"
#include "combiner/prove/typings.h"

enum {
  MAX_EXPANSIONS = 4096, // of one form
  FAMILIAR_TRIES = 3,
  FREE_MISSES = 200, // in looking for the first match
};

// One expansion of one form.
typedef struct Job {
  const Form *form;
  uint32_t expansion;
  Arena arena;
  Attempts attempts;
  Trial worst;
  uint64_t arms;
} Job;

typedef struct Prover {
  const ProveOptions *options;
  const Target *target;
  VEC(Job) jobs;
  SolverSession **sessions; // by worker
} Prover;

static uint32_t job_count(const Form *form) {
  return !form->target_opcode && form_expansion_count(form) <= MAX_EXPANSIONS
             ? form_expansion_count(form)
             : 0;
}

static Str describe(const Pattern *pattern, const Type *typing, Arena *arena) {
  const Form *form = pattern->form;
  Buf text = {0};
  uint64_t classes_named = 0;
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    if (variable->loop != NO_VARIABLE && variable->name.size)
      buf_format(&text, "%s%.*s = %.*s", text.size ? ", " : "", STR_ARG(variable->name),
                 STR_ARG(loop_cell(&form->loops.items[variable->loop],
                                   pattern->rows[variable->loop], variable->column)
                             ->text));
  }
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    uint8_t class = pattern->class_of[i];
    if (class == NO_VARIABLE || variable->kind != KIND_VALUE || classes_named >> class & 1)
      continue;
    classes_named |= UINT64_C(1) << class;
    Str name = variable->name.size ? variable->name : STR("constant");
    buf_format(&text, "%s%.*s:_(%s)", text.size ? ", " : "", STR_ARG(name),
               type_text(arena, typing[class]));
  }
  return buf_finish(&text, arena);
}

static void record(Job *job, const Typings *typings, const Type *typing, const Trial *trial,
                   double seconds) {
  Attempt attempt = {describe(typings->pattern, typing, &job->arena), typing[typings->subject], 0,
                     trial->outcome, seconds};
  vec_push(&job->arena, &job->attempts, attempt);
  job->arms |= trial->arms;
  if (trial->outcome > job->worst.outcome)
    job->worst = *trial;
}

// Tells the counterexample in types that programs use, if the rule is wrong in those too. A session
// of its own keeps it from depending on what this thread did before.
static const Type *refute_afresh(Job *job, Typings *typings, const Type *typing,
                                 TrialOptions options, Trial *trial) {
  options.session = solver_session_new(&job->arena);
  for (uint32_t tries = 0, next = 0; tries <= FAMILIAR_TRIES; tries++) {
    const Type *other = tries < FAMILIAR_TRIES ? typings_next_familiar(typings, &next) : typing;
    Trial again = other ? try_typing(typings->pattern, other, options, &job->arena) : (Trial){0};
    if (again.outcome == TRIAL_REFUTED) {
      *trial = again;
      typing = other;
      break;
    }
  }
  solver_session_end(options.session);
  return typing;
}

// False if it is refuted with pointers that the target lacks, which says too little.
static bool try_typings(TrialOptions options, Job *job, const Pattern *pattern, Breadth breadth) {
  Typings typings;
  typings_begin(&typings, pattern, breadth);
  bool is_settled = true;
  uint32_t misses = 0;
  for (const Type *typing;
       job->worst.outcome < TRIAL_UNDECIDED && (typing = typings_next(&typings));) {
    double start = clock_cpu_seconds();
    Trial trial = try_typing(pattern, typing, options, &job->arena);
    if (trial.outcome == TRIAL_REFUTED && typing_is_imaginary(pattern, typing)) {
      is_settled = false;
      break;
    }
    if (trial.outcome == TRIAL_REFUTED)
      typing = refute_afresh(job, &typings, typing, options, &trial);
    if (trial.outcome != TRIAL_NO_MATCH) {
      record(job, &typings, typing, &trial, clock_cpu_seconds() - start);
      typings_note_match(&typings);
    } else if (job->attempts.count || ++misses > FREE_MISSES) {
      typings_note_miss(&typings, trial.solver_calls);
    }
  }
  typings_end(&typings);
  return is_settled;
}

static bool needs_scalable_vectors(const Pattern *pattern) {
  for (uint32_t line = 0; line < pattern->form->lines.count; line++)
    if (opcode_info(pattern->opcodes[line])->types[0].shapes == SHAPE_SCALABLE)
      return true;
  return false;
}

static void run_job(void *context, size_t index, unsigned worker) {
  const Prover *prover = context;
  Job *job = &prover->jobs.items[index];
  TrialOptions options = {prover->sessions[worker], prover->options->milliseconds,
                          prover->options->undef_inputs};
  if (prover->options->terminal)
    fprintf(prover->options->terminal, ERASE_LINE "%zu/%u %.*s", index + 1, prover->jobs.count,
            STR_ARG(job->form->rule->name));
  Pattern pattern;
  if (!pattern_init(&pattern, job->form, job->expansion, prover->target))
    return;
  if (needs_scalable_vectors(&pattern)) {
    job->worst = (Trial){TRIAL_UNDECIDED, .reason = "scalable vectors are not covered"};
    return;
  }
  Breadth breadth = breadth_for(&pattern, prover->options->thorough);
  bool is_settled = try_typings(options, job, &pattern, breadth);
  bool misses_arm = breadth.ignores_answers && job->worst.outcome < TRIAL_UNDECIDED &&
                    job->arms != word_mask(job->form->arms.count);
  if (is_settled && job->attempts.count && !misses_arm)
    return;
  breadth.many_types |= is_settled && !job->attempts.count;
  breadth.real_pointers = true;
  breadth.ignores_answers = false;
  job->attempts.count = 0;
  try_typings(options, job, &pattern, breadth);
}

// ---- Gathering the results ----

static Str copy_or_empty(Arena *arena, Str text) {
  return text.size ? str_copy(arena, text) : text;
}

static void demote(Proof *proof, Standing standing, const char *reason, Str where, Arena *arena) {
  if (standing <= proof->standing)
    return;
  proof->standing = standing;
  proof->reason = str_copy(arena, str_from(reason)).data;
  proof->where = where;
}

static void gather_job(Proof *proof, const Job *job, Arena *arena) {
  uint32_t expansion = proof->attempts.count ? vec_last(&proof->attempts).expansion + 1 : 0;
  vec_each (attempt, &job->attempts) {
    attempt->expansion = expansion;
    vec_push(arena, &proof->attempts, *attempt);
    vec_last(&proof->attempts).text = str_copy(arena, attempt->text);
  }
  Str where = form_root(job->form)->text;
  const Witness *witness = &job->worst.witness;
  if (job->worst.outcome == TRIAL_LICENSED)
    demote(proof, STANDING_LICENSED, "it rounds differently, as its fast-math flags allow", where,
           arena);
  if (job->worst.outcome == TRIAL_UNDECIDED)
    demote(proof, STANDING_UNDECIDED, job->worst.reason, where, arena);
  if (job->worst.outcome == TRIAL_REFUTED && proof->standing != STANDING_REFUTED) {
    demote(proof, STANDING_REFUTED, witness->fault, where, arena);
    proof->witness = (Witness){proof->reason,
                               copy_or_empty(arena, witness->values),
                               copy_or_empty(arena, witness->before),
                               copy_or_empty(arena, witness->after),
                               copy_or_empty(arena, witness->replacements),
                               copy_or_empty(arena, witness->file),
                               copy_or_empty(arena, witness->wrong_file)};
  }
}

static void gather_form(Proof *proof, const Form *form, Job *jobs, Arena *arena) {
  TrialOutcome worst = TRIAL_NO_MATCH;
  for (Job *job = jobs; job < jobs + job_count(form); job++) {
    gather_job(proof, job, arena);
    worst = MAX(worst, job->worst.outcome);
    arena_free(&job->arena);
  }
  if (form->target_opcode)
    demote(proof, STANDING_UNDECIDED,
           str_format(arena, "%s has no meaning in proofs",
                      target_opcode_name(form->rule->target, form->target_opcode).data)
               .data,
           form_root(form)->text, arena);
  else if (!job_count(form))
    demote(proof, STANDING_UNDECIDED, "its loops have more than 4096 combinations of rows",
           form_root(form)->text, arena);
  else if (worst == TRIAL_NO_MATCH)
    demote(proof, STANDING_NEVER_MATCHES,
           "nothing satisfies its pattern and guards, at any type tried", form_root(form)->text,
           arena);
}

Proof *prove_rules(const Rules *rules, const ProveOptions *options, Arena *arena) {
  Prover prover = {options, .target = target_find(STR(DEFAULT_TRIPLE))};
  vec_each (rule, rules)
    vec_each (form, &(*rule)->forms)
      for (uint32_t i = 0; i < job_count(*form); i++)
        vec_push(arena, &prover.jobs, (Job){*form, .expansion = i});
  vec_reserve(arena, &prover.jobs, 1);
  prover.sessions = arena_array(arena, SolverSession *, options->jobs);
  for (unsigned i = 0; i < options->jobs; i++)
    prover.sessions[i] = solver_session_new(arena);
  parallel_for(options->jobs, prover.jobs.count, run_job, &prover);
  for (unsigned i = 0; i < options->jobs; i++)
    solver_session_end(prover.sessions[i]);
  if (options->terminal)
    fputs(ERASE_LINE, options->terminal);
  Proof *proofs = arena_array(arena, Proof, rules->count);
  Job *jobs = prover.jobs.items;
  for (uint32_t i = 0; i < rules->count; i++) {
    const Rule *rule = proofs[i].rule = rules->items[i];
    if (rule->native)
      demote(&proofs[i], STANDING_NATIVE, "it is written in C", rule->name, arena);
    vec_each (form, &rule->forms) {
      gather_form(&proofs[i], *form, jobs, arena);
      jobs += job_count(*form);
    }
    if (!rule->native && !rule->forms.count)
      demote(&proofs[i], STANDING_UNDECIDED, "its forms were not read", rule->name, arena);
  }
  return proofs;
}
