#include "equiv/counterexample.h"

#include <string.h>

void site_print(Buf *out, const Site *site) {
  if (!site->block)
    return;
  if (site->before && site->after && !strcmp(site->before, site->after))
    buf_format(out, "  in %s, at an instruction that both have\n      %s\n", site->block,
               site->before);
  else
    buf_format(out, "  in %s\n    - %s\n    + %s\n", site->block,
               site->before ? site->before : "(nothing)", site->after ? site->after : "(nothing)");
}

void site_to_json(Json *json, const Site *site) {
  const char *const fields[][2] = {{"block", site->block},
                                   {"before_instruction", site->before},
                                   {"after_instruction", site->after},
                                   {"cause", site->cause}};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (fields[i][1])
      json_text(json_key(json, fields[i][0]), fields[i][1]);
}

static Settings settings_copy(Arena *arena, const Settings *settings) {
  Settings copy = {0};
  vec_each (setting, settings)
    vec_push(arena, &copy,
             (Setting){text_copy(arena, setting->name), text_copy(arena, setting->value)});
  return copy;
}

Site site_copy(Arena *arena, const Site *site) {
  return (Site){text_copy(arena, site->block), text_copy(arena, site->before),
                text_copy(arena, site->after), text_copy(arena, site->cause),
                text_copy(arena, site->what),  text_copy(arena, site->values)};
}

Counterexample counterexample_copy(Arena *arena, const Counterexample *example) {
  return (Counterexample){example->failure,
                          settings_copy(arena, &example->inputs),
                          settings_copy(arena, &example->choices),
                          text_copy(arena, example->place),
                          text_copy(arena, example->before),
                          text_copy(arena, example->after),
                          text_copy(arena, example->replay_before),
                          text_copy(arena, example->replay_after),
                          site_copy(arena, &example->site)};
}

static void print_settings(Buf *out, const char *label, const Settings *settings) {
  if (!settings->count)
    return;
  buf_format(out, "  %-8s", label);
  vec_each (setting, settings)
    buf_format(out, " %s=%s", setting->name, setting->value);
  buf_char(out, '\n');
}

void counterexample_print(Buf *out, const Counterexample *example) {
  buf_format(out, "  %s", failure_name(example->failure));
  if (example->failure != FAILURE_UNDEFINED)
    buf_format(out, " in %s", example->place);
  buf_char(out, '\n');
  print_settings(out, "inputs:", &example->inputs);
  print_settings(out, "choices:", &example->choices);
  buf_format(out, "  before:  %s\n  after:   %s\n", example->before, example->after);
  if (example->replay_before)
    buf_format(out, "  replay:  %s\n           %s\n", example->replay_before,
               example->replay_after);
  site_print(out, &example->site);
}

static void settings_to_json(Json *json, const Settings *settings) {
  json_begin_object(json);
  vec_each (setting, settings)
    json_text(json_key(json, setting->name), setting->value);
  json_end_object(json);
}

void counterexample_to_json(Json *json, const Counterexample *example) {
  json_text(json_key(json, "failure"), failure_name(example->failure));
  json_text(json_key(json, "place"), example->place);
  settings_to_json(json_key(json, "inputs"), &example->inputs);
  settings_to_json(json_key(json, "choices"), &example->choices);
  json_text(json_key(json, "before"), example->before);
  json_text(json_key(json, "after"), example->after);
  json_text(json_key(json, "replay_before"), example->replay_before);
  json_text(json_key(json, "replay_after"), example->replay_after);
  site_to_json(json, &example->site);
}
