#include "cli/input.h"
#include "cli/rule_options.h"
#include "explain/html.h"
#include "explain/known_bits.h"
#include "explain/reference.h"
#include "explain/trace_json.h"
#include "explain/why_not.h"
#include "meanings/set.h"
#include "mirparse/choose_target.h"
#include "verifier/verifier.h"

#include <sys/stat.h>

typedef struct Explainer {
  Invocation *call;
  const Pass *pass;
  const char *path;
  const Module *module;
  Functions functions;
  Buf out;
} Explainer;

static Status print_traces(Explainer *explainer) {
  Map shown = {0};
  vec_each (function, &explainer->functions) {
    Trace trace;
    trace_begin(&trace, explainer->pass, *function, false);
    Observer observer = trace_observer(&trace);
    bool succeeded = trace_run(&trace, explainer->pass, &observer, &explainer->call->diags);
    buf_text(&explainer->out, explainer->out.size ? "\n" : "");
    trace_print(&explainer->out, &trace, &explainer->call->arena, &shown);
    trace_free(&trace);
    if (!succeeded)
      return STATUS_BAD_INPUT;
  }
  return STATUS_OK;
}

static Status print_known_bits(Explainer *explainer) {
  vec_each (function, &explainer->functions)
    known_bits_print(&explainer->out, explainer->pass, *function);
  return STATUS_OK;
}

static Status report_no_root(Invocation *call, const WhyNot *question) {
  Buf roots = {0};
  vec_each (root, &question->rule->roots)
    buf_format(&roots, "%s%s", roots.size ? ", " : "",
               target_opcode_info(question->rule->target, *root)->name);
  diag_error(&call->diags, NOWHERE, "%.*s is tried on %s, and no such instruction %s%.*s",
             STR_ARG(question->rule->name), buf_finish(&roots, &call->arena).data,
             question->at.size ? "defines " : "is there", STR_ARG(question->at));
  return STATUS_FINDING;
}

static Status print_why_not(Explainer *explainer) {
  Invocation *call = explainer->call;
  Str name = str_from(option_text(call, "--why-not", "")),
      at = str_from(option_text(call, "--at", ""));
  Rules rules = {0};
  if (!rules_expand(explainer->pass->set, name, &call->arena, &rules, &call->diags)) {
    if (!option_given(call, "--rules"))
      diag_note(&call->diags, NOWHERE, "a rule of your own needs --rules FILE");
    return STATUS_BAD_INPUT;
  }
  if (at.size && at.data[0] != '%')
    at = str_format(&call->arena, "%%%s", at.data);
  if (rules_find_group(explainer->pass->set, name))
    return call_fail(call, "'%s' is a group; --why-not takes one rule", name.data);
  WhyNot question = {explainer->pass, rules.items[0], at};
  vec_each (function, &explainer->functions)
    if (!why_not(&question, *function, &explainer->out, &call->diags))
      return STATUS_BAD_INPUT;
  return explainer->out.size ? STATUS_OK : report_no_root(call, &question);
}

// An invalid function is shown with its errors, and without steps.
static bool function_to_json(Explainer *explainer, Function *function, TraceFile *file) {
  Invocation *call = explainer->call;
  Diags faults = {0}, errors = {0};
  bool is_strictly_valid = verify_function(function, &call->arena, &faults);
  bool is_valid =
      verify_function_leniently(function, &call->arena, is_strictly_valid ? &faults : NULL);
  Trace trace;
  trace_begin(&trace, explainer->pass, function, is_valid);
  Observer observer = trace_observer(&trace);
  bool succeeded = trace_run(&trace, explainer->pass, is_valid ? &observer : NULL, &errors);
  if (!succeeded)
    trace_shorten(&trace);
  trace_file_add(file, &trace, &faults, &errors);
  diags_move(&call->diags, &errors);
  trace_free(&trace);
  diags_free(&faults);
  return succeeded;
}

