// Says where a step of the proof failed. That is mostly seen at a store, a call or a branch, and
// arises at some instruction that it depends on.
#include "equiv/induction/proof.h"
#include "equiv/unmodelled.h"
#include "semantics/opcodes/value_text.h"

enum { MOST_MISMATCHES = 16, MOST_SEARCHED = 256, MOST_VALUES_SHOWN = 6 };

static const Instr *maker_of(const Proof *p, Term term, unsigned version) {
  if (term.kind != TERM_SYMBOLIC)
    return NULL;
  uint32_t low = 0;
  for (uint32_t end = p->makers.count; low < end;) {
    uint32_t middle = low + (end - low) / 2;
    if (p->makers.items[middle].first_node <= term.node->id)
      low = middle + 1;
    else
      end = middle;
  }
  const Instr *instr = low ? p->makers.items[low - 1].instr : NULL;
  return instr && instr->block->function == p->sides[version].m.function ? instr : NULL;
}

// For a physical register, the last write in the block.
static const Instr *def_of(const Instr *user, Reg reg) {
  if (reg_is_virtual(reg))
    return function_def(user->block->function, reg);
  const Instr *instr = user->previous;
  while (instr && !(instr_def_count(instr) && instr_reg(instr, 0) == reg))
    instr = instr->previous;
  return instr;
}

static Agreement agreement_of(const Proof *p, const Instr *def) {
  Reg reg = instr_def_count(def) ? instr_reg(def, 0) : REG_NONE;
  return reg_is_virtual(reg) ? p->agreements[reg_virtual_index(reg)] : AGREEMENT_UNKNOWN;
}

// The earliest of BEFORE's values that it depends on which differs from its namesake; or NULL.
static const Instr *first_to_differ(const Proof *p, const Instr *instr, uint32_t *budget) {
  each_operand (operand, instr) {
    const Instr *def = operand_is_use(operand) && operand->reg ? def_of(instr, operand->reg) : NULL;
    if (!def || !*budget || agreement_of(p, def) == AGREEMENT_FOUND)
      continue;
    --*budget;
    const Instr *earlier = first_to_differ(p, def, budget);
    if (earlier || agreement_of(p, def) == AGREEMENT_MISSED)
      return earlier ? earlier : def;
  }
  return NULL;
}

static Value first_result(const Side *side, const Instr *instr) {
  Reg reg = instr_def_count(instr) ? instr_reg(instr, 0) : REG_NONE;
  return reg_is_virtual(reg) ? side->m.path.vregs[reg_virtual_index(reg)] : (Value){0};
}

// BEFORE's first instruction in the paired block whose bits are the low ones of AFTER's.
static const Instr *computing_the_same(Proof *p, const Instr *after) {
  Value new = first_result(&p->sides[AFTER], after);
  const Block *block = p->sides[AFTER].cuts.partner[after->block->number];
  for (const Instr *instr = block && new.lanes ? block->first : NULL; instr; instr = instr->next) {
    Value old = first_result(&p->sides[BEFORE], instr);
    if (old.lanes && old.type.bits <= new.type.bits &&term_identical(
                                          old.lanes->bits,
                                          term_extract(&p->d, new.lanes->bits, 0, old.type.bits)))
      return instr;
  }
  return NULL;
}

// BEFORE's instruction with a result of the same number, or else the branch of the paired block.
static const Instr *counterpart_of(const Proof *p, const Instr *after) {
  const Function *before = p->environment.function;
  for (uint32_t i = 0; instr_def_count(after) && i < before->vregs.count; i++)
    if (p->namesakes[i] == instr_reg(after, 0))
      return function_def(before, reg_virtual(i));
  const Block *block = p->sides[AFTER].cuts.partner[after->block->number];
  return block && instr_has_property(after, DESC_BRANCH) ? block_first_terminator(block) : NULL;
}

static void find_origin(Proof *p, const Sighting *sighting, Mismatch *mismatch) {
  const Instr *culprit = maker_of(p, sighting->answer.culprit, AFTER);
  if (culprit && culprit != sighting->after && !instr_is_phi(culprit) &&
      culprit->opcode != OP_COPY) {
    mismatch->after = culprit;
    mismatch->before = computing_the_same(p, culprit);
    mismatch->failure = FAILURE_POISON;
    mismatch->is_widened =
        mismatch->before && instr_type(mismatch->before, 0).bits < instr_type(culprit, 0).bits;
    return;
  }
  const Instr *first =
      sighting->before ? first_to_differ(p, sighting->before, &(uint32_t){MOST_SEARCHED}) : NULL;
  const Instr *makers[] = {maker_of(p, sighting->bits[BEFORE], BEFORE),
                           maker_of(p, sighting->bits[AFTER], AFTER)};
  if (first) {
    mismatch->before = first;
    mismatch->after =
        function_def(p->environment.other, p->namesakes[reg_virtual_index(instr_reg(first, 0))]);
  } else if (makers[BEFORE] && makers[AFTER]) {
    mismatch->before = makers[BEFORE];
    mismatch->after = makers[AFTER];
  }
}

