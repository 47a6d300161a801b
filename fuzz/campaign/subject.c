#include "fuzz/campaign/subject.h"

#include "base/clock.h"
#include "fuzz/program.h"
#include "llc/options.h"
#include "reduce/arguments_and_results.h"

// More than any version of LLVM has in one pass. Numbers past the last are accepted.
enum { UNKNOWN_RULE_COUNT = 512 };

bool *rules_off_but(uint32_t count, const Switches *on, Arena *arena) {
  bool *off = memset(arena_array(arena, bool, count), true, count);
  vec_each (rule, on)
    off[*rule] = false;
  return off;
}

static void take_own_names(Subject *subject, uint32_t count, Arena *arena) {
  subject->rule_count = count;
  subject->has_names = subject->has_own_names = true;
  subject->rule_names = arena_array(arena, Str, count);
  for (uint32_t i = 0; i < count; i++)
    subject->rule_names[i] = subject->pass->rules.items[i]->name;
}

void subject_init_own(Subject *subject, const Pass *pass, Arena *arena) {
  subject->pass = pass;
  subject->disable_option = STR("--disable=");
  subject->takes_names = true;
  take_own_names(subject, pass->rules.count, arena);
}

// ---- Mirlab's own combiner ----

static bool combine_and_judge(const Pass *pass, const Function *function, Function *after,
                              const Observer *observer, Scrutiny scrutiny, Arena *arena,
                              Fault *fault) {
  Diags diags = {0};
  bool is_combined = combine_function(pass, after, &(CombineOptions){.observer = observer}, &diags);
  if (!is_combined) {
    Str message = diags.list.items[0].message;
    bool loops = !str_starts_with(message, "in rule ");
    *fault = (Fault){loops ? FAULT_HANG : FAULT_INVALID_OUTPUT, str_copy(arena, function->name),
                     loops ? STR("the rules keep firing") : STR("a rule builds ill-formed code"),
                     str_format(arena, "%.*s\n", STR_ARG(message))};
  }
  diags_free(&diags);
  return !is_combined || judge_function(function, after, scrutiny, arena, fault);
}

bool own_combiner_fails(const Pass *pass, const Function *function, const Observer *observer,
                        Scrutiny scrutiny, Arena *arena, Fault *fault) {
  Function *after = function_clone(function);
  bool fails = combine_and_judge(pass, function, after, observer, scrutiny, arena, fault);
  function_free(after);
  return fails;
}

static void note_firing(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  ((bool *)context)[rule->number] = true;
}

bool *own_combiner_firings(const Pass *pass, const Function *function, Arena *arena) {
  bool *has_fired = arena_array(arena, bool, pass->set->rules.count);
  Fault ignored;
  own_combiner_fails(pass, function, &(Observer){.fired = note_firing, .context = has_fired},
                     (Scrutiny){0}, arena, &ignored);
  return has_fired;
}

static Judgement judge_own(const Pass *pass, Function *const *functions, size_t count,
                           Scrutiny scrutiny, Arena *arena) {
  Judgement judgement = {.ending = LLC_COMPLETE};
  Buf output = {0};
  for (size_t i = 0; i < count; i++) {
    Function *after = function_clone(functions[i]);
    Fault fault;
    if (combine_and_judge(pass, functions[i], after, NULL, scrutiny, arena, &fault))
      vec_push(arena, &judgement.faults, fault);
    program_print(&output, &after, 1);
    function_free(after);
  }
  judgement.output = buf_finish(&output, arena);
  return judgement;
}

// ---- An outside one ----

static const char *command_without(const Subject *subject, RulesOff off, Arena *arena) {
  Buf list = {0};
  for (uint32_t i = 0; off && i < subject->rule_count; i++) {
    if (!off[i])
      continue;
    buf_text(&list, list.size ? "," : "");
    if (subject->takes_names) {
      buf_str(&list, subject->rule_names[i]);
      continue;
    }
    uint32_t first = i;
    while (i + 1 < subject->rule_count && off[i + 1])
      i++;
    buf_u64(&list, first);
    if (i > first)
      buf_format(&list, "-%u", i);
  }
  Str rules = buf_finish(&list, arena);
  return rules.size ? str_format(arena, "%s %.*s%.*s", subject->judge.llc.command,
                                 STR_ARG(subject->disable_option), STR_ARG(rules))
                          .data
                    : subject->judge.llc.command;
}

