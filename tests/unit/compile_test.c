// Compiling rules changes only their speed: on seeded inputs, what is compiled gives what the plain
// matcher and evaluator give on freshly parsed text.
#include "fuzz/generate/generator.h"
#include "fuzz/program.h"
#include "language/compile.h"
#include "language/evaluate.h"
#include "tests/support/test.h"

static void ignore_miss(Match *match, const Miss *miss, void *context) {
  (void)match, (void)miss, (void)context;
}

static Str combined(Arena *arena, const Pass *pass, const Function *function,
                    const Observer *observer) {
  Function *copy = function_clone(function);
  Diags diags = {0};
  Buf text = {0};
  combine_function(pass, copy, &(CombineOptions){.observer = observer}, &diags);
  program_print(&text, &copy, 1);
  function_free(copy);
  diags_free(&diags);
  return buf_finish(&text, arena);
}

// An observer of misses is shown every candidate, so it bypasses the decision trees.
static void compare_passes(const Pass *compiled, const Pass *parsed, uint64_t seed) {
  Material *material = material_new(compiled, compiled->target, true);
  Generator *generator = generator_new(material, seed);
  Arena arena = {0};
  for (int count = 0; count < 1500; count++) {
    Function *function = generator_next(generator);
    assert_string_equal(
        combined(&arena, compiled, function, generator_observer(generator)).data,
        combined(&arena, parsed, function, &(Observer){.missed = ignore_miss}).data);
    function_free(function);
    arena_clear(&arena);
  }
  arena_free(&arena);
  generator_free(generator);
  material_free(material);
}

// Orders past the limit, defs out of reach, wide and narrow literals, and guards that imply tests.
static const char AWKWARD_RULES[] =
    "rule deep\n %a = either G_AND %x, C\n %b = either G_OR %a, %y\n %c = either G_XOR %b, %x\n"
    " %d = either G_MUL %c, %z\n %r = either G_ADD %d, %y\n=>\n %r = G_SUB %x, %z\n"
    "rule swapped\n for P in intpred(ult) intpred(sge)\n"
    " %r = either G_ICMP intpred(P), %x, 255\n=>\n %r = G_CONSTANT 0\n"
    "rule demanded\n %r = either G_ICMP intpred(P), %x, C\n"
    " if P in (intpred(ugt), intpred(sle)) and (C == -1 or uint(C) == 1)\n=>\n %r = G_CONSTANT 1\n"
    "rule wide\n %r = G_OR %x, 0xffffffffffffffff\n=>\n %r = G_FREEZE %x\n"
    "rule hinted\n %r:_(s32) = G_SUB %x, %y\n"
    " if comes_from(%x, G_ADD, G_MUL) and (is_constant(%y) or defined_by(%y, G_AND))\n"
    "=>\n %r = G_FREEZE %y\n"
    "rule typed\n %e = via_copies one_use G_ZEXT %x\n %r:_(T) = G_SHL %e, via_anyext 1\n"
    " if T == s64\n=>\n %r = G_FREEZE %e\n";

TEST(a_decision_tree_rejects_only_what_cannot_match) {
  RuleSet compiled = {0}, parsed = {0};
  Diags diags = {0};
  Source awkward = {"awkward", .text = str_from(AWKWARD_RULES)};
  rules_add_built_in(&compiled);
  assert_true(rules_read_built_in(&parsed, &diags));
  assert_true(rules_read(&compiled, &awkward, false, &diags));
  assert_true(rules_read(&parsed, &awkward, false, &diags));
  for (size_t i = 0; pass_name_at(i).size; i++) {
    Pass *a = pass_new(&compiled, pass_name_at(i), NULL, &diags);
    Pass *b = pass_new(&parsed, pass_name_at(i), NULL, &diags);
    compare_passes(a, b, i);
    pass_free(a);
    pass_free(b);
  }
  rules_free(&compiled);
  rules_free(&parsed);
  diags_free(&diags);
}

static void forget_methods(const Expr *expr) {
  ((Expr *)expr)->method = METHOD_GENERAL;
  for (uint32_t i = 0; i < expr->argument_count; i++)
    forget_methods(expr->arguments[i]);
}

static Datum near_a_boundary(Arena *arena, Random *random) {
  static const uint32_t WIDTHS[] = {1, 2, 8, 8, 32, 63, 64, 64, 65, 128};
  uint32_t width = WIDTHS[random_below(random, COUNT_OF(WIDTHS))];
  Int base = random_one_in(random, 2)
                 ? int_one_bit(arena, width, width - 1 - (width > 1 && random_one_in(random, 3)))
                 : int_from_u64(arena, width, random_one_in(random, 4) ? random_next(random) : 0);
  return datum_bits(
      int_add(arena, base, int_from_i64(arena, width, (int)random_below(random, 19) - 9)));
}

static void compare_evaluations(const char *text, Random *random) {
  RuleSet set = {0};
  Diags diags = {0};
  Source source = {
      "guard", .text = str_format(
                   &set.arena,
                   "rule r\n %%r = G_ADD C, D\n let X = %s\n let Y = %s\n=>\n %%r = G_CONSTANT 0\n",
                   text, text)};
  if (!rules_read(&set, &source, false, &diags))
    fail_msg("%s", text);
  const Form *form = set.rules.items[0]->forms.items[0];
  const Expr *compiled = form->clauses.items[0].expr, *general = form->clauses.items[1].expr;
  assert_int_not_equal(compiled->method, METHOD_GENERAL);
  forget_methods(general);
  Domain domain = {.arena = &set.arena};
  Bindings bindings = {.form = form};
  for (int count = 0; count < 3000; count++) {
    for (uint32_t i = 1; i <= 2; i++)
      bindings_set(&bindings, form_root(form)->operands.items[i].content->variable,
                   near_a_boundary(&set.arena, random));
    Evaluation a = {.domain = &domain, .bindings = &bindings}, b = a;
    Datum x = evaluate(&a, compiled), y = evaluate(&b, general);
    if (!a.failed != !b.failed || (compiled->kind != KIND_NUMBER && x.term.width != y.term.width) ||
        !term_is_true(data_equal(&a, compiled->kind, x, compiled->kind, y)))
      fail_msg("%s differs in trial %d", text, count);
  }
  rules_free(&set);
  diags_free(&diags);
}

TEST(an_operator_on_words_gives_what_it_gives_at_any_width) {
  static const char *const OPERATORS[] = {"==", "+",  "-",  "*", "&", "|",
                                          "^",  "<<", ">>", "<", "/", "mod"};
  enum { OF_BOTH = 7, OF_CONSTANTS = 9 };
  static const char *const LEFT[] = {"C", "sint(C)", "uint(C)"}, *const RIGHT[] = {"D", "sint(D)",
                                                                                   "uint(D)"};
  Random random = {1};
  char text[64];
  for (size_t op = 0; op < COUNT_OF(OPERATORS); op++)
    for (size_t left = op >= OF_CONSTANTS; left < (op >= OF_BOTH && op < OF_CONSTANTS ? 1 : 3);
         left++)
      for (size_t right = left != 0; right < 3; right++) {
        snprintf(text, sizeof text, "%s %s %s", LEFT[left], OPERATORS[op], RIGHT[right]);
        compare_evaluations(text, &random);
      }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_decision_tree_rejects_only_what_cannot_match),
      cmocka_unit_test(an_operator_on_words_gives_what_it_gives_at_any_width)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
