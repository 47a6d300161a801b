#include "harness/expected_miscompile.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/scratch.h"
#include "combiner/combine.h"
#include "harness/directive.h"
#include "harness/serve.h"
#include "harness/test_layout.h"

#include <pthread.h>

extern const EmbeddedFile llvm_differences[];

enum { MOST_FUNCTIONS = 8, SPARE_SECONDS = 3 };

// A rule that fired, or whose pattern matched but whose guards failed.
typedef struct Attempt {
  Str function, rule;
  Opcode root;
  bool has_fired;
} Attempt;

typedef struct Inquiry {
  const TestSetup *setup;
  Arena *arena;
  uint32_t run_line;
  Map prefixes;
  Str output; // what the failing RUN line gave FileCheck
  pthread_mutex_t lock;
  Arena attempts_arena;
  VEC(Attempt) attempts;
  Map noted; // their hashes
} Inquiry;

// ---- Running the test again ----

static void note_attempt(Inquiry *inquiry, const Worklist *worklist, const Rule *rule, Opcode root,
                         bool has_fired) {
  if (*inquiry->setup->line != inquiry->run_line)
    return;
  pthread_mutex_lock(&inquiry->lock);
  Arena *arena = &inquiry->attempts_arena;
  uint64_t key = hash_combine(hash_pair(str_hash(worklist->function->name), str_hash(rule->name)),
                              has_fired ? UINT64_MAX : root);
  if (!map_slot_number(arena, &inquiry->noted, key)->number++)
    vec_push(arena, &inquiry->attempts,
             (Attempt){str_copy(arena, worklist->function->name), str_copy(arena, rule->name), root,
                       has_fired});
  pthread_mutex_unlock(&inquiry->lock);
}

static void on_miss(Match *match, const Miss *miss, void *context) {
  const Form *form = match->bindings.form;
  if (miss->kind >= MISS_USES)
    vec_each (root, &form->rule->roots)
      note_attempt(context, match->evaluation.worklist, form->rule, *root, false);
}

static void on_decline(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  note_attempt(context, worklist, rule, root->opcode, false);
}

static void on_fire(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  note_attempt(context, worklist, rule, root->opcode, true);
}

// A CheckObserver.
static bool on_filecheck(void *context, const Words *command, Str piped) {
  Inquiry *inquiry = context;
  if (*inquiry->setup->line != inquiry->run_line ||
      !filecheck_reads(*command, inquiry->setup->path))
    return false;
  Words prefixes = filecheck_prefixes(inquiry->arena, *command);
  vec_each (prefix, &prefixes)
    map_slot(inquiry->arena, &inquiry->prefixes, str_from(*prefix))->pointer = inquiry;
  inquiry->output = filecheck_input(inquiry->arena, *command, piped);
  return false;
}

static void run_again(Inquiry *inquiry, const Source *source) {
  Observer observer = {
      .missed = on_miss, .declined = on_decline, .fired = on_fire, .context = inquiry};
  Tools tools = *inquiry->setup->tools;
  tools.check = tools.strict = false;
  TestSetup setup = *inquiry->setup;
  setup.tools = &tools;
  setup.observe_check = on_filecheck;
  setup.observer = inquiry;
  setup.work_folder = str_format(inquiry->arena, "%s/again", setup.private_folder).data;
  file_make_directories(setup.work_folder);
  scratch_empty(setup.work_folder);
  tools.taps->observer = &observer;
  test_run(&setup, source, inquiry->arena);
  tools.taps->observer = NULL;
}

// ---- From CHECK lines to MIR ----

// A variable becomes a named register. False if the pattern has any other regex.
static bool write_as_mir(Str pattern, Buf *out) {
  if (str_starts_with(pattern, "{{") && str_ends_with(pattern, "$}}"))
    pattern.size = 0;
  buf_text(out, "    ");
  for (Str variable; (variable = str_after(pattern, "[[")).data;) {
    buf_str(out, str_before(pattern, "[["));
    if (!(pattern = str_after(variable, "]]")).data)
      return false;
    variable = str_before(variable, "]]");
    Str name = str_cut(&variable, ':');
    if (variable.size && !str_is(variable, "%[0-9]+"))
      return false;
    buf_format(out, "%%expected_%.*s", STR_ARG(name));
  }
  buf_format(out, "%.*s\n", STR_ARG(pattern));
  return !str_contains(pattern, "{{");
}

