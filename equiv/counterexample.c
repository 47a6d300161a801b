#include "equiv/counterexample.h"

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
}
