// Forms pre- and post-indexed loads and stores.
#include "combiner/access.h"
#include "combiner/native/support.h"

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

static bool can_be_indexed(const Worklist *worklist, const Instr *access) {
  Type types[] = {instr_type(access, 0), instr_type(access, 1), access_of(access)->type};
  return answers_legality(worklist->answers, worklist->function, indexed_opcode(access), types,
                          COUNT_OF(types)) == LEGALITY_LEGAL;
}

static bool is_legal_step(Worklist *worklist, const Instr *sum) {
  Int step;
  return worklist->answers->index_step_bits &&
         constant_int(worklist, instr_reg(sum, 2), REACH_DIRECT, &step) && !int_is_zero(step) &&
         int_fits_signed(step, worklist->answers->index_step_bits);
}

// Whether it is a load or store whose address is a sum that its addressing mode can fold.
static bool adds_for_free(Worklist *worklist, const Instr *user) {
  const Instr *sum =
      is_access(user) ? def_with_opcode(worklist, instr_reg(user, 1), G_PTR_ADD) : NULL;
  Int offset;
  return sum &&
         (!constant_int(worklist, instr_reg(sum, 2), REACH_DIRECT, &offset) ||
          answers_offset_is_legal(worklist->answers, worklist->function, access_of(user)->type,
                                  instr_type(user, 1), int_to_i64(offset)));
}

static bool dominates(Worklist *worklist, const Instr *a, const Instr *b) {
  return instr_dominates(worklist_dominators(worklist), a, b);
}

// The sum that is the address, if others need it too, all later in the block.
static Instr *find_step_before(Worklist *worklist, const Instr *access, const Instrs *users) {
  Instr *sum = operand_made_by(access, 1, G_PTR_ADD);
  if (!sum || !is_legal_step(worklist, sum) ||
      def_with_opcode(worklist, instr_reg(sum, 1), G_FRAME_INDEX) ||
      instr_reg(access, 0) == instr_reg(sum, 0) || instr_reg(access, 0) == instr_reg(sum, 1))
    return NULL;
  bool is_needed = false;
  vec_each (user, users) {
    if ((*user)->block != access->block || instr_precedes(*user, access))
      return NULL;
    is_needed |= !adds_for_free(worklist, *user);
  }
  return is_needed ? sum : NULL;
}

// Whether another user of the address is a reason not to step it at `access`.
static bool objects(Worklist *worklist, const Instr *access, const Instr *user) {
  if (is_access(user))
    return user != access && dominates(worklist, access, user) && can_be_indexed(worklist, user);
  if (user->opcode != G_PTR_ADD)
    return false;
  if (!dominates(worklist, access, user) || !worklist_may_walk_uses(worklist, instr_reg(user, 0)))
    return true;
  each_use (use, worklist->function, instr_reg(user, 0))
    if (!(use->state & REG_DEBUG) &&
        (use->parent->block != access->block || adds_for_free(worklist, use->parent)))
      return true;
  return false;
}

// A later sum that starts from the address.
static Instr *find_step_after(Worklist *worklist, const Instr *access, const Instrs *users) {
  if (def_with_opcode(worklist, instr_reg(access, 1), G_FRAME_INDEX))
    return NULL;
  Instr *sum = NULL;
  for (uint32_t i = 0; !sum && i < MIN(users->count, (uint32_t)MOST_USERS_TRIED); i++) {
    Instr *user = users->items[i];
    if (user->opcode == G_PTR_ADD && function_use_count(worklist->function, instr_reg(user, 0)) &&
        is_legal_step(worklist, user))
      sum = user;
  }
  for (uint32_t i = 0; sum && i < users->count; i++)
    if (objects(worklist, access, users->items[i]))
      return NULL;
  return sum;
}

static void build_indexed(Worklist *worklist, Instr *access, const Instr *sum, bool is_before) {
  Builder builder = builder_before(worklist, access, BUILD_SHARED);
  const Instr *constant = operand_def_of(sum, 2);
  Reg step = instr_reg(sum, 2);
  if (!dominates(worklist, constant, access))
    step = build_int(&builder, into_new(instr_type(sum, 2)), constant->operands[1].value);
  // The value comes first in both lists, and belongs to one of them.
  Destination results[] = {into_reg(instr_reg(access, 0)), into_reg(instr_reg(sum, 0))};
  Operand sources[] = {operand_use(instr_reg(access, 0)), operand_use(instr_reg(sum, 1)),
                       operand_use(step), operand_immediate(is_before)};
  uint32_t loads = instr_is_load(access), stores = !loads;
  Instr *indexed =
      build_instr(&builder, indexed_opcode(access), results + stores, COUNT_OF(results) - stores,
                  sources + loads, COUNT_OF(sources) - loads, 0);
  instr_add_memory(worklist->function, indexed, access->memory[0]);
}

bool native_combine_indexed_load_store(Worklist *worklist, Instr *root) {
  Reg address = instr_reg(root, 1);
  if (worklist_has_one_use(worklist, address))
    return native_decline(worklist, "nothing else uses the address");
  if (!root->memory_count || access_of(root)->ordering != ORDERING_NONE ||
      !can_be_indexed(worklist, root))
    return native_decline(worklist, "the access is atomic, or has no legal indexed form");
  if (!worklist_may_walk_uses(worklist, address))
    return native_decline(worklist, CROWDED);
  Instrs users = users_of(worklist, address);
  Instr *before = find_step_before(worklist, root, &users);
  Instr *sum = before ? before : find_step_after(worklist, root, &users);
  if (!sum)
    return native_decline(worklist, "no small step of the address is worth doing here");
  build_indexed(worklist, root, sum, before != NULL);
  finish(worklist);
  worklist_erase(worklist, sum);
  return true;
}
