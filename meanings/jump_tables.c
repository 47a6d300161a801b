#include "meanings/jump_tables.h"

#include "mir/cfg.h"

enum { LONGEST_CHAIN = 16, SHORT_ENTRY_BITS = 32 };

// The def of an operand, past what only changes its type. NULL if it has none.
static Instr *def_of(const Instr *user, uint32_t index) {
  const Function *function = user->block->function;
  const Operand *use = &user->operands[index];
  for (unsigned i = 0; i < LONGEST_CHAIN && operand_is_vreg(use) && !use->subreg; i++) {
    Instr *def = function_def(function, use->reg);
    bool is_cast =
        def && (def->opcode == OP_COPY || def->opcode == G_INTTOPTR || def->opcode == G_PTRTOINT);
    if (!is_cast || !operand_is_vreg(&def->operands[1]) ||
        instr_type(def, 0).bits != instr_type(def, 1).bits)
      return def;
    use = &def->operands[1];
  }
  return NULL;
}

static bool is(const Instr *instr, Opcode opcode) {
  return instr && instr->opcode == opcode && !(instr->flags & FLAGS_POISON);
}

// If the instruction adds something to the address of a jump table: the table and that operand.
static Instr *table_in_sum(const Instr *sum, uint32_t *other) {
  for (uint32_t i = 1; (is(sum, G_ADD) || is(sum, G_PTR_ADD)) && i <= 2; i++) {
    Instr *table = def_of(sum, i);
    *other = i == 1 ? 2 : 1;
    if (is(table, G_JUMP_TABLE) && table->operands[1].kind == OPERAND_JUMP_TABLE &&
        !table->operands[1].target_flags)
      return table;
  }
  return NULL;
}

// The load of an entry of so many bits, which are extended by their sign if they are fewer.
static Instr *entry_load(Instr *value, uint32_t bits, uint32_t pointer_bits) {
  Instr *load = is(value, G_SEXT) ? def_of(value, 1) : value;
  bool is_exact = is(load, G_LOAD) && instr_type(load, 0).bits == bits &&
                  (bits == pointer_bits || load != value);
  return (is_exact || is(load, G_SEXTLOAD)) && load->memory_count == 1 &&
                 memory_is_simple(load->memory[0]) && type_bits(load->memory[0]->type) == bits
             ? load
             : NULL;
}

static bool claims_only_what_holds(const MemoryOperand *memory) {
  return (!memory->base || memory->base == MEMORY_BASE_JUMP_TABLE) && !memory->offset &&
         !memory->metadata && UINT64_C(1) << memory->base_align_log2 <= type_bytes(memory->type);
}

static bool are_successors(const Blocks *table, const Block *block) {
  return !vec_any(target, table, !block_has_successor(block, *target));
}

// The load goes too, so it must be certain to lead to the branch.
static bool leads_straight_to(const Instr *load, const Instr *branch) {
  const Instr *instr = load;
  while (instr && instr != branch &&
         !instr_has_property(instr, DESC_CALL | DESC_TERMINATOR | DESC_SIDE_EFFECTS))
    instr = instr->next;
  return instr == branch;
}

static void erase_if_dead(Function *function, Instr *instr, const Instr *load) {
  if (!instr || !instr->block || instr_def_count(instr) != 1 ||
      !reg_is_virtual(instr_reg(instr, 0)) || function_vreg(function, instr_reg(instr, 0))->uses)
    return;
  Instr *sources[2] = {0};
  for (uint32_t i = 1; instr != load && i < MIN(instr->operand_count, 3U); i++)
    sources[i - 1] =
        operand_is_vreg(&instr->operands[i]) ? function_def(function, instr_reg(instr, i)) : NULL;
  instr_erase(instr);
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    erase_if_dead(function, sources[i], load);
}

static void add(Function *function, Instr *branch, Opcode opcode, const Operand *operands) {
  Instr *instr = instr_new(function, opcode, operands, 3);
  block_insert(branch->block, branch, instr);
  function_set_origin(function, instr, instr_origin(branch));
}

// An entry is the block's address, in a pointer or in 32 bits, or else its distance from the table.
static bool restore(Function *function, Instr *branch, Str kind) {
  uint32_t pointer_bits = instr_type(branch, 0).bits, other = 0;
  bool is_relative = str_is(kind, "label-difference32");
  bool is_short =
      is_relative || (str_is(kind, "custom32") &&
                      target_convention(function->target, CONVENTION_ABSOLUTE_CUSTOM_ENTRIES));
  uint32_t bits = is_short ? SHORT_ENTRY_BITS : str_is(kind, "block-address") ? pointer_bits : 0;
  Instr *address = def_of(branch, 0), *base = is_relative ? table_in_sum(address, &other) : NULL;
  Instr *load = entry_load(base ? def_of(address, other) : address, bits, pointer_bits);
  Instr *sum = load && leads_straight_to(load, branch) ? def_of(load, 1) : NULL;
  Instr *table = table_in_sum(sum, &other), *offset = table ? def_of(sum, other) : NULL;
  const Instr *amount = is(offset, G_SHL) ? def_of(offset, 2) : NULL;
  if (!is(amount, G_CONSTANT) ||
      int_limited(amount->operands[1].value, BYTE_BITS) !=
          (uint32_t)__builtin_ctz(bits / BYTE_BITS) ||
      instr_type(offset, 0).bits != pointer_bits ||
      (is_relative && (!base || base->operands[1].index != table->operands[1].index)))
    return false;
  if (!claims_only_what_holds(load->memory[0]) ||
      !are_successors(&function->jump_tables.items[table->operands[1].index], branch->block))
    return false;
  Reg index = function_new_vreg(function, instr_type(offset, 0));
  add(function, branch, G_LSHR,
      (Operand[]){operand_def(index), operand_use(instr_reg(offset, 0)),
                  operand_use(instr_reg(amount, 0))});
  add(function, branch, G_BRJT,
      (Operand[]){operand_use(instr_reg(table, 0)), table->operands[1], operand_use(index)});
  Instr *target = function_def(function, instr_reg(branch, 0));
  instr_erase(branch);
  erase_if_dead(function, target, load);
  return true;
}

bool jump_tables_restore(Function *function) {
  Str kind = field_text(field_find(&function->header, "jumpTable"), "kind");
  bool has_changed = false;
  each_block (block, function)
    if (function->jump_tables.count && is(block->last, G_BRINDIRECT) &&
        function_has_single_defs(function))
      has_changed |= restore(function, block->last, kind);
  return has_changed;
}
