// Choices, in a form that two versions can share.
//
// A term that holds undef stands for the set of all the values that its undef variables give it, so
// identical terms refine each other. Each use picks from the set anew: where two operands of an
// instruction share a variable, one has it renamed. A variable's name is made of the operands that
// it came from, so unchanged code gets the same ones in both versions. BEFORE is thus taken to
// choose as AFTER does, unless a query finds it a better choice.
#include "equiv/induction/proof.h"
#include "semantics/interpreter/execute.h"

enum { FEW_VISITS = 48, MOST_VISITS = 512, RENAMED_DEPTH = 10, NARROWED_DEPTH = 4 };
enum { NAME_UNDEF = 1, NAME_FROZEN, NAME_RENAMED, NAME_AGAIN, NAME_DETACHED };
enum { KEPT_HOLDINGS = HOLDS_LOCAL | HOLDS_PLACE };

Term named_variable(Proof *p, uint64_t name, uint32_t width, unsigned holds) {
  MapValue *slot =
      map_slot_number(p->d.arena, &p->names, hash_combine(name, hash_pair(width, holds)));
  if (!slot->pointer)
    slot->pointer = graph_variable(&p->d, width, holds).node;
  return (Term){.width = width, .kind = TERM_SYMBOLIC, .node = slot->pointer};
}

// Another name each time that one side asks, so no two of its choices are one.
static uint64_t next_name(Proof *p, uint64_t scope, uint64_t name) {
  uint64_t *count =
      &map_slot_number(p->d.arena, &p->side->occurrences, hash_pair(scope, name))->number;
  return hash_pair(name, (*count)++);
}

static uint64_t next_frozen_name(Proof *p, uint64_t subject) {
  return next_name(p, 0, hash_combine(hash_pair(NAME_FROZEN, p->region->number), subject));
}

static Term frozen_choice(Proof *p, uint64_t name, uint32_t width) {
  Term choice = named_variable(p, name, width, HOLDS_NAMED_CHOICE);
  if (!is_after(p->side))
    vec_push(p->d.arena, &p->own_choices, choice);
  return choice;
}

static Term choose(Chooser *chooser, uint32_t width, unsigned holds) {
  Proof *p = (Proof *)((char *)chooser - offsetof(Proof, chooser));
  uint64_t subject = hash_pair(chooser->subject, width);
  if (holds & HOLDS_UNDEF) {
    uint64_t name = hash_combine(hash_pair(NAME_UNDEF, p->undef_subject), subject);
    return named_variable(p, next_name(p, p->instr_count, name), width,
                          HOLDS_UNDEF | HOLDS_FREE_UNDEF);
  }
  uint64_t name = next_frozen_name(p, subject);
  if (!(holds & HOLDS_DOUBT))
    return frozen_choice(p, name, width);
  // BEFORE uses its leeway only to follow AFTER.
  uint32_t known = p->names.count;
  Term leeway = named_variable(p, name, width, 0);
  return is_after(p->side) || p->names.count == known ? leeway : term_u64(&p->d, width, 0);
}

// ---- Renaming ----

typedef struct Renaming {
  Proof *proof;
  uint64_t name;
  bool freezes;
  Map done;
} Renaming;

// Below some depth a node becomes a variable: one of the values that it may have.
static Term renamed(Renaming *r, Term term, unsigned depth) {
  Proof *p = r->proof;
  if (!term_holds_undef(term))
    return term;
  const MapValue *known = map_find_number(&r->done, term.node->id);
  if (known)
    return *(const Term *)known->constant;
  Node node = *term.node;
  Term result;
  if (node.op == TERM_VARIABLE || !depth) {
    uint64_t name = hash_pair(r->name, node.id);
    name = r->freezes ? next_frozen_name(p, name) : name;
    unsigned freedom = node.op == TERM_VARIABLE ? node.holds & HOLDS_FREE_UNDEF : 0;
    unsigned holds = (node.holds & KEPT_HOLDINGS) | (r->freezes ? 0 : HOLDS_UNDEF | freedom);
    result = r->freezes && freedom ? frozen_choice(p, name, term.width)
                                   : named_variable(p, name, term.width, holds);
  } else {
    for (unsigned i = 0; i < node.operand_count; i++)
      node.operands[i] = renamed(r, node.operands[i], depth - 1);
    result = term_make(&p->d, &node);
  }
  map_slot_number(p->d.arena, &r->done, node.id)->pointer =
      arena_copy(p->d.arena, &result, sizeof result);
  return result;
}

// A scalar that may be poison for some choice is as good as poison, so its poison can stay.
static Value renamed_value(Renaming r, Value value, bool in_poison) {
  Value result = value_new(&r.proof->d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Lane lane = value.lanes[i];
    result.lanes[i].bits = renamed(&r, lane.bits, RENAMED_DEPTH);
    result.lanes[i].poison = in_poison ? renamed(&r, lane.poison, RENAMED_DEPTH) : lane.poison;
  }
  return result;
}

