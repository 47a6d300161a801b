// Copies a function.
#include "mir/function.h"

// Gives a vector that was copied bit for bit its own items.
#define UNSHARE(function, vec)                                                                     \
  ((vec)->capacity = (vec)->count, (vec)->items = arena_copy(&(function)->arena, (vec)->items,     \
                                                             (vec)->count * sizeof *(vec)->items))

typedef struct Cloner {
  Function *copy;
  Block **blocks; // by number
  Instr **instrs; // by id
} Cloner;

static void remap_block(const Cloner *cloner, Block **block) {
  if (*block)
    *block = cloner->blocks[(*block)->number];
}

static void remap_instr(const Cloner *cloner, Instr **instr) {
  if (*instr)
    *instr = cloner->instrs[(*instr)->id];
}

static void remap_operand(const Cloner *cloner, Operand **operand) {
  if (!*operand)
    return;
  const Instr *parent = (*operand)->parent;
  *operand = cloner->instrs[parent->id]->operands + (*operand - parent->operands);
}

static void copy_block(Cloner *cloner, const Block *block) {
  Function *copy = cloner->copy;
  cloner->blocks[block->number] = arena_copy(&copy->arena, block, sizeof *block);
  each_instr (instr, block) {
    Instr *twin = cloner->instrs[instr->id] = instr_clone(copy, instr);
    twin->id = instr->id;
    twin->order = instr->order;
    twin->previous = instr->previous;
    twin->next = instr->next;
    twin->bundled_with_previous = instr->bundled_with_previous;
  }
}

static void relink_instr(const Cloner *cloner, Instr *instr) {
  remap_instr(cloner, &instr->previous);
  remap_instr(cloner, &instr->next);
  each_operand (operand, instr) {
    if (operand->kind == OPERAND_BLOCK) {
      remap_block(cloner, &operand->block);
    } else if (operand_is_vreg(operand)) {
      operand->parent = instr;
      remap_operand(cloner, &operand->previous);
      remap_operand(cloner, &operand->next);
    }
  }
}

static void relink_block(const Cloner *cloner, Block *block) {
  block->function = cloner->copy;
  remap_block(cloner, &block->previous);
  remap_block(cloner, &block->next);
  remap_instr(cloner, &block->first);
  remap_instr(cloner, &block->last);
  UNSHARE(cloner->copy, &block->live_ins);
  UNSHARE(cloner->copy, &block->successors);
  UNSHARE(cloner->copy, &block->predecessors);
  vec_each (successor, &block->successors)
    remap_block(cloner, &successor->block);
  vec_each (predecessor, &block->predecessors)
    remap_block(cloner, predecessor);
  each_instr (instr, block) {
    instr->block = block;
    relink_instr(cloner, instr);
  }
}

static void relink_tables(const Cloner *cloner) {
  Function *copy = cloner->copy;
  UNSHARE(copy, &copy->live_ins);
  UNSHARE(copy, &copy->stack);
  UNSHARE(copy, &copy->fixed_stack);
  UNSHARE(copy, &copy->vregs);
  vec_each (vreg, &copy->vregs) {
    remap_operand(cloner, &vreg->defs);
    remap_operand(cloner, &vreg->uses);
  }
  UNSHARE(copy, &copy->jump_tables);
  vec_each (table, &copy->jump_tables) {
    UNSHARE(copy, table);
    vec_each (block, table)
      remap_block(cloner, block);
  }
}

Function *function_clone(const Function *function) {
  Function *copy = function_new(function->target, STR(""));
  Arena own_arena = copy->arena, scratch = {0};
  *copy = *function;
  copy->arena = own_arena;
  Cloner cloner = {copy, arena_array(&scratch, Block *, function->block_number_count),
                   arena_array(&scratch, Instr *, function->instr_id_count)};
  each_block (block, function)
    copy_block(&cloner, block);
  copy->instr_id_count = function->instr_id_count;
  remap_block(&cloner, &copy->first);
  remap_block(&cloner, &copy->last);
  each_block (block, copy)
    relink_block(&cloner, block);
  relink_tables(&cloner);
  arena_free(&scratch);
  return copy;
}
