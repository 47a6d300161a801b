// The built-in descriptions, against facts of each architecture and against each other.
#include "mir/opcode.h"
#include "mir/target.h"
#include "tests/support/test.h"

static const Target *find(const char *triple) {
  const Target *target = target_find(str_from(triple));
  assert_non_null(target);
  return target;
}

static const Target *find_cpu(const char *triple, const char *cpu, const char *features) {
  return target_for_cpu(find(triple), str_from(cpu), str_from(features));
}

static Reg reg(const Target *target, const char *name) {
  Reg found = REG_NONE;
  assert_true(target_find_reg(target, str_from(name), &found));
  return found;
}

static RegClass reg_class(const Target *target, const char *name) {
  RegClass found = target_find_class(target, str_from(name));
  assert_int_not_equal(found, REG_CLASS_NONE);
  return found;
}

static InstrDesc instr(const Target *target, const char *name) {
  uint32_t opcode = 0;
  assert_true(target_find_opcode(target, str_from(name), &opcode));
  return target_instr(target, opcode);
}

static const char *operand_class(const Target *target, const char *name, unsigned index) {
  return target_class_name(target, instr(target, name).operands[index].reg_class).data;
}

static bool is_reserved(const char *triple, ReservedKind kind, const char *features,
                        const char *name) {
  const Target *target = find(triple);
  uint32_t set[target_reg_set_words(target)];
  target_reserved_regs(target, kind, str_from(features), set);
  return reg_set_has(set, reg(target, name));
}

