// concat(<a, b>, undef)  ->  <a, b, undef, undef>. In C because the parts are a list of lists.
#include "combiner/builder.h"
#include "combiner/native.h"

static const Instr *part_def(const Worklist *worklist, const Instr *concat, uint32_t index) {
  return function_def(worklist->function, instr_reg(concat, index));
}

static Reg build_flat(Worklist *worklist, Instr *concat) {
  Builder builder = builder_before(worklist, concat, BUILD_SHARED);
  Type type = instr_type(concat, 0);
  uint32_t part_lanes = instr_type(concat, 1).lanes;
  Reg *lanes = arena_array(&worklist->scratch, Reg, type.lanes);
  Reg undef = REG_NONE;
  for (uint32_t i = 0; i < type.lanes; i++) {
    const Instr *part = part_def(worklist, concat, 1 + i / part_lanes);
    if (part->opcode == G_IMPLICIT_DEF && !undef)
      undef = build_undef(&builder, into_new(type_element(type)));
    lanes[i] = part->opcode == G_IMPLICIT_DEF ? undef : instr_reg(part, 1 + i % part_lanes);
  }
  return build_from_regs(&builder, G_BUILD_VECTOR, into_new(type), lanes, type.lanes, 0);
}

bool native_combine_concat_vector(Worklist *worklist, Instr *root) {
  bool all_undef = true;
  for (uint32_t i = 1; i < root->operand_count; i++) {
    const Instr *part = part_def(worklist, root, i);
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
