#include "base/clock.h"
#include "base/file.h"
#include "cli/rule_options.h"
#include "prove/report.h"
#include "tablegen/export/tests.h"

#include <unistd.h>

enum { DEFAULT_SECONDS = 4, MAX_SECONDS = 86400, MARK_REACH = 200 };

typedef struct Export {
  Invocation *call;
  CombineRules rules, refused;
  uint32_t unproved_count, gap_count;
  Status status;
} Export;

static void refuse(Export *export, const Rule *rule, Refusal refusal, Status status) {
  diag_error(&export->call->diags, location_in_rule(rule, refusal.where), "cannot export %.*s: %s",
             STR_ARG(rule->name), refusal.reason);
  export->status = status_worse(export->status, status);
  vec_push(&export->call->arena, &export->refused, (CombineRule){rule, .refusal = refusal});
}

// Whoever reads the TableGen sees it too.
static void warn_of_gap(Export *export, CombineRule *rule, const Proof *proof) {
  Invocation *call = export->call;
  const char *reason = proof->reason ? proof->reason : "see 'mirlab prove'";
  diag_warning(&call->diags, location_in_rule(rule->rule, proof->where),
               "%.*s is exported, but NOT fully proved: %s", STR_ARG(rule->rule->name), reason);
  Buf text = {0};
  write_comment(&text, "//", str_format(&call->arena, "NOT FULLY PROVED: %s", reason));
  buf_str(&text, rule->text);
  rule->text = buf_finish(&text, &call->arena);
  rule->is_unproved = true;
  export->unproved_count++;
}

static void keep_unrefuted(Export *export, ChosenRules *chosen, const ProveOptions *options) {
  Invocation *call = export->call;
  Rules rules = {0};
  vec_each (rule, &export->rules)
    vec_push(&call->arena, &rules, rule->rule);
  const Proof *proofs = prove_rules(&rules, options, &call->arena);
  vec_each (rule, &export->rules) {
    const Proof *proof = &proofs[rule - export->rules.items];
    bool is_refuted = proof->standing == STANDING_REFUTED;
    if (is_refuted || proof->standing == STANDING_NEVER_MATCHES) {
      const char *reason = str_format(&call->arena, "it %s (%s); 'mirlab prove' says more",
                                      is_refuted ? "is refuted" : "can never match", proof->reason)
                               .data;
      refuse(export, rule->rule, rule->refusal = (Refusal){proof->where, reason}, STATUS_FINDING);
    } else if (proof->standing > STANDING_LICENSED) {
      warn_of_gap(export, rule, proof);
    }
  }
  vec_keep(rule, &export->rules, !rule->refusal.reason);
  chosen_rules_warn_of_hazards(call, chosen, proofs, rules.count);
}

static bool may_replace(Invocation *call, const char *path) {
  Buf old = {0};
  bool is_ours =
      file_read(path, &old) != 0 || str_contains(str_take(buf_view(&old), MARK_REACH), EXPORT_MARK);
  buf_free(&old);
  return is_ours || diag_error(&call->diags, NOWHERE,
                               "%s was not written by 'mirlab export'; name another folder, or "
                               "remove it first",
                               path);
}

// An unchanged file keeps its time, so that make has nothing to do.
static bool save_file(Invocation *call, const char *path, Str text) {
  const char *folder = str_copy(&call->arena, str_between(path, strrchr(path, '/'))).data;
  int error = file_make_directories(folder);
  if (error)
    return diag_error(&call->diags, NOWHERE, "cannot make %s: %s", folder, strerror(error));
  Buf old = {0};
  bool is_same = !file_read(path, &old) && str_equal(buf_view(&old), text);
  buf_free(&old);
  return is_same || call_write_to(call, path, &text, 1) == STATUS_OK;
}

static bool save_files(Invocation *call, ExportedFiles *files) {
  vec_each (file, files) {
    file->path = str_format(&call->arena, "%s/%s", option_text(call, "--out", ""), file->path).data;
    if (!may_replace(call, file->path))
      return false;
  }
  return !vec_any(file, files, !save_file(call, file->path, file->text));
}

static void rules_to_json(Json *json, const CombineRules *rules) {
  vec_each (rule, rules) {
    json_begin_object(json);
    json_str(json_key(json, "name"), rule->rule->name);
    json_bool(json_key(json, "exported"), !rule->refusal.reason);
    if (rule->refusal.reason)
      json_text(json_key(json, "reason"), rule->refusal.reason);
    else
      json_bool(json_key(json, "proved"), !rule->is_unproved);
    json_begin_array(json_key(json, "records"));
    vec_each (record, &rule->records)
      json_text(json, *record);
    json_end_array(json);
    json_end_object(json);
  }
}

