#include "filecheck/arguments.h"

#include "base/file.h"
#include "filecheck/fuzzy.h"
#include "filecheck/limits.h"
#include "filecheck/numeric.h"

#include <errno.h>
#include <stdlib.h>

typedef enum FlagKind {
  FLAG_SWITCH,
  FLAG_COLOR,
  FLAG_HELP,
  FLAG_VERSION,
  // The rest need a value.
  FLAG_DEFINE,
  FLAG_LIST,
  FLAG_COMMA_LIST,
  FLAG_INPUT,
  FLAG_DUMP,
  FLAG_FILTER,
  FLAG_CONTEXT,
} FlagKind;

typedef struct Flag {
  const char *name;
  FlagKind kind;
  size_t field;                  // its offset in FileCheckOptions
  const char *value_name, *help; // a synonym has no help
} Flag;

#define FIELD(name) offsetof(FileCheckOptions, name)

static const Flag FLAGS[] = {
    {"h", FLAG_HELP, 0, "", NULL},
    {"input-file", FLAG_INPUT, 0, "=FILE", "check FILE instead of standard input"},
    {"check-prefix", FLAG_LIST, FIELD(check_prefixes), "=PREFIX", "use PREFIX instead of CHECK"},
    {"check-prefixes", FLAG_COMMA_LIST, FIELD(check_prefixes), "=A,B", "use several prefixes"},
    {"comment-prefixes", FLAG_COMMA_LIST, FIELD(comment_prefixes), "=A,B",
     "use these instead of COM and RUN"},
    {"allow-unused-prefixes", FLAG_SWITCH, FIELD(allow_unused_prefixes), "",
     "accept a prefix that has no directive"},
    {"D", FLAG_DEFINE, FIELD(defines), "NAME=VALUE", "define a variable; -D#NAME=N for a number"},
    {"implicit-check-not", FLAG_LIST, FIELD(implicit_check_not), "=PATTERN",
     "exclude PATTERN between all matches"},
    {"match-full-lines", FLAG_SWITCH, FIELD(match_full_lines), "", "match whole lines only"},
    {"strict-whitespace", FLAG_SWITCH, FIELD(strict_whitespace), "",
     "tell tabs and runs of spaces from one space"},
    {"ignore-case", FLAG_SWITCH, FIELD(ignore_case), "", "match letters in either case"},
    {"enable-var-scope", FLAG_SWITCH, FIELD(enable_var_scope), "",
     "forget variables without '$' at each label"},
    {"allow-empty", FLAG_SWITCH, FIELD(allow_empty), "", "accept an empty input"},
    {"allow-deprecated-dag-overlap", FLAG_SWITCH, FIELD(allow_dag_overlap), "",
     "let the matches of a DAG group overlap"},
    {"v", FLAG_SWITCH, FIELD(verbose), "", "report matches too"},
    {"vv", FLAG_SWITCH, FIELD(very_verbose), "", "also discarded matches and absent exclusions"},
    {"dump-input", FLAG_DUMP, 0, "=WHEN", "help, always, fail (the default) or never"},
    {"dump-input-filter", FLAG_FILTER, 0, "=LINES", "all, annotation-full, annotation or error"},
    {"dump-input-context", FLAG_CONTEXT, 0, "=N", "show N lines around those (default 5)"},
    {"color", FLAG_COLOR, FIELD(color), "", "use colour (default: on a terminal)"},
    {"help", FLAG_HELP, 0, "", "print this"},
    {"help-hidden", FLAG_HELP, 0, "", NULL},
    {"help-list", FLAG_HELP, 0, "", NULL},
    {"help-list-hidden", FLAG_HELP, 0, "", NULL},
    {"version", FLAG_VERSION, 0, "", "print the version"},
};

typedef struct Parser {
  Arena *arena;
  FILE *messages;
  const char *path, *program; // argv[0], and its last part
  FileCheckList words;        // NUL-terminated
  uint32_t next;
  unsigned response_files;
  ToolArguments *arguments;
} Parser;

static const char *dashes(const char *name) { return name[1] ? "--" : "-"; }

static const char *program_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

void tool_arguments_print_help(const char *program, FILE *stream) {
  enum { HELP_COLUMN = 33 };
  fprintf(stream, "USAGE: %s [options] <check-file>\n\nOPTIONS:\n", program_name(program));
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    if (!flag->help)
      continue;
    int width = fprintf(stream, "  %s%s%s", dashes(flag->name), flag->name, flag->value_name);
    fprintf(stream, "%*s %s\n", HELP_COLUMN - width, "", flag->help);
  }
  fputs("\nOptions are read from FILECHECK_OPTS, then from the command line.\n"
        "\nexample: mirlab combine test.mir | mirlab filecheck test.mir\n",
        stream);
}

