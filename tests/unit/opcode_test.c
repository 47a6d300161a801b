#include "mir/opcode_types.h"
#include "mir/target.h"
#include "tests/support/test.h"

#include <string.h>

TEST(every_name_finds_its_opcode) {
  Opcode found;
  for (Opcode opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++) {
    const char *name = opcode_name(opcode);
    assert_true(opcode_find(name, strlen(name), &found));
    assert_int_equal(found, opcode);
    assert_true(str_ends_with(str_from(opcode_summary(opcode)), "."));
  }
  assert_true(opcode_find("G_CTLZ_ZERO_POISON", strlen("G_CTLZ_ZERO_POISON"), &found));
  assert_int_equal(found, G_CTLZ_ZERO_UNDEF);
  assert_string_equal(opcode_newer_name(G_CTLZ_ZERO_UNDEF), "G_CTLZ_ZERO_POISON");
  assert_null(opcode_newer_name(G_CTLZ));
  assert_false(opcode_find("G_ADDX", strlen("G_ADDX"), &found));
  assert_false(opcode_find("G_", 2, &found));
}

// The descriptions are generated from LLVM, so they are an independent account of each row.
TEST(rows_agree_with_the_generated_descriptors) {
  static const uint32_t pairs[][2] = {{OPCODE_COMMUTATIVE, DESC_COMMUTABLE},
                                      {OPCODE_MAY_LOAD, DESC_MAY_LOAD},
                                      {OPCODE_MAY_STORE, DESC_MAY_STORE},
                                      {OPCODE_SIDE_EFFECTS, DESC_SIDE_EFFECTS},
                                      {OPCODE_TERMINATOR, DESC_TERMINATOR},
                                      {OPCODE_BRANCH, DESC_BRANCH},
                                      {OPCODE_BARRIER, DESC_BARRIER},
                                      {OPCODE_INDIRECT_BRANCH, DESC_INDIRECT_BRANCH},
                                      {OPCODE_CALL, DESC_CALL},
                                      {OPCODE_RETURN, DESC_RETURN},
                                      {OPCODE_CONVERGENT, DESC_CONVERGENT},
                                      {OPCODE_META, DESC_META},
                                      {OPCODE_MAY_RAISE_FP_EXCEPTION, DESC_FP_EXCEPTION}};
  const Target *target = target_find(STR("aarch64"));
  for (Opcode opcode = 0; opcode < OPCODE_NEWER_FIRST; opcode++) {
    const OpcodeInfo *info = opcode_info(opcode);
    InstrDesc desc = target_instr(target, opcode);
    assert_int_equal(info->slot_count, desc.operand_count);
    assert_int_equal(info->def_count, desc.def_count);
    assert_int_equal(info->variadic != VARIADIC_NONE, (desc.properties & DESC_VARIADIC) != 0);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
      assert_int_equal(opcode_has(opcode, pairs[i][0]), (desc.properties & pairs[i][1]) != 0);
    for (size_t i = 0; i < info->slot_count; i++) {
      bool is_typed = desc.operands[i].kind == DESC_OPERAND_GENERIC_TYPE;
      assert_int_equal(info->slots[i].type_index,
                       is_typed ? desc.operands[i].type_index : SLOT_UNTYPED);
      assert_true(!is_typed || info->slots[i].type_index < info->type_count);
    }
  }
}

TEST(flags_find_their_names) {
  for (unsigned bit = 0; 1U << bit < FLAG_SPECULATED; bit++)
    assert_int_equal(flag_find(flag_name(1U << bit), strlen(flag_name(1U << bit))), 1U << bit);
  assert_string_equal(flag_name(FLAG_SAMESIGN), "samesign");
  assert_int_equal(flag_find("ns", 2), 0);
  assert_int_equal(flag_find("speculated", strlen("speculated")), 0);
}

static bool holds(Predicate predicate, int8_t a, int8_t b) {
  const char *name = predicate_name(predicate);
  if (predicate_is_equality(predicate))
    return (a == b) == (name[0] == 'e');
  int order = name[0] == 'u' ? (uint8_t)a - (uint8_t)b : a - b;
  return order == 0 ? name[2] == 'e' : (order > 0) == (name[1] == 'g');
}

TEST(inverse_and_swapped_predicates_mean_what_they_say) {
  for (Predicate predicate = ICMP_EQ; predicate <= ICMP_SLE; predicate++) {
    for (int8_t a = -1; a <= 1; a++) {
      for (int8_t b = -1; b <= 1; b++) {
        assert_int_equal(holds(predicate_inverse(predicate), a, b), !holds(predicate, a, b));
        assert_int_equal(holds(predicate_swapped(predicate), b, a), holds(predicate, a, b));
      }
    }
  }
  assert_int_equal(predicate_inverse(FCMP_OLT), FCMP_UGE);
  assert_int_equal(predicate_swapped(FCMP_ULE), FCMP_UGE);
  assert_int_equal(predicate_swapped(FCMP_ONE), FCMP_ONE);
  Predicate found;
  assert_true(predicate_find("ugt", 3, true, &found) && found == FCMP_UGT);
  assert_true(predicate_find("ugt", 3, false, &found) && found == ICMP_UGT);
  assert_false(predicate_find("oeq", 3, false, &found));
}

#define ACCEPTS(opcode, rigor, ...)                                                                \
  opcode_accepts_types(opcode, (Type[OPCODE_MAX_TYPES]){__VA_ARGS__}, TYPES_##rigor, NULL)

TEST(type_constraints) {
  Type s1 = type_scalar(1), s32 = type_scalar(32), s64 = type_scalar(64), p0 = type_pointer(0, 64);
  Type v2s32 = type_vector(2, s32), v4s32 = type_vector(4, s32), f32 = type_make(TYPE_FLOAT, 32);
  assert_true(ACCEPTS(G_ADD, USUAL, v2s32));
  assert_false(ACCEPTS(G_ADD, VALID, p0));
  assert_false(ACCEPTS(G_ADD, VALID, f32));
  assert_false(ACCEPTS(G_FADD, USUAL, s1));
  assert_true(ACCEPTS(G_ZEXT, USUAL, s64, s32));
  assert_false(ACCEPTS(G_ZEXT, VALID, s32, s32));
  assert_true(ACCEPTS(G_ZEXT, USUAL, NO_TYPE, s32));
  assert_true(ACCEPTS(G_ICMP, VALID, s32, p0));
  assert_false(ACCEPTS(G_ICMP, USUAL, s32, p0));
  assert_false(ACCEPTS(G_ICMP, VALID, s1, v2s32));
  assert_true(ACCEPTS(G_SELECT, USUAL, v2s32, s1));
  assert_true(ACCEPTS(G_BITCAST, USUAL, s64, v2s32));
  assert_false(ACCEPTS(G_BITCAST, VALID, s64, p0));
  assert_false(ACCEPTS(G_UNMERGE_VALUES, VALID, s64, s64));
  assert_int_equal(opcode_part_count(G_UNMERGE_VALUES, (Type[]){s32, v4s32}), 4);
  assert_int_equal(opcode_part_count(G_CONCAT_VECTORS, (Type[]){v4s32, v2s32}), 2);
  assert_int_equal(opcode_part_count(G_BUILD_VECTOR_TRUNC, (Type[]){v4s32, s64}), 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_name_finds_its_opcode),
      cmocka_unit_test(rows_agree_with_the_generated_descriptors),
      cmocka_unit_test(flags_find_their_names),
      cmocka_unit_test(inverse_and_swapped_predicates_mean_what_they_say),
      cmocka_unit_test(type_constraints),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
