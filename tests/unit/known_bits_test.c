// Known bits and sign bits, which proofs trust, against the meanings of the opcodes.
#include "combiner/analysis/known_bits.h"
#include "fuzz/program.h"
#include "fuzz/tracking/claims.h"
#include "tests/support/generator_bench.h"

enum { WIDEST = 4, INSTANCES = 6, MOST_FREE_BITS = 12, MOST_CASES = 100 * 100 };

static Facts *own_claims(Bench *bench, Function *function) {
  Facts *claims = arena_array(&bench->arena, Facts, function->vregs.count);
  TargetAnswers answers = answers_of_target(function->target);
  Worklist worklist;
  worklist_begin(&worklist, function, &(WorklistOptions){.answers = &answers});
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    if (!function->vregs.items[i].defs)
      continue;
    KnownBits bits = known_bits(&worklist, reg_virtual(i));
    claims[i] = (Facts){{int_copy(&bench->arena, bits.zero), int_copy(&bench->arena, bits.one)},
                        known_sign_bits(&worklist, reg_virtual(i))};
  }
  worklist_end(&worklist);
  return claims;
}

static void fail_on(Function *function, Str why) {
  Buf text = {0};
  program_print(&text, &function, 1);
  fail_msg("%.*s\n%s", STR_ARG(why), buf_view(&text).data);
}

// ---- Each opcode, on all that can be known of its operands ----

// Each bit is 0, 1 or unknown; or else nothing is known but some sign bits.
static uint32_t state_count(uint32_t width) {
  uint32_t count = 1;
  for (uint32_t i = 0; i < width; i++)
    count *= 3;
  return count + width - 1;
}

static Reg operand_in_state(Draft *draft, Type type, uint32_t state) {
  Reg value = draft_emit(draft, G_IMPLICIT_DEF, type, NULL, 0);
  if (state < type.bits - 1U) {
    value = draft_emit(draft, G_SEXT_INREG, type, &value, 1);
    instr_add_operand(draft->function, function_def(draft->function, value),
                      operand_immediate(state + 1));
    return value;
  }
  uint64_t free = 0, ones = 0;
  state -= type.bits - 1;
  for (uint32_t i = 0; i < type.bits; i++, state /= 3) {
    ones |= (uint64_t)(state % 3 == 1) << i;
    free |= (uint64_t)(state % 3 == 2) << i;
  }
  Reg constant = grow_integer(draft, type, int_small(type.bits, ones));
  if (!free)
    return constant;
  Reg masked[] = {value, grow_integer(draft, type, int_small(type.bits, free))};
  return draft_emit(draft, G_OR, type, (Reg[]){draft_emit(draft, G_AND, type, masked, 2), constant},
                    2);
}

// Gives how many claims it checked, as do the next.
static uint64_t check_case(Bench *bench, const Instr *model, uint64_t states) {
  Function *function = function_new(bench->material->target, STR("f"));
  Draft draft = {.scratch = &bench->arena, function, function_new_block(function, NULL)};
  Instr *instr = instr_new(function, model->opcode, model->operands, model->operand_count);
  instr->flags = model->flags;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    Operand *operand = &instr->operands[i];
    if (operand_is_def(operand)) {
      *operand = operand_def(function_new_vreg(function, instr_type(model, i)));
    } else if (operand_is_reg(operand)) {
      Type type = instr_type(model, i);
      *operand = operand_use(operand_in_state(&draft, type, states % state_count(type.bits)));
      states /= state_count(type.bits);
    }
  }
  block_insert(draft.block, NULL, instr);
  const Facts *claims = own_claims(bench, function);
  uint64_t checked = 0;
  for (uint32_t def = 0; def < instr_def_count(instr); def++) {
    Facts best, claim = claims[reg_virtual_index(instr_reg(instr, def))];
    if (facts_say_nothing(claim) ||
        !facts_best(instr, def, claims, MOST_FREE_BITS, &bench->arena, &best))
      continue;
    checked++;
    if (facts_know_more_bits(claim, best) || claim.sign_bits > best.sign_bits)
      fail_on(function, STR("a false claim"));
  }
  function_free(function);
  return checked;
}

// 0 if its operands are not narrow integers, or have too many states.
static uint64_t case_count(const Instr *instr) {
  uint64_t count = 1;
  for (uint32_t i = instr_def_count(instr); i < instr->operand_count && count <= MOST_CASES; i++) {
    Type type = operand_is_reg(&instr->operands[i]) ? instr_type(instr, i) : NO_TYPE;
    if (type.bits > WIDEST || type_has_pointers(type))
      return 0;
    count *= type.bits ? state_count(type.bits) : 1;
  }
  return count <= MOST_CASES ? count : 0;
}

