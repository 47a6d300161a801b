// Makes a load do the work of one of the extensions that read it.
#include "combiner/native/access.h"

static Opcode load_for(const Instr *extension) {
  return extension->opcode == G_SEXT   ? G_SEXTLOAD
         : extension->opcode == G_ZEXT ? G_ZEXTLOAD
                                       : G_LOAD;
}

// A defined extension beats G_ANYEXT, then a wide one a narrow one, then G_SEXT beats G_ZEXT.
static uint64_t merit(const Instr *extension) {
  return (uint64_t)(extension->opcode != G_ANYEXT) << 32 |
         type_bits(instr_type(extension, 0)) << 1 | (extension->opcode == G_SEXT);
}

// A load that extends already can go on only in the same way.
static bool can_absorb(const Sweep *sweep, const Instr *load, const Instr *user) {
  return instr_is_extension(user) && (load->opcode == G_LOAD || load->opcode == load_for(user)) &&
         load_is_allowed(sweep, load, load_for(user), instr_type(user, 0), access_of(load)->type);
}

static Instr *best_extension(const Sweep *sweep, const Instr *load) {
  Instr *best = NULL;
  each_use (use, sweep->function, instr_reg(load, 0))
    if (can_absorb(sweep, load, use->parent) && (!best || merit(use->parent) > merit(best)))
      best = use->parent;
  return best;
}

typedef struct Widening {
  Sweep *sweep;
  Instr *load;
  Reg wide;
  uint32_t extension;
  Map narrowed; // from a block's number to the register that holds the old value there
} Widening;

static Reg narrowed_in(Widening *widening, Block *block) {
  Sweep *sweep = widening->sweep;
  MapValue *known = map_slot_number(&sweep->scratch, &widening->narrowed, block->number);
  if (!known->number) {
    Builder builder = builder_after(sweep, widening->load);
    if (block != builder.block) {
      builder.block = block;
      builder.position = block_first_non_phi(block);
    }
    Reg narrow = function_new_vreg_like(sweep->function, instr_reg(widening->load, 0));
    known->number = build_unary(&builder, G_TRUNC, into_reg(narrow), widening->wide, 0);
  }
  return (Reg)known->number;
}

static void serve_use(Widening *widening, Operand *use) {
  Sweep *sweep = widening->sweep;
  Instr *user = use->parent;
  uint32_t index = (uint32_t)(use - user->operands);
  uint64_t wide_bits = type_bits(function_type(sweep->function, widening->wide));
  bool agrees = user->opcode == widening->extension || user->opcode == G_ANYEXT;
  if (!agrees || type_bits(instr_type(user, 0)) < wide_bits) {
    Block *block = instr_is_phi(user) ? use[1].block : user->block;
    sweep_set_reg(sweep, user, index, narrowed_in(widening, block));
  } else if (instr_reg(user, 0) == widening->wide) {
    sweep_erase(sweep, user);
  } else if (type_bits(instr_type(user, 0)) == wide_bits) {
    sweep_replace_instr(sweep, user, widening->wide);
  } else {
    sweep_set_reg(sweep, user, index, widening->wide);
  }
}

bool native_extending_loads(Sweep *sweep, Instr *root) {
  Reg loaded = instr_reg(root, 0);
  Type type = instr_type(root, 0);
  if (!type_is_scalar(type) || type.bits < 8 || !is_one_bit(type.bits))
    return native_decline(sweep, "the result is not a scalar of 8, 16, 32... bits");
  if (access_of(root)->ordering != ORDERING_NONE)
    return native_decline(sweep, "the load is atomic");
  if (!sweep_may_walk_uses(sweep, loaded))
    return native_decline(sweep, CROWDED);
  const Instr *best = best_extension(sweep, root);
  if (!best)
    return native_decline(sweep, "no user is an extension that the load could do");

  Widening widening = {sweep, root, instr_reg(best, 0), best->opcode, {0}};
  sweep_changing(sweep, root);
  root->opcode = load_for(best);
  for (Operand *use; (use = function_vreg(sweep->function, loaded)->uses);)
    serve_use(&widening, use);
  instr_set_reg(root, 0, widening.wide);
  sweep_changed(sweep, root);
  return true;
}
