#include "fuzz/generate/parts.h"

#include "fuzz/handling.h"
#include "reduce/retype.h"
#include "verifier/verifier.h"

#include <limits.h>

enum {
  WITHOUT_CONSTANTS = 1 << 0,
  WITHOUT_FLAGS = 1 << 1,
  WITHOUT_ODD_WIDTHS = 1 << 2,
  WITHOUT_LANES = 1 << 3,
  WITHOUT_ALL = (1 << 4) - 1,
  MOST_PARTS = 96,
};

typedef struct Cutter {
  const Material *material;
  Arena *arena;
  Parts parts;
  Map places; // by the hash of a part's text, plus 1
} Cutter;

static uint32_t ordinary_width(uint32_t bits) {
  uint32_t width = CHAR_BIT;
  while (width < bits)
    width *= 2;
  return bits == 1 ? 1 : width;
}

static void simplify(Function *function, uint32_t without) {
  each_function_instr (instr, function)
    instr->flags = without & WITHOUT_FLAGS ? 0 : instr->flags;
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    Type type = function->vregs.items[i].type;
    if ((without & WITHOUT_LANES) && type_is_vector(type))
      retype_lanes(function, type.lanes, 1);
    if ((without & WITHOUT_ODD_WIDTHS) && ordinary_width(type.bits) != type.bits)
      retype_width(function, type.bits, ordinary_width(type.bits));
  }
}

// Of `instr`, or else of a copy of a value of that type. NULL if that form is not valid.
static Function *cut_part(Cutter *cutter, const Instr *instr, Type type, uint32_t without) {
  const Material *material = cutter->material;
  Function *function = function_new(material->target, STR("f"));
  Draft draft = {&material->vocabulary, .scratch = cutter->arena, function,
                 function_new_block(function, NULL)};
  if (instr)
    draft_alone(&draft, instr, !(without & WITHOUT_CONSTANTS));
  else
    draft_emit(&draft, OP_COPY, type, &(Reg){function_new_vreg(function, type)}, 1);
  Instr *root = draft.block->last;
  Instr *return_instr = interface_add_return(&material->interface, draft.block);
  for (uint32_t i = 0; i < instr_def_count(root); i++) {
    Operand result = operand_use(instr_reg(root, i));
    result.state = REG_IMPLICIT;
    instr_add_operand(function, return_instr, result);
  }
  simplify(function, without);
  function->module = &material->program.module;
  function->cpu = material->cpu;
  function->features = material->features;
  if (interface_close(&material->interface, function) &&
      verify_function(function, cutter->arena, NULL) && material_admits(material, function))
    return function;
  function_free(function);
  return NULL;
}

// Gives the place of the part, or of an equal one.
static uint32_t add_part(Cutter *cutter, Function *function) {
  Buf text = {0};
  function_renumber(function);
  function_print_briefly(&text, function);
  MapValue *place = map_slot_number(cutter->arena, &cutter->places, str_hash(buf_view(&text)));
  buf_free(&text);
  if (place->number) {
    function_free(function);
  } else {
    function->name = str_format(&function->arena, "f%u", cutter->parts.count);
    vec_push(cutter->arena, &cutter->parts, (Part){function, cutter->parts.count});
    place->number = cutter->parts.count;
  }
  return (uint32_t)place->number - 1;
}

static void add_forms(Cutter *cutter, const Instr *instr, Type type) {
  uint32_t first = cutter->parts.count;
  for (int without = WITHOUT_ALL; without >= 0 && first < MOST_PARTS; without--) {
    Function *function = cut_part(cutter, instr, type, (uint32_t)without);
    uint32_t place = function ? add_part(cutter, function) : 0;
    for (uint32_t i = first; function && !without && i < cutter->parts.count; i++)
      cutter->parts.items[i].whole = place;
  }
}

Parts function_parts(const Material *material, const Function *function, Arena *arena) {
  Cutter cutter = {material, .arena = arena};
  Map types = {0};
  vec_each (vreg, &function->vregs)
    if (vreg->defs && !map_slot_number(arena, &types, vreg->type.packed)->number++)
      add_forms(&cutter, NULL, vreg->type);
  each_function_instr (instr, function)
    if (instr_suits_slice(instr) && instr->opcode != OP_COPY)
      add_forms(&cutter, instr, NO_TYPE);
  return cutter.parts;
}
