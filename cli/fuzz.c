#include "base/file.h"
#include "base/process.h"
#include "base/system.h"
#include "cli/input.h"
#include "cli/rule_options.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/finding.h"
#include "fuzz/tracking/claims.h"
#include "llc/run_line.h"
#include "mirparse/choose_target.h"

#include <unistd.h>

enum { DEFAULT_SECONDS = 60, DEFAULT_TIMEOUT = 2, LOG_SECONDS = 30, MOST_TIMEOUT = 3600 };

typedef struct Display {
  Invocation *call;
  bool is_terminal, is_json;
  double shown_at;
  Buf findings; // as JSON
  Json json;
} Display;

static void clear_status(const Display *display) {
  if (display->is_terminal)
    fputs(ERASE_LINE, display->call->console->err);
}

static void print_tally(FILE *stream, const Tally *tally) {
  fprintf(stream, "%.0f s: %llu functions (%.0f a second), ", tally->seconds,
          (unsigned long long)tally->functions,
          (double)tally->functions / MAX(tally->seconds, 0.001));
  if (tally->declined)
    fprintf(stream, "%llu more declined, ", (unsigned long long)tally->declined);
  if (tally->rule_count)
    fprintf(stream, "%u of %u rules fired, ", tally->rules_fired, tally->rule_count);
  fprintf(stream, "%u finding%s", tally->findings, tally->findings == 1 ? "" : "s");
}

static void show_progress(void *context, const Tally *tally) {
  Display *display = context;
  FILE *err = display->call->console->err;
  if (tally->seconds - display->shown_at < (display->is_terminal ? 0.2 : LOG_SECONDS))
    return;
  display->shown_at = tally->seconds;
  clear_status(display);
  print_tally(err, tally);
  fputs(display->is_terminal ? "" : "\n", err);
  fflush(err);
}

static void show_finding(void *context, const News *news, const Tally *tally) {
  Display *display = context;
  Json *json = &display->json;
  json_begin_object(json);
  json_text(json_key(json, "path"), news->path);
  json_text(json_key(json, "kind"), fault_kind_name(news->kind));
  json_text(json_key(json, "summary"), news->summary);
  if (*news->resembles)
    json_text(json_key(json, "resembles"), news->resembles);
  json_number(json_key(json, "rank"), news->rank);
  json_number(json_key(json, "instructions"), news->instructions);
  json_number(json_key(json, "milliseconds"), (int64_t)(tally->seconds * 1000));
  json_end_object(json);
  if (display->is_json)
    return;
  clear_status(display);
  fprintf(display->call->console->out, "%s: %s (%s%s%s%u instructions, after %.0f s)\n", news->path,
          news->summary, *news->resembles ? "resembles " : "", news->resembles,
          *news->resembles ? "; " : "", news->instructions, tally->seconds);
  fflush(display->call->console->out);
}

static void show_survey(Display *display, const Survey *survey) {
  FILE *out = display->call->console->out;
  Json *json = &display->json;
  json_begin_array(json_key(json, "weaker"));
  if (!display->is_json)
    fprintf(out, "\n%-24s %7s %9s %10s  %s\n", "weaker than the best", "cases", "in bits",
            "in signs", "example");
  for (Opcode opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++) {
    const Precision *row = &survey->opcodes[opcode];
    if (!row->weak_bits && !row->weak_signs)
      continue;
    json_begin_object(json);
    json_text(json_key(json, "opcode"), opcode_name(opcode));
    json_number(json_key(json, "cases"), row->cases);
    json_number(json_key(json, "known_bits"), row->weak_bits);
    json_number(json_key(json, "sign_bits"), row->weak_signs);
    json_text(json_key(json, "example"), row->example);
    json_end_object(json);
    if (!display->is_json)
      fprintf(out, "%-24s %7u %8.1f%% %9.1f%%  %s\n", opcode_name(opcode), row->cases,
              100.0 * row->weak_bits / row->cases, 100.0 * row->weak_signs / row->cases,
              row->example);
  }
  json_end_array(json);
}

