// The CFG edits and dominators, on random functions. An edit must leave a function valid, a refused
// one must change nothing, and all but the removal of an edge must keep what the function computes.
#include "base/random.h"
#include "mir/cfg.h"
#include "mir/dominators.h"
#include "mirparse/printer.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"
#include "verifier/verifier.h"

enum { FUNCTIONS = 1000, EDITS = 12, MOST_BLOCKS = 9, MOST_STEPS = 60, NONE = -1 };

// ---- Random functions ----

// The same program in generic and in selected AArch64 code.
typedef struct Spelling {
  const char *kind, *phi, *add, *jump, *branch;
} Spelling;

static const Spelling SPELLINGS[] = {{"_(s64)", "G_PHI", "G_ADD", "G_BR", "G_BRCOND"},
                                     {"gpr64", "PHI", "ADDXrr", "B", "CBZX"}};

// Each member is a block's number, or NONE.
typedef struct Shape {
  int asm_target, landing_pad, taken, jump, table[2];
  bool falls, is_pad;
} Shape;

typedef struct Plan {
  Shape shapes[MOST_BLOCKS];
  int count;
  const Spelling *spelling;
} Plan;

static int pick_block(Random *random, const Plan *plan, bool is_pad) {
  int number = 1 + (int)random_below(random, (uint32_t)plan->count - 1);
  return plan->shapes[number].is_pad == is_pad ? number : NONE;
}

static void plan_block(Random *random, Plan *plan, int number) {
  Shape *shape = &plan->shapes[number];
  *shape = (Shape){NONE, NONE, NONE, NONE, {NONE, NONE}, .is_pad = shape->is_pad};
  if (random_one_in(random, 3))
    shape->asm_target = pick_block(random, plan, false);
  else
    shape->landing_pad = pick_block(random, plan, true);
  int first = pick_block(random, plan, false), second = pick_block(random, plan, false);
  if (plan->spelling == SPELLINGS && first != NONE && second != NONE && random_one_in(random, 5)) {
    shape->table[0] = first;
    shape->table[1] = second;
    return;
  }
  shape->falls =
      number + 1 < plan->count && !plan->shapes[number + 1].is_pad && random_one_in(random, 2);
  shape->jump = shape->falls ? NONE : first;
  if ((shape->falls || shape->jump != NONE) && random_one_in(random, 2))
    shape->taken = second;
}

static Plan random_plan(Random *random) {
  Plan plan = {.count = 2 + (int)random_below(random, MOST_BLOCKS - 1),
               .spelling = &SPELLINGS[random_below(random, COUNT_OF(SPELLINGS))]};
  for (int i = 1; i < plan.count; i++)
    plan.shapes[i].is_pad = random_one_in(random, 6);
  for (int i = 0; i < plan.count; i++)
    plan_block(random, &plan, i);
  return plan;
}

static bool has_edge(const Plan *plan, int from, int to) {
  const Shape *shape = &plan->shapes[from];
  return shape->asm_target == to || shape->landing_pad == to || shape->taken == to ||
         shape->jump == to || shape->table[0] == to || shape->table[1] == to ||
         (shape->falls && to == from + 1);
}

static void write_block_head(Buf *out, const Plan *plan, int number) {
  bool is_asm_target = false, is_entered = false;
  for (int from = 0; from < plan->count; from++) {
    is_asm_target |= plan->shapes[from].asm_target == number;
    is_entered |= has_edge(plan, from, number);
  }
  buf_format(out, "  bb.%d%s:\n", number,
             plan->shapes[number].is_pad ? " (landing-pad)"
             : is_asm_target             ? " (inlineasm-br-indirect-target)"
                                         : "");
  buf_text(out, number ? "    successors:" : "    liveins: $x0\n    successors:");
  for (int to = 0, listed = 0; to < plan->count; to++)
    if (has_edge(plan, number, to))
      buf_format(out, "%s %%bb.%d", listed++ ? "," : "", to);
  buf_char(out, '\n');
  buf_format(out, "    %%in%d:%s = %s", number, plan->spelling->kind,
             is_entered ? plan->spelling->phi
             : number   ? "IMPLICIT_DEF"
                        : "COPY $x0");
  const char *separator = " ";
  for (int from = 0; from < plan->count; from++) {
    const Shape *shape = &plan->shapes[from];
    bool leaves_early = shape->asm_target == number || shape->landing_pad == number;
    if (!has_edge(plan, from, number))
      continue;
    buf_format(out, "%s%%%s%d, %%bb.%d", separator, leaves_early ? "early" : "late", from, from);
    separator = ", ";
  }
  buf_char(out, '\n');
}

