// Random instructions: the verifier survives them, and its LLVM-style and plain reports agree.
#include "base/random.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"
#include "verifier/verifier.h"

enum { ROUNDS = 12000, MOST_OPERANDS = 5, MOST_OF_A_LIST = 24 };

typedef struct TargetCase {
  const char *triple, *reg, *reg_class, *subreg;
} TargetCase;

static const TargetCase MACHINES[] = {{"aarch64", "x0", "gpr64", "sub_32"},
                                      {"x86_64", "rdi", "gr64", "sub_32bit"},
                                      {"riscv64", "x10", "gpr", "sub_vrm1_0"},
                                      {"s390x", "r2d", "gr64bit", "subreg_l32"},
                                      {"amdgcn", "vgpr0_vgpr1", "vreg_64", "sub0"}};

static const char *const TYPES[] = {
    "s1",  "s32",       "s64",       "p0",       "s0",
    "f32", "<2 x s32>", "<4 x s32>", "<2 x p0>", "<vscale x 2 x s32>"};

// clang-format off
static const char *const OPERANDS[] = {
    "0", "1", "2", "2", "-1", "13", "65544", "9223372036854775807", "-9223372036854775808",
    "i32 1", "i128 -1", "float 1.0", "%bb.0", "%bb.1", "%bb.2", "intpred(eq)", "floatpred(une)",
    "intrinsic(@llvm.trap)", "shufflemask(0, 9)", "shufflemask(undef, -7)", "%stack.0",
    "%jump-table.0", "&symbol", "@f", "<mcsymbol m>", "CustomRegMask()", "!DIExpression()",
    "lanemask(0x1)", "$noreg", "dbg-instr-ref(1, 0)", "%classed(tied-def 0)", "%undefined:_(s32)"};
static const char *const MARKS[] = {
    "implicit ", "implicit-def ", "killed ", "undef ", "internal ", "def dead ", "early-clobber ",
    "debug-use ", "renamable "};
static const char *const MEMORY[] = {
    "(load (s32))", "(store (s64))", "(load store seq_cst (<2 x s32>))", "(load unknown-size)",
    "(load (s8)), (store (s8))"};
static const char *const PROPERTIES[] = {
    "tracksRegLiveness", "legalized", "regBankSelected", "selected", "tracksDebugUserValues"};
// clang-format on

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

static void write_register(Buf *out, Random *random, const TargetCase *machine, bool is_def) {
  uint32_t choice = random_below(random, COUNT_OF(TYPES) + 3);
  if (choice < COUNT_OF(TYPES))
    buf_format(out, "%%%s%u:_(%s)", is_def ? "new" : "typed", choice, TYPES[choice]);
  else if (choice == COUNT_OF(TYPES))
    buf_format(out, "$%s", machine->reg);
  else if (choice == COUNT_OF(TYPES) + 1)
    buf_text(out, "%classed");
  else
    buf_format(out, "%%classed.%s", machine->subreg);
}

static uint32_t random_opcode(Random *random, const Target *target) {
  switch (random_below(random, 8)) {
  case 0: return random_below(random, target_opcode_count(target));
  case 1: return PICK(random, ((Opcode[]){OP_STATEPOINT, OP_INLINEASM_BR, OP_PHI, OP_PATCHPOINT}));
  default: return random_below(random, OPCODE_TARGET_FIRST);
  }
}

