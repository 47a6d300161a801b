#include "tablegen/export/instances.h"

#include "fuzz/generate/guards.h"
#include "language/builtin.h"
#include "mir/opcode_types.h"

// The first tries are plain, and later ones ever more random.
enum { TRIES = 1500, PLAIN_TRIES = 12, TRIES_PER_TYPING = 4, LEGAL_TRIES = TRIES / 2 };
enum { MOST_TYPINGS = 1000, MOST_TYPING_STEPS = 50000, UNUSUAL_COST = 100 };
enum { SMALL_LEAST = 2, SMALL_COUNT = 6, MOST_DISTURBED = 20 };

typedef struct Ranked {
  const Type *types;
  uint32_t cost, number;
} Ranked;

typedef struct Hunt {
  Picker picker;
  const Goal *goal;
  const Setting *setting;
  Arena arena, scratch;
  Random random;
  Pattern pattern;
  VEC(Type) candidates;
  VEC(Ranked) typings;
  Opcodes named; // in the guards that ask about a register
  bool asks_registers, asks_flags;
  uint32_t try, exchanged;
  Draft draft;
} Hunt;

// ---- What a form asks ----

static bool asks(const Expr *expr, bool (*test)(const Expr *)) {
  bool found = test(expr);
  for (uint32_t i = 0; i < expr->argument_count && !found; i++)
    found = asks(expr->arguments[i], test);
  return found;
}

static bool guards_ask(const Form *form, bool (*test)(const Expr *)) {
  return vec_any(clause, &form->clauses, asks(clause->expr, test));
}

static bool is_about_register(const Expr *expr) {
  return expr->op == EXPR_CALL && *expr->builtin->parameters == 'v';
}
static bool is_about_uses(const Expr *expr) {
  return expr->op == EXPR_CALL && str_is_among(builtin_name(expr->builtin), "uses one_user");
}
static bool is_about_flags(const Expr *expr) { return expr->op == EXPR_FLAGS; }
static bool is_about_target(const Expr *expr) {
  return expr->op == EXPR_CALL && expr->builtin->contract != CONTRACT_PURE &&
         !is_about_register(expr);
}

static void note_opcodes(void *context, const Expr *expr) {
  Hunt *hunt = context;
  for (uint32_t i = 0; is_about_register(expr) && i < expr->argument_count; i++) {
    const Expr *argument = expr->arguments[i];
    if (argument->op == EXPR_LITERAL && argument->kind == KIND_OPCODE &&
        vec_any(known, &hunt->setting->material->vocabulary.all, *known == argument->opcode))
      vec_push(&hunt->arena, &hunt->named, argument->opcode);
  }
}

bool goal_asks_target(const Goal *goal) {
  return goal->form->rule->target || guards_ask(goal->sought, is_about_target);
}

// ---- Types ----

static void list_candidates(Hunt *hunt) {
  static const uint8_t SCALARS[] = {32, 64, 1, 16, 8, 128};
  static const uint8_t VECTORS[][2] = {{4, 32}, {2, 64}, {4, 1}, {2, 1}, {4, 16},
                                       {2, 32}, {8, 16}, {8, 8}, {8, 1}, {4, 64}};
  const Material *material = hunt->setting->material;
  Type pointer = type_pointer(0, target_pointer_bits(material->target, 0));
  hunt->candidates.count = 0;
  for (int part = 0; part < 2; part++) {
    bool takes_vectors = part != hunt->goal->wants_vectors;
    for (size_t i = 0; i < (takes_vectors ? COUNT_OF(VECTORS) : COUNT_OF(SCALARS)); i++)
      vec_push(&hunt->arena, &hunt->candidates,
               takes_vectors
                   ? type_vector(VECTORS[i][0], type_scalar(VECTORS[i][1]))
                   : type_scalar(SCALARS[i ^ (i < 2 && material->pass->answers.after_legalizer)]));
    vec_push(&hunt->arena, &hunt->candidates, type_vector(takes_vectors ? 2 : 1, pointer));
  }
}

static bool take_typing(void *context, const Type *typing, uint64_t answers) {
  (void)answers;
  Hunt *hunt = context;
  const Pattern *pattern = &hunt->pattern;
  uint32_t cost = 0;
  bool has_vectors = false;
  for (uint32_t i = 0; i < pattern->class_count; i++) {
    has_vectors |= type_is_vector(typing[i]);
    vec_each (candidate, &hunt->candidates)
      cost += type_equal(*candidate, typing[i]) ? candidate - hunt->candidates.items : 0;
  }
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    Type types[OPCODE_MAX_TYPES];
    pattern_line_types(pattern, typing, line, types);
    if (!hunt->setting->alone->answers.after_legalizer && pattern->opcodes[line] != OP_COPY &&
        !opcode_accepts_types(pattern->opcodes[line], types, TYPES_USUAL, NULL))
      cost += UNUSUAL_COST;
  }
  if (has_vectors || !hunt->goal->wants_vectors)
    vec_push(&hunt->arena, &hunt->typings,
             (Ranked){arena_copy(&hunt->arena, typing, pattern->class_count * sizeof *typing), cost,
                      hunt->typings.count});
  return hunt->typings.count < MOST_TYPINGS;
}

