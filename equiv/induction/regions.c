// Executes a region of each version, and compares where they lead. The blocks of a region other
// than its head are those that only one version has; their phis become selects.
#include "equiv/induction/proof.h"
#include "mir/cfg.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/packing.h"
#include "semantics/interpreter/registers.h"
#include "semantics/interpreter/stack.h"

static void give_up_on_shape(Proof *p, const char *obstacle) {
  p->is_misshapen = true;
  proof_give_up(p, obstacle);
}

// ---- Edges ----

static Arrival *arrival_at(const Arrivals *arrivals, const Block *block) {
  vec_each (arrival, arrivals)
    if (arrival->to == block)
      return arrival;
  return NULL;
}

static Value use(Driver *driver, const Operand *operand, Value value) {
  const Side *side = (Side *)driver;
  const Value *other = side->uses && operand->parent == side->instr
                           ? &side->uses[operand - side->instr->operands]
                           : NULL;
  return other && other->lanes ? *other : value;
}

// The interpreter would take a register that has no value for undef.
static bool has_value(Side *side, const Operand *operand) {
  if (operand_is_vreg_use(operand) && !(operand->state & (REG_UNDEF | REG_DEBUG)) &&
      !side->m.path.vregs[reg_virtual_index(operand->reg)].lanes)
    give_up_on_shape(side->proof, "a register is read before the proof has reached its def");
  return !side->proof->result.obstacle;
}

static void branch(Driver *driver, const Block *from, const Block *to, Term guard) {
  Side *side = (Side *)driver;
  Proof *p = side->proof;
  bool is_exit = side->cuts.is_head[to->number];
  if (!is_exit && side->cuts.place[to->number] <= side->cuts.place[from->number])
    give_up_on_shape(p, "only one version has some loop");
  if (!block_has_successor(from, to))
    proof_give_up(p, "a branch leads to a block that is not a successor");
  Arrivals *arrivals = is_exit ? &side->exits : &side->waiting;
  Arrival *arrival = arrival_at(arrivals, to);
  VEC(Value) incoming = {0};
  for (const Instr *phi = to->first; phi && instr_is_phi(phi); phi = phi->next) {
    uint32_t entry = phi_entry(phi, from);
    if (!entry)
      proof_give_up(p, "a phi lacks an entry");
    if (!has_value(side, &phi->operands[entry]))
      return;
    Value value = value_convert(&p->d, interpreter_read(&side->m, &phi->operands[entry]),
                                interpreter_type(&side->m, phi->operands), false);
    vec_push(p->d.arena, &incoming,
             arrival ? packing_select(&side->m, guard, value, arrival->incoming[incoming.count])
                     : value);
  }
  if (arrival)
    *arrival =
        (Arrival){to, arrival->branch, term_or(&p->d, arrival->guard, guard), incoming.items};
  else
    vec_push(p->d.arena, arrivals, (Arrival){to, side->instr, guard, incoming.items});
}

// ---- Instructions ----

// With the condition under which AFTER goes there, the edges and the undefined behaviour of both
// are identical. A pass may have inverted it.
static void match_condition(Side *side) {
  Proof *p = side->proof;
  const Instr *instr = side->instr;
  const Block *partner = side->cuts.partner[instr->operands[1].block->number];
  const Arrival *other = partner ? arrival_at(&p->sides[AFTER].exits, partner) : NULL;
  if (!other || !term_is_true(side->m.path.guard))
    return;
  Lane old = *interpreter_read(&side->m, instr->operands).lanes;
  Lane new = {term_zext(&p->d, other->guard, old.bits.width), old.poison};
  if (query_bits(p, &old, &new, 1, TRY_QUICKLY | WITHOUT_CHOICES).failure)
    return;
  side->uses = arena_array(p->d.arena, Value, instr->operand_count);
  side->uses[0] = value_new(&p->d, type_scalar(old.bits.width));
  *side->uses->lanes = new;
}

