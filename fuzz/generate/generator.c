// Chooses what goes into each function, using feedback on which rules earlier ones fired.
#include "fuzz/generate/generator.h"

#include "fuzz/handling.h"

enum {
  SAMPLES_PER_SHAPE = 12,
  TOURNAMENT = 3,
  CALL_ODDS = 24,
  ODD_TYPE_ODDS = 16,
  TRIES_WORTH_A_FIRING = 8, // so that a shape that cannot fire does not take all the time
};

// What a stream has learnt of a shape.
typedef struct Record {
  uint32_t tries, firings, sample_count;
  Function *samples[SAMPLES_PER_SHAPE]; // open, with the root last
} Record;

struct Generator {
  const Material *material;
  Random random;
  Arena arena, scratch;
  Record *records;   // by shape
  uint64_t *firings; // by rule
  Map seen;          // kinds of firing
  const Function *latest;
  Observer observer;
  const Match *match; // of the rule that is firing, if it has a form
};

// ---- Drafting ----

static Draft new_draft(Generator *generator, Function *function) {
  if (!function) {
    function = function_new(generator->material->target, STR("f"));
    function_new_block(function, NULL);
  }
  return (Draft){&generator->material->vocabulary,
                 &generator->random,
                 &generator->scratch,
                 function,
                 .block = function->first,
                 .is_translated = aim_is_pipeline(generator->material->aim)};
}

// Of a few at random, the one that has been seen least for its weight.
static uint32_t pick_shape(Generator *generator, Draft *draft) {
  const Material *material = generator->material;
  bool is_own = material->own_tickets.count && draft_one_in(draft, 2);
  const Tickets *tickets = is_own ? &material->own_tickets : &material->tickets;
  uint32_t best = 0, least = UINT32_MAX;
  for (uint32_t i = 0; i < TOURNAMENT; i++) {
    uint32_t shape = draft_item(draft, tickets);
    const Record *record = &generator->records[shape];
    uint32_t score = (record->firings + record->tries / TRIES_WORTH_A_FIRING) /
                     material->shapes.items[shape].weight;
    if (score < least) {
      least = score;
      best = shape;
    }
    if (draft_one_in(draft, 2))
      break;
  }
  return best;
}

static bool add_shape_piece(Generator *generator, Draft *draft) {
  uint32_t number = pick_shape(generator, draft);
  const Shape *shape = &generator->material->shapes.items[number];
  Record *record = &generator->records[number];
  record->tries++;
  if (record->sample_count && draft_one_in(draft, shape->form ? 3 : 2))
    return draft_slice(
        draft, record->samples[draft_below(draft, record->sample_count)]->first->last, true);
  if (shape->form && shape->form->access_line == NO_VARIABLE) // an address cannot be just any value
    return draft_instance(draft, shape->form);
  Type types[OPCODE_MAX_TYPES] = {0};
  Opcode root = draft_item(draft, &shape->rule->roots);
  return !opcode_is_target(root) && grow_instr(draft, root, types, 2);
}

static bool add_piece(Generator *generator, Draft *draft) {
  const Material *material = generator->material;
  if (material->corpus_roots.count && draft_one_in(draft, 3))
    return draft_slice(draft, draft_item(draft, &material->corpus_roots), true);
  if (material->shapes.count && draft_below(draft, 16) < (material->aim == AIM_RULES ? 15U : 5U))
    return add_shape_piece(generator, draft);
  Type types[OPCODE_MAX_TYPES] = {0};
  return grow_instr(draft, pick_opcode(draft), types, material->aim == AIM_RULES ? 3 : 2);
}

// An oversized shift is poison, which hides other bugs, so only a few are kept.
static void tame_shifts(Draft *draft) {
  each_instr (instr, draft->block) {
    if (instr->opcode != G_SHL && instr->opcode != G_LSHR && instr->opcode != G_ASHR)
      continue;
    Instr *amount = function_def(draft->function, instr_reg(instr, 2));
    if (amount && amount->opcode == G_BUILD_VECTOR)
      amount = function_def(draft->function, instr_reg(amount, 1));
    uint32_t bits = instr_type(instr, 0).bits;
    if (amount && amount->opcode == G_CONSTANT &&
        int_limited(amount->operands[1].value, bits) == bits && !draft_one_in(draft, 4))
      amount->operands[1].value = int_from_u64(
          &draft->function->arena, amount->operands[1].value.width, draft_below(draft, bits));
  }
}