static void write_block(Buf *out, const Plan *plan, int n) {
  const Shape *shape = &plan->shapes[n];
  const Spelling *words = plan->spelling;
  write_block_head(out, plan, n);
  buf_format(out, "    %%early%d:%s = %s %%in%d, %%in%d\n", n, words->kind, words->add, n, n);
  if (shape->asm_target != NONE)
    buf_format(out, "    INLINEASM_BR &\"\", 1, 13, %%bb.%d\n", shape->asm_target);
  if (shape->landing_pad != NONE)
    buf_text(out, "    ADJCALLSTACKDOWN 16, 0, implicit-def $sp, implicit $sp\n"
                  "    BL &g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp\n"
                  "    ADJCALLSTACKUP 16, 0, implicit-def $sp, implicit $sp\n");
  buf_format(out, "    $nzcv = IMPLICIT_DEF\n    %%late%d:%s = %s %%early%d, %%in%d\n", n,
             words->kind, words->add, n, n);
  buf_text(out, "    KILL implicit $nzcv\n");
  if (shape->table[0] != NONE)
    buf_format(out,
               "    %%table%d:_(p0) = G_JUMP_TABLE %%jump-table.%d\n"
               "    G_BRJT %%table%d, %%jump-table.%d, %%late%d\n",
               n, n, n, n, n);
  if (shape->taken != NONE)
    buf_format(out, "    %s %%late%d, %%bb.%d\n", words->branch, n, shape->taken);
  if (shape->jump != NONE)
    buf_format(out, "    %s %%bb.%d\n", words->jump, shape->jump);
  else if (!shape->falls && shape->table[0] == NONE)
    buf_text(out, "    RET_ReallyLR\n");
}

static void write_function(Buf *out, const Plan *plan) {
  buf_text(out, "---\nname: f\ntracksRegLiveness: true\njumpTable:\n  kind: inline\n  entries:\n");
  for (int i = 0; i < plan->count; i++) {
    const int *table = plan->shapes[i].table;
    if (table[0] == NONE)
      buf_format(out, "    - { id: %d }\n", i);
    else
      buf_format(out, "    - { id: %d, blocks: ['%%bb.%d', '%%bb.%d'] }\n", i, table[0], table[1]);
  }
  buf_text(out, "body: |\n");
  for (int i = 0; i < plan->count; i++)
    write_block(out, plan, i);
}

// ---- What a function computes ----

typedef struct Run {
  uint64_t *values; // by register index
  uint64_t trace;   // a hash of every sum so far, which also decides each branch
  unsigned steps;
} Run;

static uint64_t *value_at(Run *run, const Instr *instr, uint32_t index) {
  return &run->values[reg_virtual_index(instr_reg(instr, index))];
}

// Only the last call of a block can unwind.
static const Block *unwinds_to(const Instr *call) {
  for (const Instr *later = call->next; later; later = later->next)
    if (instr_has_property(later, DESC_CALL))
      return NULL;
  vec_each (edge, &call->block->successors)
    if (edge->block->is_landing_pad)
      return edge->block;
  return NULL;
}

// The block that the instruction goes to, or NULL.
static const Block *run_instr(Run *run, const Instr *instr, const Block *from) {
  const Function *function = instr->block->function;
  if (instr_is_phi(instr)) {
    for (uint32_t i = 1; i < instr->operand_count; i += 2)
      if (instr->operands[i + 1].block == from)
        *value_at(run, instr, 0) = *value_at(run, instr, i);
  } else if (instr->opcode == OP_COPY && operand_is_vreg(&instr->operands[1])) {
    *value_at(run, instr, 0) = *value_at(run, instr, 1);
  } else if (instr->operand_count == 3 && operand_is_vreg(&instr->operands[1])) {
    uint64_t sum = hash_combine(*value_at(run, instr, 1), *value_at(run, instr, 2) * 3 + instr->id);
    run->trace = hash_combine(run->trace, *value_at(run, instr, 0) = sum);
    run->steps++;
  } else if (instr->opcode == G_BRJT) {
    return function->jump_tables.items[instr->operands[1].index].items[run->trace % 2];
  } else if (instr_has_property(instr, DESC_BARRIER) || run->trace % 3 == 0) {
    return instr_has_property(instr, DESC_CALL) ? unwinds_to(instr) : instr_block_operand(instr);
  }
  return NULL;
}

// The trace of a run that leaves a block which has no way out.
enum { UNDEFINED = 0 };

static uint64_t trace_of(Arena *arena, const Function *function, uint64_t seed) {
  Run run = {arena_array(arena, uint64_t, function->vregs.count), seed, 0};
  for (const Block *block = function->first, *from = NULL; block;) {
    const Block *next = NULL;
    for (const Instr *instr = block->first; instr && !next; instr = instr->next) {
      if (run.steps == MOST_STEPS || instr_has_property(instr, DESC_RETURN))
        return run.trace;
      next = run_instr(&run, instr, from);
    }
    from = block;
    bool falls =
        block->next && !block->next->is_landing_pad && block_has_successor(block, block->next);
    block = next ? next : falls ? block->next : NULL;
  }
  return UNDEFINED;
}

// ---- The properties ----

