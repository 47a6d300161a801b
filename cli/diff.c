// mirlab diff: shows what differs between two files, function by function.
#include "diff/diff.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "cli/input.h"
#include "equiv/check_pair.h"

enum { DEFAULT_LINES = 20, DEFAULT_CONTEXT = 1, DEFAULT_SECONDS = 1, MOST_SECONDS = 24 * 60 * 60 };
enum { OPCODES_SHOWN = 20 };

typedef struct Entry {
  const Function *old, *new; // one may be NULL
  Arena arena;
  FunctionDiff diff;
  bool differs;
  PairVerdict verdict;
  Str explanation; // the reason, or the counterexample
} Entry;

typedef struct Job {
  Invocation *call;
  uint64_t most_lines, context, seconds;
  VEC(Entry) entries;
  SolverSessions *sessions; // by worker
  OpcodeChanges opcodes;
  uint32_t same, differing, removed, added, verdicts[PAIR_VERDICT_COUNT];
} Job;

static void judge(const Job *job, Entry *entry, unsigned worker) {
  Arena scratch = {0};
  Diags diags = {0};
  Effort effort = EFFORT_FULL;
  effort.milliseconds = (uint32_t)job->seconds * MILLISECONDS_PER_SECOND;
  effort.sessions = &job->sessions[worker];
  PairCheck check = check_pair_of(&scratch, entry->old, entry->new, effort, &diags);
  Buf text = {0};
  if (check.verdict == PAIR_REFUTED)
    counterexample_print(&text, &check.refinement.counterexample);
  else if (check.verdict != PAIR_PROVED)
    buf_text(&text, check.refinement.reason);
  if (diags.list.count)
    buf_format(&text, ": %.*s", STR_ARG(diags.list.items[0].message));
  entry->verdict = check.verdict;
  entry->explanation = buf_finish(&text, &entry->arena);
  diags_free(&diags);
  arena_free(&scratch);
}

static void compare(void *context, size_t index, unsigned worker) {
  const Job *job = context;
  Entry *entry = &job->entries.items[index];
  if (!entry->old || !entry->new)
    return;
  DiffOptions options = {(uint32_t)job->context, option_given(job->call, "--ignore-flags")};
  entry->diff = diff_functions(&entry->arena, entry->old, entry->new, options);
  entry->differs = entry->diff.lines.count;
  if (entry->differs)
    judge(job, entry, worker);
}

static Str entry_name(const Entry *entry) { return (entry->old ? entry->old : entry->new)->name; }

static void count(Job *job) {
  vec_each (entry, &job->entries) {
    ++*(!entry->new      ? &job->removed
        : !entry->old    ? &job->added
        : entry->differs ? &job->differing
                         : &job->same);
    job->verdicts[entry->verdict] += entry->differs;
    vec_each (change, &entry->diff.opcodes)
      opcode_changes_add(&job->call->arena, &job->opcodes, *change);
  }
  opcode_changes_sort(&job->opcodes);
}

// ---- As text ----

// With `most`, 0 stands for all.
static void print_lines(Buf *out, const FunctionDiff *diff, uint64_t most) {
  uint32_t shown = most ? (uint32_t)MIN(most, diff->lines.count) : diff->lines.count, more = 0;
  shown -= shown && diff->lines.items[shown - 1].mark == '@';
  for (uint32_t i = 0; i < diff->lines.count; i++) {
    const DiffLine *line = &diff->lines.items[i];
    if (i >= shown)
      more += line->mark == '-' || line->mark == '+';
    else if (line->mark == '@')
      buf_format(out, "@@ %.*s\n", STR_ARG(line->text));
    else
      buf_format(out, "%c %.*s\n", line->mark, STR_ARG(line->text));
  }
  if (more)
    buf_format(out, "... and %u more changed line%s\n", more, more == 1 ? "" : "s");
}

