// mirlab discover: finds and proves the combines that some code still lacks.
#include "base/clock.h"
#include "base/scratch.h"
#include "cli/input.h"
#include "cli/rule_options.h"
#include "discover/report.h"

#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MOST_SECONDS = 7 * 24 * 60 * 60 };

typedef struct Display {
  FILE *stream;
  bool is_terminal;
} Display;

static void show_progress(void *context, Str text) {
  const Display *display = context;
  if (display->is_terminal)
    fprintf(display->stream, ERASE_LINE "%.*s", STR_ARG(text));
}

static void show_find(void *context, const Find *find) {
  const Display *display = context;
  show_progress(context, STR(""));
  fprintf(display->stream, "%6u x  %s\n", find->firings, find->text.summary.data);
}

static void show_declined(void *context, const RuleText *text, const char *reason) {
  const Display *display = context;
  show_progress(context, STR(""));
  fprintf(display->stream, "# Not kept (%s): %s\n%s", reason, text->summary.data, text->body.data);
}

// With --json, the rules are in the JSON, and go nowhere else unless -o names a file.
static Status report(Invocation *call, const Discovery *discovery) {
  bool is_json = option_given(call, "--json");
  bool has_file = strcmp(option_text(call, "-o", "-"), "-") != 0;
  Status status = STATUS_OK;
  Buf text = {0};
  if (has_file || !is_json) {
    discovery_print_rules(discovery, &text);
    Str rules = buf_finish(&text, &call->arena);
    status = call_write_output(call, &rules, 1);
    // Minutes of searching are not to be lost to a mistyped folder.
    if (status != STATUS_OK && has_file && !is_json)
      call_write_to(call, "-", &rules, 1);
  }
  if (is_json) {
    discovery_to_json(discovery, &(Json){.out = &text});
    buf_char(&text, '\n');
  } else {
    discovery_summarize(discovery, &text);
  }
  buf_flush(&text, has_file || is_json ? call->console->out : call->console->err);
  return status;
}

static Status discover(Invocation *call, Discovery *discovery) {
  Display display = {call->console->err, isatty(fileno(call->console->err))};
  discovery->progress = discovery->corpus.tools->progress = show_progress;
  discovery->found = option_given(call, "--json") ? NULL : show_find;
  discovery->declined = option_given(call, "-v") ? show_declined : NULL;
  discovery->context = discovery->corpus.tools->context = &display;
  bool is_done = true;
  for (uint32_t i = 0; is_done && i < call->operands.count; i++) {
    show_progress(&display,
                  str_format(&call->arena, "reading file %u of %u", i + 1, call->operands.count));
    is_done =
        corpus_add(&discovery->corpus, call->operands.items[i], call->console->in, &call->diags);
  }
  is_done = is_done && discovery_run(discovery, &call->diags);
  show_progress(&display, STR(""));
  discovery->context = discovery->corpus.tools->context = NULL;
  call_flush_diags(call);
  return is_done ? report(call, discovery) : STATUS_BAD_INPUT;
}

static Status discover_with(Invocation *call, ChosenRules *rules, double deadline) {
  Arguments cflags = option_all(call, "--cflag");
  Validation tools = {option_text(call, "--llc", "llc"), option_text(call, "--clang", NULL),
                      .llc_flags = {call->passed_on.items, call->passed_on.count, 0},
                      .clang_flags = {cflags.items, cflags.count, 0},
                      .progress_lock = PTHREAD_MUTEX_INITIALIZER};
  if (!input_options(call, &tools.read))
    return STATUS_BAD_INPUT;
  Discovery discovery = {
      {&tools, option_given(call, "--llc"), .pass = rules->pass},
      &rules->set,
      {option_names(call, "--only"), option_names(call, "--disable"), .reach_all = true},
      deadline,
      .jobs = tools.read.jobs};
  interrupts_hold();
  tools.scratch = call_scratch(call);
  Status status = tools.scratch ? discover(call, &discovery) : STATUS_BAD_INPUT;
  if (tools.scratch)
    scratch_remove(tools.scratch);
  call_flush_diags(call);
  discovery_free(&discovery);
  arena_free(&tools.arena);
  fflush(call->console->out);
  interrupts_release();
  return status;
}

static Status run(Invocation *call) {
  uint64_t seconds = DEFAULT_SECONDS;
  if (!option_number(call, "--seconds", 1, MOST_SECONDS, &seconds))
    return STATUS_BAD_INPUT;
  double deadline = clock_seconds() + (double)seconds;
  ChosenRules rules;
  Status status =
      chosen_rules_load(call, &rules) ? discover_with(call, &rules, deadline) : STATUS_BAD_INPUT;
  chosen_rules_free(call, &rules);
  return status;
}

const Command discover_command = {
    .name = "discover",
    .operands = "FILE... [-- LLC-FLAGS]",
    .summary = "find and prove the combines that C, IR or MIR still lacks after a pass",
    .example = "mirlab discover a.c --pass riscv-postlegalizer-combiner --llc llc -o found.rules",
    .options =
        (const Option[]){
            OPTION_OUTPUT,
            OPTION_PASS,
            {"--seconds", "N", "stop searching after N seconds (default: 60)"},
            {"--llc", "PROGRAM", "keep only rules with which this llc selects fewer instructions"},
            {"--clang", "PROGRAM", "what compiles C (default: the clang that goes with that llc)"},
            {"--cflag", "WORD", "give clang WORD, after -O2; may be repeated"},
            {"-v", NULL, "show each rule that is tried and not kept, and why"},
            OPTION_RULES,
            OPTION_ONLY,
            OPTION_DISABLE,
            OPTION_TRIPLE,
            OPTION_JOBS,
            OPTION_JSON,
            {0},
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .passes_on_flags = true,
    .output = OUTPUT_RULES,
    .run = run,
};