static int by_cost(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  return a->cost != b->cost ? (int)(a->cost - b->cost) : (int)(a->number - b->number);
}

static bool list_typings(Hunt *hunt, uint32_t expansion) {
  const Material *material = hunt->setting->material;
  hunt->typings.count = 0;
  if (!pattern_init(&hunt->pattern, hunt->goal->sought, expansion, material->target))
    return false;
  for (uint32_t i = 0; i < hunt->pattern.class_count; i++) // LLVM 22 has no i32
    hunt->pattern.given[i] = type_erased(hunt->pattern.given[i]);
  hunt->pattern.lane_index_bits = material->vocabulary.lane_index_bits;
  pattern_visit_expressions(&hunt->pattern, note_opcodes, hunt);
  list_candidates(hunt);
  pattern_search(&hunt->pattern, &(TypeSearch){hunt->candidates.items, hunt->candidates.count, NULL,
                                               take_typing, hunt, MOST_TYPING_STEPS});
  vec_sort(&hunt->typings, by_cost);
  return hunt->typings.count;
}

// ---- Picking ----

enum { SELDOM = 1, EVENLY, OFTEN, ALWAYS };

static bool varies(Hunt *hunt, uint32_t how) {
  return hunt->try >= PLAIN_TRIES && random_below(&hunt->random, ALWAYS) < how;
}

static Reg pick_input(Picker *picker, Type type) {
  static const Opcode SHAPERS[] = {G_AND, G_AND, G_OR, G_LSHR, G_SHL, G_ASHR};
  Hunt *hunt = (Hunt *)picker;
  Draft *draft = &hunt->draft;
  if (!hunt->asks_registers || !varies(hunt, EVENLY))
    return function_new_vreg(draft->function, type);
  const OpcodeInfo *first = pattern_line_info(&hunt->pattern, 0);
  bool is_float =
      first->type_count && first->types[first->type_count - 1].elements == ELEMENT_FLOAT;
  const Instr *named =
      hunt->named.count && draft_one_in(draft, 3)
          ? grow_instr(draft, draft_item(draft, &hunt->named), (Type[OPCODE_MAX_TYPES]){type}, 0)
          : NULL;
  if (named && type_equal(instr_type(named, 0), type))
    return instr_reg(named, 0);
  if (type_has_pointers(type) || draft_one_in(draft, 6))
    return grow_value(draft, type, is_float, 1);
  if (draft_one_in(draft, 6))
    return grow_constant(draft, type, is_float);
  Reg uses[] = {function_new_vreg(draft->function, type), REG_NONE};
  if (draft_one_in(draft, 4))
    return grow_partly_known(draft, *uses);
  if (draft_one_in(draft, 8))
    return draft_emit(draft, G_FREEZE, type, uses, 1);
  if (draft_one_in(draft, 8)) { // a power of two
    Reg one = grow_integer(draft, type, int_from_u64(&draft->function->arena, type.bits, 1));
    return draft_emit(draft, G_SHL, type, (Reg[]){one, *uses}, 2);
  }
  Opcode opcode = draft_among(draft, SHAPERS);
  Int mask = pick_integer(draft, type.bits);
  if (int_is_zero(mask) || int_is_all_ones(mask))
    mask = int_low_bits(&draft->function->arena, type.bits, 1 + draft_below(draft, type.bits));
  uses[1] = grow_integer(draft, type,
                         opcode >= G_SHL ? int_from_u64(&draft->function->arena, type.bits,
                                                        draft_below(draft, type.bits))
                                         : mask);
  return draft_emit(draft, opcode, type, uses, 2);
}

static Term pick_constant(Picker *picker, uint32_t width, FloatFormat format) {
  Hunt *hunt = (Hunt *)picker;
  Draft *draft = &hunt->draft;
  if (varies(hunt, OFTEN))
    return term_from_int(format ? pick_float(draft, format) : pick_integer(draft, width));
  uint32_t small = SMALL_LEAST + draft_below(draft, SMALL_COUNT);
  Arena *arena = &draft->function->arena;
  return term_from_int(format ? float_from_double(arena, format, small)
                              : int_from_u64(arena, width, small));
}

static Term pick_number(Picker *picker, Range range) {
  int64_t value = pick_between(&((Hunt *)picker)->draft, range.least, range.most);
  return datum_number(value - value % range.step).term;
}

