#include "fuzz/hazards.h"

#include "fuzz/generate/generator.h"
#include "mir/opcode_types.h"

enum {
  FUNCTIONS_PER_FORM = 200,
  MOST_FUNCTIONS = 2000,
  MOST_LOOPS = 4,       // each takes thousands of rewrites to find
  LAST_REWRITES = 1000, // the rules that fire in these are those of the loop
};

typedef struct Watch {
  const Pass *pass;
  const Rule *rule;
  Diags *diags;
  uint64_t rewrites, *last_fired; // by Rule.number
  bool built[OPCODE_TARGET_FIRST];
} Watch;

static void on_matched(void *context, Match *match) {
  Watch *watch = context;
  if (match->bindings.form->rule->number != watch->rule->number)
    return;
  vec_each (step, &match->plan.steps)
    if (!opcode_is_target(step->opcode))
      watch->built[step->opcode] = true;
}

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  Watch *watch = context;
  watch->last_fired[rule->number] = ++watch->rewrites;
}

static bool is_in_loop(const Watch *watch, const Rule *rule) {
  uint64_t last = watch->last_fired[rule->number];
  return last && last + LAST_REWRITES > watch->rewrites;
}

static Location location_of_rule(const Rule *rule) {
  // A part's name is not in the source.
  return location_of(rule->source, rule->parts == ALL_PARTS ? rule->name.data : rule->text.data);
}

static void warn_of_loop(const Watch *watch) {
  Buf others = {0};
  vec_each (other, &watch->pass->rules)
    if ((*other)->number != watch->rule->number && is_in_loop(watch, *other))
      buf_format(&others, "%s%.*s", others.size ? ", " : "", STR_ARG((*other)->name));
  diag_warning(watch->diags, location_of_rule(watch->rule),
               "%.*s loops with %s in %.*s; 'mirlab fuzz --rules' gives a test case",
               STR_ARG(watch->rule->name), others.size ? buf_view(&others).data : "itself",
               STR_ARG(watch->pass->name));
  buf_free(&others);
}

// The first instruction on which the legalizer gives up, of those with an opcode in `among`.
static const Instr *first_unsupported(const Pass *pass, const Function *function,
                                      const bool *among) {
  each_function_instr (instr, function) {
    if (!opcode_is_generic(instr->opcode) || (among && !among[instr->opcode]))
      continue;
    Type types[OPCODE_MAX_TYPES];
    instr_types(instr, types);
    if (answers_legality(&pass->answers, function, instr->opcode, types, 1) == LEGALITY_UNSUPPORTED)
      return instr;
  }
  return NULL;
}

static bool warn_of_unsupported(const Watch *watch, Function *function) {
  const Instr *instr = first_unsupported(watch->pass, function, watch->built);
  if (instr)
    diag_warning(watch->diags, location_of_rule(watch->rule),
                 "%.*s builds a %s of %s, which LLVM cannot legalize for %s; guard it with "
                 "legal(...), as allowed(...) always holds before the legalizer",
                 STR_ARG(watch->rule->name), opcode_name(instr->opcode),
                 type_text(&function->arena, instr_type(instr, 0)),
                 target_name(watch->pass->target).data);
  return instr;
}

static void watch_stream(Watch *watch, Generator *generator, uint32_t count) {
  const Pass *pass = watch->pass;
  Observer observer = {.matched = on_matched, .fired = on_fired, .context = watch};
  bool has_looped = false, has_unsupported = false;
  for (uint32_t loops = 0; count-- && loops < MOST_LOOPS && !has_looped;) {
    Function *function = generator_next(generator);
    bool was_supported = !first_unsupported(pass, function, NULL);
    watch->rewrites = 0;
    memset(watch->last_fired, 0, pass->set->rules.count * sizeof *watch->last_fired);
    memset(watch->built, false, sizeof watch->built);
    Diags ignored = {0};
    if (combine_function(pass, function, &(CombineOptions){.observer = &observer}, &ignored)) {
      has_unsupported = has_unsupported || (was_supported && warn_of_unsupported(watch, function));
    } else if (watch->rewrites > LAST_REWRITES) {
      loops++;
      if ((has_looped = is_in_loop(watch, watch->rule)))
        warn_of_loop(watch);
    }
    diags_free(&ignored);
    function_free(function);
  }
}

void warn_of_hazards(const Pass *pass, const Rule *rule, Diags *diags) {
  if (pass->states[rule->number] != RULE_ENABLED || !rule_is_for(rule, pass->target))
    return;
  Arena arena = {0};
  bool *is_off = arena_array(&arena, bool, pass->rules.count);
  for (uint32_t i = 0; i < pass->rules.count; i++)
    is_off[i] = pass->rules.items[i]->number != rule->number;
  Pass *alone = pass_without(pass, is_off);
  Material *material = material_new(alone, pass->target, true);
  Generator *generator = generator_new(material, 1);
  Watch watch = {pass, rule, diags,
                 .last_fired = arena_array(&arena, uint64_t, pass->set->rules.count)};
  watch_stream(&watch, generator, MIN(material->shapes.count * FUNCTIONS_PER_FORM, MOST_FUNCTIONS));
  generator_free(generator);
  material_free(material);
  pass_free(alone);
  arena_free(&arena);
}