typedef enum Edit { SPLIT, REMOVE_EDGE, MERGE, REMOVE_UNREACHABLE, EDIT_COUNT } Edit;

static Block *random_block(Random *random, const Function *function) {
  Block *chosen = NULL;
  uint32_t seen = 0;
  each_block (block, function)
    chosen = random_one_in(random, ++seen) ? block : chosen;
  return chosen;
}

static bool try_edit(Random *random, Function *function, Edit edit) {
  Block *block = random_block(random, function);
  Instr *position = NULL;
  uint32_t seen = 1, count = block->successors.count;
  switch (edit) {
  case SPLIT:
    each_instr (instr, block)
      position = random_one_in(random, ++seen) ? instr : position;
    return cfg_split_block(block, position);
  case REMOVE_EDGE:
    return count &&
           cfg_remove_edge(block, block->successors.items[random_below(random, count)].block);
  case MERGE: return cfg_merge_blocks(block);
  default: return cfg_remove_unreachable(function);
  }
}

static const char *text_of(Arena *arena, const Function *function) {
  Buf text = {0};
  mir_print_function(&text, function, &(PrintOptions){0});
  return buf_finish(&text, arena).data;
}

static void assert_valid(Arena *arena, const Function *function, const char *before) {
  Diags diags = {0};
  if (verify_function(function, arena, &diags))
    return;
  fprintf(stderr, "%s%s", before, text_of(arena, function));
  fail_msg("%s", diags.list.items[0].message.data);
}

static void assert_edges_agree(const Function *function) {
  int64_t balance = 0;
  each_block (block, function) {
    balance += (int64_t)block->successors.count - block->predecessors.count;
    vec_each (predecessor, &block->predecessors) {
      bool is_listed = false;
      vec_each (edge, &(*predecessor)->successors)
        is_listed |= edge->block == block;
      assert_true(is_listed);
    }
  }
  assert_int_equal(balance, 0);
}

static bool check_edit(Random *random, Arena *arena, Function *function, Edit edit) {
  uint64_t seed = random_next(random), trace = trace_of(arena, function, seed);
  const char *before = text_of(arena, function);
  if (!try_edit(random, function, edit)) {
    assert_string_equal(text_of(arena, function), before);
    return false;
  }
  assert_edges_agree(function);
  assert_valid(arena, function, before);
  if (edit != REMOVE_EDGE && trace != UNDEFINED && trace_of(arena, function, seed) != trace) {
    fprintf(stderr, "%s%s", before, text_of(arena, function));
    fail_msg("edit %d changed the result", edit);
  }
  return true;
}

typedef void Property(Random *random, Arena *arena, Function *function, void *context);

static void on_random_functions(Property *property, void *context) {
  for (uint64_t seed = 0; seed < FUNCTIONS; seed++) {
    Random random = {seed};
    Plan plan = random_plan(&random);
    Buf text = {0};
    write_function(&text, &plan);
    Source source = {.name = "random.mir", .text = buf_view(&text)};
    Module module = {0};
    Diags diags = {0};
    Status status = mir_read(&module, &source, &(ReadOptions){0}, &diags);
    diags_flush(&diags, stderr);
    assert_int_equal(status, STATUS_OK);
    Arena arena = {0};
    assert_valid(&arena, module.functions.items[0], "");
    property(&random, &arena, module.functions.items[0], context);
    arena_free(&arena);
    module_free(&module);
    buf_free(&text);
  }
}

static void edit_repeatedly(Random *random, Arena *arena, Function *function, void *context) {
  unsigned *done = context;
  for (int i = 0; i < EDITS; i++) {
    Edit edit = random_below(random, EDIT_COUNT);
    done[edit] += check_edit(random, arena, function, edit);
  }
}

TEST(edits_keep_functions_valid_and_right) {
  unsigned done[EDIT_COUNT] = {0};
  on_random_functions(edit_repeatedly, done);
  for (Edit edit = 0; edit < EDIT_COUNT; edit++)
    assert_true(done[edit] > FUNCTIONS / 5);
}

static void mark_reached(const Block *block, const Block *avoided, bool *reached) {
  if (block == avoided || reached[block->number])
    return;
  reached[block->number] = true;
  vec_each (edge, &block->successors)
    mark_reached(edge->block, avoided, reached);
}

static void compare_dominators(Random *random __attribute__((unused)), Arena *arena,
                               Function *function, void *context __attribute__((unused))) {
  Dominators tree = dominators_build(arena, function);
  each_block (above, function) {
    bool reached[MOST_BLOCKS] = {0};
    mark_reached(function->first, above, reached);
    each_block (below, function)
      assert_int_equal(block_dominates(&tree, above, below), !reached[below->number]);
  }
}

TEST(a_block_dominates_those_that_cannot_be_reached_without_it) {
  on_random_functions(compare_dominators, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(edits_keep_functions_valid_and_right),
      cmocka_unit_test(a_block_dominates_those_that_cannot_be_reached_without_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