static bool add_words(Parser *parser, Str text);

static bool add_response_file(Parser *parser, Str word, Str content) {
  if (++parser->response_files <= LIMIT_RESPONSE_FILES)
    return add_words(parser, content);
  fprintf(parser->messages, "too many expansions, or a recursive one, of '%s'\n", word.data);
  return false;
}

// An @FILE that does not exist is an ordinary word.
static bool add_word(Parser *parser, Str word) {
  Buf content = {0};
  int error = str_starts_with(word, "@") ? file_read(word.data + 1, &content) : ENOENT;
  if (error == ENOENT)
    vec_push(parser->arena, &parser->words, word);
  else if (error)
    fprintf(parser->messages, "cannot open file '%s': %s\n", word.data + 1, strerror(error));
  bool added = error ? error == ENOENT : add_response_file(parser, word, buf_view(&content));
  buf_free(&content);
  return added;
}

// Splits at white space outside quotes; a backslash makes the next character ordinary.
static bool add_words(Parser *parser, Str text) {
  Buf word = {0};
  char quote = '\0';
  for (size_t i = 0; i <= text.size; i++) {
    char c = i < text.size ? text.data[i] : '\0';
    if (i == text.size || (!quote && char_is_space(c))) {
      if (word.size && !add_word(parser, buf_finish(&word, parser->arena)))
        return false;
    } else if (c == '\\' && i + 1 < text.size) {
      buf_char(&word, text.data[++i]);
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote ^= c;
    } else {
      buf_char(&word, c);
    }
  }
  return true;
}

static bool reject(Parser *parser, const Flag *flag, const char *before, Str value,
                   const char *after) {
  fprintf(parser->messages, "%s: for the %s%s option: %s%.*s%s\n", parser->program,
          dashes(flag->name), flag->name, before, STR_ARG(value), after);
  return false;
}

// The place of the value in the comma-separated names, from 1; or 0.
static unsigned find_name(Str value, Str names) {
  for (unsigned place = 1; names.size; place++)
    if (str_equal(str_cut(&names, ','), value))
      return place;
  return 0;
}

static bool set_switch(Parser *parser, const Flag *flag, Str value, bool *field) {
  *field = !value.size || find_name(value, STR("1,true,True,TRUE"));
  return *field || find_name(value, STR("0,false,False,FALSE")) ||
         reject(parser, flag, "'", value, "' is invalid value for boolean argument! Try 0 or 1");
}

static bool set_choice(Parser *parser, const Flag *flag, Str value) {
  FileCheckOptions *options = &parser->arguments->options;
  unsigned place =
      find_name(value, flag->kind == FLAG_DUMP ? STR("never,fail,always,help")
                                               : STR("error,annotation,annotation-full,all"));
  if (flag->kind == FLAG_DUMP)
    options->dump = MAX(options->dump, place);
  else
    options->dump_filter = MAX(options->dump_filter, place);
  return place || reject(parser, flag, "Cannot find option named '", value, "'!");
}

static bool set_context(Parser *parser, const Flag *flag, Str value) {
  FileCheckOptions *options = &parser->arguments->options;
  Str rest = value;
  unsigned radix = number_take_radix(&rest);
  Str digits = number_take_digits(&rest, radix);
  unsigned long long context = strtoull(digits.data, NULL, (int)radix);
  if (!digits.size || rest.size || context > UINT32_MAX)
    return reject(parser, flag, "'", value, "' value invalid for uint argument!");
  options->has_dump_context = true;
  options->dump_context = MAX(options->dump_context, context);
  return true;
}

