// This is a file of its own so that the rule compiler can link without it.
#include "combiner/pass.h"

extern const RuleSet compiled_rules; // scripts/rule_compiler.c writes it

void rules_add_built_in(RuleSet *set) {
  *set = compiled_rules;
  // A user's rule may take the place of one.
  set->rules.items = arena_copy(&set->arena, set->rules.items, set->rules.count * sizeof(Rule *));
  map_reserve(&set->arena, &set->rule_by_name, set->rules.count);
  map_reserve(&set->arena, &set->group_by_name, set->groups.count);
  vec_each (rule, &set->rules)
    map_slot(&set->arena, &set->rule_by_name, (*rule)->name)->pointer = *rule;
  vec_each (group, &set->groups)
    map_slot(&set->arena, &set->group_by_name, (*group)->name)->pointer = *group;
  rules_index_functions(set);
}
