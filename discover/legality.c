#include "discover/legality.h"

#include "fuzz/generate/draft.h"

static uint64_t key_of(Opcode opcode, const Type *types, uint64_t immediate) {
  uint64_t key = hash_pair(opcode, immediate);
  for (uint32_t i = 0; i < opcode_info(opcode)->type_count; i++)
    key = hash_combine(key, type_erased(types[i]).packed);
  return key;
}

void buildable_learn(Buildable *buildable, const Function *function, Arena *arena) {
  if (!function->legalized)
    return;
  each_function_instr (instr, function) {
    if (!tree_opcode(instr->opcode)->repertoire)
      continue;
    Type types[OPCODE_MAX_TYPES];
    instr_types(instr, types);
    map_slot_number(arena, &buildable->seen, key_of(instr->opcode, types, 0));
    if (instr->opcode == G_SEXT_INREG)
      map_slot_number(arena, &buildable->seen,
                      key_of(instr->opcode, types, instr->operands[2].immediate));
  }
}

Licence buildable_licence(const Buildable *buildable, const Function *function, Opcode opcode,
                          const Type *types, uint64_t immediate) {
  Legality legality = answers_legality(buildable->answers, function, opcode, types,
                                       opcode_info(opcode)->type_count);
  // Until the legalizer, the combiner's rules expect a comparison to give one bit.
  if (!buildable->answers->after_legalizer)
    return legality == LEGALITY_UNSUPPORTED || (opcode == G_ICMP && types[0].bits > 1)
               ? LICENCE_NONE
               : LICENCE_ALLOWED;
  if (legality >= (opcode == G_CONSTANT ? LEGALITY_CUSTOM : LEGALITY_LEGAL))
    return LICENCE_ALLOWED;
  return map_find_number(&buildable->seen, key_of(opcode, types, immediate)) ? LICENCE_SEEN
                                                                             : LICENCE_NONE;
}

Licence buildable_node(const Buildable *buildable, const Function *function, const Tree *tree,
                       uint8_t node) {
  const TreeNode *built = &tree->nodes[node];
  Type types[OPCODE_MAX_TYPES];
  tree_types(tree, node, types);
  return buildable_licence(
      buildable, function, built->kind == TREE_CONSTANT ? G_CONSTANT : built->opcode, types,
      node_is(built, G_SEXT_INREG) ? tree->nodes[built->operands[1]].value : 0);
}
