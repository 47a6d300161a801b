#include "base/clock.h"
#include "base/file.h"
#include "base/limits.h"
#include "cli/input.h"
#include "cli/outputs.h"
#include "cli/rule_options.h"
#include "tablegen/tablegen.h"
#include "targets/defaults.h"

#include <unistd.h>

enum { DEFAULT_SECONDS = 4, THOROUGH_SECONDS = 30, MAX_SECONDS = 86400 };

// With --only nothing is listed as skipped, and naming such a rule is an error.
static bool check_named_skips(Invocation *call, SkippedRules *skipped) {
  Names only = option_names(call, "--only");
  vec_each (name, &only)
    vec_each (rule, skipped)
      if (str_equal(*name, rule->name))
        return !call_fail(call, "cannot prove %.*s: %s", STR_ARG(*name), rule->reason);
  skipped->count = only.count ? 0 : skipped->count;
  return true;
}

static bool save(Invocation *call, const char *folder, Str name, const char *suffix, Str text) {
  const char *path = str_format(&call->arena, "%s/%.*s%s", folder, STR_ARG(name), suffix).data;
  int error = file_make_directories(folder);
  if (error)
    return diag_error(&call->diags, NOWHERE, "cannot make %s: %s", folder, strerror(error));
  return outputs_may_renew(call, path, "# Rule ") &&
         call_write_to(call, path, &text, 1) == STATUS_OK;
}

static bool save_witnesses(Invocation *call, const ProofReport *report) {
  const char *folder = option_text(call, "--out", NULL);
  for (uint32_t i = 0; folder && i < report->count; i++) {
    const Witness *witness = &report->proofs[i].witness;
    Str name = report->proofs[i].rule->name;
    if ((witness->file.size && !save(call, folder, name, ".mir", witness->file)) ||
        (witness->wrong_file.size && !save(call, folder, name, ".wrong.mir", witness->wrong_file)))
      return false;
  }
  return true;
}

static Status tell(Invocation *call, const Proof *proofs, uint32_t count, SkippedRules skipped) {
  ProofReport report = {proofs, count, skipped, option_given(call, "-v")};
  Buf out = {0};
  if (option_given(call, "--json")) {
    proofs_to_json(&(Json){.out = &out}, &report);
    buf_char(&out, '\n');
  } else {
    proofs_print(&out, &report);
  }
  buf_flush(&out, call->console->out);
  return save_witnesses(call, &report) ? proofs_status(&report) : STATUS_BAD_INPUT;
}

static Status prove_rule_files(Invocation *call, const ProveOptions *options) {
  ChosenRules chosen;
  Rules rules = {0};
  Status status = STATUS_BAD_INPUT;
  if (chosen_rules_read(call, call->operands, &chosen) &&
      rules_from_options(call, &chosen.set, &rules) &&
      (!option_given(call, "--pass") ||
       chosen_rules_choose_pass(call, &chosen, STR(DEFAULT_PASS)))) {
    const Proof *proofs = prove_rules(&rules, options, &call->arena);
    status = tell(call, proofs, rules.count, (SkippedRules){0});
    chosen_rules_warn_of_hazards(call, &chosen, proofs, rules.count);
  }
  chosen_rules_free(call, &chosen);
  return status;
}

static Status prove_tablegen(Invocation *call, const ProveOptions *options) {
  Arguments folders = option_all(call, "-I");
  TableGenRequest request = {call->operands.items[0], option_text(call, "--tblgen", NULL),
                             folders.items, folders.count, .is_for_proof = true};
  RuleSet set = {0};
  Rules rules = {0};
  SkippedRules skipped = {0};
  Status status = STATUS_BAD_INPUT;
  // The translation uses the built-in definitions; the rules would only take up names.
  rules_add_built_in(&set);
  set.rules.count = set.groups.count = 0;
  set.rule_by_name = set.group_by_name = (Map){0};
  if (tablegen_read_rules(&request, &set, &skipped, &call->diags) &&
      check_named_skips(call, &skipped) && rules_from_options(call, &set, &rules)) {
    Proof *proofs = prove_rules(&rules, options, &call->arena);
    // Only a rule's first line is a line of the file.
    for (uint32_t i = 0; i < rules.count; i++)
      proofs[i].where = proofs[i].rule->name;
    status = tell(call, proofs, rules.count, skipped);
  }
  rules_free(&set);
  return status;
}

