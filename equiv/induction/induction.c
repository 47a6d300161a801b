// Makes attempts at a proof. Each assumes the best of what it has not seen yet, such as the values
// that come round a loop. If that turns out wrong, the next one knows better.
#include "base/clock.h"
#include "equiv/induction/proof.h"
#include "semantics/interpreter/execute.h"

enum { MOST_ATTEMPTS = 40 };

void proof_give_up(Proof *p, const char *obstacle) {
  if (!p->result.obstacle)
    p->result.obstacle = text_copy(p->result_arena, obstacle);
}

void proof_learn(Proof *p) {
  p->is_stale = true;
  p->lessons->count++;
}

typedef struct Task {
  Arena *arena;
  const Function *functions[2];
  Effort effort;
  double deadline;
  Dominators dominators; // of AFTER
} Task;

static void start(Proof *p, Arena *arena, const Task *task) {
  const Function *const *functions = task->functions;
  p->d = (Domain){.arena = arena, .mode = CHOOSE_SYMBOLIC, .charges_flags = true};
  p->d.fence = term_variable(&p->d, INT_WORD_BITS);
  p->environment = (Environment){
      &p->d,          functions[BEFORE], functions[AFTER], ENVIRONMENT_SYMBOLIC, .has_poison = true,
      .is_wary = true};
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    Side *side = &p->sides[version];
    side->proof = p;
    side->m = interpreter_new(&p->d, &p->environment, functions[version], UINT64_MAX);
    side->m.driver = &side->driver;
    side->m.is_before = version == BEFORE;
    side->m.used = NULL;
    side->region_of = arena_array(arena, const Block *, functions[version]->block_number_count);
  }
  p->pairs = arena_array(arena, struct PhiPairs *, functions[AFTER]->block_number_count);
  undef_start(p);
  values_start(p);
  effects_start(p);
  regions_start(p);
}

// What is known of one of AFTER's heads.
typedef struct Head {
  bool is_reached;
  Term guard;        // under which it is, if there is one way to it
  const Fact *facts; // at the end of its region
} Head;

static const Fact *facts_on_entry(const Proof *p, const Head *heads, const Block *head) {
  const Block *parent = head;
  do
    parent = p->dominators->nodes[parent->number].parent;
  while (parent && !p->sides[AFTER].cuts.is_head[parent->number]);
  return parent ? heads[parent->number].facts : NULL;
}

static void prove_region(Proof *p, Head *heads, const Block *head) {
  p->facts = facts_on_entry(p, heads, head);
  p->region = head;
  if (heads[head->number].guard.width)
    facts_deny(p, term_not(&p->d, heads[head->number].guard));
  region_prove(p, head);
  heads[head->number].facts = p->facts;
  vec_each (exit, &p->sides[AFTER].exits) {
    Head *next = &heads[exit->to->number];
    next->is_reached = true;
    if (exit->to->predecessors.count == 1 && exit->to->predecessors.items[0] == head)
      next->guard = exit->guard;
  }
  if (clock_cpu_seconds() > p->deadline)
    proof_give_up(p, "the proof ran out of time");
}

// In reverse post-order a head is reached before its turn, unless a forward edge is never taken.
static void prove_regions(Proof *p) {
  const Side *after = &p->sides[AFTER];
  Head *heads = arena_array(p->d.arena, Head, after->m.function->block_number_count);
  heads[after->m.function->first->number].is_reached = true;
  for (bool has_more = true; has_more;) {
    has_more = false;
    vec_each (block, &after->cuts.order) {
      uint32_t number = (*block)->number;
      if (heads[number].is_reached && !after->region_of[number] && !p->result.obstacle) {
        prove_region(p, heads, *block);
        has_more = true;
      }
    }
  }
}

typedef struct Attempt {
  Induction result;
  bool is_misshapen, is_stale, has_rejected;
} Attempt;