static void show_result(Display *display, const char *folder, const Tally *tally) {
  const Console *console = display->call->console;
  clear_status(display);
  Ranking ranking = findings_rank(folder, &display->call->arena);
  Json *json = &display->json;
  json_end_array(json);
  if (tally->survey)
    show_survey(display, tally->survey);
  if (!display->is_json) {
    fputs(ranking.count > 1 ? "\nrank  finding\n" : "", console->out);
    vec_each (finding, &ranking)
      if (ranking.count > 1)
        fprintf(console->out, "%4u  %s: %s\n", finding->rank, finding->path.data,
                finding->summary.data);
    print_tally(console->out, tally);
    fputc('\n', console->out);
    return;
  }
  json_number(json_key(json, "findings_in_folder"), tally->findings);
  json_begin_array(json_key(json, "ranking"));
  vec_each (finding, &ranking)
    json_str(json, finding->path);
  json_end_array(json);
  json_number(json_key(json, "functions"), (int64_t)tally->functions);
  json_number(json_key(json, "instructions"), (int64_t)tally->instructions);
  json_number(json_key(json, "failures"), (int64_t)tally->suspects);
  json_number(json_key(json, "unrepeated"), (int64_t)tally->irregular);
  json_number(json_key(json, "refused"), (int64_t)tally->refused);
  json_number(json_key(json, "declined"), (int64_t)tally->declined);
  json_number(json_key(json, "rules"), tally->rule_count);
  json_number(json_key(json, "rules_fired"), tally->rules_fired);
  json_begin_array(json_key(json, "rules_unfired"));
  vec_each (rule, &tally->unfired)
    json_str(json, (*rule)->name);
  json_end_array(json);
  json_number(json_key(json, "milliseconds"), (int64_t)(tally->seconds * 1000));
  json_number(json_key(json, "processor_milliseconds"), (int64_t)(tally->processor_seconds * 1000));
  json_end_object(json);
  fprintf(console->out, "%s\n", buf_view(&display->findings).data);
}

// ---- Options ----

static bool read_shard(Invocation *call, Campaign *campaign) {
  Str rest = str_from(option_text(call, "--shard", "1/1"));
  uint64_t shard, count;
  if (!str_to_u64(str_cut(&rest, '/'), &shard) || !str_to_u64(rest, &count) || shard < 1 ||
      shard > count || count > UINT16_MAX)
    return diag_error(&call->diags, NOWHERE, "--shard takes K/N, with K from 1 to N");
  campaign->shard = (uint32_t)shard - 1;
  campaign->shard_count = (uint32_t)count;
  return true;
}

static bool read_limits(Invocation *call, Campaign *campaign) {
  uint64_t seconds = option_given(call, "--functions") ? 0 : DEFAULT_SECONDS;
  uint64_t timeout = DEFAULT_TIMEOUT, findings = 0;
  if (!option_number(call, "--seconds", 0, UINT32_MAX, &seconds) ||
      !option_number(call, "--timeout", 1, MOST_TIMEOUT, &timeout) ||
      !option_number(call, "--findings", 1, UINT32_MAX, &findings) ||
      !option_number(call, "--functions", 1, UINT64_MAX, &campaign->most_functions) ||
      !option_number(call, "--seed", 0, UINT64_MAX, &campaign->seed))
    return false;
  campaign->seconds = (uint32_t)seconds;
  campaign->timeout = (uint32_t)timeout;
  campaign->most_findings = (uint32_t)findings;
  return option_jobs(call, &campaign->jobs) && read_shard(call, campaign);
}

// Appends a word of a command: for the shell here and now, or for a RUN line in `folder`.
static void add_word(Buf *command, const char *word, const char *folder) {
  buf_char(command, ' ');
  if (folder)
    run_line_add_word(command, word, folder);
  else
    buf_shell_word(command, str_from(word));
}

// `PROGRAM combine`, with the options that choose the rules and the target.
static void add_own_command(Buf *command, Invocation *call, const char *program,
                            const char *folder) {
  buf_shell_word(command, str_from(program));
  buf_text(command, " combine");
  vec_each (given, &call->given) {
    if (str_is_among(str_from(given->option->name),
                     "--pass --rules --only --disable --triple " TARGET_OPTIONS)) {
      buf_format(command, " %s", given->option->name);
      add_word(command, given->value, folder);
    }
  }
}

static void write_commands(Invocation *call, Campaign *campaign) {
  const char *program = system_own_program(&call->arena);
  Buf own = {0}, line = {0};
  add_own_command(&own, call, program ? program : "mirlab", NULL);
  campaign->own_command = buf_finish(&own, &call->arena).data;
  if (campaign->command)
    run_line_add_command(&line, campaign->command, campaign->folder);
  else
    add_own_command(&line, call, "mirlab", campaign->folder);
  campaign->test_command = buf_finish(&line, &call->arena).data;
}

// The pass and the target follow the command, where they are not given.
static bool read_subject(Invocation *call, Campaign *campaign) {
  campaign->command = option_text(call, "--against", NULL);
  if (!input_options(call, &campaign->read))
    return false;
  campaign->read.jobs = 1;
  if (!campaign->command)
    return true;
  CommandLine line = command_line_of_text(str_from(campaign->command));
  read_target_flags(&call->arena, line, &campaign->read);
  Str pass = flag_value(line, "run-pass");
  if (!option_given(call, "--pass") && pass_exists(pass))
    vec_push(&call->arena, &call->given,
             (GivenOption){&call->command->options[0], str_copy(&call->arena, pass).data});
  return true;
}

// ---- The whole ----

typedef VEC(Input *) Inputs;