// The bits of poison mean nothing, so they may as well be as asserted. Then the term shows it.
static void show_assertion(Side *side, Value *value) {
  const Instr *instr = side->instr;
  Domain *d = &side->proof->d;
  Value shown = value_new(d, value->type);
  for (uint32_t i = 0; i < value_lane_count(shown); i++) {
    Lane lane = value->lanes[i];
    Term low = term_extract(d, lane.bits, 0, MIN(instr->operands[2].immediate, lane.bits.width));
    shown.lanes[i] =
        (Lane){(instr->opcode == G_ASSERT_SEXT ? term_sext : term_zext)(d, low, lane.bits.width),
               lane.poison};
  }
  *value = shown;
}

static void define(Side *side, const Operand *def) {
  Proof *p = side->proof;
  Value *value = &side->m.path.vregs[reg_virtual_index(def->reg)];
  if (side->instr->opcode == G_ASSERT_SEXT || side->instr->opcode == G_ASSERT_ZEXT)
    show_assertion(side, value);
  undef_tidy_def(side, value);
  if (is_after(side))
    values_offer(p, def->reg);
  else
    values_match(p, def->reg);
}

static void begin(Side *side, const Instr *instr) {
  Proof *p = side->proof;
  side->instr = instr;
  vec_push(p->d.arena, &p->makers, (Maker){p->d.graph->node_count, instr});
  undef_prepare_uses(side);
}

static void execute(Side *side, const Instr *instr) {
  Proof *p = side->proof;
  if (instr_is_debug(instr) || any_operand(operand, instr, !has_value(side, operand)))
    return;
  begin(side, instr);
  if (instr->opcode == G_BRCOND && !is_after(side))
    match_condition(side);
  effects_execute(side);
  if (side->m.stop)
    proof_give_up(p, side->m.stop == STOP_STEPS ? FORMULA_TOO_LARGE
                                                : interpreter_stop_reason(&side->m));
  if (instr_def_count(instr) != 1)
    p->own_choices.count = 0;
  each_operand (operand, instr)
    if (operand_is_vreg(operand) && operand_is_def(operand) && !p->result.obstacle)
      define(side, operand);
  p->own_choices.count = 0;
  side->uses = NULL;
}

// ---- Blocks ----

static void execute_block(Side *side, const Block *block) {
  Proof *p = side->proof;
  const Block **region = &side->region_of[block->number];
  if (*region && *region != p->region &&
      each_finds(each_instr (instr, block), instr_def_count(instr)))
    give_up_on_shape(p, "a block that only one version has is reached from several others");
  *region = p->region;
  p->block = is_after(side) ? p->block : block;
  const Instr *instr = block_first_non_phi(block);
  for (; instr && !p->result.obstacle && !term_is_false(side->m.path.guard); instr = instr->next)
    execute(side, instr);
  if (!p->result.obstacle)
    interpreter_leave_block(&side->m, block);
}

static Arrival take_first(Side *side) {
  Arrival *first = side->waiting.items;
  vec_each (arrival, &side->waiting)
    if (side->cuts.place[arrival->to->number] < side->cuts.place[first->to->number])
      first = arrival;
  Arrival taken = *first;
  *first = vec_pop(&side->waiting);
  return taken;
}

static void execute_region(Side *side, const Block *head) {
  Proof *p = side->proof;
  p->side = side;
  effects_enter(side);
  execute_block(side, head);
  while (side->waiting.count && !p->result.obstacle) {
    Arrival arrival = take_first(side);
    bool is_certain = !side->waiting.count && !side->exits.count && !side->m.has_ended;
    side->m.path.guard = is_certain ? term_bool(true) : arrival.guard;
    const Value *value = arrival.incoming;
    for (const Instr *phi = arrival.to->first; phi && instr_is_phi(phi); phi = phi->next) {
      begin(side, phi);
      side->m.path.vregs[reg_virtual_index(instr_reg(phi, 0))] = *value++;
      define(side, phi->operands);
    }
    execute_block(side, arrival.to);
  }
  if (!p->result.obstacle)
    effects_leave(side);
}

// ---- Physical registers ----

static bool is_live_in(const Block *block, Reg reg) {
  return vec_any(live, &block->live_ins, live->reg == reg);
}

static void clobber(Side *side, const uint32_t *preserved, uint32_t number) {
  vec_push(side->proof->d.arena, &side->m.registers,
           (RegisterWrite){term_bool(true), .preserved = preserved,
                           .call = term_word(CALL_NUMBER_BITS, number)});
}