// The data is written even if the pass fails, as it shows why.
static Status print_data(Explainer *explainer) {
  Invocation *call = explainer->call;
  Buf data = {0};
  TraceFile file;
  Status status = STATUS_OK;
  trace_file_begin(&file, &data, &call->arena, explainer->path, explainer->module, explainer->pass);
  vec_each (function, &explainer->functions)
    if (!function_to_json(explainer, *function, &file))
      status = STATUS_BAD_INPUT;
  trace_file_end(&file);
  if (option_given(call, "--json"))
    buf_format(&explainer->out, "%s\n", buf_view(&data).data);
  if (option_given(call, "--html")) {
    Buf page = {0};
    html_print_page(&page, buf_view(&data));
    if (call_write_to(call, option_text(call, "--html", NULL), &(Str){page.data, page.size}, 1) !=
        STATUS_OK)
      status = STATUS_BAD_INPUT;
    buf_free(&page);
  }
  buf_free(&data);
  return status;
}

static Status explain_functions(Explainer *explainer) {
  Invocation *call = explainer->call;
  if (option_given(call, "--html") || option_given(call, "--json"))
    return print_data(explainer);
  vec_each (function, &explainer->functions)
    verify_function_leniently(*function, &call->arena, &call->diags);
  if (call->diags.error_count)
    return STATUS_FINDING;
  return option_given(call, "--why-not")      ? print_why_not(explainer)
         : option_given(call, "--known-bits") ? print_known_bits(explainer)
                                              : print_traces(explainer);
}

// A test is explained under the pass that it tests.
static Str pass_named_by_test(Str text) {
  Str line = first_run_line(text);
  for (size_t i = 0; line.size && pass_name_at(i).size; i++)
    if (str_find(line, pass_name_at(i)))
      return pass_name_at(i);
  return STR(DEFAULT_PASS);
}

static Status explain_file(Invocation *call, ChosenRules *rules, const char *path) {
  if (str_ends_with(str_from(path), ".rules"))
    return call_fail(call, "give a rule file as --rules %s, with a .mir file or a rule's name",
                     path);
  Input input;
  Explainer explainer = {call, .path = path, .module = &input.module};
  Status status = input_load(call, path, &input);
  if (status == STATUS_OK &&
      (!input_pick_functions(call, &input.module, &explainer.functions) ||
       !chosen_rules_choose_pass(call, rules, pass_named_by_test(input.source.text))))
    status = STATUS_BAD_INPUT;
  explainer.pass = rules->pass;
  if (status == STATUS_OK && !option_given(call, "--known-bits"))
    vec_each (function, &explainer.functions)
      chosen_rules_rehearse(rules, *function, &call->arena);
  if (status == STATUS_OK)
    status = explain_functions(&explainer);
  if (explainer.out.size && call_flush_output(call, &explainer.out) != STATUS_OK)
    status = STATUS_BAD_INPUT;
  buf_free(&explainer.out);
  input_free(call, &input);
  return status;
}

static void entry_to_json(Invocation *call, const RuleSet *set, Str name, bool is_meaning,
                          Buf *out) {
  Str text = buf_finish(out, &call->arena);
  Opcode opcode;
  const char *kind = str_is_among(name, "opcodes terms rules functions meanings") ? "list"
                     : rules_find_part(set, name, &call->arena)                   ? "rule"
                     : rules_find_group(set, name)                                ? "group"
                     : is_meaning || opcode_find(name.data, name.size, &opcode)   ? "opcode"
                     : reference_is_term(set, name)                               ? "term"
                                                                                  : "function";
  Json json = {.out = out};
  json_begin_object(&json);
  json_str(json_key(&json, "name"), name);
  json_text(json_key(&json, "kind"), kind);
  json_str(json_key(&json, "text"), text);
  json_end_object(&json);
  buf_char(out, '\n');
}

// NULL if the command line names none.
static bool read_target(Invocation *call, const Target **target) {
  const char *triple = option_text(call, "--triple", NULL);
  if (!input_description(call, target) || !input_meanings(call))
    return false;
  *target = *target || !triple ? *target : target_find(str_from(triple));
  return *target || !triple ||
         diag_error(&call->diags, NOWHERE, "there is no target for the triple '%s'", triple);
}

static void list_meanings(Invocation *call, const Target *target, Buf *out) {
  MeaningNames names = meanings_list(&call->arena, call->meanings,
                                     target ? target : target_find(STR(DEFAULT_TRIPLE)));
  vec_each (name, &names)
    buf_format(out, "%.*s\n", STR_ARG(*name));
}

