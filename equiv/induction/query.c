// Asks the solver about terms that may be as deep as the function is long. A query is a copy of the
// top of them, with variables in the place of what lies below; what holds of the copy holds of the
// terms. The first copy stops at the nodes that both versions share, and each next one goes deeper.
// Copies repeat in real code, and the solver's session remembers them.
#include "base/clock.h"
#include "equiv/induction/proof.h"
#include "semantics/interpreter/objects.h"

enum {
  OF_BEFORE = 1 << 0,
  OF_AFTER = 1 << 1,
  OF_BOTH = OF_BEFORE | OF_AFTER,
  MOST_GUESSED = 256,
  FAR_DISJUNCTS = 1 << 16,
  MOST_FACTS = 96,
  ASSUMPTION_DEPTH = 8,
  MOST_CHOOSING_NODES = 4096,
  GUESS_SHARE = 4, // of the time that is left
  NEED_SHARE = 2,
};

typedef struct Level {
  uint8_t shared_depth, own_depth; // in values that both versions have; in those that one has
  uint16_t nodes, assumptions;
} Level;

static const Level LEVELS[] = {{0, 3, 200, 6},     {0, 255, 400, 8},  {1, 255, 400, 12},
                               {2, 255, 600, 16},  {4, 255, 800, 24}, {8, 255, 1500, 32},
                               {24, 255, 3000, 48}};
enum { QUICK_LEVELS = 4 };

typedef struct Question {
  const Lane *before, *after; // whose bits should agree
  uint32_t count;
  Term never;     // or else, what should be false
  Terms *excuses; // for each lane, or for `never`: truths that may be assumed false
  bool chooses;   // BEFORE may choose its undef
} Question;

typedef struct Query {
  Proof *proof;
  const Question *question;
  Domain d;
  Terms heap, order;
  Map choosing, chosen; // by id: whether a node holds a choice of BEFORE; its copy for BEFORE
  uint32_t choosing_budget;
  uint32_t opened, assumed;
  bool is_cut_short; // a deeper level would differ
  Term goal;
  Model *model;
  uint32_t visit;
} Query;

// ---- BEFORE's choices ----

static bool is_own_choice(const Proof *p, Term term) {
  return vec_any(own, &p->own_choices, term_identical(*own, term));
}

// In doubt it says yes, and the query then fails for its size.
static bool holds_own_choice(Query *q, Term term) {
  const Terms *own = &q->proof->own_choices;
  if (term_is_constant(term) || !vec_any(choice, own, choice->node->id <= term.node->id))
    return false;
  const MapValue *known = map_find_number(&q->choosing, term.node->id);
  if (known || !q->choosing_budget)
    return !known || known->number;
  q->choosing_budget--;
  bool holds = is_own_choice(q->proof, term);
  for (unsigned i = 0; i < term.node->operand_count && !holds; i++)
    holds = holds_own_choice(q, term.node->operands[i]);
  map_slot_number(q->d.arena, &q->choosing, term.node->id)->number = holds;
  return holds;
}

static bool holds_choice(Query *q, Term term) {
  return q->question->chooses && (term_holds(term) & HOLDS_FREE_UNDEF || holds_own_choice(q, term));
}

// ---- The copy ----

static uint32_t id_at(const Terms *heap, uint32_t i) { return heap->items[i].node->id; }

static Term take_newest(Terms *heap) {
  Term newest = heap->items[0];
  heap->items[0] = vec_pop(heap);
  for (uint32_t i = 0, child; (child = 2 * i + 1) < heap->count; i = child) {
    child += child + 1 < heap->count && id_at(heap, child + 1) > id_at(heap, child);
    if (id_at(heap, i) > id_at(heap, child))
      break;
    SWAP(heap->items[i], heap->items[child]);
  }
  return newest;
}