TEST(triples_choose_modes) {
  static const char *const rows[][2] = {
      {"aarch64--", "aarch64"},
      {"arm64-apple-ios11.0.0", "aarch64-darwin"},
      {"aarch64-unknown-linux-android21", "aarch64-android"},
      {"x86-64", "x86_64"},
      {"x86", "i386"},
      {"i686-pc-win32", "i386-windows"},
      {"x86_64-linux-gnux32", "x86_64-gnux32"},
      {"s390x-ibm-zos", "s390x-zos"},
      {"amdgcn-amd-amdhsa", "amdgcn"},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_string_equal(target_mode_name(find(rows[i][0])).data, rows[i][1]);
  assert_true(str_is(target_name(find("riscv32")), "RISCV"));
  assert_null(target_find(STR("mips-linux")));
  assert_null(target_find(STR("aarch")));
  assert_null(target_find((Str){0}));
}

TEST(data_layouts) {
  assert_true(target_is_big_endian(find("s390x")));
  assert_true(target_is_big_endian(find("aarch64_be")));
  assert_false(target_is_big_endian(find("aarch64")));
  assert_int_equal(target_pointer_bits(find("aarch64"), 0), 64);
  assert_int_equal(target_pointer_bits(find("riscv32"), 9), 32);
  assert_int_equal(target_pointer_bits(find("x86_64-linux-gnux32"), 0), 32);
  assert_int_equal(target_pointer_bits(find("amdgcn"), 3), 32);
  assert_int_equal(target_pointer_bits(find("amdgcn"), 7), 160);
  assert_int_equal(target_index_bits(find("amdgcn"), 7), 32);
}

TEST(registers_and_their_parts) {
  const Target *x86 = find("x86_64");
  Reg rax = reg(x86, "rax"), ah = reg(x86, "ah"), al = reg(x86, "al");
  SubRegIndex high_byte = target_find_subreg(x86, STR("sub_8bit_hi"));
  assert_int_equal(target_subreg_between(x86, rax, ah), high_byte);
  assert_int_equal(target_subreg_between(x86, reg(x86, "xmm0"), ah), SUBREG_NONE);
  assert_int_equal(target_subreg_offset(x86, high_byte), 8);
  assert_true(target_regs_overlap(x86, rax, ah));
  assert_false(target_regs_overlap(x86, al, ah));
  assert_int_equal(target_reg_bits(x86, rax), 64);
  assert_int_equal(reg(x86, "noreg"), REG_NONE);

  const Target *gpu = find("amdgcn");
  assert_int_equal(
      target_subreg_between(gpu, reg(gpu, "vgpr99_vgpr100_vgpr101"), reg(gpu, "vgpr100_vgpr101")),
      target_find_subreg(gpu, STR("sub1_sub2")));
}

TEST(dwarf_numbers_depend_on_the_triple) {
  assert_int_equal(target_dwarf_number(find("x86_64"), reg(find("x86_64"), "rsp")), 7);
  assert_int_equal(target_dwarf_number(find("i386"), reg(find("i386"), "esp")), 4);
  assert_int_equal(target_dwarf_number(find("i386-apple-darwin"), reg(find("i386"), "esp")), 5);
  assert_int_equal(target_reg_from_dwarf(find("aarch64"), 30), reg(find("aarch64"), "w30"));
  assert_int_equal(target_dwarf_number(find("aarch64"), reg(find("aarch64"), "nzcv")), -1);
  assert_int_equal(target_reg_from_dwarf(find("aarch64"), 100000), REG_NONE);
}

TEST(reserved_registers) {
  assert_true(is_reserved("aarch64", RESERVED_ALWAYS, "", "sp"));
  assert_false(is_reserved("aarch64", RESERVED_PLAIN, "", "fp"));
  assert_true(is_reserved("aarch64", RESERVED_WITH_FRAME, "", "fp"));
  assert_true(is_reserved("aarch64", RESERVED_EVER, "", "x19"));
  assert_true(is_reserved("arm64-apple-ios", RESERVED_ALWAYS, "", "x18"));
  assert_true(is_reserved("aarch64", RESERVED_PLAIN, "+neon,+reserve-x18", "x18"));
  assert_false(is_reserved("aarch64", RESERVED_PLAIN, "+reserve-x18,-reserve-x18", "x18"));
  assert_true(is_reserved("x86_64", RESERVED_ALWAYS, "", "xmm16"));
  assert_false(is_reserved("x86_64", RESERVED_EVER, "+avx512f", "xmm16"));
  assert_false(is_reserved("amdgcn", RESERVED_ALWAYS, "+mai-insts", "vgpr255"));
}

TEST(classes_and_banks) {
  const Target *arm = find("aarch64");
  RegClass gpr64 = reg_class(arm, "gpr64"), gpr64sp = reg_class(arm, "gpr64sp");
  assert_string_equal(target_class_llvm_name(arm, gpr64sp).data, "GPR64sp");
  assert_true(target_class_contains(arm, gpr64sp, reg(arm, "sp")));
  assert_false(target_class_contains(arm, gpr64, reg(arm, "sp")));
  assert_false(target_class_contains(arm, gpr64, reg_virtual(reg(arm, "x0"))));
  assert_int_equal(target_common_subclass(arm, gpr64, gpr64sp), reg_class(arm, "gpr64common"));
  assert_int_equal(target_matching_super_class(arm, reg_class(arm, "gpr64all"),
                                               reg_class(arm, "gpr32"),
                                               target_find_subreg(arm, STR("sub_32"))),
                   gpr64);
  assert_true(target_bank_covers(arm, target_find_bank(arm, STR("gpr")), gpr64));
  assert_false(target_bank_covers(arm, target_find_bank(arm, STR("fpr")), gpr64));
  assert_int_equal(target_minimal_class_for_type(arm, reg(arm, "w0"), (ClassType){64, 0, false}),
                   REG_CLASS_NONE);
}

TEST(modes_change_classes) {
  RegClass gpr = reg_class(find("riscv32"), "gpr");
  assert_int_equal(target_class_bits(find("riscv32"), gpr), 32);
  assert_int_equal(target_class_bits(find("riscv64"), gpr), 64);

  RegClass gr32 = reg_class(find("i386"), "gr32");
  SubRegIndex byte = target_find_subreg(find("i386"), STR("sub_8bit"));
  assert_int_equal(target_subclass_with_subreg(find("x86_64"), gr32, byte), gr32);
  assert_int_equal(target_subclass_with_subreg(find("i386"), gr32, byte),
                   reg_class(find("i386"), "gr32_abcd"));
}

TEST(modes_change_operands) {
  assert_string_equal(operand_class(find("x86_64"), "MOV32rm", 1), "gr64");
  assert_string_equal(operand_class(find("i386"), "MOV32rm", 1), "gr32");
  assert_string_equal(operand_class(find_cpu("x86_64", "", "+egpr"), "PABSBrm", 1), "gr64_norex2");
  assert_string_equal(operand_class(find_cpu("amdgcn", "gfx900", ""), "V_ADD_F64_e64", 0),
                      "vreg_64");
  assert_string_equal(operand_class(find_cpu("amdgcn", "gfx90a", ""), "V_ADD_F64_e64", 0),
                      "vreg_64_align2");
  assert_true(target_has_feature(find_cpu("amdgcn", "gfx1010", ""), "wavefrontsize32"));
  assert_false(target_has_feature(
      find_cpu("amdgcn", "gfx1010", "-wavefrontsize32,+wavefrontsize64"), "wavefrontsize32"));
}

TEST(instruction_descriptors) {
  const Target *x86 = find("x86_64");
  InstrDesc add = instr(x86, "ADD32rr");
  assert_int_equal(add.operand_count, 3);
  assert_int_equal(add.operands[1].tied_to, 0);
  assert_int_equal(reg_list_at(add.implicit_defs, 0), reg(x86, "eflags"));
  assert_string_equal(target_opcode_name(x86, target_call_frame_setup(x86)).data,
                      "ADJCALLSTACKDOWN64");
  InstrDesc splat = instr(find("aarch64"), "G_DUP");
  assert_true(splat.properties & DESC_GENERIC);
  assert_int_equal(splat.operands[1].type_index, 1);
  assert_int_equal(instr(find("riscv64"), "PseudoVSETVLI").operands[2].comment,
                   DESC_COMMENT_VECTOR_TYPE);
  assert_int_equal(instr(x86, "G_CTLS").operands[1].kind, DESC_OPERAND_GENERIC_TYPE);
  uint32_t opcode;
  assert_false(target_find_opcode(x86, STR("G_DUP"), &opcode));
}

TEST(flags_and_intrinsics) {
  const Target *arm = find("aarch64"), *gpu = find("amdgcn");
  uint32_t value = 0;
  assert_true(target_find_value(arm, TARGET_DIRECT_FLAG, STR("aarch64-page"), &value));
  assert_int_equal(value & target_direct_flag_mask(arm), value);
  assert_string_equal(target_value_name(arm, TARGET_DIRECT_FLAG, value).data, "aarch64-page");
  assert_true(target_find_value(gpu, TARGET_VREG_FLAG, STR("WWM_REG"), &value));

  Intrinsic copy = target_find_intrinsic(arm, STR("llvm.memcpy.p0.p0.i64"));
  assert_string_equal(target_intrinsic_name(arm, copy).data, "llvm.memcpy");
  assert_true(target_intrinsic_properties(arm, copy) & INTRINSIC_WRITES);
  assert_int_equal(target_find_intrinsic(arm, STR("llvm.trap.i32")), INTRINSIC_NONE);
  uint32_t lane = target_intrinsic_properties(
      gpu, target_find_intrinsic(gpu, STR("llvm.amdgcn.readfirstlane")));
  assert_int_equal(lane & (INTRINSIC_CONVERGENT | INTRINSIC_READS), INTRINSIC_CONVERGENT);
}

static void check_names_and_parts(const Target *target) {
  for (uint32_t opcode = 0, found; opcode < target_opcode_count(target); opcode++) {
    assert_true(target_find_opcode(target, target_opcode_name(target, opcode), &found));
    assert_int_equal(found, opcode);
  }
  for (Reg each = 1; each < target_reg_count(target); each++) {
    assert_int_equal(reg(target, target_reg_name(target, each).data), each);
    RegList supers = target_super_regs(target, each);
    if (supers.count) {
      Reg super = reg_list_at(supers, supers.count - 1);
      assert_true(target_is_sub_reg_or_equal(target, super, each));
      assert_true(target_regs_overlap(target, super, each));
    }
  }
}

TEST(every_description_is_consistent) {
  static const char *const triples[] = {"aarch64", "x86_64", "riscv64", "s390x", "amdgcn"};
  for (size_t i = 0; i < COUNT_OF(triples); i++) {
    const Target *target = find(triples[i]);
    assert_string_equal(target_opcode_name(target, G_ADD).data, "G_ADD");
    check_names_and_parts(target);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(triples_choose_modes),
      cmocka_unit_test(data_layouts),
      cmocka_unit_test(registers_and_their_parts),
      cmocka_unit_test(dwarf_numbers_depend_on_the_triple),
      cmocka_unit_test(reserved_registers),
      cmocka_unit_test(classes_and_banks),
      cmocka_unit_test(modes_change_classes),
      cmocka_unit_test(modes_change_operands),
      cmocka_unit_test(instruction_descriptors),
      cmocka_unit_test(flags_and_intrinsics),
      cmocka_unit_test(every_description_is_consistent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
