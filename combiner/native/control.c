// Rules on branches and phis.
#include "combiner/native/support.h"

bool native_opt_brcond_by_inverting_cond(Worklist *worklist, Instr *root) {
  Instr *branch = root->previous;
  if (!branch || branch->opcode != G_BRCOND)
    return native_decline(worklist, "no G_BRCOND stands directly before it");
  Block *taken = branch->operands[1].block, *otherwise = root->operands[0].block;
  if (taken != root->block->next || taken == otherwise)
    return native_decline(worklist, "the G_BRCOND is not the only way to the next block");

  Builder builder = builder_before(worklist, branch, BUILD_SHARED);
  Destination to = into_new(instr_type(branch, 0));
  Reg truth = build_i64(&builder, to, answers_true_value(worklist->answers, false));
  Reg inverse = build_binary(&builder, G_XOR, to, instr_reg(branch, 0), truth, 0);
  worklist_changing(worklist, root);
  root->operands[0].block = taken;
  worklist_changed(worklist, root);
  worklist_changing(worklist, branch);
  instr_set_reg(branch, 0, inverse);
  branch->operands[1].block = otherwise;
  worklist_changed(worklist, branch);
  return true;
}

static bool feeds_address(Worklist *worklist, const Instr *extension) {
  Reg wide = instr_reg(extension, 0);
  return worklist_has_one_use(worklist, wide) &&
         worklist_only_user(worklist, wide)->opcode == G_PTR_ADD &&
         answers_say(worklist->answers, worklist->function, ASK_ADDRESS_EXTENDS_OFFSET,
                     instr_type(extension, 0), NO_TYPE);
}

static bool absorbs_extension(const Instr *def) {
  return def && (instr_is_extension(def) || def->opcode == G_LOAD || def->opcode == G_TRUNC ||
                 def->opcode == G_CONSTANT);
}

// There are at most two sources, each likely to absorb an extension.
static bool sources_absorb_extension(Worklist *worklist, const Instr *phi) {
  const Instr *first = NULL, *second = NULL;
  for (uint32_t i = 1; i < phi->operand_count; i += 2) {
    const Instr *def = def_ignoring_copies(worklist, instr_reg(phi, i));
    if (!absorbs_extension(def) || (second && def != first && def != second))
      return false;
    if (!first)
      first = def;
    else if (def != first)
      second = def;
  }
  return true;
}

static bool can_build_after_sources(const Instr *phi) {
  for (uint32_t i = 1; i < phi->operand_count; i += 2) {
    const Instr *def = operand_def_of(phi, i);
    if (!def || instr_has_property(def, DESC_TERMINATOR))
      return false;
  }
  return true;
}

bool native_extend_through_phis(Worklist *worklist, Instr *root) {
  Reg narrow = instr_reg(root, 0);
  if (!type_is_scalar(instr_type(root, 0)) || !worklist_has_one_use(worklist, narrow))
    return native_decline(worklist, "the phi is not a scalar with one use");
  Instr *extension = worklist_only_user(worklist, narrow);
  if (!instr_is_extension(extension))
    return native_decline(worklist, "its user is not an extension");
  if (extension->opcode != G_ANYEXT && feeds_address(worklist, extension))
    return native_decline(worklist, "the extension is free as part of an address");
  if (extension->opcode != G_ANYEXT && !sources_absorb_extension(worklist, root))
    return native_decline(worklist, "the sources are not one or two loads, casts or constants");
  if (!can_build_after_sources(root))
    return native_decline(worklist, "a source is defined by a terminator");

  uint32_t count = root->operand_count - 1;
  Operand *sources = arena_copy(&worklist->scratch, root->operands + 1, count * sizeof(Operand));
  Map extended = {0};
  for (uint32_t i = 0; i < count; i += 2) {
    Reg source = sources[i].reg;
    MapValue *wide = map_slot_number(&worklist->scratch, &extended, source);
    if (!wide->number) {
      Builder builder = builder_after(worklist, function_def(worklist->function, source));
      wide->number =
          build_unary(&builder, extension->opcode, into_new(instr_type(extension, 0)), source, 0);
    }
    sources[i] = operand_use((Reg)wide->number);
  }
  Builder builder = builder_before(worklist, root, BUILD_PRIVATE);
  Destination to = into_reg(instr_reg(extension, 0));
  build_instr(&builder, G_PHI, &to, 1, sources, count, 0);
  worklist_erase(worklist, extension);
  return true;
}