static Draft draft_from_pieces(Generator *generator) {
  Draft draft = new_draft(generator, NULL);
  for (uint32_t pieces = 2 + draft_below(&draft, 2) - draft_one_in(&draft, 2); pieces; pieces--) {
    if (!draft.block->first || draft_one_in(&draft, 2))
      pick_style(&draft);
    if (add_piece(generator, &draft) && draft_one_in(&draft, 8))
      grow_user(&draft, instr_reg(draft.block->last, 0));
  }
  tame_shifts(&draft);
  for (uint32_t changes = draft_below(&draft, 3); changes; changes--)
    draft_disturb(&draft);
  return draft;
}

// Few pieces, since a target declines a whole function for one of them.
static Draft draft_for_pipeline(Generator *generator) {
  static Disturbance *const SURROUNDINGS[] = {branch_for_operand, branch_for_operand, loop_around,
                                              load_operand,       load_operand,       add_store};
  Draft draft = new_draft(generator, NULL);
  bool wants_opcodes = generator->material->aim == AIM_OPCODES;
  pick_style(&draft);
  Type types[OPCODE_MAX_TYPES] = {0};
  bool is_grown = draft_below(&draft, 4) < (wants_opcodes ? 3U : 1U)
                      ? grow_instr(&draft, draft_item(&draft, &draft.vocabulary->all), types,
                                   draft_one_in(&draft, 4)) != NULL
                      : add_piece(generator, &draft);
  if (is_grown && draft_one_in(&draft, wants_opcodes ? 8 : 3))
    grow_user(&draft, instr_reg(draft.block->last, 0));
  tame_shifts(&draft);
  if (draft_one_in(&draft, wants_opcodes ? 8 : 3))
    draft_disturb_by(&draft, draft_among(&draft, SURROUNDINGS));
  if (draft_one_in(&draft, 4))
    draft_disturb(&draft);
  return draft;
}

// Narrow values have few enough bits to try them all.
static Draft draft_for_analysis(Generator *generator) {
  Draft draft = new_draft(generator, NULL);
  pick_style(&draft);
  for (uint32_t i = 0; i < DRAFT_WIDTHS && !draft_one_in(&draft, 4); i++)
    draft.widths[i] = 2 + draft_below(&draft, 7);
  Type types[OPCODE_MAX_TYPES] = {0};
  bool is_alone = !draft_one_in(&draft, 3);
  grow_instr(&draft, is_alone ? draft_item(&draft, &draft.vocabulary->all) : pick_opcode(&draft),
             types, is_alone ? 0 : 3);
  each_instr (instr, draft.block) {
    draft_go_before(&draft, instr);
    for (uint32_t i = instr_def_count(instr); i < instr->operand_count; i++)
      if (operand_is_vreg(&instr->operands[i]) &&
          !function_def(draft.function, instr_reg(instr, i)))
        instr_set_reg(instr, i, grow_partly_known(&draft, instr_reg(instr, i)));
  }
  tame_shifts(&draft);
  if (!is_alone)
    draft_disturb(&draft);
  return draft;
}

static Draft draft_afresh(Generator *generator) {
  Aim aim = generator->material->aim;
  return aim == AIM_RULES      ? draft_from_pieces(generator)
         : aim == AIM_ANALYSIS ? draft_for_analysis(generator)
                               : draft_for_pipeline(generator);
}

static Draft draft_from_example(Generator *generator, const Functions *examples) {
  const Function *example = examples->items[random_below(&generator->random, examples->count)];
  Draft draft = new_draft(generator, function_clone(example));
  pick_style(&draft);
  for (uint32_t changes = 1 + draft_below(&draft, 4); changes; changes--)
    draft_disturb(&draft);
  return draft;
}