static void append_operands(Proof *p, const Side *side, Mismatch *mismatch, Map *shown, Buf *out) {
  const Instr *instr = is_after(side) ? mismatch->after : mismatch->before;
  each_operand (operand, instr) {
    Value value = operand_is_vreg_use(operand) ? side->m.path.vregs[reg_virtual_index(operand->reg)]
                                               : (Value){0};
    Int bits;
    if (!value.lanes || type_is_vector(value.type) || shown->count == MOST_VALUES_SHOWN ||
        !query_witness(p, value.lanes->bits, &bits) ||
        map_slot_number(p->d.arena, shown, term_hash(value.lanes->bits))->number++)
      continue;
    uint32_t narrow = mismatch->is_widened ? instr_type(mismatch->before, 0).bits : INT_WORD_BITS;
    if (!is_after(side))
      vec_push(p->result_arena, &mismatch->witness,
               (OperandValue){operand->reg, int_limb(bits, 0)});
    else if (narrow < INT_WORD_BITS && term_holds_undef(value.lanes->bits))
      mismatch->fill = int_limb(bits, 0) >> narrow;
    buf_format(out, "%s%s = %s", out->size ? ", " : "",
               function_reg_name(side->m.function, p->d.arena, operand->reg),
               value_text(p->d.arena, value_immediate(&p->d, term_from_int(bits))));
  }
}

static const char *values_text(Proof *p, Mismatch *mismatch) {
  Buf out = {0};
  Map shown = {0};
  if (mismatch->before)
    append_operands(p, &p->sides[BEFORE], mismatch, &shown, &out);
  if (mismatch->after)
    append_operands(p, &p->sides[AFTER], mismatch, &shown, &out);
  return out.size ? buf_finish(&out, p->result_arena).data : NULL;
}

// Poison that spreads may be that of a packed value, which the next attempt follows bit by bit.
static void suspect_packing(Proof *p, const Instr *culprit) {
  Lessons *lessons = p->lessons;
  const Block *regions[] = {p->region, culprit ? p->sides[AFTER].region_of[culprit->block->number]
                                               : p->region};
  if (p->effort.counts_packing)
    return;
  for (size_t i = 0; i < COUNT_OF(regions) && regions[i]; i++) { // its block may not have run yet
    lessons->count += !lessons->packs[regions[i]->number];
    lessons->packs[regions[i]->number] = lessons->has_packing = true;
  }
}

void mismatch_note(Proof *p, Sighting sighting) {
  Mismatches *all = &p->result.mismatches;
  p->has_failed = true;
  if (p->is_lost)
    return;
  Mismatch mismatch = {p->block, sighting.before, sighting.after, sighting.answer.failure,
                       .ran_out = sighting.answer.ran_out};
  find_origin(p, &sighting, &mismatch);
  if (!mismatch.before && mismatch.after)
    mismatch.before = counterpart_of(p, mismatch.after);
  if (sighting.answer.culprit.width && !(mismatch.after && mismatch.after->flags & FLAGS_POISON))
    suspect_packing(p, mismatch.after);
  if (!vec_any(old, all,
               old->after == mismatch.after &&
                   (mismatch.after || old->before == mismatch.before))) {
    mismatch.what =
        sighting.is_sentence ? text_copy(p->result_arena, sighting.what)
        : sighting.answer.failure == FAILURE_UNDEFINED
            ? "AFTER may have undefined behaviour"
            : str_format(p->result_arena, "%s may %s", sighting.what,
                         sighting.answer.failure == FAILURE_POISON ? "be poison only in AFTER"
                                                                   : "differ")
                  .data;
    mismatch.values = sighting.answer.ran_out ? NULL : values_text(p, &mismatch);
    vec_push(p->result_arena, all, mismatch);
  }
  // So that its other uses do not repeat it.
  if (sighting.answer.culprit.width)
    facts_deny(p, sighting.answer.culprit);
  if (all->count == MOST_MISMATCHES)
    proof_give_up(p, "they differ in too many places");
}

Failure mismatch_unless_refined(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                                Sighting sighting) {
  p->own_choices.count = 0; // another step may depend on them too
  sighting.answer = p->is_lost ? (Answer){.failure = FAILURE_NONE}
                               : query_refines(p, before, after, count, TRY_HARD);
  if (!sighting.answer.failure)
    return FAILURE_NONE;
  sighting.bits[BEFORE] = before[sighting.answer.lane].bits;
  sighting.bits[AFTER] = after[sighting.answer.lane].bits;
  mismatch_note(p, sighting);
  return sighting.answer.failure;
}

static void compare_pairs(Proof *p, const Comparison *c, uint32_t first, uint32_t end,
                          Sighting sighting) {
  uint32_t count = end - first;
  Lane *lanes = arena_array(p->d.arena, Lane, 2 * count);
  for (uint32_t i = 0; i < count; i++) {
    LanePair pair = c->claim.pairs.items[first + i];
    lanes[i] = (Lane){pair.before.bits, term_implies(&p->d, pair.when, pair.before.poison)};
    lanes[count + i] = pair.after;
  }
  mismatch_unless_refined(p, lanes, lanes + count, count, sighting);
}

void mismatch_unless_same(Proof *p, const Comparison *c, Sighting sighting) {
  const Sight *sight = c->sights.items, *end = c->sights.count ? sight + c->sights.count : sight;
  for (uint32_t first = 0, next; first < c->claim.pairs.count; first = next) {
    next = sight < end && sight->first_pair == first ? sight++->end_pair : first + 1;
    Sighting own = sighting;
    vec_each (caution, &c->cautions)
      if (caution->first_pair <= first && first < caution->end_pair)
        own = (Sighting){caution->reason, sighting.before, sighting.after, .is_sentence = true};
    compare_pairs(p, c, first, next, own);
  }
}
