// Z3 runs in a coprocess, since it overruns its own limits of time and memory, and may crash. A
// query is sent as the bytes of its Z3Query and the nodes of its goal, which keep their ids.
#include "base/clock.h"
#include "semantics/smt/z3.h"

#include <errno.h>
#include <pthread.h>

enum { MOST_SECONDS_TO_LOAD = 10 };

typedef struct Request {
  Z3Query query;
  bool is_first;       // forget the questions before it
  uint32_t node_count; // of the whole graph
} Request;

// ---- Bytes ----

static void put_bytes(Buf *out, const void *data, size_t size) { buf_str(out, (Str){data, size}); }
#define put(out, value) put_bytes(out, &(value), sizeof(value))

static void take_bytes(Str *in, void *data, size_t size) {
  memcpy(data, in->data, size);
  *in = str_drop(*in, size);
}
#define take(in, place) take_bytes(in, &(place), sizeof(place))

static size_t limb_bytes(Term wide) {
  return (wide.width + INT_WORD_BITS - 1) / INT_WORD_BITS * sizeof *wide.limbs;
}

// These two follow a term's own bytes with what it points to.
static void put_referent(Buf *out, Term term) {
  if (term.kind == TERM_WIDE)
    put_bytes(out, term.limbs, limb_bytes(term));
  else if (term.kind == TERM_SYMBOLIC)
    put(out, term.node->id);
}

static void take_referent(Str *in, Arena *arena, const Map *nodes, Term *term) {
  if (term->kind == TERM_WIDE) {
    uint64_t *limbs = arena_alloc(arena, limb_bytes(*term));
    take_bytes(in, limbs, limb_bytes(*term));
    term->limbs = limbs;
  } else if (term->kind == TERM_SYMBOLIC) {
    uint32_t id;
    take(in, id);
    term->node = map_find_number(nodes, id)->pointer;
  }
}

// ---- Questions ----

static Term put_node(Rewriter *rewriter, Term term, const Node *node) {
  put(rewriter->context, *node);
  for (unsigned i = 0; i < node->operand_count; i++)
    put_referent(rewriter->context, node->operands[i]);
  return term;
}

static void put_request(Buf *out, Domain *d, const Request *request) {
  put(out, *request);
  Arena arena = {0};
  Domain walking = {.arena = &arena, .graph = d->graph};
  graph_rewrite(
      &(Rewriter){.d = &walking, .holding = HOLDS_VARIABLE, .replace = put_node, .context = out},
      request->query.goal);
  arena_free(&arena);
}

// The last node is the goal.
static Request take_request(Str in, Domain *d) {
  Request request;
  take(&in, request);
  Map nodes = {0};
  for (Node node; in.size;) {
    take(&in, node);
    for (unsigned i = 0; i < node.operand_count; i++)
      take_referent(&in, d->arena, &nodes, &node.operands[i]);
    graph_of(d)->node_count = node.id;
    Term made =
        node.op == TERM_VARIABLE ? graph_variable(d, node.width, node.holds) : graph_node(d, &node);
    made.node->detail = node.detail;
    map_slot_number(d->arena, &nodes, node.id)->pointer = made.node;
    request.query.goal = made;
  }
  graph_of(d)->node_count = request.node_count;
  return request;
}

// ---- Answers ----

Str application_key(Arena *arena, const Node *application, Term argument) {
  return str_format(arena, "%llx %u %u %s", (unsigned long long)application->detail,
                    application->width, argument.width, int_to_hex(arena, term_int(argument)));
}

static void put_solution(Buf *out, Solution solution, const Assignments *assignments) {
  put(out, solution);
  if (solution.result == SOLVE_UNKNOWN) {
    buf_text(out, solution.reason);
    return;
  }
  vec_each (assignment, assignments) {
    put(out, *assignment);
    put_referent(out, assignment->argument);
    put_referent(out, assignment->value);
  }
}

