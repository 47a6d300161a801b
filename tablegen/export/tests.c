#include "tablegen/export/tests.h"

#include "harness/check_writer.h"
#include "mirparse/printer.h"
#include "tablegen/export/instances.h"

// One pass, and what has been found in it for the current rule.
typedef struct Stage {
  Str name, features;
  Pass *all; // NULL until it is needed
  Pass *alone, *others;
  Material *material;
  Buf input, output;
} Stage;

typedef struct Tester {
  const TestRequest *request;
  const CombineRules *rules;
  const CombineRule *rule;
  VEC(Stage) stages;
  Map bodies; // of the current rule's functions
  Buf gaps;   // comments on the goals that it lacks
  uint32_t gap_count;
  Arena *arena;
  Diags *diags;
} Tester;

Location location_in_rule(const Rule *rule, Str text) {
  Str source = rule->source->text;
  bool is_inside = text.data >= source.data && text.data < str_end(source);
  return location_of(rule->source, is_inside ? text.data : rule->text.data);
}

// ---- Passes ----

// The chosen one, then the combiners of its target, then those of other targets. Only a target that
// has one after the legalizer says what is legal and cheap.
static void list_stages(Tester *tester) {
  Str chosen = tester->request->pass, target = str_before(chosen, "-");
  if (tester->request->features.size)
    vec_push(tester->arena, &tester->stages,
             (Stage){chosen, .features = tester->request->features});
  vec_push(tester->arena, &tester->stages, (Stage){.name = chosen});
  for (int is_foreign = 0; is_foreign <= 1; is_foreign++) {
    Str late;
    for (size_t i = 0; (late = pass_name_at(i)).size; i++) {
      Str own = late;
      if (!str_consume_end(&own, "-postlegalizer-combiner") || str_equal(own, target) == is_foreign)
        continue;
      Str pair[] = {str_format(tester->arena, "%.*s-prelegalizer-combiner", STR_ARG(own)), late};
      for (size_t j = 0; j < COUNT_OF(pair); j++)
        if (pass_exists(pair[j]) && !str_equal(pair[j], chosen))
          vec_push(tester->arena, &tester->stages, (Stage){.name = pair[j]});
    }
  }
}

// With the current rule, the others, or both.
static Pass *make_pass(Tester *tester, Str name, bool has_current, bool has_others) {
  RuleSwitches switches = {.reach_all = tester->request->for_plugin};
  vec_each (rule, tester->rules)
    if (rule == tester->rule ? has_current : has_others)
      vec_push(tester->arena, &switches.only, rule->rule->name);
  Pass *pass = pass_new(tester->request->set, name, &switches, tester->diags);
  if (pass && tester->request->for_plugin)
    pass->worklist = (WorklistOptions){.answers = &pass->answers};
  return pass;
}

static bool prepare_stage(Tester *tester, Stage *stage) {
  if (!stage->all && !(stage->all = make_pass(tester, stage->name, true, true)))
    return false;
  if (!stage->material)
    stage->material = material_new(stage->all, stage->all->target, false);
  stage->material->features = stage->features;
  if (!stage->alone) {
    stage->alone = make_pass(tester, stage->name, true, false);
    if (tester->request->for_plugin && tester->rules->count > 1)
      stage->others = make_pass(tester, stage->name, false, true);
  }
  return rule_is_for(tester->rule->rule, stage->all->target);
}

// ---- Functions ----

// On one line, and without a colon, which could make a directive of a word.
static void write_guard(Buf *out, Str text) {
  while (text.size) {
    Str line = str_before(str_before(str_cut(&text, '\n'), "#"), ";");
    for (Str word; (word = str_next_word(&line)).size;) {
      buf_char(out, ' ');
      for (const char *at = word.data; at < str_end(word); at++)
        buf_format(out, *at == ':' && at > word.data && char_is_upper(at[-1]) ? " %c" : "%c", *at);
    }
  }
}

static void add_function(Tester *tester, Stage *stage, const Goal *goal, Function *function) {
  Buf body = {0};
  function_renumber(function);
  mir_print_body(&body, function, &(PrintOptions){PRINT_PLAIN, .simplify = true});
  buf_format(&body, "%td", stage - tester->stages.items);
  if (map_slot(tester->arena, &tester->bodies, buf_finish(&body, tester->arena))->number++)
    return;
  function->name = str_format(tester->arena, "%s%s", tester->rule->stem, goal->name);
  if (goal->guard.size) {
    buf_text(&stage->input, "# Stopped by");
    write_guard(&stage->input, goal->guard);
    buf_char(&stage->input, '\n');
  }
  function_print_briefly(&stage->input, function);
  combine_function(stage->alone, function, NULL, tester->diags);
  mir_print_function(&stage->output, function, &(PrintOptions){.style = PRINT_AS_LLC});
}

