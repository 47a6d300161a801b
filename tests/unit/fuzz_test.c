// Properties of the generator and the reducer, on seeded functions.
#include "fuzz/program.h"
#include "llc/fault.h"
#include "reduce/reduce.h"
#include "reduce/text.h"
#include "tests/support/generator_bench.h"
#include "verifier/verifier.h"

#include <signal.h>

static Str next_text(Bench *bench, Generator *generator) {
  Function *function = generator_next(generator), *combined = function_clone(function);
  Diags diags = {0};
  combine_function(bench->pass, combined,
                   &(CombineOptions){.observer = generator_observer(generator)}, &diags);
  Buf text = {0};
  program_print(&text, &function, 1);
  function_free(combined);
  function_free(function);
  diags_free(&diags);
  return buf_finish(&text, &bench->arena);
}

TEST(generated_text_is_valid_and_repeatable_on_every_target) {
  const char *triples[] = {"aarch64", "x86_64", "riscv32", "amdgcn", "s390x"};
  for (size_t i = 0; i < COUNT_OF(triples); i++) {
    Bench bench;
    bench_open(&bench, triples[i], AIM_RULES);
    Generator *generator = generator_new(bench.material, 7),
              *twin = generator_new(bench.material, 7);
    for (int count = 0; count < 300; count++) {
      Str text = next_text(&bench, generator);
      assert_string_equal(text.data, next_text(&bench, twin).data);
      ReadText read;
      if (!read_text(&read, text, &bench.read, NULL) ||
          !verify_function(read.module.functions.items[0], &bench.arena, NULL))
        fail_msg("%s:\n%s", triples[i], text.data);
      read_text_free(&read);
    }
    generator_free(generator);
    generator_free(twin);
    bench_close(&bench);
  }
}

// The registers that a function reads or writes are those of the target's calling convention.
TEST(functions_for_a_pipeline_pass_values_as_the_target_does) {
  const char *cases[][2] = {{"aarch64", "$b0"}, {"x86_64", "$al"}, {"i686", "$rdi"},
                            {"riscv64", "$f"},  {"riscv32", "$f"}, {"amdgcn", "_vgpr1 "}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Bench bench;
    bench_open(&bench, cases[i][0], i % 2 ? AIM_OPCODES : AIM_EXPRESSIONS);
    Generator *generator = generator_new(bench.material, 5);
    uint32_t conforming = 0;
    for (int count = 0; count < 1000; count++) {
      Function *function = generator_next(generator);
      Buf text = {0};
      if (abi_conform(&bench.material->abi, function)) {
        conforming++;
        program_print(&text, &function, 1);
        if (!verify_function(function, &bench.arena, NULL) ||
            str_contains(buf_view(&text), cases[i][1]) ||
            str_contains(buf_view(&text), "implicit %"))
          fail_msg("%s:\n%s", cases[i][0], buf_view(&text).data);
      }
      buf_free(&text);
      function_free(function);
    }
    assert_true(conforming > 400);
    generator_free(generator);
    bench_close(&bench);
  }
}

TEST(a_short_stream_fires_most_rules_and_has_memory_loops_and_calls) {
  Bench bench;
  bench_open(&bench, "aarch64", AIM_RULES);
  Generator *generator = generator_new(bench.material, 1);
  uint32_t stores = 0, phis = 0, loops = 0, calls = 0, globals = 0, fired = 0;
  for (int count = 0; count < 5000; count++) {
    Str text = next_text(&bench, generator);
    stores += str_contains(text, "G_STORE");
    phis += str_contains(text, "G_PHI");
    loops += str_contains(str_after(text, "G_PHI"), "G_BRCOND");
    calls += str_contains(text, "BL @callee");
    globals += str_contains(text, "G_GLOBAL_VALUE @");
  }
  vec_each (rule, &bench.pass->rules)
    fired += generator_firings(generator, *rule) > 0;
  assert_true(stores > 100 && phis > 100 && loops > 50 && calls > 50 && globals > 20);
  assert_true(fired > bench.pass->rules.count * 3 / 4);
  generator_free(generator);
  bench_close(&bench);
}

typedef struct Watcher {
  Arena *arena;
  Map seen;
  Random random;
} Watcher;

// Its whims lead the reducer through all kinds of half-reduced functions.
static Interest whimsical_test(void *context, const Attempt *attempt) {
  Watcher *watcher = context;
  assert_int_equal(
      map_slot_number(watcher->arena, &watcher->seen, str_hash(attempt->text))->number++, 0);
  assert_non_null(attempt->module);
  assert_true(verify_function(attempt->module->functions.items[0], watcher->arena, NULL));
  return watcher->seen.count <= 2 || random_one_in(&watcher->random, 8) ? INTEREST_YES
                                                                        : INTEREST_NO;
}

TEST(candidates_are_valid_and_new_and_a_reduction_ends) {
  Bench bench;
  bench_open(&bench, "aarch64", AIM_RULES);
  Generator *generator = generator_new(bench.material, 3);
  for (uint64_t count = 0; count < 100; count++) {
    Watcher watcher = {&bench.arena, .random = {count}};
    Reduction reduction = {whimsical_test, .context = &watcher, .read = bench.read};
    assert_int_equal(reduce(&reduction, next_text(&bench, generator)), REDUCE_DONE);
    assert_true(reduction.after.blocks <= reduction.before.blocks);
    buf_free(&reduction.text);
  }
  generator_free(generator);
  bench_close(&bench);
}

