// Edits of a set of physical registers (see mir/target.h) that take subregisters along.
#pragma once

#include "mir/target.h"

static inline void reg_set_add_with_parts(const Target *target, uint32_t *set, Reg reg) {
  reg_set_add(set, reg);
  RegList parts = target_sub_regs(target, reg);
  for (uint32_t i = 0; i < parts.count; i++)
    reg_set_add(set, reg_list_at(parts, i));
}

static inline void reg_set_remove_with_parts(const Target *target, uint32_t *set, Reg reg) {
  reg_set_remove(set, reg);
  RegList parts = target_sub_regs(target, reg);
  for (uint32_t i = 0; i < parts.count; i++)
    reg_set_remove(set, reg_list_at(parts, i));
}