Judgement subject_judge_text(const Subject *subject, Str text, Function *const *functions,
                             size_t count, RulesOff off, Scrutiny scrutiny, Arena *arena) {
  Judge judge = subject->judge;
  judge.llc.command = command_without(subject, off, arena);
  judge.scrutiny = scrutiny;
  judge.llc.seconds += judge.llc.seconds ? count / LLC_FUNCTIONS_A_SECOND : 0;
  return judge_run(&judge, text, functions, count, arena);
}

Judgement subject_judge(const Subject *subject, Function *const *functions, size_t count,
                        RulesOff off, Scrutiny scrutiny, Arena *arena) {
  if (!subject->judge.llc.command) {
    Pass *lesser = off ? pass_without(subject->pass, off) : NULL;
    Judgement judgement =
        judge_own(lesser ? lesser : subject->pass, functions, count, scrutiny, arena);
    pass_free(lesser);
    return judgement;
  }
  Buf text = {0};
  program_print(&text, functions, count);
  Judgement judgement =
      subject_judge_text(subject, buf_view(&text), functions, count, off, scrutiny, arena);
  buf_free(&text);
  return judgement;
}

// On a function that only returns.
static Judgement try_trivial(const Subject *subject, const Target *target, RulesOff off,
                             Arena *arena) {
  ArgumentsAndResults interface;
  interface_init(&interface, target);
  Function *trivial = function_new(target, STR("f"));
  interface_add_return(&interface, function_new_block(trivial, NULL));
  Judgement judgement = subject_judge(subject, &trivial, 1, off, (Scrutiny){0}, arena);
  function_free(trivial);
  return judgement;
}

static bool accepts_switches(Subject *subject, Str option, const Target *target, Arena *arena) {
  subject->disable_option = option;
  bool *off = rules_off_but(subject->rule_count, &(Switches){0}, arena);
  return try_trivial(subject, target, off, arena).ending == LLC_COMPLETE;
}

static Names names_of_rules(Str pass_name, Arena *arena) {
  Names names = {0};
  RuleSet set = {0};
  Diags diags = {0};
  rules_add_built_in(&set);
  Pass *pass = pass_new(&set, pass_name, NULL, &diags);
  for (uint32_t i = 0; pass && i < pass->numbered_count; i++)
    vec_push(arena, &names, str_copy(arena, pass->rules.items[i]->name));
  pass_free(pass);
  rules_free(&set);
  diags_free(&diags);
  return names;
}

// The numbers that mirlab has names for are those of one release of LLVM.
static void name_outside_rules(Subject *subject, Str pass, Arena *arena) {
  bool is_known = llc_is_our_release(&subject->judge.llc, arena);
  if (is_known && subject->pass && str_equal(pass, subject->pass->name)) {
    take_own_names(subject, subject->pass->numbered_count, arena);
    return;
  }
  Names names = is_known && pass_exists(pass) ? names_of_rules(pass, arena) : (Names){0};
  subject->has_names = names.count;
  while (!subject->has_names && names.count < UNKNOWN_RULE_COUNT)
    vec_push(arena, &names, str_format(arena, "rule-%u", names.count));
  subject->rule_names = names.items;
  subject->rule_count = names.count;
}

void subject_find_switches(Subject *subject, const Target *target, Arena *arena) {
  Str pass = flag_value(command_line_of_text(str_from(subject->judge.llc.command)), "run-pass");
  pass = pass.size || !subject->pass ? pass : subject->pass->name;
  name_outside_rules(subject, pass, arena);
  Str stem = str_in_case(arena, llc_rule_switch_stem(arena, pass), false);
  if (accepts_switches(subject, str_format(arena, "-%s-disable-rule=", stem.data), target, arena) ||
      accepts_switches(subject, str_format(arena, "-%shelper-disable-rule=", stem.data), target,
                       arena))
    return;
  if (subject->pass)
    subject_init_own(subject, subject->pass, arena); // it may be `mirlab combine`
  if (!subject->pass || !accepts_switches(subject, subject->disable_option, target, arena)) {
    subject->rule_count = 0;
    subject->has_names = subject->has_own_names = false;
  }
}

Str subject_init_outside(Subject *subject, const Target *target, Arena *arena) {
  double start = clock_seconds();
  Judgement judgement = try_trivial(subject, target, NULL, arena);
  subject->usual_seconds = clock_seconds() - start;
  if (judgement.ending == LLC_CANNOT_RUN)
    return judgement.output;
  if (judgement.faults.count)
    return str_format(arena, "'%s' fails on a function that does nothing: %.*s",
                      subject->judge.llc.command, STR_ARG(judgement.faults.items[0].signature));
  if (!subject->judge.prints_claims)
    subject_find_switches(subject, target, arena);
  return STR("");
}
