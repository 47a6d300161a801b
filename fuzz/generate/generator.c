// Chooses what each function is made of, and learns from the combiner what was worth making.
#include "fuzz/generate/generator.h"

#include "base/embedded.h"
#include "fuzz/generate/draft.h"
#include "fuzz/text.h"
#include "mir/dominators.h"
#include "mir/opcode_types.h"
#include "verifier/verifier.h"

#include <limits.h>

enum {
  SAMPLES_PER_SHAPE = 12,
  TOURNAMENT = 3,
  TRIES_WORTH_A_FIRING = 8, // so that a shape that cannot fire does not take all the time
  LONGEST_EXAMPLE = 80,     // instructions, of one that is used whole
};

extern const EmbeddedFile FUZZ_IDIOMS[];

// One way for a rule to fire.
typedef struct Shape {
  const Rule *rule;
  const Form *form; // NULL for a rule in C
} Shape;

typedef VEC(Function *) Functions;

struct Material {
  Arena arena;
  const Pass *pass;
  const Target *target;
  bool is_usual_only;
  Ports ports;
  Vocabulary vocabulary;
  VEC(Shape) shapes;
  Map shape_numbers;        // from the address of a form, or of a rule in C
  VEC(uint32_t) own_shapes; // those of the user's rules
  Functions idioms, examples;
  Instrs corpus_roots;
  VEC(ReadText *) idiom_files;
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

// ---- Material ----

static void add_shape(Material *material, const Rule *rule, const Form *form) {
  const void *key = form ? (const void *)form : rule;
  map_slot_number(&material->arena, &material->shape_numbers, (uintptr_t)key)->number =
      material->shapes.count;
  if (!rule->is_built_in)
    vec_push(&material->arena, &material->own_shapes, material->shapes.count);
  vec_push(&material->arena, &material->shapes, (Shape){rule, form});
}

// Whether it needs nothing that a generated function lacks: IR, a frame, calls.
static bool stands_alone(const Function *function) {
  uint32_t count = 0;
  each_block (block, function) {
    each_instr (instr, block) {
      if (++count > LONGEST_EXAMPLE ||
          (opcode_is_target(instr->opcode) && instr != block_return(block)))
        return false;
      each_operand (operand, instr)
        if (operand->kind > OPERAND_FRAME_INDEX ||
            reg_is_physical(operand_is_reg(operand) ? operand->reg : 0))
          return false;
    }
  }
  return count > 1 && !function->jump_tables.count && !function->reg_bank_selected;
}

static bool prepare_example(const Material *material, Function *function) {
  function_detach_from_ir(function);
  ports_open(function);
  function->header = (Field){.kind = FIELD_MAP};
  function->module = NULL;
  function->ir = NULL;
  function->no_phis = false;
  function->tracks_liveness = true;
  return function->target == material->target && stands_alone(function);
}

static void read_idioms(Material *material) {
  for (const EmbeddedFile *file = FUZZ_IDIOMS; file->name; file++) {
    ReadText *read = arena_new(&material->arena, ReadText);
    vec_push(&material->arena, &material->idiom_files, read);
    ReadOptions options = {.triple = target_mode_name(material->target),
                           .description = material->target};
    read_text(read, str_between(file->start, file->end), &options, NULL);
    vec_each (function, &read->module.functions)
      if (prepare_example(material, *function))
        vec_push(&material->arena, &material->idioms, *function);
  }
}

Material *material_new(const Pass *pass, const Target *target, bool is_usual_only) {
  Arena arena = {0};
  Material *material = arena_new(&arena, Material);
  *material =
      (Material){.arena = arena, .pass = pass, .target = target, .is_usual_only = is_usual_only};
  ports_init(&material->ports, target);
  vocabulary_init(&material->vocabulary, &material->arena, target);
  vec_each (rule, &pass->rules) {
    if (pass->states[(*rule)->number] != RULE_ENABLED)
      continue;
    if ((*rule)->native)
      add_shape(material, *rule, NULL);
    vec_each (form, &(*rule)->forms)
      add_shape(material, *rule, *form);
  }
  read_idioms(material);
  return material;
}

bool material_add_example(Material *material, Function *function) {
  if (!verify_function(function, &material->arena, NULL))
    return false;
  uint32_t earlier_roots = material->corpus_roots.count;
  bool is_whole = prepare_example(material, function);
  if (is_whole)
    vec_push(&material->arena, &material->examples, function);
  each_block (block, function)
    each_instr (instr, block)
      if (instr_suits_slice(instr) && instr->operand_count > 1 &&
          operand_is_reg(&instr->operands[instr->operand_count - 1]))
        vec_push(&material->arena, &material->corpus_roots, instr);
  return is_whole || material->corpus_roots.count > earlier_roots;
}

Function *material_trivial_function(const Material *material) {
  Function *function = function_new(material->target, STR("f"));
  ports_add_return(&material->ports, function_new_block(function, NULL));
  return function;
}

// UINT32_MAX if it is no constant, or a larger one.
static uint64_t constant_operand(const Instr *instr, uint32_t index) {
  const Instr *def = function_def(instr->block->function, instr_reg(instr, index));
  return def->opcode == G_CONSTANT ? int_limited(def->operands[1].value, UINT32_MAX) : UINT32_MAX;
}

// Whether the IR translator might emit it. Tests often give a comparison a wide result, and the
// legalizer widens all truth values.
static bool is_usual(const Instr *instr, const Type *types) {
  const Function *function = instr->block->function;
  const OpcodeInfo *info = opcode_info(instr->opcode);
  bool may_be_wide = function->legalized || instr->opcode == G_ICMP || instr->opcode == G_FCMP;
  Type narrowed[OPCODE_MAX_TYPES];
  for (uint32_t i = 0; i < info->type_count; i++)
    narrowed[i] = may_be_wide && (info->types[i].relations & RELATION_BOOLEAN)
                      ? type_with_bits(types[i], 1)
                      : types[i];
  for (uint32_t i = 0; i < instr->memory_count; i++)
    if (instr->memory[i]->type.bits % CHAR_BIT)
      return false;
  if (!opcode_accepts_types(instr->opcode, narrowed, TYPES_USUAL, NULL))
    return false;
  switch (instr->opcode) {
  case G_EXTRACT:
  case G_INSERT: return !types[0].scalable && !types[1].scalable;
  case G_SHUFFLE_VECTOR: return !types[0].scalable;
  case G_MEMSET: return types[1].bits == CHAR_BIT;
  case G_MEMCPY_INLINE: return constant_operand(instr, 2) <= UCHAR_MAX;
  case G_SBFX:
  case G_UBFX: // LLVM does not say what a field outside the value gives
    return constant_operand(instr, 3) &&
           constant_operand(instr, 2) + constant_operand(instr, 3) <= types[0].bits;
  default: return true;
  }
}

static bool admits_instr(const Material *material, const Instr *instr) {
  if (!opcode_is_generic(instr->opcode) || opcode_has(instr->opcode, OPCODE_HINT))
    return true;
  Type types[OPCODE_MAX_TYPES + 1];
  uint32_t count = opcode_info(instr->opcode)->type_count;
  instr_types(instr, types);
  if (material->is_usual_only && !is_usual(instr, types))
    return false;
  if (instr->memory_count)
    types[count++] = instr->memory[0]->type;
  return !count || answers_allow(&material->pass->answers, instr->block->function, instr->opcode,
                                 types, count);
}

bool material_admits(const Material *material, const Function *function) {
  if (!material->is_usual_only && !material->pass->answers.after_legalizer)
    return true;
  each_block (block, function)
    each_instr (instr, block)
      if (!admits_instr(material, instr))
        return false;
  return true;
}

void material_free(Material *material) {
  vec_each (read, &material->idiom_files)
    read_text_free(*read);
  Arena arena = material->arena;
  arena_free(&arena);
}

// ---- Drafting ----

static Draft new_draft(Generator *generator, Function *function) {
  if (!function) {
    function = function_new(generator->material->target, STR("f"));
    function_new_block(function, NULL);
  }
  return (Draft){&generator->material->vocabulary, &generator->random, &generator->scratch,
                 function, .block = function->first};
}

// Of a few at random, the one that has been seen least.
static uint32_t pick_shape(Generator *generator, Draft *draft) {
  const Material *material = generator->material;
  bool is_own = material->own_shapes.count && draft_one_in(draft, 2);
  uint32_t best = 0, least = UINT32_MAX;
  for (uint32_t i = 0; i < TOURNAMENT; i++) {
    uint32_t shape = is_own ? draft_item(draft, &material->own_shapes)
                            : draft_below(draft, material->shapes.count);
    const Record *record = &generator->records[shape];
    uint32_t score = record->firings + record->tries / TRIES_WORTH_A_FIRING;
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
  if (record->sample_count && draft_one_in(draft, 2))
    return draft_slice(
        draft, record->samples[draft_below(draft, record->sample_count)]->first->last, true);
  if (shape->form)
    return draft_instance(draft, shape->form);
  Type types[OPCODE_MAX_TYPES] = {0};
  return grow_instr(draft, draft_item(draft, &shape->rule->roots), types, 2);
}

static bool add_piece(Generator *generator, Draft *draft) {
  const Material *material = generator->material;
  if (material->corpus_roots.count && draft_one_in(draft, 3))
    return draft_slice(draft, draft_item(draft, &material->corpus_roots), true);
  if (material->shapes.count && !draft_one_in(draft, 16))
    return add_shape_piece(generator, draft);
  Type types[OPCODE_MAX_TYPES] = {0};
  return grow_instr(draft, pick_opcode(draft), types, 3);
}

static Draft draft_from_pieces(Generator *generator) {
  Draft draft = new_draft(generator, NULL);
  for (uint32_t pieces = 2 + draft_below(&draft, 2) - draft_one_in(&draft, 3); pieces; pieces--) {
    if (!draft.block->first || draft_one_in(&draft, 2))
      pick_style(&draft);
    if (add_piece(generator, &draft) && draft_one_in(&draft, 8))
      grow_user(&draft, instr_reg(draft.block->last, 0));
  }
  for (uint32_t changes = draft_below(&draft, 3); changes; changes--)
    draft_disturb(&draft);
  return draft;
}

static Draft draft_from_example(Generator *generator, const Functions *examples) {
  const Function *example = examples->items[random_below(&generator->random, examples->count)];
  Draft draft = new_draft(generator, function_clone(example));
  pick_style(&draft);
  for (uint32_t changes = 1 + draft_below(&draft, 4); changes; changes--)
    draft_disturb(&draft);
  return draft;
}

// ---- Finishing ----

static bool is_idle(const Instr *instr) {
  return instr->opcode == G_CONSTANT || instr->opcode == G_FCONSTANT ||
         instr->opcode == G_IMPLICIT_DEF;
}

// What nothing reads is returned, but for some results of an instruction that has several.
static void return_unused(Draft *draft, Block *block, Instr *return_instr) {
  Function *function = draft->function;
  each_instr_safe (instr, block) {
    uint32_t def_count = instr_def_count(instr);
    bool hides = def_count > 1 && draft_one_in(draft, 3);
    uint32_t shown = hides && draft_one_in(draft, 3) ? def_count - 1 : 0;
    for (uint32_t i = 0; i < def_count; i++) {
      Reg reg = instr_reg(instr, i);
      if (!reg_is_virtual(reg) || function_use_count(function, reg) || (hides && i != shown))
        continue;
      Operand result = operand_use(reg);
      result.state = REG_IMPLICIT;
      if (is_idle(instr))
        instr_erase(instr);
      else
        instr_add_operand(function, return_instr, result);
    }
  }
}

// A type does not say whether it holds a float, but fast-math flags on a choice of integers would
// be nonsense.
static void drop_misplaced_flags(Function *function) {
  each_block (block, function) {
    each_instr (instr, block) {
      if (!instr->flags || (instr->opcode != G_SELECT && instr->opcode != G_PHI))
        continue;
      const Instr *condition = function_def(function, instr_reg(instr, 1));
      bool is_float = instr->opcode == G_SELECT && condition && condition->opcode == G_FCMP &&
                      type_identical(instr_type(condition, 2), instr_type(instr, 0));
      for (uint32_t i = 2; is_float && i < instr->operand_count; i++)
        is_float = instr_reg(instr, i) == instr_reg(condition, 2) ||
                   instr_reg(instr, i) == instr_reg(condition, 3);
      instr->flags = is_float ? instr->flags : 0;
    }
  }
}

static bool finish(Generator *generator, Draft *draft) {
  Function *function = draft->function;
  const Ports *ports = &generator->material->ports;
  if (!function->first->first)
    return false;
  drop_misplaced_flags(function);
  Dominators dominators = {0};
  if (function->first->next)
    dominators = dominators_build(&generator->scratch, function);
  each_block (exit, function) {
    if (!exit->successors.count && !block_first_terminator(exit) && !ports_add_return(ports, exit))
      return false;
    each_block (block, function)
      if (block_return(exit) && (block == exit || block_dominates(&dominators, block, exit)))
        return_unused(draft, block, exit->last);
  }
  function->legalized = generator->material->pass->answers.after_legalizer;
  return ports_close(ports, function) && verify_function(function, &generator->scratch, NULL) &&
         material_admits(generator->material, function);
}

Function *generator_next(Generator *generator) {
  const Material *material = generator->material;
  for (;;) {
    arena_clear(&generator->scratch);
    Draft draft = material->examples.count && random_one_in(&generator->random, 4)
                      ? draft_from_example(generator, &material->examples)
                  : material->idioms.count && random_one_in(&generator->random, 7)
                      ? draft_from_example(generator, &material->idioms)
                      : draft_from_pieces(generator);
    if (finish(generator, &draft)) {
      generator->latest = draft.function;
      return draft.function;
    }
    function_free(draft.function);
  }
}

// ---- Learning ----

static const Instr *original_of(const Generator *generator, const Instr *root) {
  each_block (block, generator->latest)
    each_instr (instr, block)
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

static void on_fired(void *context, Sweep *sweep, const Rule *rule, Instr *root) {
  (void)sweep;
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