// The opcode of the last line, or for an instruction with results, the first of those.
static Str last_instruction(Str body) {
  body = str_trim_right(body);
  const char *newline = body.size ? memrchr(body.data, '\n', body.size) : NULL;
  Str line = newline ? str_between(newline, str_end(body)) : body;
  const char *equals = str_find(line, STR(" = "));
  line = equals ? str_between(equals + 2, str_end(line)) : line;
  return str_next_word(&line);
}

// Empty unless the checks leave no line out, as far as one can tell.
static Str expected_body(const Inquiry *inquiry, const TestLayout *outline, const CheckSite *site,
                         bool is_generated) {
  Buf body = {0};
  bool is_whole = true;
  for (uint32_t i = site->first; i < site->end && is_whole; i++) {
    Directive directive = directive_find(&inquiry->prefixes, outline->lines.items[i]);
    if (!directive.prefix || str_is(directive.suffix, "-LABEL"))
      continue;
    is_whole = str_is(directive.suffix, "-NEXT") ||
               (!directive.suffix.size && (is_generated || !body.size));
    if (!body.size && !str_starts_with(directive.pattern, "bb."))
      buf_text(&body, "    bb.0:\n");
    is_whole &= write_as_mir(directive.pattern, &body);
  }
  Str text = buf_finish(&body, inquiry->arena);
  return is_whole ? text : STR("");
}

// The lines of the function's body in the output, without its key.
static Str actual_body(const TestLayout *output, Str name) {
  vec_each (site, &output->sites) {
    if (!str_equal(site->name, name))
      continue;
    uint32_t first = site->place;
    while (!str_starts_with(output->lines.items[first - 1], "body:") && first - 1 > site->first)
      first--;
    return str_between(str_end(output->lines.items[first - 1]),
                       str_end(output->lines.items[site->end - 1]));
  }
  return (Str){0};
}

// ---- Judging ----

// equiv's account of the counterexample, or "".
static Str refute(const Inquiry *inquiry, Str command, Str name, Str actual, Str expected) {
  const TestSetup *setup = inquiry->setup;
  Arena *arena = inquiry->arena;
  Shell shell = {.tools = setup->tools, .arena = arena, .private_folder = setup->private_folder};
  const char *path = shell_private_file(&shell, "expected.mir");
  const Str parts[] = {str_between(inquiry->output.data, actual.data), expected,
                       str_between(str_end(actual), str_end(inquiry->output))};
  Str triple = flag_value(command_line_of_text(command), "mtriple");
  const char *words[] = {"mirlab",       "equiv",
                         setup->path,    path,
                         "--function",   str_copy(arena, name).data,
                         "--total-time", "2",
                         "--triple",     str_copy(arena, triple).data};
  Buf ignored = {0}, account = {0};
  setup->tools->taps->counterexample = &account;
  if (!file_replace_with_parts(path, parts, COUNT_OF(parts)))
    serve_in_process(&shell, (Words){words, COUNT_OF(words), 0},
                     &(Streams){.out = &ignored, .err = &ignored});
  buf_free(&shell.stop_reason);
  buf_free(&ignored);
  setup->tools->taps->counterexample = NULL;
  return buf_finish(&account, arena);
}

// The first column of the manual's table of differences that has the word, or "". Such a column
// names rules, and then any opcodes on which only LLVM tries them.
static Str find_difference(Arena *arena, Str word) {
  Str quoted = str_format(arena, "`%.*s`", STR_ARG(word));
  for (Str table = str_between(llvm_differences->start, llvm_differences->end); table.size;) {
    Str row = str_cut(&table, '\n');
    Str column = str_consume(&row, "|") ? str_cut(&row, '|') : STR("");
    if (str_find(column, quoted))
      return column;
  }
  return STR("");
}

static uint32_t count_word(Str body, const char *wanted) {
  uint32_t count = 0;
  for (Str word; (word = str_next_word(&body)).size;)
    count += str_is(word, wanted);
  return count;
}

