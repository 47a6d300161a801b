#include "fuzz/campaign/guess_rule.h"

#include "fuzz/generate/generator.h"

enum { GENERATED = 20000, PROBES_PER_RULE = 32, LONGEST_PROBE = 24, MOST_DEATHS = 16 };
enum { LEAST_AGREEMENTS = 2 };

// Of the rules that have fired, the probes of the one that has fewest; NULL if all have enough.
static Functions *neediest(const RuleGuesser *rule_guesser, const bool *has_fired) {
  const Rules *rules = &rule_guesser->material->pass->rules;
  Functions *found = NULL;
  for (uint32_t i = 0; i < rules->count; i++)
    if (has_fired[rules->items[i]->number] &&
        rule_guesser->probes[i].count < (found ? found->count : PROBES_PER_RULE))
      found = &rule_guesser->probes[i];
  return found;
}

// The seed is fixed, so that all shards of a campaign guess alike.
static void make_probes(RuleGuesser *rule_guesser) {
  const Pass *pass = rule_guesser->material->pass;
  rule_guesser->probes = arena_array(&rule_guesser->arena, Functions, pass->rules.count);
  Generator *generator = generator_new(rule_guesser->material, 0);
  Arena scratch = {0};
  for (uint32_t count = 0; count < GENERATED; count++) {
    Function *function = generator_next(generator);
    Functions *probes = neediest(rule_guesser, own_combiner_firings(pass, function, &scratch));
    function->name = str_format(&function->arena, "p%u", count);
    if (probes && function_instr_count(function) <= LONGEST_PROBE &&
        !has_scalable_vectors(function))
      vec_push(&rule_guesser->arena, probes, function);
    else
      function_free(function);
    arena_clear(&scratch);
  }
  arena_free(&scratch);
  generator_free(generator);
}

void rule_guesser_free(RuleGuesser *rule_guesser) {
  for (uint32_t i = 0; rule_guesser->probes && i < rule_guesser->material->pass->rules.count; i++)
    vec_each (probe, &rule_guesser->probes[i])
      function_free(*probe);
  arena_free(&rule_guesser->arena);
}

static bool may_fire_on(const Rule *rule, const Function *function) {
  return any_instr(instr, function, rule_has_root(rule, instr->opcode));
}

// The rule has a bug, so some probes may crash the subject. They are left out.
static Str output_with_only(const Subject *subject, uint32_t rule, Functions probes, Arena *arena) {
  RulesOff off = rules_off_but(subject->rule_count, &(Switches){&rule, 1, 1}, arena);
  for (uint32_t deaths = 0; probes.count && deaths < MOST_DEATHS; deaths++) {
    Judgement judgement =
        subject_judge(subject, probes.items, probes.count, off, (Scrutiny){0}, arena);
    if (judgement.ending != LLC_DIED)
      return judgement.ending == LLC_COMPLETE ? judgement.output : STR("");
    uint32_t place = functions_find(&probes, judgement.faults.items[0].function);
    if (place == probes.count)
      break;
    vec_remove(&probes, place);
  }
  return STR("");
}

// Versions of LLVM differ in the flags that they keep, and in where they put what they build. So
// this is of the opcodes and types alone, in any order.
static uint64_t outline(const Function *function) {
  uint64_t sum = 0;
  each_function_instr (instr, function)
    sum += hash_combine(instr->opcode + 1,
                        instr_def_count(instr) ? type_bits(instr_type(instr, 0)) : 0);
  return sum;
}

static uint64_t outline_after(const Pass *pass, const Function *probe) {
  Function *function = function_clone(probe);
  Diags diags = {0};
  combine_function(pass, function, NULL, &diags);
  uint64_t result = outline(function);
  diags_free(&diags);
  function_free(function);
  return result;
}

// On how many of its probes the rule, alone, makes a difference and gives what the subject gave.
static uint32_t count_agreements(const RuleGuesser *rule_guesser, uint32_t rule,
                                 const Functions *outputs, Arena *arena) {
  const Pass *pass = rule_guesser->material->pass;
  bool *off = rules_off_but(pass->rules.count, &(Switches){&rule, 1, 1}, arena);
  Pass *alone = pass_without(pass, off);
  off[rule] = true;
  Pass *none = pass_without(pass, off);
  uint32_t count = 0;
  vec_each (probe, &rule_guesser->probes[rule]) {
    uint32_t place = functions_find(outputs, (*probe)->name);
    if (place == outputs->count)
      continue;
    uint64_t theirs = outline(outputs->items[place]);
    count += theirs != outline_after(none, *probe) && theirs == outline_after(alone, *probe);
  }
  pass_free(alone);
  pass_free(none);
  return count;
}

Str guess_rule(RuleGuesser *rule_guesser, const Subject *subject, const Dialect *dialect,
               uint32_t rule, const Function *finding) {
  const Rules *rules = &rule_guesser->material->pass->rules;
  if (!rule_guesser->probes)
    make_probes(rule_guesser);
  Arena arena = {0};
  Functions probes = {0};
  for (uint32_t i = 0; i < rules->count; i++)
    vec_each (probe, &rule_guesser->probes[i])
      if (may_fire_on(rules->items[i], finding) && dialect_adapt(dialect, *probe))
        vec_push(&arena, &probes, *probe);
  ReadText read;
  read_text(&read, output_with_only(subject, rule, probes, &arena), &subject->judge.read, NULL);
  Str name = STR("");
  for (uint32_t i = 0, most = LEAST_AGREEMENTS - 1; i < rules->count; i++) {
    uint32_t count = may_fire_on(rules->items[i], finding)
                         ? count_agreements(rule_guesser, i, &read.module.functions, &arena)
                         : 0;
    name = count > most ? rules->items[i]->name : name;
    most = MAX(most, count);
  }
  read_text_free(&read);
  arena_free(&arena);
  return name;
}