// sN, pA, or <N x either>.
static Type type_named(Str name) {
  uint64_t lanes = 0, number;
  if (str_consume(&name, "<")) {
    if (!str_to_u64(str_trim(str_cut(&name, 'x')), &lanes) || lanes < 2 ||
        lanes > LIMIT_VECTOR_LANES || !str_ends_with(name, ">"))
      return NO_TYPE;
    name = str_trim(str_cut(&name, '>'));
  }
  bool is_pointer = str_consume(&name, "p");
  if ((!is_pointer && !str_consume(&name, "s")) || !str_to_u64(name, &number) ||
      number > LIMIT_INTEGER_BITS || (!is_pointer && !number))
    return NO_TYPE;
  uint32_t pointer_bits = target_pointer_bits(target_find(STR(DEFAULT_TRIPLE)), number);
  return type_vector(lanes, is_pointer ? type_pointer(number, pointer_bits) : type_scalar(number));
}

static bool choose_types(Invocation *call, Types *types) {
  Arguments lists = option_all(call, "--types");
  vec_each (list, &lists) {
    Str rest = str_from(*list);
    do {
      Str name = str_trim(str_cut(&rest, ','));
      if (!type_is_valid(type_named(name)))
        return !call_fail(call, "--types takes types such as s32, p0 or '<4 x s32>', not '%.*s'",
                          STR_ARG(name));
      vec_push(&call->arena, types, type_named(name));
    } while (rest.size);
  }
  return true;
}

static Status run(Invocation *call) {
  bool thorough = option_given(call, "--thorough");
  uint64_t seconds = thorough ? THOROUGH_SECONDS : DEFAULT_SECONDS;
  ProveOptions options = {.breadth.thorough = thorough,
                          .terminal =
                              isatty(fileno(call->console->err)) ? call->console->err : NULL};
  if (!option_jobs(call, &options.jobs) || !choose_types(call, &options.breadth.only) ||
      !option_number(call, "--timeout", 0, MAX_SECONDS, &seconds) || !input_meanings(call))
    return STATUS_BAD_INPUT;
  options.meanings = call->meanings;
  options.milliseconds = (uint32_t)seconds * MILLISECONDS_PER_SECOND;
  vec_each (path, &call->operands) {
    if (!tablegen_is_path(*path))
      continue;
    if (call->operands.count > 1)
      return call_fail(call, "%s must be the only file", *path);
    return prove_tablegen(call, &options);
  }
  return prove_rule_files(call, &options);
}

const Command prove_command = {
    .name = "prove",
    .operands = "[FILE...]",
    .summary = "prove the rules of rule files or of a .td file; with no file, the built-in rules",
    .example = "mirlab prove my.rules --out counterexamples",
    .options =
        (const Option[]){
            {"--only", "R,...", "prove only these rules, parts or groups"},
            {"--disable", "R,...", "leave out these rules, parts or groups"},
            {"--types", "T,...", "prove at these types only, such as s32,'<4 x s32>'"},
            {"--pass", "NAME", "the pass in which to look for loops (default: " DEFAULT_PASS ")"},
            {"--thorough", NULL, "combine the odd widths in every way too, and allow 30 seconds"},
            {"--undef", NULL, "changes nothing: inputs may always be undef"},
            {"--timeout", "SECONDS",
             "the solver's time for one question (default: 4; 0 for no solver)"},
            {"--out", "FOLDER", "write each counterexample as RULE.mir and RULE.wrong.mir"},
            {"-v", NULL, "list each typing that was tried"},
            {"-I", "FOLDER", "where a .td file's includes are; may be repeated"},
            {"--tblgen", "PROGRAM", "the llvm-tblgen that reads a .td file"},
            OPTION_TARGET_FILE,
            OPTION_MEANINGS,
            OPTION_JOBS,
            OPTION_JSON,
            {0},
        },
    .max_operands = ANY_NUMBER,
    .run = run,
};
