#include "fuzz/generate/material.h"

#include "base/embedded.h"
#include "fuzz/program.h"
#include "verifier/verifier.h"

enum { LONGEST_EXAMPLE = 80 }; // instructions, of one that is used whole
enum { NATIVE_WEIGHT = 4, MOST_WEIGHT = 16 };

extern const EmbeddedFile FUZZ_IDIOMS[];

// Each line and each guard multiplies the cases that a rule's author had to think of.
static uint32_t weight_of(const Form *form) {
  if (!form)
    return NATIVE_WEIGHT;
  uint32_t guards = form->arms.items[0].condition.count;
  vec_each (clause, &form->clauses)
    guards += clause->variable == NO_VARIABLE;
  return MIN(form->lines.count * (1 + guards), MOST_WEIGHT);
}

static void add_shape(Material *material, const Rule *rule, const Form *form) {
  const void *key = form ? (const void *)form : rule;
  map_slot_number(&material->arena, &material->shape_numbers, (uintptr_t)key)->number =
      material->shapes.count;
  Shape shape = {rule, form, weight_of(form)};
  for (uint32_t i = 0; i < shape.weight; i++) {
    vec_push(&material->arena, &material->tickets, material->shapes.count);
    if (!rule->is_built_in)
      vec_push(&material->arena, &material->own_tickets, material->shapes.count);
  }
  vec_push(&material->arena, &material->shapes, shape);
}

// Whether it needs nothing that a generated function lacks: IR, a frame, calls.
static bool stands_alone(const Function *function) {
  uint32_t count = 0;
  each_function_instr (instr, function)
    if (++count > LONGEST_EXAMPLE ||
        (opcode_is_target(instr->opcode) && instr != block_return(instr->block)) ||
        any_operand(operand, instr,
                    operand->kind > OPERAND_FRAME_INDEX || operand_is_physical(operand)))
      return false;
  return count > 1 && !function->jump_tables.count && !function->reg_bank_selected;
}

static bool prepare_example(const Material *material, Function *function) {
  function_detach_from_ir(function);
  interface_open(function);
  function->header = (Field){.kind = FIELD_MAP};
  function->module = NULL;
  function->ir = NULL;
  function->no_phis = false;
  function->tracks_liveness = true;
  return function->target == material->target && stands_alone(function);
}

static void read_idioms(Material *material) {
  for (const EmbeddedFile *file = FUZZ_IDIOMS; file->name; file++) {
    ReadText *read = arena_new(&material->arena, ReadText);
    vec_push(&material->arena, &material->idiom_files, read);
    read_for_target(read, str_between(file->start, file->end), material->target);
    vec_each (function, &read->module.functions)
      if (prepare_example(material, *function))
        vec_push(&material->arena, &material->idioms, *function);
  }
}

Material *material_new(const Pass *pass, const Target *target, bool is_usual_only) {
  Arena arena = {0};
  Material *material = arena_new(&arena, Material);
  *material =
      (Material){.arena = arena, .pass = pass, .target = target, .is_usual_only = is_usual_only};
  interface_init(&material->interface, target);
  abi_init(&material->abi, target);
  program_read(&material->program, target);
  vocabulary_init(&material->vocabulary, &material->arena, target, &material->abi);
  vec_each (rule, &pass->rules) {
    if (pass->states[(*rule)->number] != RULE_ENABLED || !rule_is_for(*rule, target))
      continue;
    if ((*rule)->native)
      add_shape(material, *rule, NULL);
    vec_each (form, &(*rule)->forms)
      if (!(*form)->matches_target_opcode) // nothing says which types such an opcode takes
        add_shape(material, *rule, *form);
  }
  read_idioms(material);
  return material;
}

bool material_add_example(Material *material, Function *function) {
  if (!verify_function(function, &material->arena, NULL))
    return false;
  uint32_t earlier_roots = material->corpus_roots.count;
  bool is_whole = prepare_example(material, function);
  if (is_whole)
    vec_push(&material->arena, &material->examples, function);
  each_function_instr (instr, function)
    if (instr_suits_slice(instr) && instr->operand_count > 1 &&
        operand_is_reg(&instr->operands[instr->operand_count - 1]))
      vec_push(&material->arena, &material->corpus_roots, instr);
  return is_whole || material->corpus_roots.count > earlier_roots;
}

void material_free(Material *material) {
  vec_each (read, &material->idiom_files)
    read_text_free(*read);
  read_text_free(&material->program);
  abi_free(&material->abi);
  Arena arena = material->arena;
  arena_free(&arena);
}
