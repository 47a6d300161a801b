// Binds the names of a meaning to the operands of an instruction.
#include "meanings/expander.h"

enum { MOST_COPIES = 16 };

typedef struct Match {
  Expander *x;
  const MeaningEntry *entry;
  Thing *frame;
  const Operand **bound; // by slot
} Match;

static const Instr *source_def(const Expander *x, const Operand *use) {
  for (uint32_t i = 0; i < MOST_COPIES && x->is_ssa && operand_is_vreg(use) && !use->subreg; i++) {
    const Instr *def = function_def(x->source, use->reg);
    if (!def || def->opcode != OP_COPY || use->state & REG_UNDEF ||
        !operand_is_vreg(&def->operands[1]))
      return use->state & REG_UNDEF ? NULL : def;
    use = &def->operands[1];
  }
  return NULL;
}

// What a name in capitals stands for.
static Thing constant_in(Expander *x, const Operand *operand) {
  if (operand_is_reg(operand)) {
    const Instr *def = source_def(x, operand);
    if (!operand->reg)
      return thing_number(0);
    if (!def || def->opcode != G_CONSTANT)
      expander_decline(x);
    operand = &def->operands[1];
  }
  switch (operand->kind) {
  case OPERAND_IMMEDIATE: return thing_number(operand->immediate);
  case OPERAND_INT:
  case OPERAND_FLOAT:
    if (!int_is_small(operand->value))
      expander_decline(x);
    return thing_number(operand->kind == OPERAND_INT ? (Number)int_to_i64(operand->value)
                                                     : (Number)int_to_u64(operand->value));
  case OPERAND_PREDICATE: return (Thing){THING_PREDICATE, .predicate = operand->predicate};
  default: return (Thing){THING_OPERAND, .operand = operand};
  }
}

static Thing value_in(Expander *x, const Operand *operand) {
  if (operand->kind == OPERAND_FRAME_INDEX) {
    Reg pointer = emit_address(x, operand);
    return thing_register(emit_cast(x, type_scalar(expander_type(x, pointer).bits), pointer));
  }
  if (!operand_is_reg(operand) || !operand->reg)
    return constant_in(x, operand);
  if (!operand_is_def(operand))
    return thing_register(operand_read(x, operand));
  Type type = expander_declared_type(x, operand->reg);
  if (!type.bits || type.scalable)
    expander_decline(x);
  return thing_type(type);
}

static Thing with_type(Match *m, Thing thing, const MeaningNode *node) {
  Expander *x = m->x;
  bool has_type = thing.kind == THING_REGISTER || thing.kind == THING_TYPE;
  if (node->kind == NODE_VARIABLE && !m->frame[node->number].kind) {
    if (!has_type)
      expander_decline(x);
    m->frame[node->number] = thing_type(thing_as_type(x, thing));
  }
  Type type = thing_as_type(x, evaluate_node(x, m->frame, node));
  if (has_type && type_bits(type) != type_bits(thing_as_type(x, thing)))
    expander_decline(x);
  return thing.kind == THING_TYPE
             ? thing_type(type)
             : thing_register(emit_cast(x, type, thing_as_register(x, thing, type)));
}

static bool are_same(Thing a, Thing b) {
  if (a.kind != b.kind)
    return false;
  if (a.kind == THING_OPERAND) {
    Operand left = *a.operand, right = *b.operand;
    left.target_flags = right.target_flags = 0;
    return operand_equal(&left, &right);
  }
  return a.kind == THING_NUMBER ? a.number == b.number
                                : a.kind == THING_PREDICATE && a.predicate == b.predicate;
}

static void bind(Match *m, const Place *place, const Operand *operand) {
  Expander *x = m->x;
  const MeaningNode *node = place->node;
  x->location = node->location;
  bool is_variable = node->kind == NODE_VARIABLE;
  if (node->kind == NODE_PHYSICAL) {
    Reg reg;
    if (!target_find_reg(x->target, node->literal.word, &reg) || !operand_is_reg(operand) ||
        operand->reg != reg)
      expander_decline(x);
  } else if (node_names_register(node)) {
    const Operand *earlier = m->bound[node->number];
    if (earlier && (!operand_is_reg(earlier) || !operand_is_reg(operand) ||
                    earlier->reg != operand->reg || earlier->subreg != operand->subreg))
      expander_decline(x);
    Thing thing = value_in(x, operand);
    m->bound[node->number] = operand;
    m->frame[node->number] = place->type ? with_type(m, thing, place->type) : thing;
  } else if (is_variable && !m->frame[node->number].kind) {
    m->frame[node->number] = constant_in(x, operand);
  } else if (!are_same(evaluate_node(x, m->frame, node), constant_in(x, operand))) {
    expander_decline(x);
  }
}