static bool read_corpus(Invocation *call, const Campaign *campaign, Material *material,
                        Inputs *inputs) {
  bool is_useful = !call->operands.count;
  vec_each (path, &call->operands) {
    Input *input = arena_new(&call->arena, Input);
    vec_push(&call->arena, inputs, input);
    if (!call_load_source(call, *path, &input->source) ||
        mir_read(&input->module, &input->source, &campaign->read, &call->diags) != STATUS_OK)
      return false;
    vec_each (function, &input->module.functions)
      is_useful |= material_add_example(material, *function);
  }
  return is_useful || diag_error(&call->diags, NOWHERE, "the corpus has no valid generic code");
}

static Status run_campaign(Invocation *call, Campaign *campaign) {
  int error = file_make_directories(campaign->folder);
  if (error)
    return call_fail(call, "cannot make %s: %s", campaign->folder, strerror(error));
  write_commands(call, campaign);
  Display display = {call, isatty(fileno(call->console->err)),
                     .is_json = option_given(call, "--json")};
  display.json.out = &display.findings;
  json_begin_object(&display.json);
  json_begin_array(json_key(&display.json, "findings"));
  campaign->found = show_finding;
  campaign->progress = show_progress;
  campaign->context = &display;
  Tally tally;
  interrupts_hold();
  bool has_run = campaign_run(campaign, &call->arena, &tally, &call->diags);
  if (has_run)
    show_result(&display, campaign->folder, &tally);
  buf_free(&display.findings);
  call_flush_diags(call);
  fflush(call->console->out);
  interrupts_release();
  return !has_run ? STATUS_BAD_INPUT : tally.findings ? STATUS_FINDING : STATUS_OK;
}

static const Target *campaign_target(Invocation *call, Campaign *campaign) {
  ReadOptions *read = &campaign->read;
  if (!read->triple.size && campaign->pass->target != target_find(STR(DEFAULT_TRIPLE)))
    read->triple = target_mode_name(campaign->pass->target);
  Source source;
  Module module = {0};
  source_from_text(&source, "the command line", STR("---\nname: f\n...\n"));
  const Target *target = mir_read(&module, &source, read, &call->diags) == STATUS_OK
                             ? module.functions.items[0]->target
                             : NULL;
  call_flush_diags(call);
  module_free(&module);
  source_free(&source);
  return target;
}

static Status run(Invocation *call) {
  Campaign campaign = {option_text(call, "--out", NULL), .seed = 1};
  if (!campaign.folder || !*campaign.folder)
    return call_fail(call, "give a folder for the findings with --out DIR");
  if (!read_limits(call, &campaign) || !read_subject(call, &campaign))
    return STATUS_BAD_INPUT;
  Status status = STATUS_BAD_INPUT;
  ChosenRules rules;
  const Target *target = NULL;
  if (chosen_rules_load(call, &rules)) {
    campaign.pass = rules.pass;
    target = campaign_target(call, &campaign);
  }
  if (target) {
    Material *material = material_new(rules.pass, target, campaign.command);
    material->cpu = campaign.read.cpu;
    material->features = campaign.read.features;
    Inputs corpus = {0};
    campaign.material = material;
    if (read_corpus(call, &campaign, material, &corpus))
      status = run_campaign(call, &campaign);
    vec_each (input, &corpus)
      input_free(call, *input);
    material_free(material);
  }
  chosen_rules_free(call, &rules);
  return status;
}

static const Option OPTIONS[] = {
    OPTION_PASS, // first, for read_subject
    {"--out", "DIR", "keep the findings in DIR, and resume the run that is there"},
    {"--against", "CMD", "test `CMD FILE -o -` instead of mirlab's own combiner"},
    {"--seconds", "N", "stop after N seconds (default: 60; 0 for never)"},
    {"--functions", "N", "stop after N functions"},
    {"--findings", "N", "stop after N new findings"},
    {"--seed", "N", "choose the functions by N (default: 1)"},
    {"--shard", "K/N", "do only the Kth of N parts of the run"},
    {"--timeout", "N", "one function may take N seconds of processor time (default: 2)"},
    OPTION_RULES,
    OPTION_ONLY,
    OPTION_DISABLE,
    OPTION_TRIPLE,
    OPTION_TARGET_FILE,
    OPTION_MEANINGS,
    OPTION_JOBS,
    OPTION_JSON,
    {0},
};

const Command fuzz_command = {
    .name = "fuzz",
    .operands = "[CORPUS...]",
    .summary = "find crashes, hangs, invalid output and miscompiles in a GlobalISel pass",
    .example = "mirlab fuzz --out found --against 'llc -mtriple=aarch64 "
               "-run-pass=aarch64-prelegalizer-combiner'",
    .options = OPTIONS,
    .max_operands = ANY_NUMBER,
    .run = run,
};