static Term pick_some_flags(Picker *picker, Flags allowed) {
  Hunt *hunt = (Hunt *)picker;
  allowed &= (FLAGS_POISON | FLAGS_FAST_MATH) & ~FLAG_NONNULL; // which LLVM 22 lacks
  if (hunt->asks_flags && varies(hunt, EVENLY))
    return flags_term(allowed & (Flags)random_next(&hunt->random));
  return flags_term(hunt->goal->wants_flags ? allowed : 0);
}

// It is asked for each `either` line in turn.
static bool pick_order(Picker *picker, Opcode opcode) {
  (void)opcode;
  Hunt *hunt = (Hunt *)picker;
  uint32_t line = hunt->exchanged;
  while (!hunt->pattern.form->lines.items[line].either)
    line++;
  hunt->exchanged = line + 1;
  return hunt->goal->exchanged >> line & 1;
}

static bool never_loosens(Picker *picker) { return !picker; }

static void add_use(Hunt *hunt, const Instr *instr, uint32_t result) {
  Function *function = hunt->draft.function;
  add_result_value(&hunt->setting->material->interface, block_return(function->last),
                   instr_reg(instr, result));
}

// Gives the root, or NULL.
static Instr *draft_function(Hunt *hunt) {
  const Goal *goal = hunt->goal;
  Draft *draft = &hunt->draft;
  Bindings bindings;
  Domain domain = {.arena = &hunt->scratch};
  Evaluation evaluation = {.domain = &domain, .bindings = &bindings};
  Instance instance;
  uint32_t reach = MIN(hunt->typings.count, 1 + hunt->try % LEGAL_TRIES / TRIES_PER_TYPING);
  hunt->exchanged = 0;
  pick_style(draft);
  if (!instance_build(&instance, &hunt->pattern,
                      hunt->typings.items[draft_below(draft, 1 + draft_below(draft, reach))].types,
                      draft->block, &hunt->picker, &evaluation))
    return NULL;
  if (varies(hunt, EVENLY))
    meet_guards(draft, &instance, &evaluation);
  // A guard on legality may be met only by code that the legalizer would not leave.
  Material material = *hunt->setting->material;
  Pass lenient = *material.pass;
  lenient.answers.after_legalizer &= hunt->try < LEGAL_TRIES;
  material.pass = &lenient;
  if (!draft_finish(draft, &material) || !instance_root(&instance)->block)
    return NULL;
  draft->function->module = &hunt->setting->material->program.module; // not the copy's
  vec_each (built, &instance.built) // it drops those of a G_SELECT that may hold integers
    built->instr->flags = (Flags)built->flags.word;
  draft->function->legalized = hunt->setting->alone->answers.after_legalizer;
  uint32_t line = goal->shared_line;
  if (line == NO_VARIABLE && guards_ask(goal->sought, is_about_uses) && varies(hunt, SELDOM))
    line = draft_below(draft, goal->form->lines.count);
  if (line != NO_VARIABLE && bindings.instrs[line]->block)
    add_use(hunt, bindings.instrs[line],
            goal->form->lines.items[line].anchor % goal->form->lines.items[line].def_count);
  return instance_root(&instance);
}

// ---- Searching ----

// It prefers a function that the other rules leave alone.
static Function *hunt_at_typings(Hunt *hunt) {
  const Material *material = hunt->setting->material;
  Function *found = NULL;
  uint32_t disturbed = 0;
  for (hunt->try = 0; hunt->try < TRIES && disturbed < MOST_DISTURBED; hunt->try++) {
    arena_clear(&hunt->scratch);
    Function *function = function_new(material->target, STR("f"));
    hunt->draft = (Draft){&material->vocabulary, &hunt->random, &hunt->scratch, function,
                          .block = function_new_block(function, NULL)};
    Instr *root = draft_function(hunt);
    if (root && meets_goal(hunt->goal, hunt->setting, root)) {
      disturbed = is_undisturbed(hunt->goal, hunt->setting, function) ? UINT32_MAX : disturbed + 1;
      if (!found || disturbed == UINT32_MAX)
        SWAP(found, function);
    }
    function_free(function);
  }
  return found;
}

Function *find_instance(const Goal *goal, const Setting *setting) {
  Hunt hunt = {
      {pick_input, pick_constant, pick_number, pick_some_flags, pick_order, never_loosens, NULL},
      goal,
      setting,
      .asks_registers = guards_ask(goal->sought, is_about_register),
      .asks_flags = guards_ask(goal->sought, is_about_flags)};
  // A goal that is not about one row takes the first that will do.
  uint32_t end = goal->expansion ? goal->expansion + 1
                                 : MIN(form_expansion_count(goal->form), (uint32_t)RULE_MAX_ROWS);
  Function *found = NULL;
  for (uint32_t expansion = goal->expansion; expansion < end && !found; expansion++)
    found = list_typings(&hunt, expansion) ? hunt_at_typings(&hunt) : NULL;
  arena_free(&hunt.arena);
  arena_free(&hunt.scratch);
  return found;
}