// `value.data` is NULL if the argument gave none.
static bool apply(Parser *parser, const Flag *flag, Str value) {
  ToolArguments *arguments = parser->arguments;
  void *field = (char *)&arguments->options + flag->field;
  FileCheckList *list = field;
  if (flag->kind >= FLAG_DEFINE && !value.data) {
    if (flag->kind == FLAG_DEFINE || parser->next == parser->words.count)
      return reject(parser, flag, "requires a value!", value, "");
    value = parser->words.items[parser->next++];
  }
  switch (flag->kind) {
  case FLAG_COLOR: arguments->color_given = true; return set_switch(parser, flag, value, field);
  case FLAG_SWITCH: return set_switch(parser, flag, value, field);
  case FLAG_HELP:
  case FLAG_VERSION:
    if (value.data)
      return reject(parser, flag, "does not allow a value! '", value, "' specified.");
    arguments->action = flag->kind == FLAG_HELP ? TOOL_HELP : TOOL_VERSION;
    return true;
  case FLAG_INPUT: arguments->input_file = value.data; return true;
  case FLAG_DUMP:
  case FLAG_FILTER: return set_choice(parser, flag, value);
  case FLAG_CONTEXT: return set_context(parser, flag, value);
  default:
    while (flag->kind == FLAG_COMMA_LIST && str_contains(value, ","))
      vec_push(parser->arena, list, str_cut(&value, ','));
    vec_push(parser->arena, list, value);
    return true;
  }
}

static const Flag *find_flag(Str name) {
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++)
    if (str_is(name, flag->name))
      return flag;
  return NULL;
}

static bool reject_unknown(Parser *parser, Str word, Str text) {
  Str value = text, name = str_cut(&value, '=');
  const Flag *nearest = FLAGS;
  size_t least = SIZE_MAX;
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    bool takes_value = flag->kind != FLAG_HELP && flag->kind != FLAG_VERSION;
    size_t distance =
        fuzzy_distance(parser->arena, str_from(flag->name), takes_value ? name : text);
    if (distance < least) {
      nearest = flag;
      least = distance;
    }
  }
  if (nearest->kind == FLAG_HELP || nearest->kind == FLAG_VERSION)
    value.size = 0;
  fprintf(parser->messages,
          "%s: Unknown command line argument '%s'.  Try: '%s --help'\n"
          "%s: Did you mean '%s%s%s%.*s'?\n",
          parser->program, word.data, parser->path, parser->program,
          value.size ? "--" : dashes(nearest->name), nearest->name, value.size ? "=" : "",
          STR_ARG(value));
  return false;
}

// "=VALUE" gives the value; an empty text gives none.
static Str attached_value(Str text) { return text.size ? str_drop(text, 1) : (Str){0}; }

static bool parse_flag(Parser *parser, Str word) {
  Str text = str_drop(word, str_starts_with(word, "--") ? 2 : 1), after = text;
  Str name = str_cut(&after, '=');
  const Flag *flag = find_flag(name);
  if (flag && flag->kind != FLAG_DEFINE)
    return apply(parser, flag, attached_value(str_drop(text, name.size)));
  for (Str letters = text; (flag = find_flag(str_take(letters, 1)));) {
    letters = str_drop(letters, 1);
    if (flag->kind == FLAG_DEFINE)
      return apply(parser, flag, letters.size ? letters : (Str){0});
    if (!letters.size || letters.data[0] == '=')
      return apply(parser, flag, attached_value(letters));
    apply(parser, flag, (Str){0});
  }
  return parser->arguments->action != TOOL_CHECK || reject_unknown(parser, word, text);
}

FileCheckResult tool_arguments_parse(Arena *arena, int argc, char **argv, const char *opts,
                                     FILE *messages, ToolArguments *arguments) {
  *arguments = (ToolArguments){.check_file = "", .input_file = "-"};
  Parser parser = {arena, messages, argv[0], program_name(argv[0]), .arguments = arguments};
  if (opts && !add_words(&parser, str_from(opts)))
    return FILECHECK_ERROR;
  for (int i = 1; i < argc; i++)
    if (!add_word(&parser, str_from(argv[i])))
      return FILECHECK_ERROR;
  bool valid = true, flags_ended = false;
  unsigned files = 0;
  while (parser.next < parser.words.count && arguments->action == TOOL_CHECK) {
    Str word = parser.words.items[parser.next++];
    if (flags_ended || word.size < 2 || word.data[0] != '-') {
      arguments->check_file = word.data;
      files++;
    } else if (str_is(word, "--")) {
      flags_ended = true;
    } else {
      valid &= parse_flag(&parser, word);
    }
  }
  if (arguments->action != TOOL_CHECK)
    return FILECHECK_PASSED;
  if (files > 1)
    fprintf(messages,
            "%s: Too many positional arguments specified!\n"
            "Can specify at most 1 positional arguments: See: %s --help\n",
            parser.program, parser.path);
  return valid && files <= 1 ? FILECHECK_PASSED : FILECHECK_FAILED;
}