static void print_entry(Buf *out, const Job *job, const Entry *entry) {
  if (!entry->old || !entry->new)
    buf_format(out, "%.*s: only in %s\n\n", STR_ARG(entry_name(entry)),
               job->call->operands.items[!entry->old]);
  if (!entry->differs)
    return;
  buf_format(out, "%.*s: %u -> %u instructions, %s", STR_ARG(entry_name(entry)),
             entry->diff.old_count, entry->diff.new_count, pair_verdict_name(entry->verdict));
  if (entry->explanation.size)
    buf_format(out, entry->verdict == PAIR_REFUTED ? "\n%.*s" : ": %.*s",
               STR_ARG(str_trim_right(entry->explanation)));
  buf_char(out, '\n');
  print_lines(out, &entry->diff, job->most_lines);
  buf_char(out, '\n');
}

static void print_opcodes(Buf *out, const Job *job) {
  uint32_t count = job->opcodes.count, shown = job->most_lines ? MIN(count, OPCODES_SHOWN) : count;
  int width = (int)strlen("opcode");
  for (uint32_t i = 0; i < shown; i++)
    width = MAX(width, (int)job->opcodes.items[i].opcode.size);
  buf_format(out, "%-*s  removed    added      net\n", width, "opcode");
  for (const OpcodeChange *c = job->opcodes.items; c < job->opcodes.items + shown; c++)
    buf_format(out, c->added == c->removed ? "%-*.*s %8u %8u %8d\n" : "%-*.*s %8u %8u %+8d\n",
               width, STR_ARG(c->opcode), c->removed, c->added, (int)(c->added - c->removed));
  if (shown < count)
    buf_format(out, "... and %u more\n", count - shown);
  buf_char(out, '\n');
}

static void print_text(Buf *out, const Job *job) {
  vec_each (entry, &job->entries)
    print_entry(out, job, entry);
  if (job->opcodes.count)
    print_opcodes(out, job);
  buf_format(out, "%u same, %u different", job->same, job->differing);
  if (job->removed || job->added)
    buf_format(out, ", %u removed, %u added", job->removed, job->added);
  if (job->differing)
    buf_format(out, "; %u proved, %u refuted, %u undecided", job->verdicts[PAIR_PROVED],
               job->verdicts[PAIR_REFUTED], job->verdicts[PAIR_UNDECIDED]);
  for (PairVerdict verdict = PAIR_INVALID; verdict < PAIR_VERDICT_COUNT; verdict++)
    if (job->verdicts[verdict])
      buf_format(out, ", %u %s", job->verdicts[verdict], pair_verdict_name(verdict));
  buf_char(out, '\n');
}

// ---- As JSON ----