static void summarize(const Export *export, Buf *out) {
  uint32_t count = export->rules.count, total = count + export->refused.count;
  buf_format(out, "%u rule%s: %u exported", total, total == 1 ? "" : "s", count);
  if (export->unproved_count)
    buf_format(out, " (%u not fully proved)", export->unproved_count);
  if (export->refused.count)
    buf_format(out, ", %u refused", export->refused.count);
  if (export->gap_count)
    buf_format(
        out, "\nno function was found for %u of the tests' cases; the top of each file names them",
        export->gap_count);
  if (count && !option_given(export->call, "--tests")) {
    buf_text(out, "\nto build the plugin and run its tests: make -C");
    buf_shell_argument(out, str_from(option_text(export->call, "--out", "")));
    buf_text(out, " check");
  }
}

static void tell(const Export *export) {
  Buf out = {0};
  Json json = {.out = &out};
  call_flush_diags(export->call);
  if (option_given(export->call, "--json")) {
    json_begin_array(&json);
    rules_to_json(&json, &export->rules);
    rules_to_json(&json, &export->refused);
    json_end_array(&json);
  } else {
    summarize(export, &out);
  }
  buf_char(&out, '\n');
  buf_flush(&out, export->call->console->out);
}

static Status export_rules(Invocation *call, ChosenRules *chosen, const Rules *rules,
                           const ProveOptions *options) {
  Export export = {.call = call};
  Map names = {0};
  vec_each (rule, rules) {
    CombineRule translated =
        combine_rule_of(*rule, option_given(call, "--idiomatic"), &names, &call->arena);
    if (translated.refusal.reason)
      refuse(&export, *rule, translated.refusal, STATUS_UNDECIDED);
    else
      vec_push(&call->arena, &export.rules, translated);
  }
  keep_unrefuted(&export, chosen, options);
  TestRequest request = {&chosen->set, chosen->pass->name,
                         str_from(option_text(call, "--mattr", "")),
                         !option_given(call, "--tests")};
  ExportedFiles files = {0};
  if (!add_test_files(&request, &export.rules, &files, &export.gap_count, &call->arena,
                      &call->diags))
    return STATUS_BAD_INPUT;
  if (request.for_plugin && export.rules.count)
    add_plugin_files(&export.rules, &files, &call->arena);
  if (!save_files(call, &files))
    return STATUS_BAD_INPUT;
  tell(&export);
  return export.status;
}

static Status run(Invocation *call) {
  uint64_t seconds = DEFAULT_SECONDS;
  ProveOptions options = {.terminal =
                              isatty(fileno(call->console->err)) ? call->console->err : NULL};
  if (!option_jobs(call, &options.jobs) ||
      !option_number(call, "--timeout", 1, MAX_SECONDS, &seconds))
    return STATUS_BAD_INPUT;
  if (!*option_text(call, "--out", ""))
    return call_fail(call, "say which folder to write with --out");
  const char *features = option_text(call, "--mattr", "");
  if (features[strspn(features, "abcdefghijklmnopqrstuvwxyz0123456789+-_.,")])
    return call_fail(call, "--mattr takes features such as +zbb,+m, not '%s'", features);
  options.milliseconds = (uint32_t)seconds * MILLISECONDS_PER_SECOND;
  ChosenRules chosen;
  Rules rules = {0};
  Status status = STATUS_BAD_INPUT;
  if (chosen_rules_read(call, call->operands, &chosen) &&
      rules_from_options(call, &chosen.set, &rules) &&
      chosen_rules_choose_pass(call, &chosen, STR(DEFAULT_PASS)))
    status = rules.count ? export_rules(call, &chosen, &rules, &options)
                         : call_fail(call, "there is no rule to export");
  chosen_rules_free(call, &chosen);
  return status;
}

const Command export_command = {
    .name = "export",
    .operands = "[FILE...]",
    .summary = "write rules as LLVM's TableGen and C++, with tests and a plugin for llc",
    .example = "mirlab export my.rules --out plugin && make -C plugin check",
    .options =
        (const Option[]){
            {"--out", "DIR", "the folder to write"},
            {"--only", "R,...", "export only these rules, parts or groups, which may be built in"},
            {"--disable", "R,...", "leave out these rules, parts or groups"},
            {"--idiomatic", NULL,
             "write less C++: let patterns look through copies where that is safe"},
            {"--tests", NULL, "write only the tests, to be run by 'mirlab test'"},
            {"--pass", "NAME", "the target and stage of the tests (default: " DEFAULT_PASS ")"},
            {"--mattr", "+F,...", "the subtarget features of the tests"},
            {"--timeout", "SECONDS", "the solver's time for one question (default: 4)"},
            OPTION_JOBS,
            OPTION_JSON,
            {0},
        },
    .max_operands = ANY_NUMBER,
    .run = run,
};