static void reach(Query *q, Term term, Note from) {
  if (term_is_constant(term))
    return;
  bool is_new = facts_visit(q->proof, term);
  Note *note = note_of(q->proof, term);
  note->sides |= from.sides;
  note->shared_depth = is_new ? from.shared_depth : MIN(note->shared_depth, from.shared_depth);
  note->own_depth = is_new ? from.own_depth : MIN(note->own_depth, from.own_depth);
  if (!is_new)
    return;
  Terms *heap = &q->heap;
  vec_push(q->d.arena, heap, term);
  for (uint32_t i = heap->count - 1; i && id_at(heap, (i - 1) / 2) < id_at(heap, i);
       i = (i - 1) / 2)
    SWAP(heap->items[i], heap->items[(i - 1) / 2]);
}

static bool is_leaf(const Node *node) {
  return node->op == TERM_VARIABLE ||
         (node->op == TERM_APPLY && term_is_constant(node->operands[0]));
}

// It costs the solver nothing, and tells it something of the bits.
static bool is_wiring(const Node *node) {
  bool has_constant = node->operand_count == 2 &&
                      (term_is_constant(node->operands[0]) || term_is_constant(node->operands[1]));
  return node->op == TERM_EXTRACT || node->op == TERM_SEXT ||
         (node->op == TERM_AND && has_constant) ||
         (node->op == TERM_CONCAT && (has_constant || node->holds & HOLDS_FREE_UNDEF));
}

static bool is_arithmetic(const Node *node) {
  return node->op == TERM_ADD || node->op == TERM_SUB || node_is_product(node);
}

// Operands are older than their users, so a node is taken when all that reach it have been.
static bool outline(Query *q, Level level) {
  Proof *p = q->proof;
  while (q->heap.count) {
    Term term = take_newest(&q->heap);
    Note note = *note_of(p, term);
    bool is_shared = note.sides == OF_BOTH &&
                     (q->question->count || note.offers || (q->opened && is_arithmetic(term.node)));
    if (!is_wiring(term.node)) {
      note.shared_depth += is_shared;
      note.own_depth += note.offers && note.own_depth < UINT8_MAX;
    }
    bool is_within = note.shared_depth <= level.shared_depth && note.own_depth <= level.own_depth &&
                     q->opened < level.nodes;
    bool must_open = note.sides & OF_BEFORE && holds_choice(q, term);
    bool is_open = !is_leaf(term.node) && (is_within || must_open);
    q->is_cut_short |= !is_open && !is_leaf(term.node);
    q->opened += is_open;
    if (q->opened > MOST_CHOOSING_NODES)
      return false;
    note_of(p, term)->is_open = is_open;
    vec_push(q->d.arena, &q->order, term);
    note.shared_depth = MIN(note.shared_depth, level.shared_depth + 1);
    for (unsigned i = 0; is_open && i < term.node->operand_count; i++)
      reach(q, term.node->operands[i], note);
  }
  return true;
}

static Term copy_of(Query *q, Term term) {
  if (term_is_constant(term))
    return term;
  facts_visit(q->proof, term);
  Note *note = note_of(q->proof, term);
  if (!note->copy.width)
    note->copy = term_variable(&q->d, term.width);
  return note->copy;
}

static Term copy_for_before(Query *q, Term term) {
  const MapValue *chosen =
      term_is_constant(term) ? NULL : map_find_number(&q->chosen, term.node->id);
  return chosen ? *(const Term *)chosen->constant : copy_of(q, term);
}

static Term rebuilt(Query *q, Term term, Term (*copy)(Query *, Term)) {
  Node node = *term.node;
  for (unsigned i = 0; i < node.operand_count; i++)
    node.operands[i] = copy(q, node.operands[i]);
  return term_make(&q->d, &node);
}

static void copy_outline(Query *q) {
  for (uint32_t i = q->order.count; i-- > 0;) {
    Term term = q->order.items[i];
    Note note = *note_of(q->proof, term);
    Term copy = note.is_open ? rebuilt(q, term, copy_of) : term_variable(&q->d, term.width);
    note_of(q->proof, term)->copy = copy;
    if (!(note.sides & OF_BEFORE) || !holds_choice(q, term))
      continue;
    if (note.is_open)
      copy = rebuilt(q, term, copy_for_before);
    else if (term_holds(term) & HOLDS_FREE_UNDEF || is_own_choice(q->proof, term))
      copy = term_choose(&q->d, term.width);
    map_slot_number(q->d.arena, &q->chosen, term.node->id)->pointer =
        arena_copy(q->d.arena, &copy, sizeof copy);
  }
}