static void write_instr(Buf *out, Random *random, const TargetCase *machine) {
  const Target *target = target_find(str_from(machine->triple));
  uint32_t opcode = random_opcode(random, target);
  InstrDesc desc = target_instr(target, opcode);
  bool is_usual = random_one_in(random, 2);
  uint32_t defs = is_usual ? desc.def_count : random_below(random, 3);
  uint32_t most = desc.properties & DESC_VARIADIC ? MOST_OF_A_LIST : MOST_OPERANDS;
  uint32_t uses = is_usual ? desc.operand_count - defs : random_below(random, most);
  buf_text(out, "    ");
  for (uint32_t i = 0; i < defs; i++) {
    write_register(out, random, machine, true);
    buf_text(out, i + 1 < defs ? ", " : " = ");
  }
  buf_str(out, target_opcode_name(target, opcode));
  for (uint32_t i = 0; i < uses; i++) {
    buf_text(out, i ? ", " : " ");
    if (random_one_in(random, is_usual ? 4 : 2)) {
      buf_text(out, PICK(random, OPERANDS));
      continue;
    }
    buf_text(out, random_one_in(random, 8) ? PICK(random, MARKS) : "");
    write_register(out, random, machine, false);
  }
  if (random_one_in(random, desc.properties & (DESC_MAY_LOAD | DESC_MAY_STORE) ? 1 : 16))
    buf_format(out, " :: %s", PICK(random, MEMORY));
  buf_char(out, '\n');
}

static void write_function(Buf *out, Random *random, const TargetCase *machine) {
  buf_text(out, "---\nname: f\nstack: [{ id: 0, size: 4 }]\n"
                "jumpTable: { kind: inline, entries: [{ id: 0, blocks: ['%bb.2'] }] }\n");
  for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++)
    if (random_one_in(random, i ? 16 : 2))
      buf_format(out, "%s: true\n", PROPERTIES[i]);
  buf_format(out, "body: |\n  bb.0:\n    liveins: $%s\n    %%classed:%s = IMPLICIT_DEF\n",
             machine->reg, machine->reg_class);
  for (size_t i = 0; i < COUNT_OF(TYPES); i++)
    buf_format(out, "    %%typed%zu:_(%s) = G_IMPLICIT_DEF\n", i, TYPES[i]);
  buf_text(out, "  bb.1:\n");
  do
    write_instr(out, random, machine);
  while (random_one_in(random, 8));
  buf_text(out, "  bb.2:\n");
}

// Returns the strict verdict.
static bool compare_voices(const Function *function, Arena *scratch, const char *text) {
  Diags strict = {0}, lenient = {0};
  Buf report = {0};
  bool is_valid = verify_function(function, scratch, &strict);
  bool is_accepted = verify_function_leniently(function, scratch, &lenient);
  uint32_t count = verify_function_as_llvm(function, scratch, NULL, &report);
  if (is_valid != !strict.error_count || is_accepted != !lenient.error_count)
    fail_msg("a verdict and its messages differ on\n%s", text);
  if (is_valid != verify_function(function, scratch, NULL) ||
      is_accepted != verify_function_leniently(function, scratch, NULL))
    fail_msg("asking for messages changes the verdict on\n%s", text);
  if (is_accepted != !count || !count != !report.size || (is_valid && !is_accepted))
    fail_msg("the voices differ on\n%s", text);
  diags_free(&strict);
  diags_free(&lenient);
  buf_free(&report);
  return is_valid;
}

TEST(malformed_instructions_get_one_verdict) {
  unsigned verdicts[2] = {0};
  Arena scratch = {0};
  for (uint64_t seed = 0; seed < ROUNDS; seed++) {
    Random random = {seed};
    const TargetCase *machine = &PICK(&random, MACHINES);
    Buf text = {0};
    write_function(&text, &random, machine);
    Source source = {.name = "random.mir", .text = buf_view(&text)};
    Module module = {0};
    Diags diags = {0};
    ReadOptions options = {.triple = str_from(machine->triple)};
    if (mir_read(&module, &source, &options, &diags) == STATUS_OK)
      verdicts[compare_voices(module.functions.items[0], &scratch, source.text.data)]++;
    diags_free(&diags);
    module_free(&module);
    buf_free(&text);
  }
  arena_free(&scratch);
  assert_true(verdicts[false] > ROUNDS / 2);
  assert_true(verdicts[true] > ROUNDS / 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(malformed_instructions_get_one_verdict)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
