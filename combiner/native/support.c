#include "combiner/native/support.h"

Instrs users_of(Sweep *sweep, Reg reg) {
  Instrs users = {0};
  Map seen = {0};
  each_use (use, sweep->function, reg)
    if (!(use->state & REG_DEBUG) &&
        !map_slot_number(&sweep->scratch, &seen, use->parent->id)->number++)
      vec_push(&sweep->scratch, &users, use->parent);
  return users;
}

uint32_t opcode_named(const Sweep *sweep, const char *name) {
  uint32_t opcode;
  return target_find_opcode(sweep->function->target, str_from(name), &opcode) ? opcode
                                                                              : TARGET_NO_OPCODE;
}

bool runs_on(const Function *function, const char *system) {
  return str_contains(target_mode_name(function->target), system);
}

Builder builder_after(Sweep *sweep, Instr *instr) {
  Builder builder = builder_before(sweep, sweep->root, BUILD_SHARED);
  builder.block = instr->block;
  builder.position = instr->next;
  while (builder.position &&
         (instr_is_phi(builder.position) || builder.position->bundled_with_previous))
    builder.position = builder.position->next;
  return builder;
}

bool finish(Sweep *sweep) {
  sweep_erase(sweep, sweep->root);
  return true;
}