// ---- Assumptions ----

// Whether it says anything of the nodes of the outline. If so, it is copied.
static bool bears_on(Query *q, Term term, unsigned depth) {
  if (term_is_constant(term))
    return false;
  if (note_of(q->proof, term)->visit == q->proof->visit)
    return note_of(q->proof, term)->sides;
  if (!depth)
    return false;
  bool bears = false;
  for (unsigned i = 0; i < term.node->operand_count; i++)
    bears |= bears_on(q, term.node->operands[i], depth - 1);
  facts_visit(q->proof, term);
  if (bears) {
    Term copy = rebuilt(q, term, copy_of);
    note_of(q->proof, term)->sides = OF_BOTH;
    note_of(q->proof, term)->copy = copy;
  }
  return bears;
}

static Term or_relevant(Query *q, Term any, Term truth, uint32_t *room) {
  q->is_cut_short |= !*room;
  if (!*room || !bears_on(q, truth, ASSUMPTION_DEPTH))
    return any;
  --*room;
  q->assumed++;
  return term_or(&q->d, any, copy_of(q, truth));
}

// A choice that suits the bits need not give the poison too.
static Term any_excuse(Query *q, const Terms *excuses, uint32_t room) {
  Term any = term_bool(false);
  vec_each (excuse, excuses)
    if (!holds_choice(q, *excuse))
      any = or_relevant(q, any, *excuse, &room);
  return any;
}

static Term any_denied(Query *q, uint32_t room) {
  Term any = term_bool(false);
  const Fact *fact = q->proof->facts;
  for (uint32_t i = 0; fact && i < MOST_FACTS; i++, fact = fact->previous)
    any = or_relevant(q, any, fact->falsehood, &room);
  vec_each (term, &q->order) {
    if (term->width == 1 && facts_is_denied(q->proof, *term))
      any = or_relevant(q, any, *term, &(uint32_t){1});
    const Placement *object = term_holds(*term) & HOLDS_PLACE ? object_at(q->proof, *term) : NULL;
    if (object && object->has_size) {
      q->assumed++;
      q->d.fence = copy_of(q, q->proof->d.fence);
      any = term_implies(&q->d, objects_may_lie_at(&q->d, object, copy_of(q, *term)), any);
    }
  }
  return any;
}

// ---- Asking ----

static Query *new_query(Proof *p, const Question *question, Level level) {
  Query *q = p->last_query = arena_new(&p->scratch, Query);
  *q = (Query){p,
               question,
               {.arena = &p->scratch, .mode = CHOOSE_SYMBOLIC, .is_before = true},
               .choosing_budget = MOST_CHOOSING_NODES,
               .visit = ++p->visit};
  for (uint32_t i = 0; i < question->count; i++) {
    reach(q, question->before[i].bits, (Note){.sides = OF_BEFORE});
    reach(q, question->after[i].bits, (Note){.sides = OF_AFTER});
  }
  if (!question->count)
    reach(q, question->never, (Note){.sides = OF_BOTH});
  if (!outline(q, level))
    return NULL;
  copy_outline(q);
  return q;
}

static Claim claim_of(Query *q, uint32_t assumptions) {
  const Question *question = q->question;
  Claim claim = claim_new();
  for (uint32_t i = 0; i < question->count; i++) {
    Lane before = {copy_for_before(q, question->before[i].bits),
                   any_excuse(q, &question->excuses[i], assumptions)};
    vec_push(q->d.arena, &claim.pairs,
             (LanePair){term_bool(true), before, lane_of(copy_of(q, question->after[i].bits))});
  }
  if (!question->count) {
    claim.after_undefined = copy_of(q, question->never);
    claim.before_undefined = any_excuse(q, question->excuses, assumptions);
  }
  if (assumptions)
    claim.assumed = term_not(&q->d, any_denied(q, assumptions));
  return claim;
}

