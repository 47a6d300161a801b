// Finds the command that a command line names, parses its options and runs it.
#include "cli/command.h"

#include "base/suggest.h"
#include "cli/help.h"
#include "cli/outputs.h"

#include <errno.h>

static const struct {
  const char *names;
  void (*print)(FILE *stream);
} PAGES[] = {{"--help -h help", help_overview},
             {"--version", help_version},
             {"--man-page", help_man_page},
             {"--bash-completion", help_bash_completion}};

static bool is_help(const char *word) { return !strcmp(word, "--help") || !strcmp(word, "-h"); }

static const Option *find_option(Invocation *call, Str name) {
  Suggestion suggestion = {.typed = name};
  for (const Option *option = call->command->options; option && option->name; option++) {
    if (str_is(name, option->name))
      return option;
    suggestion_offer(&suggestion, str_from(option->name));
  }
  call_fail(call, "'mirlab %s' has no option '%.*s'%s", call->command->name, STR_ARG(name),
            suggestion_hint(&suggestion, &call->arena));
  return NULL;
}

static bool parse_option(Invocation *call, int argc, char **argv, int *index) {
  Str rest = str_from(argv[*index]);
  const char *equals = strchr(rest.data, '=');
  const Option *option = find_option(call, str_cut(&rest, '='));
  if (!option)
    return false;
  if (equals && !option->value)
    return diag_error(&call->diags, NOWHERE, "%s takes no value", option->name);
  const char *value = equals ? equals + 1 : "";
  if (!equals && option_needs_value(option)) {
    if (++*index == argc)
      return diag_error(&call->diags, NOWHERE, "%s needs a value: %s %s", option->name,
                        option->name, option->value);
    value = argv[*index];
  }
  vec_push(&call->arena, &call->given, (GivenOption){option, value});
  return true;
}

static Status parse_and_run(Invocation *call, int argc, char **argv) {
  const Command *command = call->command;
  bool options_ended = false;
  for (int i = 1; i < argc; i++) {
    if (options_ended && command->passes_on_flags) {
      vec_push(&call->arena, &call->passed_on, argv[i]);
    } else if (options_ended || argv[i][0] != '-' || !argv[i][1]) {
      vec_push(&call->arena, &call->operands, argv[i]);
    } else if (!strcmp(argv[i], "--")) {
      options_ended = true;
    } else if (is_help(argv[i])) {
      help_for_command(command, call->console->out);
      return STATUS_OK;
    } else if (!parse_option(call, argc, argv, &i)) {
      return STATUS_BAD_INPUT;
    }
  }
  if (call->operands.count < command->min_operands || call->operands.count > command->max_operands)
    return call_fail(call, "usage: mirlab %s %s (see 'mirlab %s --help')", command->name,
                     command->operands, command->name);
  return outputs_check(call) ? command->run(call) : STATUS_BAD_INPUT;
}

static int invoke(Invocation *call, const Command *command, int argc, char **argv) {
  call->command = command;
  if (command->run_tool)
    return command->run_tool(call, argc, argv);
  return (int)parse_and_run(call, argc, argv);
}

static int dispatch(Invocation *call, int argc, char **argv) {
  const Console *console = call->console;
  for (const Command *const *command = COMMANDS; *command; command++)
    if ((*command)->tool_name && !strcmp(basename(argv[0]), (*command)->tool_name))
      return invoke(call, *command, argc, argv);
  if (argc < 2) {
    help_overview(console->err);
    return STATUS_BAD_INPUT;
  }
  if (argc == 3 && !strcmp(argv[1], "help") && strcmp(argv[2], "help") != 0)
    return dispatch(call, argc, (char *[]){argv[0], argv[2], "--help", NULL});
  for (size_t i = 0; i < COUNT_OF(PAGES); i++) {
    if (str_is_among(str_from(argv[1]), PAGES[i].names)) {
      PAGES[i].print(console->out);
      return STATUS_OK;
    }
  }
  Suggestion suggestion = {.typed = str_from(argv[1])};
  for (const Command *const *command = COMMANDS; *command; command++) {
    if (!strcmp(argv[1], (*command)->name))
      return invoke(call, *command, argc - 1, argv + 1);
    suggestion_offer(&suggestion, str_from((*command)->name));
  }
  return call_fail(call, "there is no command '%s'%s", argv[1],
                   suggestion_hint(&suggestion, &call->arena));
}

int command_main(const Console *console, Host *host, int argc, char **argv) {
  Invocation call = {.console = console, .host = host};
  int status = dispatch(&call, argc, argv);
  if (fflush(console->out) != 0 || ferror(console->out))
    status = call_fail(&call, "cannot write the output: %s", strerror(errno));
  call_flush_diags(&call);
  arena_free(&call.arena);
  return status;
}