Function *generator_next(Generator *generator) {
  const Material *material = generator->material;
  for (;;) {
    arena_clear(&generator->scratch);
    Draft draft = material->examples.count && random_one_in(&generator->random, 4)
                      ? draft_from_example(generator, &material->examples)
                  : material->idioms.count && random_one_in(&generator->random, 7)
                      ? draft_from_example(generator, &material->idioms)
                      : draft_afresh(generator);
    if (draft_one_in(&draft, CALL_ODDS))
      draft_disturb_by(&draft, call_for_operand);
    // Odd types are gone after the legalizer, which they often kill.
    bool is_wanted = material->aim != AIM_EXPRESSIONS || !function_has_odd_types(draft.function) ||
                     draft_one_in(&draft, ODD_TYPE_ODDS);
    if (is_wanted && draft_finish(&draft, material)) {
      generator->latest = draft.function;
      return draft.function;
    }
    function_free(draft.function);
  }
}

// ---- Learning ----

static const Instr *original_of(const Generator *generator, const Instr *root) {
  each_function_instr (instr, generator->latest)
    if (instr->id == root->id)
      return instr_suits_slice(instr) ? instr : NULL;
  return NULL;
}

// Firings differ in kind by the opcodes and flags near the root, and the sort of its type.
static uint64_t kind_of_firing(const Generator *generator, uint32_t shape, const Instr *root) {
  Type type = instr_type(root, 0);
  uint64_t kind = hash_combine(shape, root->opcode);
  kind = hash_combine(kind, generator->match
                                ? (uintptr_t)generator->match->plan.arm -
                                      (uintptr_t)generator->match->bindings.form->arms.items
                                : 0);
  return hash_combine(kind, type_is_vector(type) + 2 * type_has_pointers(type) +
                                4 * (type.bits > INT_WORD_BITS) + 8 * (type.bits % 8 != 0));
}

static void keep_sample(Generator *generator, Record *record, const Instr *root) {
  Draft draft = new_draft(generator, NULL);
  draft_slice(&draft, root, false);
  uint32_t place = record->sample_count < SAMPLES_PER_SHAPE
                       ? record->sample_count++
                       : draft_below(&draft, SAMPLES_PER_SHAPE);
  function_free(record->samples[place]);
  record->samples[place] = draft.function;
}

static void on_matched(void *context, Match *match) { ((Generator *)context)->match = match; }

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist;
  Generator *generator = context;
  generator->firings[rule->number]++;
  const void *key = generator->match ? (const void *)generator->match->bindings.form : rule;
  const MapValue *shape = map_find_number(&generator->material->shape_numbers, (uintptr_t)key);
  if (shape) {
    Record *record = &generator->records[shape->number];
    record->firings++;
    const Instr *original = original_of(generator, root);
    // A new kind is kept, and now and then another, so that the samples drift.
    if (original && (!map_slot_number(&generator->arena, &generator->seen,
                                      kind_of_firing(generator, shape->number, original))
                          ->number++ ||
                     random_one_in(&generator->random, 4 + record->firings / 4)))
      keep_sample(generator, record, original);
  }
  generator->match = NULL;
}

Generator *generator_new(const Material *material, uint64_t seed) {
  Arena arena = {0};
  Generator *generator = arena_new(&arena, Generator);
  *generator = (Generator){material, {seed}, .arena = arena};
  generator->records = arena_array(&generator->arena, Record, material->shapes.count);
  generator->firings = arena_array(&generator->arena, uint64_t, material->pass->set->rules.count);
  generator->observer = (Observer){.matched = on_matched, .fired = on_fired, .context = generator};
  return generator;
}

void generator_free(Generator *generator) {
  for (uint32_t shape = 0; shape < generator->material->shapes.count; shape++)
    for (uint32_t i = 0; i < generator->records[shape].sample_count; i++)
      function_free(generator->records[shape].samples[i]);
  arena_free(&generator->scratch);
  Arena arena = generator->arena;
  arena_free(&arena);
}

const Observer *generator_observer(Generator *generator) { return &generator->observer; }

uint64_t generator_firings(const Generator *generator, const Rule *rule) {
  return generator->firings[rule->number];
}
