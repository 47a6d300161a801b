// Folds one of the extensions that use a load into an extending load.
#include "combiner/access.h"
#include "combiner/native/support.h"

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
static bool can_absorb(const Worklist *worklist, const Instr *load, const Instr *user) {
  return instr_is_extension(user) && (load->opcode == G_LOAD || load->opcode == load_for(user)) &&
         load_is_allowed(worklist, load, load_for(user), instr_type(user, 0),
                         access_of(load)->type);
}

static Instr *best_extension(const Worklist *worklist, const Instr *load) {
  Instr *best = NULL;
  each_use (use, worklist->function, instr_reg(load, 0))
    if (can_absorb(worklist, load, use->parent) && (!best || merit(use->parent) > merit(best)))
      best = use->parent;
  return best;
}

typedef struct Widening {
  Worklist *worklist;
  Instr *load;
  Reg wide;
  uint32_t extension;
  Map narrowed; // from a block's number to the register that holds the old value there
} Widening;

static Reg narrowed_in(Widening *widening, Block *block) {
  Worklist *worklist = widening->worklist;
  MapValue *known = map_slot_number(&worklist->scratch, &widening->narrowed, block->number);
  if (!known->number) {
    Builder builder = builder_after(worklist, widening->load);
    if (block != builder.block) {
      builder.block = block;
      builder.position = block_first_non_phi(block);
    }
    Reg narrow = function_new_vreg_like(worklist->function, instr_reg(widening->load, 0));
    known->number = build_unary(&builder, G_TRUNC, into_reg(narrow), widening->wide, 0);
  }
  return (Reg)known->number;
}

static void serve_use(Widening *widening, Operand *use) {
  Worklist *worklist = widening->worklist;
  Instr *user = use->parent;
  uint32_t index = (uint32_t)(use - user->operands);
  uint64_t wide_bits = type_bits(function_type(worklist->function, widening->wide));
  bool agrees = user->opcode == widening->extension || user->opcode == G_ANYEXT;
  if (!agrees || type_bits(instr_type(user, 0)) < wide_bits) {
    Block *block = instr_is_phi(user) ? use[1].block : user->block;
    worklist_set_reg(worklist, user, index, narrowed_in(widening, block));
  } else if (instr_reg(user, 0) == widening->wide) {
    worklist_erase(worklist, user);
  } else if (type_bits(instr_type(user, 0)) == wide_bits) {
    worklist_replace_instr(worklist, user, widening->wide);
  } else {
    worklist_set_reg(worklist, user, index, widening->wide);
  }
}

bool native_extending_loads(Worklist *worklist, Instr *root) {
  Reg loaded = instr_reg(root, 0);
  Type type = instr_type(root, 0);
  if (!type_is_scalar(type) || type.bits < 8 || !is_one_bit(type.bits))
    return native_decline(worklist, "the result is not a scalar of 8, 16, 32... bits");
  if (access_of(root)->ordering != ORDERING_NONE)
    return native_decline(worklist, "the load is atomic");
  if (!worklist_may_walk_uses(worklist, loaded))
    return native_decline(worklist, CROWDED);
  const Instr *best = best_extension(worklist, root);
  if (!best)
    return native_decline(worklist, "no user is an extension that the load could do");

  Widening widening = {worklist, root, instr_reg(best, 0), best->opcode, {0}};
  worklist_changing(worklist, root);
  root->opcode = load_for(best);
  for (Operand *use; (use = function_vreg(worklist->function, loaded)->uses);)
    serve_use(&widening, use);
  instr_set_reg(root, 0, widening.wide);
  worklist_changed(worklist, root);
  return true;
}
