// Edits of a set of physical registers (see mir/target.h) that take subregisters along.
#pragma once

#include "mir/target.h"

static inline void reg_set_add_with_parts(const Target *target, uint32_t *set, Reg reg) {
  reg_set_add(set, reg);
  each_reg (part, target_sub_regs(target, reg))
    reg_set_add(set, part);
}

static inline void reg_set_remove_with_parts(const Target *target, uint32_t *set, Reg reg) {
  reg_set_remove(set, reg);
  each_reg (part, target_sub_regs(target, reg))
    reg_set_remove(set, part);
}