static void write_opcodes(Json *json, const OpcodeChanges *changes) {
  json_begin_array(json_key(json, "opcodes"));
  vec_each (change, changes) {
    json_begin_object(json);
    json_str(json_key(json, "opcode"), change->opcode);
    json_number(json_key(json, "removed"), change->removed);
    json_number(json_key(json, "added"), change->added);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_entry(Json *json, Entry *entry) {
  json_begin_object(json);
  json_str(json_key(json, "function"), entry_name(entry));
  json_text(json_key(json, "change"), entry->differs ? "different"
                                      : entry->old   ? "removed"
                                                     : "added");
  if (entry->differs) {
    json_text(json_key(json, "verdict"), pair_verdict_name(entry->verdict));
    if (entry->explanation.size)
      json_str(json_key(json, entry->verdict == PAIR_REFUTED ? "witness" : "reason"),
               entry->explanation);
    json_number(json_key(json, "old_instructions"), entry->diff.old_count);
    json_number(json_key(json, "new_instructions"), entry->diff.new_count);
    write_opcodes(json, &entry->diff.opcodes);
    Buf lines = {0};
    print_lines(&lines, &entry->diff, 0);
    json_str(json_key(json, "diff"), buf_finish(&lines, &entry->arena));
  }
  json_end_object(json);
}

static void write_json(Buf *out, const Job *job) {
  Json *json = &(Json){.out = out};
  json_begin_object(json);
  json_number(json_key(json, "same"), job->same);
  json_begin_array(json_key(json, "functions"));
  vec_each (entry, &job->entries)
    if (entry->differs || !entry->old || !entry->new)
      write_entry(json, entry);
  json_end_array(json);
  write_opcodes(json, &job->opcodes);
  json_end_object(json);
  buf_char(out, '\n');
}

// ---- The whole ----

static bool is_wanted(const Job *job, const Function *function) {
  const char *name = option_text(job->call, "--function", NULL);
  return !name || str_is(function->name, name);
}

static void pair_functions(Job *job, const Module *old, const Module *new) {
  Arena *arena = &job->call->arena;
  Map places = {0};
  vec_each (function, &old->functions) {
    if (!is_wanted(job, *function))
      continue;
    vec_push(arena, &job->entries, (Entry){.old = *function});
    map_slot(arena, &places, (*function)->name)->number = job->entries.count - 1;
  }
  vec_each (function, &new->functions) {
    const MapValue *place = map_find(&places, (*function)->name);
    if (place)
      job->entries.items[place->number].new = *function;
    else if (is_wanted(job, *function))
      vec_push(arena, &job->entries, (Entry){.new = *function});
  }
}

static Status compare_modules(Job *job, const Module *old, const Module *new, unsigned jobs) {
  Invocation *call = job->call;
  Functions picked;
  pair_functions(job, old, new);
  if (!job->entries.count && !input_pick_functions(call, old, &picked))
    return STATUS_BAD_INPUT;
  job->sessions = solver_sessions_for(&call->arena, jobs);
  parallel_for(jobs, job->entries.count, compare, job);
  solver_sessions_end_all(job->sessions, jobs);
  count(job);
  Buf out = {0};
  (option_given(call, "--json") ? write_json : print_text)(&out, job);
  vec_each (entry, &job->entries)
    arena_free(&entry->arena);
  bool is_finding = job->verdicts[PAIR_REFUTED] || job->verdicts[PAIR_INVALID] ||
                    (option_given(call, "--exit-code") && job->same < job->entries.count);
  return status_worse(call_flush_output(call, &out), is_finding ? STATUS_FINDING
                                                     : job->verdicts[PAIR_UNDECIDED]
                                                         ? STATUS_UNDECIDED
                                                         : STATUS_OK);
}

static Status run(Invocation *call) {
  Job job = {call, option_given(call, "--function") ? 0 : DEFAULT_LINES, DEFAULT_CONTEXT,
             .seconds = DEFAULT_SECONDS};
  if (!option_number(call, "--lines", 0, UINT32_MAX, &job.most_lines) ||
      !option_number(call, "--context", 0, UINT32_MAX, &job.context) ||
      !option_number(call, "--timeout", 0, MOST_SECONDS, &job.seconds))
    return STATUS_BAD_INPUT;
  Input old, new;
  Status status = input_load_two(call, &old, &new);
  if (status == STATUS_OK)
    status = compare_modules(&job, &old.module, &new.module, old.options.jobs);
  input_free(call, &new);
  input_free(call, &old);
  return status;
}

static const Option OPTIONS[] = {
    {"--function", "NAME", "compare only this function, and show all of its diff"},
    {"--lines", "N", "show at most N lines of each function's diff (default: 20; 0 for all)"},
    {"--context", "N", "show N unchanged lines around each change (default: 1)"},
    {"--ignore-flags", NULL, "take instructions that differ only in flags to be the same"},
    {"--timeout", "SECONDS", "the solver's time for a function (default: 1; 0 for tests only)"},
    {"--exit-code", NULL, "exit with 1 if anything differs, whatever the verdicts"},
    OPTION_TRIPLE,
    OPTION_TARGET_FILE,
    OPTION_MEANINGS,
    OPTION_JOBS,
    OPTION_OUTPUT,
    OPTION_JSON,
    {0},
};

const Command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "show what differs in each function, whatever the registers' numbers",
    .example = "mirlab diff before-patch.mir after-patch.mir",
    .options = OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