// Each bit may be poison, undef or part of a stack object's address.
static void share_register(Proof *p, Reg reg) {
  uint32_t bits = target_reg_bits(p->environment.function->target, reg);
  if (!bits)
    return;
  Value value = value_new(&p->d, type_vector(bits, type_scalar(1)));
  Term all = graph_variable(&p->d, bits, HOLDS_UNDEF | HOLDS_LOCAL);
  for (uint32_t i = 0; i < bits; i++)
    value.lanes[i] = (Lane){term_bit(&p->d, all, p->sides->m.big_endian ? bits - 1 - i : i),
                            term_variable(&p->d, 1)};
  for (Side *side = p->sides; side <= &p->sides[AFTER]; side++)
    vec_push(p->d.arena, &side->m.registers,
             (RegisterWrite){term_bool(true), reg, .value = value, .keeps_rest = true});
}

// The reserved registers and the live-ins were equal on each edge that leads here. Each version has
// values of its own in the others.
static void forget_registers(Proof *p, const Block *const heads[2]) {
  uint32_t shared = ++p->call_count;
  for (Side *side = p->sides; side <= &p->sides[AFTER]; side++) {
    clobber(side, p->constant_regs, shared);
    clobber(side, p->shared_regs, ++p->call_count);
  }
  vec_each (reg, &p->written_reserved)
    share_register(p, *reg);
  vec_each (live, &heads[BEFORE]->live_ins)
    if (is_live_in(heads[AFTER], live->reg))
      share_register(p, live->reg);
}

static void start_region(Proof *p, const Block *const heads[2]) {
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    Side *side = &p->sides[version];
    Interpreter *m = &side->m;
    side->exits.count = m->registers.count = m->returned.count = m->results.count = m->calls.count =
        0;
    side->occurrences = (Map){0};
    m->path.guard = term_bool(true);
    m->has_ended = false;
    m->falls_off = term_bool(false);
    m->ending = term_word(INT_WORD_BITS, 0);
    m->memory = (Memory){.d = &p->d, .environment = &p->environment};
    m->keeps_parts_apart = version == AFTER && p->lessons->packs[heads[AFTER]->number];
  }
  if (heads[AFTER] != p->environment.other->first)
    forget_registers(p, heads);
  for (Side *side = p->sides; side <= &p->sides[AFTER]; side++)
    side->m.path.call_count = side->m.call_count = term_word(CALL_NUMBER_BITS, p->call_count);
}

// ---- Comparing the ends ----

static void compare_ends(Proof *p, const Block *const heads[2]) {
  Interpreter *before = &p->sides[BEFORE].m, *after = &p->sides[AFTER].m;
  bool has_returns = before->returned.count;
  if (!term_is_false(before->falls_off) && !term_is_true(before->is_unreachable) &&
      !p->lessons->falls_off) {
    p->lessons->falls_off = true;
    p->lessons->count += heads[AFTER] != p->environment.other->first;
  }
  before->is_unreachable = term_bool(false);
  if (p->lessons->falls_off && p->sides[BEFORE].exits.count)
    before->falls_off = term_bool(true);
  interpreter_list_results(before);
  Comparison c = compare_endings(before, after);
  vec_each (exit, &p->sides[AFTER].exits) {
    const Block *partner = p->sides[AFTER].cuts.partner[exit->to->number];
    vec_each (live, &exit->to->live_ins)
      if (partner && is_live_in(partner, live->reg))
        compare_registers(&c, live->reg, live->reg);
  }
  mismatch_unless_same(p, &c,
                       (Sighting){has_returns ? "the result" : "a physical register",
                                  p->block->last, .after = heads[AFTER]->last});
}

static Answer compare_guards(Proof *p, Term before, Term after, Persistence how) {
  Lane old = lane_of(before), new = lane_of(after);
  return query_bits(p, &old, &new, 1, how | WITHOUT_CHOICES);
}

// A head that has no partner yet takes the one that is reached under the same condition.
static Arrival *counterpart_of(Proof *p, const Arrival *new) {
  Side *before = &p->sides[BEFORE];
  const Block **partner = &p->sides[AFTER].cuts.partner[new->to->number];
  vec_each (old, &before->exits) {
    if (*partner || before->cuts.partner[old->to->number] ||
        compare_guards(p, old->guard, new->guard, TRY_SOLVER).failure)
      continue;
    *partner = old->to;
    before->cuts.partner[old->to->number] = new->to;
  }
  return *partner ? arrival_at(&before->exits, *partner) : NULL;
}

