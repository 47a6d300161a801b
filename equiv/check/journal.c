#include "equiv/check/journal.h"

static Arena *arena_of(Journal *journal) { return &journal->before->arena; }

void journal_begin(Journal *journal, const Function *function) {
  *journal = (Journal){function_clone(function), function, .vreg_count = function->vregs.count};
  // A rule may raise an object's alignment, which is no harm to the old code.
  journal->before->stack = function->stack;
  vec_resize(arena_of(journal), &journal->entries, function->instr_id_count);
  journal->blocks = arena_array(arena_of(journal), JournalBlock, function->block_number_count);
  each_block (block, function) {
    journal->blocks[block->number].new = block;
    each_instr (instr, block)
      journal->entries.items[instr->id].new = instr;
  }
  each_block (block, journal->before) {
    journal->blocks[block->number].old = block;
    each_instr (instr, block)
      journal->entries.items[instr->id].old = instr;
  }
}

void journal_note(Journal *journal, const Instr *instr) {
  vec_resize(arena_of(journal), &journal->entries, journal->after->instr_id_count);
  JournalEntry *entry = &journal->entries.items[instr->id];
  entry->new = (Instr *)instr;
  if (!entry->is_edited)
    vec_push(arena_of(journal), &journal->edited, entry->new);
  entry->is_edited = true;
}

void journal_note_replacement(Journal *journal, Reg replaced) {
  // Only edited instructions can have read a new register.
  if (reg_virtual_index(replaced) < journal->vreg_count &&
      (!journal->replaced.count || vec_last(&journal->replaced) != replaced))
    vec_push(arena_of(journal), &journal->replaced, replaced);
}

Rewirings journal_rewirings(const Journal *journal, Arena *arena) {
  Rewirings rewirings = {0};
  vec_each (reg, &journal->replaced)
    each_use (use, journal->before, *reg)
      if (!journal_is_edited(journal, use->parent))
        vec_push(arena, &rewirings,
                 (Rewiring){journal_new(journal, use->parent->id),
                            (uint32_t)(use - use->parent->operands)});
  return rewirings;
}

// ---- Catching up ----

static void copy_description(Journal *journal, Reg reg) {
  VReg *old = function_vreg(journal->before, reg);
  const VReg *new = function_vreg(journal->after, reg);
  old->type = new->type;
  old->reg_class = new->reg_class;
  old->bank = new->bank;
}

static void add_new_vregs(Journal *journal) {
  journal->before->vregs.count = journal->vreg_count;
  for (; journal->vreg_count < journal->after->vregs.count; journal->vreg_count++)
    copy_description(journal, function_new_vreg(journal->before, NO_TYPE));
}

static Instr *copy_instr(Journal *journal, const Instr *instr) {
  Instr **place = &journal->entries.items[instr->id].old;
  Instr *copy = *place && (*place)->operand_capacity >= instr->operand_count
                    ? *place
                    : instr_new(journal->before, instr->opcode, NULL, instr->operand_count);
  Instr room = *copy;
  *copy = *instr;
  copy->operands = room.operands;
  copy->operand_capacity = room.operand_capacity;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    Operand *operand = &copy->operands[i];
    *operand = instr->operands[i];
    if (operand->kind == OPERAND_BLOCK)
      operand->block = journal->blocks[operand->block->number].old;
    else if (operand_is_vreg(operand))
      copy_description(journal, operand->reg);
  }
  return *place = copy;
}

// Copies the whole run of missing instructions that `instr` stands in.
static void copy_run(Journal *journal, const Instr *instr) {
  while (instr->next && !journal_old(journal, instr->next->id))
    instr = instr->next;
  Block *block = journal->blocks[instr->block->number].old;
  Instr *position = instr->next ? journal_old(journal, instr->next->id) : NULL;
  while (instr->previous && !journal_old(journal, instr->previous->id))
    instr = instr->previous;
  for (; instr && !journal_old(journal, instr->id); instr = instr->next)
    block_insert(block, position, copy_instr(journal, instr));
}

void journal_catch_up(Journal *journal) {
  add_new_vregs(journal);
  Arena scratch = {0};
  Rewirings rewirings = journal_rewirings(journal, &scratch);
  vec_each (use, &rewirings) {
    Reg reg = instr_reg(use->instr, use->index);
    instr_set_reg(journal_old(journal, use->instr->id), use->index, reg);
    if (reg_is_virtual(reg))
      copy_description(journal, reg);
  }
  arena_free(&scratch);
  vec_each (instr, &journal->edited) {
    journal->entries.items[(*instr)->id].is_edited = false;
    if (journal_old(journal, (*instr)->id))
      instr_erase(journal_old(journal, (*instr)->id));
  }
  vec_each (instr, &journal->edited)
    if ((*instr)->block && !journal_old(journal, (*instr)->id))
      copy_run(journal, *instr);
  journal->before->instr_id_count = journal->after->instr_id_count;
  journal->edited.count = journal->replaced.count = 0;
}

// ---- Comparing ----

bool journal_same_operand(const Operand *old, const Operand *new) {
  if (old->kind == OPERAND_BLOCK && new->kind == OPERAND_BLOCK)
    return old->block->number == new->block->number;
  return operand_equal(old, new);
}

bool journal_same_but_operands(const Instr *old, const Instr *new) {
  return old->opcode == new->opcode && old->flags == new->flags &&
         old->operand_count == new->operand_count && old->memory_count == new->memory_count &&
         (!old->memory_count || old->memory[0] == new->memory[0]);
}

// What a debug instruction refers to changes without notice.
static bool is_copy_of(const Instr *old, const Instr *new) {
  bool is_same = old && old->id == new->id &&journal_same_but_operands(old, new);
  for (uint32_t i = 0; is_same && !instr_is_debug(new) && i < new->operand_count; i++)
    is_same = journal_same_operand(&old->operands[i], &new->operands[i]);
  return is_same;
}

const Instr *journal_oversight(const Journal *journal) {
  each_block (block, journal->after) {
    const Instr *old = journal->blocks[block->number].old->first;
    each_instr (instr, block) {
      if (!is_copy_of(old, instr))
        return instr;
      old = old->next;
    }
    if (old)
      return old;
  }
  return NULL;
}

void journal_free(Journal *journal) {
  function_free(journal->before);
  *journal = (Journal){0};
}