static Status explain_name(Invocation *call, const RuleSet *set, const char *name) {
  vec_each (given, &call->given)
    if (str_is_among(str_from(given->option->name), "--why-not --known-bits --html --function"))
      return call_fail(call, "%s goes with a .mir file, and there is no file '%s'",
                       given->option->name, name);
  const Target *target;
  if (!read_target(call, &target))
    return STATUS_BAD_INPUT;
  Buf out = {0};
  bool is_meaning = (char_is_upper(*name) || strchr(name, '.')) &&
                    !rules_find_part(set, str_from(name), &call->arena) &&
                    meanings_print_entry(&out, call->meanings, target, str_from(name));
  if (!strcmp(name, "opcodes"))
    reference_list_opcodes(&out);
  else if (!strcmp(name, "terms"))
    reference_list_terms(&out);
  else if (!strcmp(name, "rules"))
    reference_list_rules(&out, set);
  else if (!strcmp(name, "functions"))
    reference_list_functions(&out, set);
  else if (!strcmp(name, "meanings"))
    list_meanings(call, target, &out);
  else if (!is_meaning && !reference_print(&out, set, str_from(name), &call->diags)) {
    buf_free(&out);
    return STATUS_BAD_INPUT;
  }
  if (option_given(call, "--json"))
    entry_to_json(call, set, str_from(name), is_meaning, &out);
  return call_flush_output(call, &out);
}

static Status check_options(Invocation *call) {
  bool wants_data = option_given(call, "--html") || option_given(call, "--json");
  if (wants_data + option_given(call, "--why-not") + option_given(call, "--known-bits") > 1)
    return call_fail(call, "give one of --why-not, --known-bits, and --html or --json");
  if (option_given(call, "--at") && !option_given(call, "--why-not"))
    return call_fail(call, "--at goes with --why-not RULE");
  return STATUS_OK;
}

static bool names_file(const RuleSet *set, const char *operand, Arena *arena) {
  struct stat status;
  bool is_intrinsic =
      str_starts_with(str_from(operand), "llvm.") && !str_ends_with(str_from(operand), ".mir");
  return (strpbrk(operand, "./") && !is_intrinsic &&
          !rules_find_part(set, str_from(operand), arena)) ||
         !strcmp(operand, "-") || (stat(operand, &status) == 0 && !S_ISDIR(status.st_mode));
}

static Status run(Invocation *call) {
  if (check_options(call) != STATUS_OK)
    return STATUS_BAD_INPUT;
  const char *operand = call->operands.items[0];
  ChosenRules rules;
  Status status = !chosen_rules_read(call, option_all(call, "--rules"), &rules) ? STATUS_BAD_INPUT
                  : names_file(&rules.set, operand, &call->arena)
                      ? explain_file(call, &rules, operand)
                      : explain_name(call, &rules.set, operand);
  chosen_rules_free(call, &rules);
  return status;
}

const Command explain_command = {
    .name = "explain",
    .operands = "FILE | OPCODE | RULE | TERM | opcodes | terms | rules | functions | meanings",
    .summary = "show what fires in a file and why, or what an opcode, a rule or a term means",
    .example = "mirlab explain in.mir --why-not shift_of_shifted_logic_chain --at %5",
    .options =
        (const Option[]){
            {"--function", "NAME", "only this function"},
            {"--why-not", "RULE", "show the rule's closest match, and what stopped it"},
            {"--at", "%N", "with --why-not: only at the instruction that defines %N"},
            {"--known-bits", NULL, "show what is known of each register's bits"},
            {"--html", "FILE", "write a page that steps through the rewrites"},
            OPTION_JSON,
            {"--pass", "NAME",
             "the combiner pass (default: that of the first RUN line, else " DEFAULT_PASS ")"},
            OPTION_RULES,
            OPTION_ONLY,
            OPTION_DISABLE,
            OPTION_ANSWERS,
            OPTION_OUTPUT,
            OPTION_TRIPLE,
            OPTION_TARGET_FILE,
            OPTION_MEANINGS,
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
