#include "language/rule_index.h"

Openings rule_openings(Arena *arena, const Rule *rule) {
  if (rule->deferred) {
    const RuleIndexEntry *outline = &built_in_rule_index[rule->number];
    return (Openings){(Opening *)built_in_openings + outline->first_opening, outline->opening_count,
                      0};
  }
  Openings openings = {0};
  for (uint32_t form = 0; form < rule->forms.count; form++)
    vec_each (root, &rule->roots)
      if (form_has_root(rule->forms.items[form], *root))
        vec_push(arena, &openings,
                 (Opening){*root, form, rule->forms.items[form]->place,
                           form_signatures(rule->forms.items[form])});
  return openings;
}