static bool spells(Match *m, Str pattern, Str name) {
  return str_equal(form_spell(&m->x->arena, m->entry->form, m->entry->rows, pattern), name);
}

// The operands are those of `instr`, which is in the copy if it is the root: its blocks are there.
static void bind_line(Match *m, const MatchedLine *line, const Instr *instr) {
  Expander *x = m->x;
  uint32_t defs = instr_def_count(instr), skipped = line->intrinsic.size != 0;
  if (defs != line->def_count || instr_explicit_count(instr) != line->operands.count + skipped ||
      !spells(m, line->opcode, target_opcode_name(x->target, instr->opcode)))
    expander_decline(x);
  const Operand *id = &instr->operands[defs];
  if (skipped && (id->kind != OPERAND_INTRINSIC ||
                  !spells(m, line->intrinsic, target_intrinsic_name(x->target, id->intrinsic))))
    expander_decline(x);
  bool is_root = line == &vec_last(&m->entry->form->lines);
  for (uint32_t i = is_root ? 0 : defs; i < line->operands.count; i++) {
    const Operand *operand = &instr->operands[i + (i < defs ? 0 : skipped)];
    // A physical register may have changed since an earlier line read it.
    if (!is_root && operand_is_physical(operand) && !target_reg_is_zero(x->target, operand->reg) &&
        line->operands.items[i].node->kind != NODE_PHYSICAL)
      expander_decline(x);
    bind(m, &line->operands.items[i], operand);
  }
}

// LLVM's verifier lets a target's generic opcode have $noreg for a value.
static bool lacks_an_operand(const Expander *x, const Instr *instr) {
  InstrDesc desc = target_instr(x->target, instr->opcode);
  return any_operand(use, instr,
                     operand_is_use(use) && !use->reg &&
                         use - instr->operands < desc.operand_count &&
                         desc.operands[use - instr->operands].kind == DESC_OPERAND_GENERIC_TYPE &&
                         !(desc.properties & (DESC_MAY_STORE | DESC_SIDE_EFFECTS)));
}

static void define_nothing(Expander *x, const Instr *instr) {
  for (uint32_t i = 0; i < instr_def_count(instr); i++) {
    Type type = expander_declared_type(x, instr_reg(instr, i));
    if (!type.bits)
      expander_decline(x);
    operand_write(x, &instr->operands[i], emit_value(x, G_IMPLICIT_DEF, type, NULL, 0));
  }
}

void apply_entry(Expander *x, const MeaningEntry *entry, const Instr *copy) {
  const MeaningForm *form = entry->form;
  if (lacks_an_operand(x, copy)) {
    define_nothing(x, copy);
    return;
  }
  Match m = {x, entry, arena_array(&x->arena, Thing, form->names.count),
             arena_array(&x->arena, const Operand *, form->names.count)};
  vec_each (loop, &form->loops)
    for (uint32_t i = 0; i < loop->table->width; i++)
      m.frame[loop->first_slot + i] =
          evaluate_node(x, NULL, loop_row(loop, entry->rows[loop - form->loops.items])[i].value);
  const MatchedLine *root = &vec_last(&form->lines);
  bind_line(&m, root, copy);
  for (uint32_t i = form->lines.count - 1; i-- > 0;) {
    const MatchedLine *line = &form->lines.items[i];
    const Operand *use = m.bound[line->operands.items->node->number];
    const Instr *def = use ? source_def(x, use) : NULL;
    if (!def ||
        (reg_is_virtual(use->reg) && instr_def_count(def) > 1 && instr_reg(def, 0) != use->reg))
      expander_decline(x);
    bind_line(&m, line, def);
    vec_push(&x->arena, &x->matched, (Instr *)def);
  }
  evaluate_body(x, m.frame, &form->body);
  for (uint32_t i = 0; i < root->def_count; i++) {
    const MeaningNode *def = root->operands.items[i].node;
    x->location = def->location;
    if (instr_reg(copy, i))
      operand_write(x, &copy->operands[i], thing_as_register(x, m.frame[def->number], NO_TYPE));
  }
  x->location = form->location;
}
