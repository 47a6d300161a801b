// Rules on vectors that are built or split lane by lane.
#include "combiner/native/support.h"

// How many insertions of a chain may be overwritten, so that a walk along it is short.
enum { MOST_OVERWRITTEN = 256 };

static bool constant_lane(Worklist *worklist, Reg index, uint32_t lanes, uint32_t *lane) {
  Int value;
  if (!constant_int(worklist, index, REACH_DIRECT, &value))
    return false;
  *lane = (uint32_t)int_limited(value, lanes);
  return *lane < lanes;
}

// Gives `*undef`, which is built when it is first needed.
static Reg shared_undef(Builder *builder, Type type, Reg *undef) {
  if (!*undef)
    *undef = build_undef(builder, into_new(type));
  return *undef;
}

static bool only_feeds_insertion(const Worklist *worklist, Reg reg) {
  const Operand *use = function_vreg(worklist->function, reg)->uses;
  return use && !use->next && use->parent->opcode == G_INSERT_VECTOR_ELT;
}

bool native_combine_insert_vec_elts_build_vector(Worklist *worklist, Instr *root) {
  Type type = instr_type(root, 0);
  if (type.scalable)
    return native_decline(worklist, "the vector is scalable");
  if (only_feeds_insertion(worklist, instr_reg(root, 0)))
    return native_decline(worklist, "the chain of insertions goes on");
  Reg *lanes = arena_array(&worklist->scratch, Reg, type.lanes);
  uint32_t known = 0, overwritten = 0, lane;
  const Instr *link = root;
  for (; link && link->opcode == G_INSERT_VECTOR_ELT; link = operand_def_of(link, 1)) {
    if (!constant_lane(worklist, instr_reg(link, 3), type.lanes, &lane) ||
        !type_equal(instr_type(link, 2), type_element(type)))
      return native_decline(worklist, "an index is not a constant in range");
    if (!lanes[lane]) {
      lanes[lane] = instr_reg(link, 2);
      known++;
    } else if (++overwritten > MOST_OVERWRITTEN) {
      return native_decline(worklist, "the chain of insertions is too long");
    }
  }
  bool is_built = link && link->opcode == G_BUILD_VECTOR;
  if (known < type.lanes && !is_built && !(link && link->opcode == G_IMPLICIT_DEF))
    return native_decline(worklist, "some lanes come from a vector that is not built or undef");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Reg undef = REG_NONE;
  for (lane = 0; lane < type.lanes; lane++)
    if (!lanes[lane])
      lanes[lane] =
          is_built ? instr_reg(link, 1 + lane) : shared_undef(&builder, type_element(type), &undef);
  build_from_regs(&builder, G_BUILD_VECTOR, into_reg(instr_reg(root, 0)), lanes, type.lanes, 0);
  return finish(worklist);
}

static bool extracts_lane(Worklist *worklist, const Instr *user, Type vector, uint32_t *lane) {
  return user->opcode == G_EXTRACT_VECTOR_ELT &&
         type_equal(instr_type(user, 0), type_element(vector)) &&
         constant_lane(worklist, instr_reg(user, 2), vector.lanes, lane);
}

bool native_extract_all_elts_from_build_vector(Worklist *worklist, Instr *root) {
  Reg vector = instr_reg(root, 0);
  Type type = instr_type(root, 0);
  if (function_use_count(worklist->function, vector) < type.lanes)
    return native_decline(worklist, "not every lane is extracted");
  if (!worklist_may_walk_uses(worklist, vector))
    return native_decline(worklist, CROWDED);
  Instrs users = users_of(worklist, vector);
  bool *is_extracted = arena_array(&worklist->scratch, bool, type.lanes);
  uint32_t lane;
  vec_each (user, &users) {
    if (!extracts_lane(worklist, *user, type, &lane))
      return native_decline(worklist, "a user is not the extraction of a constant lane");
    is_extracted[lane] = true;
  }
  if (memchr(is_extracted, false, type.lanes))
    return native_decline(worklist, "not every lane is extracted");

  vec_each (user, &users)
    if (extracts_lane(worklist, *user, type, &lane))
      worklist_replace_instr(worklist, *user, instr_reg(root, 1 + lane));
  return finish(worklist);
}

static Reg build_flat(Worklist *worklist, Instr *concat) {
  Builder builder = builder_before(worklist, concat, BUILD_SHARED);
  Type type = instr_type(concat, 0);
  uint32_t part_lanes = instr_type(concat, 1).lanes;
  Reg *lanes = arena_array(&worklist->scratch, Reg, type.lanes);
  Reg undef = REG_NONE;
  for (uint32_t i = 0; i < type.lanes; i++) {
    const Instr *part = operand_def_of(concat, 1 + i / part_lanes);
    lanes[i] = part->opcode == G_IMPLICIT_DEF ? shared_undef(&builder, type_element(type), &undef)
                                              : instr_reg(part, 1 + i % part_lanes);
  }
  return build_from_regs(&builder, G_BUILD_VECTOR, into_new(type), lanes, type.lanes, 0);
}

// In C because the parts are a list of lists.
bool native_combine_concat_vector(Worklist *worklist, Instr *root) {
  bool all_undef = true;
  for (uint32_t i = 1; i < root->operand_count; i++) {
    const Instr *part = operand_def_of(root, i);
    if (!part || (part->opcode != G_BUILD_VECTOR && part->opcode != G_IMPLICIT_DEF))
      return native_decline(worklist, "a part is neither a G_BUILD_VECTOR nor undef");
    if (!worklist_has_one_use(worklist, instr_reg(root, i)))
      return native_decline(worklist, "a part has other uses");
    all_undef &= part->opcode == G_IMPLICIT_DEF;
  }
  Type types[] = {instr_type(root, 0), type_element(instr_type(root, 0))};
  if (!answers_allow(worklist->answers, worklist->function, G_BUILD_VECTOR, types, COUNT_OF(types)))
    return native_decline(worklist, "so long a G_BUILD_VECTOR is not legal");
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  worklist_replace_instr(worklist, root,
                         all_undef ? build_undef(&builder, into_new(types[0]))
                                   : build_flat(worklist, root));
  return true;
}