static void expect_fault(ProcessEnding ending, int code, const char *errors, FaultKind kind,
                         const char *function, const char *signature) {
  Arena arena = {0};
  ProcessResult result = {.ending = ending, .code = code};
  buf_text(&result.err, errors);
  Fault fault = fault_of_process(&result, "/tmp/x1/a.mir", &arena);
  assert_int_equal(fault.kind, kind);
  assert_string_equal(str_copy(&arena, fault.function).data, function);
  assert_string_equal(str_copy(&arena, fault.signature).data, signature);
  process_result_free(&result);
  arena_free(&arena);
}

TEST(symptoms_name_the_function_and_leave_out_what_varies) {
  expect_fault(PROCESS_SIGNALED, SIGSEGV,
               "Stack dump:\n2.\tRunning pass 'P' on function '@f12'\n"
               "0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace(int) + 54\n"
               "1  libc.so.6  0x00007f02\n"
               "2  libLLVM.so 0x00007f03 llvm::inner(int) + 918\n"
               " #3 0x00007f04 llvm::outer() const a.cpp:1:2\n",
               FAULT_CRASH, "f12", "Segmentation fault, at llvm::inner, from llvm::outer");
  expect_fault(PROCESS_EXITED, 134, "llc: a.cpp:3: f: Assertion `a && \"b\"' failed.\n",
               FAULT_CRASH, "", "assertion `a && \"b\"' failed.");
  expect_fault(PROCESS_SIGNALED, SIGABRT,
               "# After P\n*** Bad machine code: Odd ***\n- function:    f3\nLLVM ERROR: Found 1\n",
               FAULT_INVALID_OUTPUT, "f3", "Odd");
  expect_fault(PROCESS_SIGNALED, SIGXCPU, "Running pass 'P' on function '@g'\n", FAULT_HANG, "g",
               "it does not finish");
  expect_fault(PROCESS_EXITED, 1, "error: /tmp/x1/a.mir:7:12: no register %15\n", FAULT_REFUSED, "",
               "no register %N");
}

static void expect_witness(FaultKind kind, const char *detail, const char *witness) {
  Arena arena = {0};
  assert_string_equal(fault_witness(&(Fault){kind, .detail = str_from(detail)}, &arena).data,
                      witness);
  arena_free(&arena);
}

TEST(a_witness_has_no_addresses) {
  expect_witness(FAULT_CRASH,
                 "Stack dump:\n0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace(int) + 54\n"
                 "1  libLLVM.so 0x00007f03 llvm::inner(int) + 918\n"
                 "2  libLLVM.so 0x00007f04 llvm::MachineFunctionPass::runOnFunction(int) + 1\n"
                 "3  llc 0x00007f05 main + 1\n",
                 "llvm::inner\n");
  expect_witness(FAULT_INVALID_OUTPUT,
                 "*** Bad machine code: Odd ***\n- basic block: %bb.0 (0x557b)\nLLVM ERROR: 1\n",
                 "*** Bad machine code: Odd ***\n- basic block: %bb.0\n");
}

// Whether it is `(x << a op y) << 0`: a pattern with one guard defied.
static bool is_chain_with_zero(const Function *function, const Instr *root) {
  if (root->opcode != G_SHL)
    return false;
  const Instr *logic = function_def(function, instr_reg(root, 1));
  const Instr *amount = function_def(function, instr_reg(root, 2));
  return logic->opcode == G_XOR && function_def(function, instr_reg(logic, 1))->opcode == G_SHL &&
         amount->opcode == G_CONSTANT && int_is_zero(amount->operands[1].value);
}

TEST(guards_are_defied_and_amounts_have_all_widths_but_mostly_fit) {
  Bench bench;
  bench_open(&bench, "aarch64", AIM_RULES);
  Generator *generator = generator_new(bench.material, 1);
  uint32_t defied = 0, shifts = 0, wide = 0, too_far = 0;
  for (int count = 0; count < 20000; count++) {
    Function *function = generator_next(generator);
    each_instr (instr, function->first) {
      defied += is_chain_with_zero(function, instr);
      const Instr *amount =
          instr->opcode == G_SHL ? function_def(function, instr_reg(instr, 2)) : NULL;
      if (!amount || amount->opcode != G_CONSTANT)
        continue;
      uint32_t bits = instr_type(instr, 0).bits;
      shifts++;
      wide += instr_type(instr, 2).bits > INT_WORD_BITS;
      too_far += int_limited(amount->operands[1].value, bits) == bits;
    }
    function_free(function);
  }
  assert_true(defied > 0 && wide > shifts / 10 && too_far > 0 && too_far < shifts / 5);
  generator_free(generator);
  bench_close(&bench);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(generated_text_is_valid_and_repeatable_on_every_target),
      cmocka_unit_test(functions_for_a_pipeline_pass_values_as_the_target_does),
      cmocka_unit_test(a_short_stream_fires_most_rules_and_has_memory_loops_and_calls),
      cmocka_unit_test(candidates_are_valid_and_new_and_a_reduction_ends),
      cmocka_unit_test(symptoms_name_the_function_and_leave_out_what_varies),
      cmocka_unit_test(a_witness_has_no_addresses),
      cmocka_unit_test(guards_are_defied_and_amounts_have_all_widths_but_mostly_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
