// Reading a description at run time: tests/data/toy.target, whole and with one thing changed.
#include "mir/target.h"
#include "tests/support/test.h"

typedef struct {
  Arena arena;
  const Target *target;
  Str message;
} Result;

static Str toy_text(Arena *arena) {
  Source source = {0};
  assert_int_equal(source_load(&source, "tests/data/toy.target", NULL), 0);
  Str text = str_copy(arena, source.text);
  source_free(&source);
  return text;
}

static void read_text(Result *result, Str text) {
  Source source = {0};
  Diags diags = {0};
  Buf message = {0};
  source_from_text(&source, "toy", text);
  result->target = target_read(&result->arena, &source, &diags);
  assert_int_equal(diags.error_count, result->target ? 0 : 1);
  diags_render(&diags, &message);
  result->message = buf_finish(&message, &result->arena);
  diags_free(&diags);
  source_free(&source);
}

static void read_changed(Result *result, const char *old, const char *new) {
  Str text = toy_text(&result->arena);
  const char *at = str_find(text, str_from(old));
  assert_non_null(at);
  read_text(result, str_format(&result->arena, "%.*s%s%s", STR_ARG(str_between(text.data, at)), new,
                               at + strlen(old)));
}

static void check_toy(const Target *toy) {
  assert_non_null(toy);
  Reg pair = REG_NONE;
  assert_true(target_find_reg(toy, STR("r2_r3"), &pair));
  Reg high = REG_NONE;
  assert_true(target_find_reg(toy, STR("r3"), &high));
  assert_int_equal(target_subreg_between(toy, pair, high), target_find_subreg(toy, STR("high")));
  assert_string_equal(target_reg_name(toy, high).data, "r3");
  assert_int_equal(target_dwarf_number(toy, high), 3);
  assert_int_equal(target_index_bits(toy, 1), 32);
  assert_true(target_is_big_endian(target_for_triple(toy, STR("toy-unknown-big2"))));
  assert_null(target_for_triple(toy, STR("aarch64")));

  uint32_t add = 0;
  assert_true(target_find_opcode(toy, STR("ADD_CARRY"), &add));
  assert_true(target_find_opcode(toy, STR("ADD"), &add));
  const Target *strict = target_for_cpu(toy, STR(""), STR("+other,+strict"));
  assert_int_equal(target_instr(toy, add).operands[2].reg_class, 0);
  assert_int_equal(target_instr(strict, add).operands[2].reg_class, 1);
  assert_int_equal(target_class_bits(strict, target_find_class(strict, STR("pair"))), 64);
  Intrinsic far = target_find_intrinsic(toy, STR("llvm.toy.peek.far.i32"));
  assert_string_equal(target_intrinsic_name(toy, far).data, "llvm.toy.peek.far");
}

TEST(reads_a_description) {
  Result result = {0};
  read_text(&result, toy_text(&result.arena));
  check_toy(result.target);
  arena_free(&result.arena);
}

TEST(layout_does_not_matter) {
  Result result = {0};
  Str text = toy_text(&result.arena);
  Buf untidy = {0};
  buf_text(&untidy, "\xef\xbb\xbf# caf\xc3\xa9\r\n");
  while (text.size) {
    buf_str(&untidy, str_cut(&text, '\n'));
    buf_text(&untidy, text.size ? " \t\r\n" : "");
  }
  read_text(&result, buf_finish(&untidy, &result.arena));
  check_toy(result.target);
  read_changed(&result, ": zero r0..r3", ": zero # the rest follow\n\n  r0..r3");
  check_toy(result.target);
  arena_free(&result.arena);
}

TEST(faults_are_located) {
  static const char *const rows[][3] = {
      {"target 1", "target 2", "toy:1:15: error: this mirlab reads version 1"},
      {"regs 9", "regs 8", "toy:15:5: error: 'counts' leaves no room for another register"},
      {"regs 9", "regs 10", "error: register 9 is counted but not defined"},
      {"regs 9", "regs 99999", "toy:4:13: error: this number may be at most 65534"},
      {"-4 -3", "-4", "toy:9:20: error: expected 2 distances"},
      {"-4 -3", "-4 30", "toy:14:5: error: a part of this register is not a register"},
      {"r#0 4 1", "r#0 4 2", "error: this run has more units"},
      {"r#0 4 1", "r0 4 1", "toy:13:6: error: register 'r0' is defined twice"},
      {"zero r0..r3", "zero r0..r9", "toy:17:34: error: there is no register 'r9'"},
      {"zero r0..r3", "r0 zero", "error: this list must be in ascending order"},
      {"r0..r2/2", "r0..r2/0", "toy:18:30: error: a range must count upwards"},
      {"Main :", "Main", "toy:23:11: error: expected ':'"},
      {"commutable", "commuting", "toy:27:13: error: 'commuting' is not a property"},
      {"tied0", "tied1", "error: an operand can only be tied to an earlier one"},
      {"operands 0 :", "operands 1 :", "error: there are more defs than operands"},
      {"_CARRY}", "_CARRY", "toy:31:10: error: this '{' is not closed"},
      {"instrs 1 RET", "instrs 1 G_ADD", "error: opcode 'G_ADD' is defined twice"},
      {"instrs 1", "instrs 3", "toy:33:8: error: there is no behaviour '3'"},
      {"e-p:32", "e-p:0", "error: a pointer has at least one bit"},
      {"like toy", "like toy-strict", "error: there is no mode 'toy-strict'"},
      {"has strict", "reg late 0 :", "error: expected a statement of a mode, or 'end'"},
      {"\nend", "\nend\nname Again", "error: nothing may follow 'end'"},
  };
  Result result = {0};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    read_changed(&result, rows[i][0], rows[i][1]);
    if (!str_contains(result.message, rows[i][2]))
      fail_msg("wanted \"%s\", got \"%s\"", rows[i][2], result.message.data);
  }
  arena_free(&result.arena);
}

TEST(a_file_cut_short_is_refused) {
  Result result = {0};
  Str text = str_trim_right(toy_text(&result.arena));
  for (size_t size = 0; size < text.size; size++) {
    read_text(&result, str_take(text, size));
    assert_null(result.target);
  }
  arena_free(&result.arena);
}

TEST(a_short_text_cannot_ask_for_endless_work) {
  Result result = {0};
  Buf text = {0};
  buf_text(&text, "mirlab-target 1\nname Big\ncounts regs 65534 units 0 subregs 1 classes 0\n");
  for (int i = 0; i < 2000; i++)
    buf_format(&text, "mask m%d : 1..65533\n", i);
  read_text(&result, buf_finish(&text, &result.arena));
  assert_true(str_contains(result.message, "the description expands to more than"));
  arena_free(&result.arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_a_description),
      cmocka_unit_test(layout_does_not_matter),
      cmocka_unit_test(faults_are_located),
      cmocka_unit_test(a_file_cut_short_is_refused),
      cmocka_unit_test(a_short_text_cannot_ask_for_endless_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
