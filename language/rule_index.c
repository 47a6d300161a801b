#include "language/rule_index.h"

#include "language/lexer.h"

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

// Parts are seldom asked for, so they are found from the openings, and cost nothing at start-up.
Rules rule_parts(const Rule *rule, Arena *arena) {
  Rules parts = {0};
  Rule *part = NULL;
  Openings openings = rule->parts == ALL_PARTS ? rule_openings(arena, rule) : (Openings){0};
  vec_each (opening, &openings) {
    Str text = str_between(rule->source->text.data + opening->place.offset, str_end(rule->text));
    if (!part || part->parts != opening->place.part) {
      Lexer lexer = lexer_start(text);
      if (!str_is(lexer.token.text, "part"))
        break;
      lexer_advance(&lexer);
      if (part)
        part->text = str_between(part->text.data, comment_above(rule->source, text.data).data);
      vec_push(arena, &parts, part = arena_copy(arena, rule, sizeof *rule));
      part->name = str_format(arena, "%.*s.%.*s", STR_ARG(rule->name), STR_ARG(lexer.token.text));
      part->text = text;
      part->parts = opening->place.part;
      part->forms.items += opening->form;
    }
    part->forms.count = (uint32_t)(rule->forms.items + opening->form + 1 - part->forms.items);
  }
  return parts;
}

const Rule *rules_find_part(const RuleSet *set, Str name, Arena *arena) {
  const Rule *whole = rules_find(set, name);
  Str rest = name;
  if (whole || !(whole = rules_find(set, str_cut(&rest, '.'))))
    return whole;
  Rules parts = rule_parts(whole, arena);
  vec_each (part, &parts)
    if (str_equal((*part)->name, name))
      return *part;
  return NULL;
}
