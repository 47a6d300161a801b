// Loads and stores that also step their address, before or after the access.
#include "combiner/native/access.h"

enum { MOST_USERS_TRIED = 32 };

static bool is_access(const Instr *instr) {
  return instr_is_load(instr) || instr->opcode == G_STORE;
}

static Opcode indexed_opcode(const Instr *access) {
  switch (access->opcode) {
  case G_LOAD: return G_INDEXED_LOAD;
  case G_SEXTLOAD: return G_INDEXED_SEXTLOAD;
  case G_ZEXTLOAD: return G_INDEXED_ZEXTLOAD;
  default: return G_INDEXED_STORE;
  }
}

static bool can_be_indexed(const Sweep *sweep, const Instr *access) {
  Type types[] = {instr_type(access, 0), instr_type(access, 1), access_of(access)->type};
  return answers_legality(sweep->answers, sweep->function, indexed_opcode(access), types,
                          COUNT_OF(types)) == LEGALITY_LEGAL;
}

static bool is_legal_step(Sweep *sweep, const Instr *sum) {
  Int step;
  return sweep->answers->index_step_bits &&
         constant_int(sweep, instr_reg(sum, 2), REACH_DIRECT, &step) && !int_is_zero(step) &&
         int_fits_signed(step, sweep->answers->index_step_bits);
}

// Whether it is a load or store whose address is a sum that it can do itself.
static bool adds_for_free(Sweep *sweep, const Instr *user) {
  const Instr *sum = is_access(user) ? def_with_opcode(sweep, instr_reg(user, 1), G_PTR_ADD) : NULL;
  Int offset;
  return sum && (!constant_int(sweep, instr_reg(sum, 2), REACH_DIRECT, &offset) ||
                 answers_offset_is_legal(sweep->answers, sweep->function, access_of(user)->type,
                                         instr_type(user, 1), int_to_i64(offset)));
}

static bool dominates(Sweep *sweep, const Instr *a, const Instr *b) {
  return instr_dominates(sweep_dominators(sweep), a, b);
}

// The sum that is the address, if others need it too, all later in the block.
static Instr *find_step_before(Sweep *sweep, const Instr *access, const Instrs *users) {
  Instr *sum = operand_made_by(access, 1, G_PTR_ADD);
  if (!sum || !is_legal_step(sweep, sum) ||
      def_with_opcode(sweep, instr_reg(sum, 1), G_FRAME_INDEX) ||
      instr_reg(access, 0) == instr_reg(sum, 0) || instr_reg(access, 0) == instr_reg(sum, 1))
    return NULL;
  bool is_needed = false;
  vec_each (user, users) {
    if ((*user)->block != access->block || instr_precedes(*user, access))
      return NULL;
    is_needed |= !adds_for_free(sweep, *user);
  }
  return is_needed ? sum : NULL;
}

// Whether another user of the address is a reason not to step it at `access`.
static bool objects(Sweep *sweep, const Instr *access, const Instr *user) {
  if (is_access(user))
    return user != access && dominates(sweep, access, user) && can_be_indexed(sweep, user);
  if (user->opcode != G_PTR_ADD)
    return false;
  if (!dominates(sweep, access, user) || !sweep_may_walk_uses(sweep, instr_reg(user, 0)))
    return true;
  each_use (use, sweep->function, instr_reg(user, 0))
    if (!(use->state & REG_DEBUG) &&
        (use->parent->block != access->block || adds_for_free(sweep, use->parent)))
      return true;
  return false;
}

// A later sum that starts from the address.
static Instr *find_step_after(Sweep *sweep, const Instr *access, const Instrs *users) {
  if (def_with_opcode(sweep, instr_reg(access, 1), G_FRAME_INDEX))
    return NULL;
  Instr *sum = NULL;
  for (uint32_t i = 0; !sum && i < MIN(users->count, (uint32_t)MOST_USERS_TRIED); i++) {
    Instr *user = users->items[i];
    if (user->opcode == G_PTR_ADD && function_use_count(sweep->function, instr_reg(user, 0)) &&
        is_legal_step(sweep, user))
      sum = user;
  }
  for (uint32_t i = 0; sum && i < users->count; i++)
    if (objects(sweep, access, users->items[i]))
      return NULL;
  return sum;
}

static void build_indexed(Sweep *sweep, Instr *access, const Instr *sum, bool is_before) {
  Builder builder = builder_before(sweep, access, BUILD_SHARED);
  const Instr *constant = operand_def_of(sum, 2);
  Reg step = instr_reg(sum, 2);
  if (!dominates(sweep, constant, access))
    step = build_int(&builder, into_new(instr_type(sum, 2)), constant->operands[1].value);
  // The value comes first in both lists, and belongs to one of them.
  Destination results[] = {into_reg(instr_reg(access, 0)), into_reg(instr_reg(sum, 0))};
  Operand sources[] = {operand_use(instr_reg(access, 0)), operand_use(instr_reg(sum, 1)),
                       operand_use(step), operand_immediate(is_before)};
  uint32_t loads = instr_is_load(access), stores = !loads;
  Instr *indexed =
      build_instr(&builder, indexed_opcode(access), results + stores, COUNT_OF(results) - stores,
                  sources + loads, COUNT_OF(sources) - loads, 0);
  instr_add_memory(sweep->function, indexed, access->memory[0]);
}

bool native_combine_indexed_load_store(Sweep *sweep, Instr *root) {
  Reg address = instr_reg(root, 1);
  if (sweep_has_one_use(sweep, address))
    return native_decline(sweep, "nothing else uses the address");
  if (!root->memory_count || access_of(root)->ordering != ORDERING_NONE ||
      !can_be_indexed(sweep, root))
    return native_decline(sweep, "the access is atomic, or has no legal indexed form");
  if (!sweep_may_walk_uses(sweep, address))
    return native_decline(sweep, CROWDED);
  Instrs users = users_of(sweep, address);
  Instr *before = find_step_before(sweep, root, &users);
  Instr *sum = before ? before : find_step_after(sweep, root, &users);
  if (!sum)
    return native_decline(sweep, "no small step of the address is worth doing here");
  build_indexed(sweep, root, sum, before != NULL);
  finish(sweep);
  sweep_erase(sweep, sum);
  return true;
}