static bool holds_undef(Value value) {
  for (uint32_t i = 0; value.lanes && i < value_lane_count(value); i++)
    if (term_holds_undef(value.lanes[i].bits) || term_holds_undef(value.lanes[i].poison))
      return true;
  return false;
}

// Does not depend on the order of values that it is summed with.
static uint64_t subject_of(Value value) {
  uint64_t subject = 0;
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    subject += term_holds_undef(value.lanes[i].bits) ? term_hash(value.lanes[i].bits) : 0;
  return subject;
}

Value undef_detach(Proof *p, Value value) {
  Renaming r = {p, .name = next_name(p, 0, NAME_DETACHED)};
  return holds_undef(value) ? renamed_value(r, value, true) : value;
}

// ---- Uses ----

// A walk over the nodes of some values that hold undef.
typedef struct Walk {
  Proof *proof;
  uint32_t budget;
  uint32_t oldest; // of the first walk's; the second goes no further
  bool is_second, has_met;
} Walk;

static void walk_term(Walk *w, Term term) {
  if (!term_holds_undef(term) || !w->budget || w->has_met ||
      (w->is_second && term.node->id < w->oldest))
    return;
  Note *note = note_of(w->proof, term);
  if (note->visit == w->proof->visit) {
    w->has_met |= note->sides != w->is_second;
    return;
  }
  w->budget--;
  note->visit = w->proof->visit;
  note->sides = w->is_second;
  w->oldest = MIN(w->oldest, term.node->id);
  for (unsigned i = 0; i < term.node->operand_count; i++)
    walk_term(w, term.node->operands[i]);
}

// False if there are too many nodes.
static bool walk_values(Walk *w, const Value *values, uint32_t count) {
  for (const Value *value = values; value < values + count; value++)
    for (uint32_t i = 0; value->lanes && i < value_lane_count(*value); i++) {
      walk_term(w, value->lanes[i].bits);
      walk_term(w, value->lanes[i].poison);
    }
  return w->budget;
}

// One side is mostly small and new, and then little of the other has to be looked at.
static bool may_share_undef(Proof *p, const Value *earlier, uint32_t count, const Value *later) {
  for (unsigned turn = 0; turn < 4; turn++) {
    Walk w = {p, turn < 2 ? FEW_VISITS : MOST_VISITS, .oldest = UINT32_MAX};
    p->visit++;
    if (!(turn % 2 ? walk_values(&w, earlier, count) : walk_values(&w, later, 1)))
      continue;
    w.is_second = true;
    w.budget = MOST_VISITS;
    return !(turn % 2 ? walk_values(&w, later, 1) : walk_values(&w, earlier, count)) || w.has_met;
  }
  return true;
}

// The new names come from the earlier values, so those cannot have them.
static void keep_apart_from(Proof *p, const Value *earlier, uint32_t count, Value *value,
                            bool in_poison) {
  enum { MOST_COMPARED = 64 };
  uint64_t subject = 0;
  bool has_undef = count > MOST_COMPARED;
  for (uint32_t i = 0; i < count && count <= MOST_COMPARED; i++) {
    has_undef |= holds_undef(earlier[i]);
    subject += earlier[i].lanes ? subject_of(earlier[i]) : 0;
  }
  if (!has_undef || !holds_undef(*value))
    return;
  if (count > MOST_COMPARED)
    *value = undef_detach(p, *value);
  else if (may_share_undef(p, earlier, count, value))
    *value =
        renamed_value((Renaming){p, .name = hash_pair(NAME_RENAMED, subject)}, *value, in_poison);
}

void undef_keep_apart(Proof *p, Value *values, uint32_t count, bool in_poison) {
  for (uint32_t i = 1; i < count; i++)
    keep_apart_from(p, values, i, &values[i], in_poison);
}

// A G_SELECT on one condition uses only one of its values. The condition is what gets renamed, so
// that the values' poison can stay.
static void separate_uses(Proof *p, const Instr *instr, Value *uses, bool has_vectors) {
  enum { CONDITION = 1, FIRST_VALUE };
  if (instr->opcode != G_SELECT || type_is_vector(uses[CONDITION].type)) {
    undef_keep_apart(p, uses, instr->operand_count, has_vectors);
    return;
  }
  keep_apart_from(p, uses + FIRST_VALUE, 2, &uses[CONDITION], false);
}