// Whether the test expects fewer of a rule's root, and not merely another opcode in its place.
static bool expects_rewrite_of(Opcode root, Str actual, Str expected) {
  return !opcode_is_target(root) &&
         count_word(actual, opcode_name(root)) > count_word(expected, opcode_name(root)) &&
         count_word(actual, "=") != count_word(expected, "=");
}

static void name_rule(Arena *arena, Map *named, Str rule, Buf *out) {
  if (!map_slot(arena, named, rule)->number++)
    buf_format(out, "%s%.*s", named->count > 1 ? " or " : ", probably by LLVM's rule ",
               STR_ARG(rule));
}

static void name_rules(const Inquiry *inquiry, Str function, Str actual, Str expected, Buf *out) {
  Arena *arena = inquiry->arena;
  Map named = {0}, asked = {0};
  vec_each (attempt, &inquiry->attempts)
    if (str_equal(attempt->function, function) && find_difference(arena, attempt->rule).size &&
        (attempt->has_fired || expects_rewrite_of(attempt->root, actual, expected)))
      name_rule(arena, &named, attempt->rule, out);
  for (Str rest = actual, word; (word = str_next_word(&rest)).size;) {
    bool is_new_opcode = str_starts_with(word, "G_") && !map_slot(arena, &asked, word)->number++;
    Str column = is_new_opcode ? find_difference(arena, word) : STR("");
    str_cut(&column, '`');
    if (column.size)
      name_rule(arena, &named, str_cut(&column, '`'), out);
  }
  buf_text(out, named.count ? " (see llvm-differences.md in the manual)" : "");
}

// The lines of the test at which FileCheck reports an error.
static bool *failing_lines(const Inquiry *inquiry, Str messages, uint32_t line_count) {
  bool *fails = arena_array(inquiry->arena, bool, line_count);
  while (messages.size) {
    Str message = str_cut(&messages, '\n');
    uint64_t line;
    if (str_consume(&message, inquiry->setup->path) && str_consume(&message, ":") &&
        str_contains(message, ": error: ") && str_to_u64(str_cut(&message, ':'), &line) &&
        line - 1 < line_count)
      fails[line - 1] = true;
  }
  return fails;
}

static bool has_time(const TestSetup *setup) {
  return setup->deadline == 0 || clock_seconds() + SPARE_SECONDS < setup->deadline;
}

static void judge_functions(const Inquiry *inquiry, const Source *source, Str command, Str messages,
                            Buf *out) {
  TestLayout test = test_layout_read(source->text, inquiry->arena),
             output = test_layout_read(inquiry->output, inquiry->arena);
  const bool *fails = failing_lines(inquiry, messages, test.lines.count);
  bool is_generated = str_contains(source->text, "update_mir_test_checks.py");
  uint32_t judged = 0;
  vec_each (site, &test.sites) {
    if (!memchr(fails + site->first, true, site->end - site->first))
      continue;
    Str actual = actual_body(&output, site->name),
        expected = expected_body(inquiry, &test, site, is_generated);
    if (!actual.size || !expected.size ||
        !str_equal(last_instruction(actual), last_instruction(expected)))
      continue;
    if (++judged > MOST_FUNCTIONS || !has_time(inquiry->setup))
      return;
    Str account = refute(inquiry, command, site->name, actual, expected);
    if (!account.size)
      continue;
    bool is_first = !out->size;
    buf_format(out, "the checks of '%.*s' expect a miscompile", STR_ARG(site->name));
    name_rules(inquiry, site->name, actual, expected, out);
    buf_format(out, "\n%s", is_first ? account.data : "");
  }
}

Str expected_miscompiles(const TestSetup *setup, const Source *source, const TestResult *failure,
                         Arena *arena) {
  Str messages = failure->detail, command = str_cut(&messages, '\n'), rest = command;
  Str first_command = str_cut(&rest, '|');
  if (setup->tools->llc || !str_starts_with(command, "$ llc ") ||
      !str_contains(first_command, basename(setup->path)) || !str_contains(messages, "error: ") ||
      !has_time(setup))
    return STR("");
  Inquiry inquiry = {setup, arena, failure->line, .lock = PTHREAD_MUTEX_INITIALIZER};
  Buf out = {0};
  run_again(&inquiry, source);
  judge_functions(&inquiry, source, command, messages, &out);
  arena_free(&inquiry.attempts_arena);
  return buf_finish(&out, arena);
}