static void check_guards(Proof *p, const Arrival *old, const Arrival *new) {
  Sighting sighting = {
      "the branch that is taken", old ? old->branch : p->block->last,
      new ? new->branch : p->region->last,
      .bits = {old ? old->guard : term_bool(false), new ? new->guard : term_bool(false)}};
  sighting.answer = compare_guards(p, sighting.bits[BEFORE], sighting.bits[AFTER], TRY_HARD);
  if (!sighting.answer.failure)
    return;
  p->is_misshapen = true;
  if (!p->has_strayed)
    mismatch_note(p, sighting);
  p->has_strayed = true;
}

static void compare_exits(Proof *p) {
  Side *before = &p->sides[BEFORE], *after = &p->sides[AFTER];
  p->has_strayed = false;
  vec_each (new, &after->exits) {
    Arrival *old = counterpart_of(p, new);
    check_guards(p, old, new);
    if (!old) {
      new->guard = term_bool(false);
      continue;
    }
    const Fact *facts = p->facts;
    p->facts = &(Fact){term_not(&p->d, new->guard), facts};
    phis_check(p, old, new);
    p->facts = facts;
  }
  vec_each (old, &before->exits) {
    const Block *partner = before->cuts.partner[old->to->number];
    if (!partner || !arrival_at(&after->exits, partner))
      check_guards(p, old, NULL);
  }
  vec_keep(new, &after->exits, !term_is_false(new->guard));
}

void region_prove(Proof *p, const Block *head) {
  Side *before = &p->sides[BEFORE], *after = &p->sides[AFTER];
  const Block *heads[] = {after->cuts.partner[head->number], head};
  p->is_stale |= !heads[BEFORE];
  heads[BEFORE] = heads[BEFORE] ? heads[BEFORE] : head;
  p->region = head;
  p->is_lost = false;
  p->frozen.count = 0;
  p->expected_offer = p->offers.count;
  start_region(p, heads);
  phis_enter(p, head);
  execute_region(after, head);
  vec_each (exit, &after->exits) {
    phis_widen(p, exit);
    effects_pass_on(p, exit->to);
  }
  if (!p->is_stale && !p->result.obstacle)
    execute_region(before, heads[BEFORE]);
  if (!p->is_stale && !p->result.obstacle) {
    compare_exits(p);
    compare_ends(p, heads);
  }
  p->call_count = MAX(before->m.path.call_count.word, after->m.path.call_count.word);
}

static void note_written(Proof *p, Reg reg) {
  if (reg && register_is_reserved(&p->environment, reg) &&
      !vec_any(known, &p->written_reserved, *known == reg))
    vec_push(p->d.arena, &p->written_reserved, reg);
}

static void note_reserved_writes(Proof *p, const Instr *instr) {
  const Target *target = p->environment.function->target;
  if (instr_sets_stack_pointer(target, instr))
    note_written(p, target_stack_pointer(target));
  each_operand (operand, instr)
    if (operand_is_physical(operand) && operand_is_def(operand) && !operand_is_implicit(operand))
      note_written(p, operand->reg);
}

void regions_start(Proof *p) {
  const Target *target = p->environment.function->target;
  p->constant_regs = arena_array(p->d.arena, uint32_t, target_reg_set_words(target));
  p->shared_regs = arena_array(p->d.arena, uint32_t, target_reg_set_words(target));
  for (Reg reg = 1; p->environment.other->first->next && reg < target_reg_count(target); reg++) {
    if (target_reg_is_constant(target, reg))
      reg_set_add(p->constant_regs, reg);
    if (target_reg_is_constant(target, reg) || register_is_reserved(&p->environment, reg))
      reg_set_add(p->shared_regs, reg);
  }
  for (Side *side = p->sides; side <= &p->sides[AFTER]; side++) {
    each_function_instr (instr, side->m.function)
      note_reserved_writes(p, instr);
    side->driver.use = use;
    side->driver.use_again = undef_use_again;
    side->driver.branch = branch;
  }
}
