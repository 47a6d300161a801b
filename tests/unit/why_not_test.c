// In cases/rules, a function named RULE_not_WHY is one where the rule must not fire. If a copy of
// the rule without its guards would get further, then a guard stops it, and the answer must name
// one. A rule in C must give its reason.
#include "explain/why_not.h"
#include "language/compile.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"

#include <glob.h>

typedef struct Checker {
  Arena arena;
  RuleSet set, unguarded;
  Diags diags;
  uint32_t guard_count, wrong_count;
} Checker;

static void drop_conditions(Clauses *clauses) {
  for (uint32_t i = clauses->count; i-- > 0;)
    if (clauses->items[i].variable == NO_VARIABLE)
      vec_remove(clauses, i);
}

static void drop_guards(RuleSet *set) {
  vec_each (rule, &set->rules)
    vec_each (form, &(*rule)->forms) {
      vec_each (line, &(*form)->lines)
        line->one_use = false;
      drop_conditions(&(*form)->clauses);
      drop_conditions(&vec_last(&(*form)->arms).condition);
      form_compile(&set->arena, *form);
    }
}

// The word that follows `before` in the text, or NULL.
static const char *word_after(Arena *arena, Str text, const char *before) {
  const char *found = str_find(text, str_from(before));
  Str rest = found ? str_between(found + strlen(before), str_end(text)) : (Str){0};
  return found ? str_copy(arena, str_cut(&rest, ' ')).data : NULL;
}

static Str answer(Checker *checker, const RuleSet *set, const Function *function, Str rule) {
  Arena *arena = &checker->arena;
  Str text = function->module->source->text;
  const char *pass_name = word_after(arena, text, "-pass=");
  const char *answers = word_after(arena, text, "--answers %S/");
  RuleSwitches switches = {.only = {&rule, 1, 1}, .reach_all = true};
  Source source = {0};
  if (answers) {
    assert_int_equal(source_load(&source, str_format(arena, "cases/rules/%s", answers).data, NULL),
                     0);
    switches.answers = &source;
  }
  Pass *pass =
      pass_new(set, str_from(pass_name ? pass_name : DEFAULT_PASS), &switches, &checker->diags);
  assert_non_null(pass);
  Function *copy = function_clone(function);
  Buf out = {0};
  if (!why_not(&(WhyNot){pass, .rule = rules_find(set, rule)}, copy, &out, &checker->diags))
    buf_text(&out, " fires at a place where it loops or builds something ill-formed");
  function_free(copy);
  pass_free(pass);
  source_free(&source);
  return buf_finish(&out, arena);
}

static Str rule_named_in(const RuleSet *set, Str name) {
  Str longest = {0};
  for (size_t size = 1; size < name.size; size++)
    if (str_starts_with(str_drop(name, size), "_not_") && rules_find(set, str_take(name, size)))
      longest = str_take(name, size);
  return longest;
}

static void check_function(Checker *checker, const Function *function) {
  Str rule = rule_named_in(&checker->set, function->name);
  if (!rule.size)
    return;
  Str given = answer(checker, &checker->set, function, rule);
  bool is_named = str_contains(given, " fails") || str_contains(given, " uses\n");
  if (rules_find(&checker->set, rule)->native)
    is_named = str_contains(given, "closest") && !str_contains(given, "not the shape");
  else if (!str_contains(answer(checker, &checker->unguarded, function, rule), " fires at "))
    return;
  checker->guard_count++;
  if (!is_named) {
    print_error("%.*s: %s\n", STR_ARG(function->name), given.data);
    checker->wrong_count++;
  }
}

static void each_guard_is_named(void **state) {
  (void)state;
  Checker checker = {0};
  rules_add_built_in(&checker.set);
  assert_true(rules_read_built_in(&checker.unguarded, &checker.diags));
  drop_guards(&checker.unguarded);
  glob_t files;
  assert_int_equal(glob("cases/rules/*.mir", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    Source source;
    Module module = {0};
    assert_int_equal(source_load(&source, files.gl_pathv[i], NULL), 0);
    assert_int_equal(mir_read(&module, &source, &(ReadOptions){0}, &checker.diags), STATUS_OK);
    vec_each (function, &module.functions)
      check_function(&checker, *function);
    module_free(&module);
    source_free(&source);
  }
  globfree(&files);
  diags_free(&checker.diags);
  rules_free(&checker.set);
  rules_free(&checker.unguarded);
  arena_free(&checker.arena);
  assert_true(checker.guard_count > 300);
  assert_int_equal(checker.wrong_count, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_guard_is_named)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