static bool meet_goal(Tester *tester, const Goal *goal) {
  vec_each (stage, &tester->stages) {
    if (stage != tester->stages.items && !goal_asks_target(goal))
      break;
    if (!prepare_stage(tester, stage))
      continue;
    Setting setting = {stage->material, stage->alone, stage->others,
                       stage->others ? stage->all : NULL,
                       tester->request->for_plugin && tester->rule->has_apply_pattern};
    Function *function = find_instance(goal, &setting);
    if (function) {
      add_function(tester, stage, goal, function);
      function_free(function);
      return true;
    }
  }
  return false;
}

// ---- Files ----

static void write_run_line(Tester *tester, const Stage *stage, Buf *out) {
  const CombineRule *rule = tester->rule;
  buf_format(out, "# RUN: llc -mtriple=%.*s",
             STR_ARG(str_before(target_mode_name(stage->all->target), ":")));
  if (stage->features.size)
    buf_format(out, " -mattr=%.*s", STR_ARG(stage->features));
  if (tester->request->for_plugin) {
    buf_text(out, " -load %S/../plugin.so -run-pass=exported-combiner");
    for (uint32_t i = 0; stage->others && i < rule->records.count; i++)
      buf_format(out, "%s%s",
                 i ? "," : " -exportedcombiner-only-enable-rule=", rule->records.items[i]);
  } else {
    buf_format(out, " -run-pass=%.*s -", STR_ARG(stage->name));
    for (Str rest = str_in_case(tester->arena, stage->name, false); rest.size;)
      buf_str(out, str_cut(&rest, '-'));
    buf_format(out, "-only-enable-rule=%.*s", STR_ARG(rule->rule->name));
  }
  buf_text(out, " -verify-machineinstrs %s -o - | FileCheck %s\n");
}

static ExportedFile finish_file(Tester *tester, Stage *stage, bool is_first) {
  Arena *arena = tester->arena;
  Buf text = {0};
  buf_text(&text, "# " EXPORT_MARK "\n");
  write_run_line(tester, stage, &text);
  if (is_first)
    buf_str(&text, buf_view(&tester->gaps));
  buf_str(&text, buf_view(&stage->input));
  CheckedOutputs outputs = {0};
  vec_push(
      arena, &outputs,
      (CheckedOutput){.expectations = expectations_read(buf_finish(&stage->output, arena), arena)});
  vec_push(arena, &outputs.items->prefixes, "CHECK");
  buf_free(&stage->input);
  return (ExportedFile){
      str_format(arena, "%s%s%s%.*s.mir", tester->request->for_plugin ? "tests/" : "",
                 tester->rule->stem, is_first ? "" : ".", is_first ? 0 : (int)stage->name.size,
                 stage->name.data)
          .data,
      checks_write(buf_finish(&text, arena), &outputs, (CheckStyle){0}, arena).text};
}

static void test_rule(Tester *tester, ExportedFiles *files) {
  const Rule *rule = tester->rule->rule;
  Goals goals = list_goals(rule, tester->arena);
  tester->bodies = (Map){0};
  const Form *unfired = NULL;
  vec_each (goal, &goals) {
    bool is_plain = goal == goals.items || goal->form != goal[-1].form;
    if ((goal->form == unfired && !goal->arm) || meet_goal(tester, goal) || goal->is_optional)
      continue;
    unfired = is_plain ? goal->form : unfired;
    tester->gap_count++;
    buf_format(&tester->gaps, "# No function was found for %s%s%s", tester->rule->stem, goal->name,
               goal->guard.size ? ", which only this would stop:" : "");
    write_guard(&tester->gaps, goal->guard);
    buf_char(&tester->gaps, '\n');
  }
  uint32_t earlier = files->count;
  vec_each (stage, &tester->stages) {
    if (stage->input.size)
      vec_push(tester->arena, files, finish_file(tester, stage, files->count == earlier));
    pass_free(stage->alone);
    pass_free(stage->others);
    stage->alone = stage->others = NULL;
  }
  if (files->count == earlier)
    diag_warning(tester->diags, location_in_rule(rule, rule->name),
                 "%.*s has no test, as no function was found on which it fires and then stops; "
                 "--pass and --mattr "
                 "choose another target",
                 STR_ARG(rule->name));
  buf_free(&tester->gaps);
}

bool add_test_files(const TestRequest *request, const CombineRules *rules, ExportedFiles *files,
                    uint32_t *gap_count, Arena *arena, Diags *diags) {
  Tester tester = {request, rules, .arena = arena, .diags = diags};
  uint32_t earlier_errors = diags->error_count;
  list_stages(&tester);
  for (uint32_t i = 0; i < rules->count && diags->error_count == earlier_errors; i++) {
    tester.rule = &rules->items[i];
    test_rule(&tester, files);
  }
  vec_each (stage, &tester.stages) {
    if (stage->material)
      material_free(stage->material);
    pass_free(stage->all);
  }
  *gap_count = tester.gap_count;
  return diags->error_count == earlier_errors;
}
