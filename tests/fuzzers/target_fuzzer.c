// libFuzzer target: reads a description and, if it is accepted, asks it every kind of question.
// tests/data/toy.target is a good seed.
#include "mir/target.h"
#include "mir/target_blob.h"

#include <stdlib.h>

// The questions on pairs are put to this many of each kind, to keep a run short.
enum { SAMPLE = 16 };

static void require(bool condition) {
  if (!condition)
    abort();
}

static void require_below(RegList list, uint32_t limit) {
  for (uint32_t i = 0; i < list.count; i++)
    require(reg_list_at(list, i) < limit);
}

static void require_class(const Target *target, RegClass reg_class) {
  require(reg_class == REG_CLASS_NONE || reg_class < target_class_count(target));
}

static void ask_about_registers(const Target *target, Arena *arena) {
  uint32_t count = target_reg_count(target);
  for (Reg reg = 0; reg < count; reg++) {
    Reg found;
    require(target_find_reg(target, target_reg_name(target, reg), &found) && found == reg);
    require_below(target_reg_units(target, reg), description_of(target)->unit_count);
    require_below(target_sub_regs(target, reg), count);
    require_below(target_super_regs(target, reg), count);
    require_class(target, target_minimal_class_for_type(target, reg, (ClassType){32, 0, false}));
    require(target_reg_from_dwarf(target, (unsigned)target_dwarf_number(target, reg)) < count);
    (void)target_subreg_between(target, reg, 1);
    require(target_regs_overlap(target, reg, reg));
    target_reg_bits(target, reg);
  }
  require_below(target_callee_saved(target), count);
  require(target_stack_pointer(target) < count && target->frame_pointer < count);
  uint32_t *set = arena_array(arena, uint32_t, target_reg_set_words(target));
  target_reserved_regs(target, RESERVED_EVER, STR("+reserve-r1"), set);
  for (uint32_t mask = 0; mask < target_name_count(target, NAMES_MASK); mask++)
    memcpy(set, target_mask_set(target, mask), target_reg_set_words(target) * sizeof *set);
}

static void ask_about_classes(const Target *target) {
  uint32_t classes = MIN(target_class_count(target), SAMPLE);
  uint32_t indices = MIN(target_subreg_count(target), SAMPLE);
  for (uint32_t a = 0; a < classes; a++) {
    require(target_find_class(target, target_class_name(target, a)) == a);
    require(target_is_subclass_or_equal(target, a, a));
    require_below(target_class_members(target, a), target_reg_count(target));
    require_class(target, target_largest_legal_super_class(target, a));
    for (uint32_t b = 0; b < classes; b++) {
      require_class(target, target_common_subclass(target, a, b));
      for (uint32_t index = 0; index < indices; index++)
        require_class(target, target_matching_super_class(target, a, b, index));
    }
    for (uint32_t bank = 0; bank < target_bank_count(target); bank++)
      if (target_bank_covers(target, bank, a))
        target_bank_max_bits(target, bank);
  }
}

static void ask_about_instructions(const Target *target) {
  for (uint32_t opcode = 0; opcode < target_opcode_count(target); opcode++) {
    uint32_t found;
    require(target_find_opcode(target, target_opcode_name(target, opcode), &found));
    InstrDesc desc = target_instr(target, found);
    require(found == opcode && desc.def_count <= desc.operand_count);
    require_below(desc.implicit_defs, target_reg_count(target));
    require_below(desc.implicit_uses, target_reg_count(target));
    for (int i = 0; i < desc.operand_count; i++) {
      require_class(target, desc.operands[i].reg_class);
      require(desc.operands[i].tied_to < i);
    }
  }
  for (Intrinsic intrinsic = 1; intrinsic < target_name_count(target, NAMES_INTRINSIC); intrinsic++)
    require(target_find_intrinsic(target, target_intrinsic_name(target, intrinsic)) == intrinsic);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = {0};
  Diags diags = {0};
  Arena arena = {0};
  source_from_text(&source, "fuzz.target", (Str){(const char *)data, size});
  const Target *first = target_read(&arena, &source, &diags);
  require(diags.error_count == (first ? 0 : 1));
  const Target *modes[] = {first, first ? target_for_triple(first, STR("toy-big")) : NULL,
                           first ? target_for_cpu(first, STR("toy2"), STR("+strict")) : NULL};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    if (!modes[i])
      continue;
    require(target_pointer_bits(modes[i], 1) > 0);
    ask_about_registers(modes[i], &arena);
    ask_about_classes(modes[i]);
    ask_about_instructions(modes[i]);
  }
  Buf message = {0};
  diags_render(&diags, &message);
  buf_free(&message);
  diags_free(&diags);
  arena_free(&arena);
  source_free(&source);
  return 0;
}