// What the quick methods answer does not depend on earlier queries, so threads may keep that.
static SolveResult solve(Query *q, const Claim *claim, uint32_t milliseconds) {
  const SolverSessions *sessions = q->proof->effort.sessions;
  q->d.session = milliseconds == SOLVER_QUICK ? sessions->quick : sessions->thorough;
  q->goal = claim_fails(&q->d, claim, FAILURE_NONE);
  if (term_is_false(q->goal))
    return SOLVE_NONE;
  return q->question->chooses ? solver_refute(&q->d, claim, milliseconds).result
                              : solver_check(&q->d, q->goal, milliseconds).result;
}

// Once a step has failed, the rest only says where else they differ.
static uint32_t milliseconds_for(const Proof *p, Persistence how) {
  if (p->has_failed)
    return 0;
  double left = (p->deadline - clock_cpu_seconds()) * MILLISECONDS_PER_SECOND;
  return MAX(left, 0.0) / (how == TRY_HARD ? NEED_SHARE : GUESS_SHARE);
}

static SolveResult ask_at(Proof *p, const Question *question, Level level, uint32_t milliseconds,
                          bool *is_last) {
  Query *q = new_query(p, question, level);
  *is_last = true;
  if (!q)
    return SOLVE_UNKNOWN;
  Claim claim = claim_of(q, 0);
  SolveResult plain = milliseconds ? SOLVE_UNKNOWN : solve(q, &claim, SOLVER_QUICK);
  if (plain == SOLVE_NONE)
    return plain;
  claim = claim_of(q, level.assumptions);
  *is_last = !q->is_cut_short;
  return q->assumed || milliseconds ? solve(q, &claim, milliseconds) : plain;
}

// The solver's time goes to the first level that the quick methods leave open. A deeper one is
// harder still, so it is tried only if that one fails.
static SolveResult ask(Proof *p, const Question *question, Persistence how) {
  enum { MOST_OPEN = 2 };
  size_t end = how == TRY_HARD && !p->has_failed ? COUNT_OF(LEVELS) : QUICK_LEVELS;
  size_t open[MOST_OPEN], open_count = 0;
  bool is_last = false;
  for (size_t i = !question->count; i < end && !is_last && open_count < MOST_OPEN; i++) {
    SolveResult result = ask_at(p, question, LEVELS[i], SOLVER_QUICK, &is_last);
    if (result == SOLVE_NONE)
      return result;
    if (result == SOLVE_UNKNOWN)
      open[open_count++] = i;
  }
  SolveResult result = open_count ? SOLVE_UNKNOWN : SOLVE_FOUND;
  for (size_t i = 0; how != TRY_QUICKLY && i < open_count && (!i || result == SOLVE_FOUND); i++) {
    uint32_t milliseconds = milliseconds_for(p, how);
    result =
        milliseconds ? ask_at(p, question, LEVELS[open[i]], milliseconds, &is_last) : SOLVE_UNKNOWN;
  }
  return result;
}

static void forget_last_query(Proof *p) {
  p->last_query = NULL;
  arena_clear(&p->scratch);
}

static bool may_choose(const Proof *p, Lane before) {
  return term_holds(before.bits) & HOLDS_FREE_UNDEF || p->own_choices.count;
}

static bool is_settled(Lane before, Lane after) {
  return term_is_true(before.poison) || term_identical(before.bits, after.bits);
}

// An operand holds a choice of the same name if it took a later value of AFTER's.
static void drop_inherited_choices(Proof *p) {
  Query q = {p,
             &(Question){.chooses = true},
             {.arena = &p->scratch},
             .choosing_budget = MOST_CHOOSING_NODES};
  const Side *side = p->side;
  each_operand (operand, side->instr) {
    Value value = operand_is_vreg_use(operand) ? side->m.path.vregs[reg_virtual_index(operand->reg)]
                                               : (Value){0};
    for (uint32_t i = 0; value.lanes && i < value_lane_count(value); i++)
      if (holds_own_choice(&q, value.lanes[i].bits) || holds_own_choice(&q, value.lanes[i].poison))
        p->own_choices.count = 0;
  }
}