// The instances differ in their other types, flags, predicates and immediates. Those of the widest
// cost the most.
static uint64_t check_opcode(Bench *bench, Opcode opcode, uint32_t width, Random *random) {
  uint64_t checked = 0;
  for (uint32_t instance = 0; instance < (width < WIDEST ? INSTANCES : 1); instance++) {
    Function *function = function_new(bench->material->target, STR("f"));
    Draft draft = {
        &bench->material->vocabulary,
        random,
        &bench->arena,
        function,
        function_new_block(function, NULL),
        .widths = {width, 1 + random_below(random, WIDEST), 1 + random_below(random, WIDEST)},
        .lanes = 2,
        .likes_vectors = instance % 4 == 3,
        .flag_odds = instance % 2 * 2};
    Type types[OPCODE_MAX_TYPES] = {instance ? NO_TYPE : type_scalar(width)};
    const Instr *model = grow_instr(&draft, opcode, types, 0);
    for (uint64_t states = model ? case_count(model) : 0; states-- > 0;) {
      ArenaMark mark = arena_mark(&bench->arena);
      checked += check_case(bench, model, states);
      arena_rewind(&bench->arena, mark);
    }
    function_free(function);
  }
  return checked;
}

TEST(no_claim_is_false_for_any_operands_of_up_to_four_bits) {
  Bench bench;
  bench_open(&bench, "aarch64", AIM_ANALYSIS);
  Random random = {1};
  uint64_t checked = 0;
  vec_each (opcode, &bench.material->vocabulary.all)
    for (uint32_t width = 1; width <= WIDEST; width++)
      checked += check_opcode(&bench, *opcode, width, &random);
  assert_true(checked > 200000);
  bench_close(&bench);
}

// ---- Whole functions, as `fuzz` tests llc's analysis ----

static const Scrutiny QUICK = {{.tests = 16, .steps = 200}, false};

TEST(no_claim_is_false_in_generated_functions) {
  const char *triples[] = {"aarch64", "riscv32", "x86_64", "amdgcn"};
  for (size_t i = 0; i < COUNT_OF(triples); i++) {
    Bench bench;
    bench_open(&bench, triples[i], AIM_ANALYSIS);
    Generator *generator = generator_new(bench.material, i);
    for (int count = 0; count < 2000; count++) {
      Function *function = generator_next(generator);
      Fault fault;
      if (claims_refute(function, own_claims(&bench, function), QUICK, &bench.arena, &fault))
        fail_on(function,
                str_format(&bench.arena, "%s\n%s", fault.signature.data, fault.detail.data));
      function_free(function);
      arena_clear(&bench.arena);
    }
    generator_free(generator);
    bench_close(&bench);
  }
}

static const char SUM[] = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $w0\n"
                          "    %1:_(s4) = G_TRUNC %0\n    %2:_(s4) = G_CONSTANT i4 3\n"
                          "    %3:_(s4) = G_AND %1, %2\n    %4:_(s4) = G_ADD %3, %3\n"
                          "    RET_ReallyLR\n...\n";

// Gives the signature of the fault, or "".
static const char *judge_sum(const char *last_claim, Survey *survey, Arena *arena) {
  ReadText read;
  assert_true(read_text(&read, str_from(SUM), &(ReadOptions){0}, NULL));
  Str text =
      str_format(arena,
                 "name: @f\n%%0:_ KnownBits:%s SignBits:1\n%%1:_ KnownBits:%s SignBits:1\n"
                 "%%2:_ KnownBits:0011 SignBits:2\n%%3:_ KnownBits:00%s SignBits:2\n%%4:_ %s\n",
                 "????????????????????????????????", "????", "??", last_claim);
  const Function *function = read.module.functions.items[0];
  const Facts *claims = claims_read(&text, function, arena);
  assert_non_null(claims);
  claims_survey(function, claims, survey, arena);
  Fault fault;
  bool is_false = claims_refute(function, claims, QUICK, arena, &fault);
  read_text_free(&read);
  return is_false ? fault.signature.data : "";
}

TEST(false_and_weak_claims_are_told_apart) {
  Arena arena = {0};
  Survey *survey = arena_new(&arena, Survey);
  assert_string_equal(judge_sum("KnownBits:0??? SignBits:1", survey, &arena), "");
  assert_int_equal(survey->opcodes[G_ADD].weak_bits, 0);
  assert_string_equal(judge_sum("KnownBits:???? SignBits:1", survey, &arena), "");
  assert_string_equal(survey->opcodes[G_ADD].example, "00??, 00?? -> ????, not 0???");
  assert_string_equal(judge_sum("KnownBits:00?? SignBits:1", survey, &arena),
                      "false known bits of G_ADD");
  assert_string_equal(judge_sum("KnownBits:0??? SignBits:2", survey, &arena),
                      "false sign bits of G_ADD");
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_claim_is_false_for_any_operands_of_up_to_four_bits),
      cmocka_unit_test(no_claim_is_false_in_generated_functions),
      cmocka_unit_test(false_and_weak_claims_are_told_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