// A reason outlives the domain. There are only a few.
static const char *keep_reason(Str reason) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static Arena arena;
  static Map kept;
  pthread_mutex_lock(&lock);
  if (!map_find(&kept, reason)) {
    Str copy = str_copy(&arena, reason);
    map_slot(&arena, &kept, copy)->constant = copy.data;
  }
  const char *text = map_find(&kept, reason)->constant;
  pthread_mutex_unlock(&lock);
  return text;
}

static Solution take_solution(Str in, Arena *arena) {
  Solution solution;
  take(&in, solution);
  solution.reason = solution.result == SOLVE_UNKNOWN ? keep_reason(in) : NULL;
  Model *model = solution.model = solution.result == SOLVE_FOUND ? arena_new(arena, Model) : NULL;
  for (Assignment assignment; model && in.size;) {
    take(&in, assignment);
    take_referent(&in, arena, NULL, &assignment.argument);
    take_referent(&in, arena, NULL, &assignment.value);
    const Node *leaf = &assignment.leaf;
    MapValue *slot = leaf->op == TERM_VARIABLE
                         ? map_slot_number(arena, &model->variables, leaf->id)
                         : map_slot(arena, &model->applications,
                                    application_key(arena, leaf, assignment.argument));
    slot->pointer = arena_copy(arena, &assignment.value, sizeof assignment.value);
  }
  return solution;
}

// ---- In the coprocess ----

static void answer(Str bytes, Buf *reply) {
  static Z3Context context;
  static Arena arena;
  arena_clear(&arena);
  Domain d = {.arena = &arena, .mode = CHOOSE_SYMBOLIC};
  Assignments assignments = {0};
  if (!bytes.size) {
    put_solution(reply, z3_load(&context, &arena), &assignments);
    return;
  }
  Request request = take_request(bytes, &d);
  if (request.is_first)
    z3_forget(&context);
  put_solution(reply, z3_solve(&context, &d, request.query, &assignments), &assignments);
}

// Any program that can ask is thereby able to answer.
__attribute__((constructor)) static void serve(void) { coprocess_serve_if_asked(answer); }

// ---- In the caller ----

static Solution ask(Z3 *z3, Arena *arena, Str request, double seconds) {
  static const char *const reasons[] = {[COPROCESS_OUT_OF_TIME] = SOLVER_OUT_OF_TIME,
                                        [COPROCESS_OUT_OF_MEMORY] = "the solver ran out of memory",
                                        [COPROCESS_FAILED] = "the solver crashed"};
  if (!z3->process && !(z3->process = coprocess_take())) {
    Str reason = str_format(arena, "cannot start a process for Z3: %s", strerror(errno));
    return (Solution){SOLVE_UNKNOWN, .reason = keep_reason(reason), .solver_missing = true};
  }
  Buf reply = {0};
  CoprocessOutcome outcome = coprocess_ask(&z3->process, request, seconds, &reply);
  Solution solution = outcome == COPROCESS_ANSWERED
                          ? take_solution(buf_view(&reply), arena)
                          : (Solution){SOLVE_UNKNOWN, .reason = reasons[outcome]};
  buf_free(&reply);
  return solution;
}

const char *solver_load_fault(void) {
  Z3 z3 = {0};
  Arena arena = {0};
  const char *reason = ask(&z3, &arena, STR(""), MOST_SECONDS_TO_LOAD).reason;
  arena_free(&arena);
  z3_close(&z3);
  return reason;
}

Solution z3_check(Z3 *z3, Domain *d, Z3Query query) {
  if (term_is_constant(query.goal))
    return (Solution){.result = query.goal.word ? SOLVE_FOUND : SOLVE_NONE,
                      .model = arena_new(d->arena, Model)};
  double seconds = query.deadline - clock_cpu_seconds();
  if (seconds <= 0)
    return (Solution){SOLVE_UNKNOWN, .reason = SOLVER_OUT_OF_TIME};
  Buf request = {0};
  put_request(&request, d, &(Request){query, !z3->process, graph_of(d)->node_count});
  Solution solution = ask(z3, d->arena, buf_view(&request), seconds);
  buf_free(&request);
  return solution;
}

void z3_close(Z3 *z3) {
  if (z3->process)
    coprocess_give_back(z3->process);
  z3->process = NULL;
}
