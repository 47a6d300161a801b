// A trace, replayed to its last step, is the function that the pass leaves. At every step, its
// known bits are those of the analysis.
#include "base/random.h"
#include "explain/known_bits.h"
#include "explain/trace.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"

enum { FUNCTION_COUNT = 300, INSTRUCTION_COUNT = 24, REACH = 5 };

static void write_function(Buf *text, Random *random) {
  static const char *const OPCODES[] = {"G_ADD", "G_SUB", "G_MUL",  "G_AND",  "G_OR",
                                        "G_XOR", "G_SHL", "G_LSHR", "G_UDIV", "G_SREM"};
  buf_text(text, "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $w0\n");
  for (uint32_t i = 1; i < INSTRUCTION_COUNT; i++) {
    uint32_t left = i - 1 - random_below(random, MIN(i, (uint32_t)REACH));
    if (i == INSTRUCTION_COUNT / 2)
      buf_text(text, "    G_BR %bb.1\n  bb.1:\n");
    if (random_below(random, 8) == 0)
      buf_format(text, "    %%%u:_(s32) = COPY %%%u\n", i, left);
    else if (random_below(random, 3) == 0)
      buf_format(text, "    %%%u:_(s32) = G_CONSTANT i32 %u\n", i,
                 (unsigned)random_below(random, 8));
    else
      buf_format(text, "    %%%u:_(s32) = %s %%%u, %%%u\n", i,
                 OPCODES[random_below(random, COUNT_OF(OPCODES))], left, i - 1);
    if (random_below(random, 4) == 0)
      buf_format(text, "    $w%u = COPY %%%u\n", i, i);
  }
}

static void assert_replays(const Trace *trace, Arena *arena) {
  const Line *line = trace->history.first;
  each_block (block, trace->function)
    each_instr (instr, block) {
      while (line->is_label || line->died != STILL_THERE)
        line = line->next;
      assert_string_equal(line->text.data, instr_text(arena, trace->function, instr));
      line = line->next;
    }
  for (; line != trace->history.end; line = line->next)
    assert_true(line->is_label || line->died != STILL_THERE);
}

static void check_known_bits(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  Trace *trace = context;
  trace_observer(trace).fired(trace, worklist, rule, root);
  each_block (block, trace->function)
    each_instr (instr, block)
      vec_each (result, &history_line(&trace->history, instr)->results)
        assert_string_equal(line_result_bits(result).data,
                            known_bits_text(&worklist->scratch, worklist, result->reg).data);
}

static void the_last_step_is_the_output(void **state) {
  (void)state;
  RuleSet set = {0};
  Diags diags = {0};
  rules_add_built_in(&set);
  Pass *pass = pass_new(&set, STR(DEFAULT_PASS), NULL, &diags);
  Random random = {1};
  uint32_t steps_by_kind[STEP_DEAD_CODE + 1] = {0};
  for (int i = 0; i < FUNCTION_COUNT; i++) {
    Buf text = {0};
    write_function(&text, &random);
    Source source = {.name = "f.mir", .text = buf_view(&text)};
    Module module = {0};
    assert_int_equal(mir_read(&module, &source, &(ReadOptions){0}, &diags), STATUS_OK);
    Trace trace;
    trace_begin(&trace, pass, module.functions.items[0], true);
    Observer observer = trace_observer(&trace);
    observer.fired = check_known_bits;
    assert_true(trace_run(&trace, pass, &observer, &diags));
    assert_replays(&trace, &module.arena);
    vec_each (step, &trace.steps)
      steps_by_kind[step->kind]++;
    trace_free(&trace);
    module_free(&module);
    buf_free(&text);
  }
  for (size_t kind = 0; kind < COUNT_OF(steps_by_kind); kind++)
    assert_true(steps_by_kind[kind] > 0);
  pass_free(pass);
  rules_free(&set);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_last_step_is_the_output)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
