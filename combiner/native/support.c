#include "combiner/native/support.h"

bool is_plus_or_minus_one(Worklist *worklist, FloatConstant value) {
  Int one = float_from_double(&worklist->scratch, value.format, 1);
  return int_eq(int_trunc(&worklist->scratch, value.bits, one.width - 1),
                int_trunc(&worklist->scratch, one, one.width - 1));
}

Instrs users_of(Worklist *worklist, Reg reg) {
  Instrs users = {0};
  Map seen = {0};
  each_use (use, worklist->function, reg)
    if (!(use->state & REG_DEBUG) &&
        !map_slot_number(&worklist->scratch, &seen, use->parent->id)->number++)
      vec_push(&worklist->scratch, &users, use->parent);
  return users;
}

uint32_t opcode_named(const Worklist *worklist, const char *name) {
  uint32_t opcode;
  return target_find_opcode(worklist->function->target, str_from(name), &opcode) ? opcode
                                                                                 : TARGET_NO_OPCODE;
}

bool runs_on(const Function *function, const char *system) {
  return str_contains(target_mode_name(function->target), system);
}

Builder builder_after(Worklist *worklist, Instr *instr) {
  Builder builder = builder_before(worklist, worklist->root, BUILD_SHARED);
  builder.block = instr->block;
  builder.position = instr->next;
  while (builder.position &&
         (instr_is_phi(builder.position) || builder.position->bundled_with_previous))
    builder.position = builder.position->next;
  return builder;
}

bool finish(Worklist *worklist) {
  worklist_erase(worklist, worklist->root);
  return true;
}
