#include "language/lexer.h"
#include "language/syntax.h"

Rules rule_parts(const Rule *rule, Arena *arena) {
  Rules parts = {0};
  Rule *part = NULL;
  for (uint32_t i = 0; rule->parts == ALL_PARTS && i < rule->forms.count; i++) {
    FormPlace place = rule->forms.items[i]->place;
    Str text = str_between(rule->source->text.data + place.offset, str_end(rule->text));
    if (!part || part->parts != place.part) {
      Lexer lexer = lexer_start(text);
      if (!str_is(lexer.token.text, "part"))
        break;
      lexer_advance(&lexer);
      if (part)
        part->text = str_between(part->text.data, comment_above(rule->source, text.data).data);
      vec_push(arena, &parts, part = arena_copy(arena, rule, sizeof *rule));
      part->name = str_format(arena, "%.*s.%.*s", STR_ARG(rule->name), STR_ARG(lexer.token.text));
      part->text = text;
      part->parts = place.part;
      part->forms.items += i;
    }
    part->forms.count = (uint32_t)(rule->forms.items + i + 1 - part->forms.items);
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
