#include "equiv/check/shape.h"

#include "mirparse/printer.h"

typedef struct Numbering {
  Arena *arena;
  Map numbers; // from a register of the region to that of the shape
  Regs originals;
  Map indices; // the same for stack objects, plus 1
  VEC(int32_t) objects;
} Numbering;

static Reg renumbered(Numbering *numbering, Reg reg) {
  MapValue *known = map_slot_number(numbering->arena, &numbering->numbers, reg);
  if (!known->number) {
    known->number = reg_virtual(numbering->originals.count);
    vec_push(numbering->arena, &numbering->originals, reg);
  }
  return (Reg)known->number;
}

// Fixed objects may overlap, so they all stay.
static int32_t reindexed(Numbering *numbering, int32_t index) {
  if (index < 0)
    return index;
  MapValue *known = map_slot_number(numbering->arena, &numbering->indices, (uint64_t)index);
  if (!known->number) {
    vec_push(numbering->arena, &numbering->objects, index);
    known->number = numbering->objects.count;
  }
  return (int32_t)known->number - 1;
}

static Instr *copy_instr(Function *function, const Instr *original, Numbering *numbering) {
  Instr *instr = instr_clone(function, original);
  instr->extra = NULL;
  each_operand (operand, instr) {
    if (operand_is_vreg(operand))
      operand->reg = renumbered(numbering, operand->reg);
    else if (operand->kind == OPERAND_FRAME_INDEX)
      operand->index = reindexed(numbering, operand->index);
  }
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    if (instr->memory[i]->base != MEMORY_BASE_FRAME_INDEX)
      continue;
    MemoryOperand *memory = arena_copy(numbering->arena, instr->memory[i], sizeof *memory);
    memory->frame_index = reindexed(numbering, memory->frame_index);
    instr->memory[i] = memory;
  }
  return instr;
}

// Whether a call throws, which lanes of a GPU take part, and whether a physical register is a
// noundef argument all depend on the instruction's place.
static bool depends_on_place(const Fragment *fragment) {
  for (uint32_t i = 0; i < fragment->instr_count; i++) {
    const Instr *instr = fragment->instrs[i];
    if (instr->block && instr_has_property(instr, DESC_CALL | DESC_CONVERGENT))
      return true;
    each_operand (operand, instr)
      if (operand_is_use(operand) && reg_is_physical(operand->reg))
        return true;
  }
  return false;
}

static Fragment copy_fragment(Function *function, const Fragment *original, Numbering *numbering) {
  *function = *original->function;
  function->arena = (Arena){0};
  function->first = function->last = NULL;
  function->block_number_count = function->instr_id_count = function->new_number_shift = 0;
  function->vregs = (__typeof__(function->vregs)){0};
  function->live_ins.count = 0;
  Instr **instrs = arena_array(numbering->arena, Instr *, original->instr_count);
  for (uint32_t i = 0; i < original->instr_count; i++)
    instrs[i] = copy_instr(function, original->instrs[i], numbering);
  Reg *results = arena_array(numbering->arena, Reg, original->result_count);
  for (uint32_t i = 0; i < original->result_count; i++)
    results[i] = renumbered(numbering, original->results[i]);
  return (Fragment){function, instrs, original->instr_count, results, original->result_count};
}

// A register that one version lacks is as the other has it.
static void add_vregs(Function *function, const Numbering *numbering, const Function *own,
                      const Function *other) {
  vec_each (reg, &numbering->originals) {
    const VReg *model =
        function_vreg(reg_virtual_index(*reg) < own->vregs.count ? own : other, *reg);
    VReg *vreg = function_vreg(function, function_new_vreg(function, model->type));
    vreg->reg_class = model->reg_class;
    vreg->bank = model->bank;
  }
}

// That there is a stack matters, even if no object is named.
static void keep_objects(Function *function, Numbering *numbering) {
  const StackObject *all = function->stack.items;
  if (function->stack.count && !numbering->objects.count)
    reindexed(numbering, 0);
  function->stack = (__typeof__(function->stack)){0};
  vec_each (index, &numbering->objects) {
    vec_push(&function->arena, &function->stack, all[*index]);
    vec_last(&function->stack).name = (Str){0};
  }
}

// The rest of the function is gone, so an instruction that never runs lets the objects escape.
static void add_block(Function *function, const Fragment *fragment) {
  Block *block = function_new_block(function, NULL);
  for (uint32_t i = 0; i < fragment->instr_count; i++) {
    block_insert(block, NULL, fragment->instrs[i]);
    each_operand (operand, fragment->instrs[i])
      if (operand->kind == OPERAND_FRAME_INDEX)
        block_insert(block, NULL, instr_new(function, OP_COPY, operand, 1));
  }
}

bool shape_of_region(Shape *shape, const RewriteRegion *region, Regs definite, Arena *arena) {
  if (depends_on_place(&region->before) || depends_on_place(&region->after))
    return false;
  Numbering numbering = {arena, .originals = {0}};
  Function *before = &shape->functions[0], *after = &shape->functions[1];
  shape->before = copy_fragment(before, &region->before, &numbering);
  shape->after = copy_fragment(after, &region->after, &numbering);
  shape->definite = (Regs){0};
  vec_each (reg, &definite)
    vec_push(arena, &shape->definite, renumbered(&numbering, *reg));
  add_vregs(before, &numbering, region->before.function, region->after.function);
  add_vregs(after, &numbering, region->after.function, region->before.function);
  keep_objects(before, &numbering);
  keep_objects(after, &numbering);
  add_block(before, &shape->before);
  add_block(after, &shape->after);
  return true;
}

static void print_number(Buf *out, uint64_t number) {
  buf_u64(out, number);
  buf_char(out, ' ');
}

static void print_fragment(Buf *out, const Fragment *fragment) {
  for (uint32_t i = 0; i < fragment->instr_count; i++) {
    mir_print_instr(out, fragment->function, fragment->instrs[i], PRINT_AS_SOURCE);
    buf_char(out, '\n');
  }
  vec_each (vreg, &fragment->function->vregs) {
    print_number(out, vreg->type.packed);
    print_number(out, vreg->reg_class);
    print_number(out, vreg->bank);
  }
  buf_char(out, '\n');
  for (uint32_t i = 0; i < fragment->result_count; i++)
    print_number(out, reg_virtual_index(fragment->results[i]));
  buf_char(out, '\n');
}

void shape_print(Buf *out, const Shape *shape) {
  vec_each (object, &shape->before.function->stack)
    buf_format(out, "%u %llu %llu %.*s\n", object->kind, (unsigned long long)object->size,
               (unsigned long long)object->alignment, STR_ARG(object->stack_id));
  print_fragment(out, &shape->before);
  print_fragment(out, &shape->after);
  vec_each (reg, &shape->definite)
    print_number(out, reg_virtual_index(*reg));
}

void shape_free(Shape *shape) {
  for (size_t i = 0; i < COUNT_OF(shape->functions); i++)
    arena_free(&shape->functions[i].arena);
}