void undef_prepare_uses(Side *side) {
  Proof *p = side->proof;
  const Instr *instr = side->instr;
  p->instr_count++;
  p->chooser.subject = p->undef_subject = 0;
  p->own_choices.count = 0;
  side->uses = NULL;
  bool has_vectors = false;
  if (!instr_def_count(instr) || instr->memory_count)
    return;
  each_operand (operand, instr) {
    has_vectors |= operand_is_vreg(operand) && type_is_vector(interpreter_type(&side->m, operand));
    Value value = operand_is_vreg_use(operand) ? side->m.path.vregs[reg_virtual_index(operand->reg)]
                                               : (Value){0};
    if (!holds_undef(value))
      continue;
    if (!side->uses)
      side->uses = arena_array(p->d.arena, Value, instr->operand_count);
    side->uses[operand - instr->operands] = value;
  }
  if (side->uses && instr->opcode == G_FREEZE) {
    Renaming frozen = {p, NAME_FROZEN, .freezes = true};
    side->uses[1] = renamed_value(frozen, side->uses[1], true);
  } else if (side->uses) {
    separate_uses(p, instr, side->uses, has_vectors);
    for (uint32_t i = 0; i < instr->operand_count; i++)
      p->undef_subject += side->uses[i].lanes ? subject_of(side->uses[i]) : 0;
  }
}

// ---- Results ----

// The low bits, computed from the operands' low bits where those are all that they depend on, and
// where that may leave out something `unwanted`.
static Term low_bits(Domain *d, Term a, uint32_t width, unsigned unwanted, unsigned depth) {
  Term plain = term_extract(d, a, 0, width);
  const Node *part = depth && term_holds(plain) & unwanted ? term_as(plain, TERM_EXTRACT) : NULL;
  if (!part || part->detail)
    return plain;
  Node node = *part->operands[0].node;
  if (node.op > TERM_XOR && node.op != TERM_SUB && node.op != TERM_ITE && node.op != TERM_SHL)
    return plain;
  if (node.op == TERM_SHL) {
    Term shifted =
        term_zext(d, low_bits(d, node.operands[0], width, unwanted, depth - 1), node.width);
    return term_extract(d, term_shl(d, shifted, node.operands[1]), 0, width);
  }
  for (unsigned i = node.op == TERM_ITE; i < node.operand_count; i++)
    node.operands[i] = low_bits(d, node.operands[i], width, unwanted, depth - 1);
  node.width = width;
  return term_make(d, &node);
}

// A legalizer computes in wide registers whose high bits are undef, and then drops or masks those.
static Term without(Domain *d, Term a, unsigned unwanted) {
  static const uint32_t widths[] = {64, 32, 16, 8, 1};
  if (!(term_holds(a) & unwanted))
    return a;
  Term whole = low_bits(d, a, a.width, unwanted, NARROWED_DEPTH);
  for (size_t i = 0; i < COUNT_OF(widths) && term_holds(whole) & unwanted; i++) {
    Term low = widths[i] < a.width ? low_bits(d, a, widths[i], unwanted, NARROWED_DEPTH) : a;
    if (!(term_holds(low) & unwanted))
      return term_insert(d, a, low, 0);
  }
  return whole;
}

void undef_tidy_def(Side *side, Value *value) {
  Proof *p = side->proof;
  if (!holds_undef(*value) || side->instr->opcode == OP_COPY)
    return;
  uint32_t count = value_lane_count(*value);
  for (uint32_t i = 0; i < count; i++)
    value->lanes[i].bits =
        without(&p->d, without(&p->d, value->lanes[i].bits, HOLDS_FREE_UNDEF), HOLDS_UNDEF);
  if (side->instr->opcode != G_SHUFFLE_VECTOR)
    return;
  // A lane that is picked twice is used twice.
  Value *lanes = arena_array(p->d.arena, Value, count);
  for (uint32_t i = 0; i < count; i++)
    lanes[i] = (Value){type_element(value->type), &value->lanes[i]};
  undef_keep_apart(p, lanes, count, true);
  for (uint32_t i = 0; i < count; i++)
    value->lanes[i] = *lanes[i].lanes;
}

// ---- Addresses and conditions ----

static Term choose_again(Rewriter *rewriter, Term original, const Node *rebuilt) {
  if (rebuilt->op != TERM_VARIABLE)
    return term_make(rewriter->d, rebuilt);
  return named_variable(rewriter->context, hash_pair(NAME_AGAIN, original.node->id), original.width,
                        HOLDS_UNDEF);
}

// One renaming serves all, as what it gives goes only into conditions for undefined behaviour.
Lane undef_use_again(Driver *driver, Lane lane) {
  Rewriter *again = &((Side *)driver)->proof->again;
  return (Lane){graph_rewrite(again, lane.bits), graph_rewrite(again, lane.poison)};
}

void undef_start(Proof *p) {
  p->chooser.choose = choose;
  p->d.chooser = &p->chooser;
  p->again = (Rewriter){&p->d, HOLDS_UNDEF, choose_again, .context = p};
}