// False if the functions cannot be cut in that way.
static bool attempt(const Task *task, CutKind kind, Lessons *lessons, Arena *arena,
                    Attempt *outcome) {
  Cuts cuts[2];
  if (!cuts_choose(arena, task->functions, kind, cuts))
    return false;
  Proof *p = arena_new(arena, Proof);
  *p = (Proof){.sides = {{.cuts = cuts[BEFORE]}, {.cuts = cuts[AFTER]}},
               .dominators = &task->dominators,
               .effort = task->effort,
               .deadline = task->deadline,
               .lessons = lessons,
               .result_arena = task->arena};
  start(p, arena, task);
  prove_regions(p);
  arena_free(&p->scratch);
  p->result.is_proved = !p->has_failed && !p->is_stale && !p->result.obstacle;
  p->result.needs_packing = lessons->has_packing;
  *outcome = (Attempt){p->result, p->is_misshapen, p->is_stale, p->has_rejected};
  return true;
}

// A failure is reported as it was before any pair of phis was dropped, which only makes more fail.
static bool prove_with_cuts(const Task *task, CutKind kind, Attempt *best) {
  const Function *after = task->functions[AFTER];
  Arena arena = {0};
  Lessons lessons = {task->arena, arena_array(task->arena, PhiShape, after->vregs.count),
                     .packs = arena_array(task->arena, bool, after->block_number_count),
                     .undef_bytes = arena_array(task->arena, uint8_t, after->block_number_count)};
  lessons.undef_bytes[after->first->number] = UNDEF_ON_STACK;
  *best = (Attempt){.result.obstacle = "no invariant was found"};
  bool suits = true, is_final = false;
  for (uint32_t i = 0, known = UINT32_MAX; i < MOST_ATTEMPTS && suits && lessons.count != known;
       i++) {
    Attempt next;
    known = lessons.count;
    arena_clear(&arena);
    suits = attempt(task, kind, &lessons, &arena, &next);
    bool is_settled = suits && lessons.count == known;
    if (!suits || (next.is_stale && !next.result.obstacle))
      continue;
    next.result.is_proved &= is_settled;
    if (!is_final || next.result.is_proved)
      *best = next;
    is_final |= next.has_rejected;
    if (clock_cpu_seconds() > task->deadline)
      break;
  }
  arena_free(&arena);
  return suits;
}

static bool is_dominated(const Dominators *dominators, const Function *function,
                         const Operand *use) {
  const Instr *user = use->parent, *def = function_def(function, use->reg);
  if (!def || use->state & (REG_UNDEF | REG_DEBUG))
    return true;
  return instr_is_phi(user) ? block_dominates(dominators, def->block, use[1].block)
                            : def != user && instr_dominates(dominators, def, user);
}

// A term stands for the latest value of its variables, which needs each def to dominate its uses.
static bool is_in_ssa_form(const Dominators *dominators, const Function *function) {
  each_function_instr (instr, function)
    each_operand (operand, instr)
      if (operand_is_vreg(operand) &&
          (type_bits(function_type(function, operand->reg)) > TYPE_MAX_BITS ||
           (!operand_is_def(operand) && !is_dominated(dominators, function, operand))))
        return false;
  return function->first && !function->first->predecessors.count &&
         function_has_single_defs(function);
}

static bool changes_float_mode(const Function *function) {
  return any_instr(instr, function,
                   instr->opcode == G_SET_FPENV || instr->opcode == G_SET_FPMODE ||
                       instr->opcode == G_SET_ROUNDING);
}

Induction induction_prove(Arena *arena, const Function *before, const Function *after,
                          Effort effort) {
  if (!before->first || !after->first)
    return (Induction){.obstacle = "it has no blocks"};
  Task task = {arena,
               {before, after},
               effort,
               clock_cpu_seconds() + (double)effort.milliseconds / MILLISECONDS_PER_SECOND,
               dominators_build(arena, after)};
  Dominators of_before = dominators_build(arena, before);
  if (!is_in_ssa_form(&of_before, before) || !is_in_ssa_form(&task.dominators, after))
    return (Induction){.obstacle = "it is not in SSA form"};
  if (changes_float_mode(before) || changes_float_mode(after))
    return (Induction){.obstacle = "it changes the floating-point mode"};
  Attempt best = {.is_misshapen = true}, next;
  bool has_tried = false;
  for (CutKind kind = 0; kind < CUT_KIND_COUNT && best.is_misshapen && !best.result.is_proved;
       kind++) {
    if (!prove_with_cuts(&task, kind, &next))
      continue;
    if (!has_tried || next.result.is_proved || !next.is_misshapen)
      best = next;
    has_tried = true;
  }
  return best.result;
}