// The lanes of one value may share a choice, so they are answered together.
static SolveResult ask_with_choices(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                                    Persistence how) {
  // A frozen choice cannot follow undef, which is chosen anew at each use.
  for (uint32_t i = 0; i < count; i++)
    p->own_choices.count = term_holds_undef(after[i].bits) ? 0 : p->own_choices.count;
  if (p->own_choices.count)
    drop_inherited_choices(p);
  Lane *lanes = arena_array(&p->scratch, Lane, 2 * count);
  Question question = {lanes, lanes + count, .excuses = arena_array(&p->scratch, Terms, count),
                       .chooses = true};
  for (uint32_t i = 0; i < count; i++) {
    if (count > 1 && term_holds(after[i].poison) & HOLDS_FREE_UNDEF)
      return SOLVE_UNKNOWN;
    if (!may_choose(p, before[i]) || term_is_true(before[i].poison))
      continue;
    lanes[question.count] = before[i];
    lanes[count + question.count] = after[i];
    question.excuses[question.count++] = facts_excuses(p, before[i].poison);
  }
  return question.count ? ask(p, &question, how) : SOLVE_UNKNOWN;
}

Answer query_bits(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                  Persistence how) {
  bool has_chosen = false, allows_choices = !(how & WITHOUT_CHOICES);
  how &= ~WITHOUT_CHOICES;
  for (uint32_t i = 0; i < count; i++) {
    bool chooses = allows_choices && may_choose(p, before[i]);
    if (is_settled(before[i], after[i]) || (chooses && has_chosen))
      continue;
    forget_last_query(p);
    Terms *excuses = arena_new(&p->scratch, Terms);
    *excuses = facts_excuses(p, before[i].poison);
    Question question = {&before[i], &after[i], 1, .excuses = excuses};
    bool is_plain = false;
    SolveResult result =
        chooses ? ask_at(p, &question, LEVELS[0], SOLVER_QUICK, &is_plain) : ask(p, &question, how);
    if (result != SOLVE_NONE && chooses) {
      result = ask_with_choices(p, before, after, count, how);
      has_chosen = result == SOLVE_NONE;
    }
    if (result == SOLVE_UNKNOWN && chooses)
      result = ask(p, &question, how) == SOLVE_NONE ? SOLVE_NONE : result;
    if (result != SOLVE_NONE)
      return (Answer){FAILURE_VALUE, result == SOLVE_UNKNOWN, .lane = i};
  }
  return (Answer){.failure = FAILURE_NONE};
}

Answer query_implies(Proof *p, Term after, Term before, Persistence how) {
  if (facts_imply(p, after, before))
    return (Answer){.failure = FAILURE_NONE};
  forget_last_query(p);
  Terms culprits =
      facts_uncovered(p, after, before, how == TRY_HARD ? FAR_DISJUNCTS : MOST_GUESSED);
  vec_each (culprit, &culprits)
    if (how != TRY_HARD && (term_is_constant(*culprit) || note_of(p, *culprit)->is_unexcused))
      return (Answer){FAILURE_POISON, .culprit = *culprit};
  Terms excuses = facts_excuses(p, before);
  vec_each (culprit, &culprits) {
    SolveResult result = ask(p, &(Question){.never = *culprit, .excuses = &excuses}, how);
    if (result != SOLVE_NONE && !term_is_constant(*culprit))
      note_of(p, *culprit)->is_unexcused = true;
    if (result != SOLVE_NONE)
      return (Answer){FAILURE_POISON, result == SOLVE_UNKNOWN, .culprit = *culprit};
  }
  return (Answer){.failure = FAILURE_NONE};
}

Answer query_refines(Proof *p, const Lane *before, const Lane *after, uint32_t count,
                     Persistence how) {
  Answer answer = query_bits(p, before, after, count, how);
  for (uint32_t i = 0; i < count && !answer.failure; i++) {
    answer = query_implies(p, after[i].poison, before[i].poison, how);
    answer.lane = i;
  }
  return answer;
}

bool query_witness(Proof *p, Term term, Int *value) {
  Query *q = p->last_query;
  if (!q || q->visit != p->visit || !q->goal.width || !bears_on(q, term, 2))
    return false;
  if (!q->model)
    q->model = solver_satisfy(&q->d, q->goal, SOLVER_QUICK).model;
  if (q->model)
    *value = model_value(&q->d, q->model, copy_of(q, term));
  return q->model;
}
