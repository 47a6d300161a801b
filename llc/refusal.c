#include "llc/refusal.h"

#include "llc/names.h"

#include <stdlib.h>

enum { TYPO_DISTANCE = 2 };

typedef struct Checker {
  Arena *arena;
  bool (*can_run)(Str pass);
  bool runs_ours, runs_others;
  Str refusal;      // the first
  Str unknown_flag; // the refusal of a flag that is like none that we know
} Checker;

static Suggestion nearest(const char *kind, Str name) {
  Suggestion suggestion = {.typed = name};
  llvm_names_offer(kind, &suggestion);
  return suggestion;
}

static bool is_typo(const Suggestion *suggestion) {
  return suggestion->best.size && suggestion->distance <= TYPO_DISTANCE;
}

// On a line of its own, so that llc's words stay as tests expect them.
static const char *hint(Arena *arena, const Suggestion *suggestion, const char *dashes) {
  if (!suggestion->best.size)
    return "";
  return str_format(arena, "\nllc: Did you mean '%s%.*s'?", dashes, STR_ARG(suggestion->best)).data;
}

static Str unknown_name(Arena *arena, const char *format, const char *kind, Str name) {
  Suggestion suggestion = nearest(kind, name);
  return str_format(arena, format, STR_ARG(name), hint(arena, &suggestion, ""));
}

// ---- Values ----

static bool is_number(Arena *arena, Str text, bool is_signed) {
  char *end;
  if (is_signed)
    str_consume(&text, "-");
  strtoull(str_copy(arena, text).data, &end, 0);
  return text.size && char_is_digit(text.data[0]) && !*end;
}

// A format for the value, or NULL.
static const char *fault_of_value(Arena *arena, Str kind, Str value) {
  if (str_is(kind, "boolean") && value.size &&
      !str_is_among(value, "0 1 true True TRUE false False FALSE"))
    return "'%.*s' is invalid value for boolean argument! Try 0 or 1";
  if (str_is(kind, "unsigned") && !is_number(arena, value, false))
    return "'%.*s' value invalid for uint argument!";
  if (str_is(kind, "integer") && !is_number(arena, value, true))
    return "'%.*s' value invalid for integer argument!";
  if (str_consume(&kind, "choice ") && !str_is_among(value, str_copy(arena, kind).data))
    return "Cannot find option named '%.*s'!";
  return NULL;
}

// The table does not say which flags take lists, so any may.
static Str check_value(Arena *arena, const Argument *flag, Str kind) {
  Str rest = flag->value, item = {0};
  const char *fault = NULL;
  if (!rest.data)
    fault = str_is_among(kind, "boolean optional") ? NULL : "requires a value!%.*s";
  else
    do
      fault = fault_of_value(arena, kind, item = str_cut(&rest, ','));
    while (rest.size && !fault);
  if (!fault)
    return STR("");
  return str_format(arena, "for the --%.*s option: %s", STR_ARG(flag->name),
                    str_format(arena, fault, STR_ARG(item)).data);
}

// ---- Passes and targets ----

static Str check_passes(Checker *checker, Str list) {
  do {
    Str name = str_cut(&list, ',');
    bool is_ours = checker->can_run(name);
    if (!is_ours && !llvm_name_find("pass", name, NULL))
      return unknown_name(checker->arena, "error: run-pass %.*s is not registered.%s", "pass",
                          name);
    *(is_ours ? &checker->runs_ours : &checker->runs_others) = true;
  } while (list.size);
  return STR("");
}

// Takes the next name off a pipeline such as `function(a,b<x>),c`.
static Str next_in_pipeline(Str *pipeline) {
  size_t size = 0;
  while (size < pipeline->size && !strchr(",()<", pipeline->data[size]))
    size++;
  Str name = str_take(*pipeline, size);
  for (int depth = 0; size < pipeline->size;) {
    char c = pipeline->data[size++];
    if (!(depth += (c == '<') - (c == '>')))
      break;
  }
  *pipeline = str_drop(*pipeline, size);
  return name;
}

static Str check_pipeline(Checker *checker, Str pipeline) {
  while (pipeline.size) {
    Str name = next_in_pipeline(&pipeline);
    if (!name.size || str_is_among(name, "function machine-function"))
      continue;
    bool is_ours = checker->can_run(name);
    *(is_ours ? &checker->runs_ours : &checker->runs_others) = true;
    if (is_ours || llvm_name_find("new-pass", name, NULL) || llvm_name_find("pass", name, NULL))
      continue;
    Suggestion suggestion = nearest("new-pass", name);
    llvm_names_offer("pass", &suggestion);
    if (is_typo(&suggestion) || !llvm_name_has_prefix("new-pass", name))
      return str_format(checker->arena, "unknown pass name '%.*s'%s", STR_ARG(name),
                        hint(checker->arena, &suggestion, ""));
  }
  return STR("");
}

// llc puts the parts of a triple in order, so the architecture may stand anywhere.
Str llc_refusal_of_triple(Arena *arena, Str triple) {
  for (Str rest = triple; rest.size;) {
    Str part = str_cut(&rest, '-');
    if (llvm_name_find("arch", part, NULL) || llvm_name_has_prefix("arch", part))
      return STR("");
  }
  Str rest = triple;
  Suggestion suggestion = nearest("arch", str_cut(&rest, '-'));
  return str_format(arena, "error: unable to get target for '%.*s', see --version and --triple.%s",
                    STR_ARG(triple), hint(arena, &suggestion, ""));
}

static Str check_target(Arena *arena, CommandLine line) {
  Str arch = flag_value(line, "march"), triple = flag_value(line, "mtriple");
  if (!arch.size)
    return triple.size ? llc_refusal_of_triple(arena, triple) : STR("");
  return llvm_name_find("march", arch, NULL)
             ? STR("")
             : unknown_name(arena, "error: invalid target '%.*s'.%s", "march", arch);
}

// ---- The whole ----

static Str check_unknown_flag(Checker *checker, const Argument *flag) {
  Suggestion suggestion = nearest("flag", flag->name);
  Str refusal =
      str_format(checker->arena, "Unknown command line argument '%.*s'.  Try: 'llc --help'%s",
                 STR_ARG(flag->word), hint(checker->arena, &suggestion, "--"));
  if (is_typo(&suggestion))
    return refusal;
  checker->unknown_flag = refusal;
  return STR("");
}

static Str check_flag(Checker *checker, const Argument *flag) {
  Str kind, name = flag->name, value = flag->value;
  if (!llvm_name_find("flag", name, &kind))
    return check_unknown_flag(checker, flag);
  Str refusal = check_value(checker->arena, flag, kind);
  if (refusal.size)
    return refusal;
  if (str_is(name, "O") && !str_is_among(value, "0 1 2 3"))
    return STR("error: invalid optimization level.");
  if (str_is(name, "x") && value.size && !str_is_among(value, "ir mir"))
    return STR("error: input language must be '', 'IR' or 'MIR'");
  if (str_is_among(name, "start-before start-after stop-before stop-after")) {
    checker->runs_others = true;
    Str pass = str_cut(&value, ',');
    if (!llvm_name_find("pass", pass, NULL) && !llvm_name_find("new-pass", pass, NULL))
      return unknown_name(checker->arena, "\"%.*s\" pass is not registered.%s", "pass", pass);
  }
  return str_is(name, "run-pass")         ? check_passes(checker, value)
         : str_is_among(name, "passes p") ? check_pipeline(checker, value)
                                          : STR("");
}

Str llc_refusal(Arena *arena, CommandLine line, bool (*can_run)(Str pass)) {
  Checker checker = {.arena = arena, .can_run = can_run};
  CommandLine rest = line;
  for (Argument argument; llc_next_argument(&rest, &argument);) {
    if (str_is_among(argument.name, "load load-pass-plugin")) // it may add any name
      return STR("");
    if (argument.name.size && !checker.refusal.size)
      checker.refusal = check_flag(&checker, &argument);
  }
  if (checker.refusal.size)
    return checker.refusal;
  // No list has the flags of every build, so one that may belong to a pass that we lack is let by.
  if (checker.unknown_flag.size && checker.runs_ours && !checker.runs_others)
    return checker.unknown_flag;
  if (flag_value(line, "run-pass").size && flag_value(line, "passes").size)
    return STR("error: -run-pass and -passes cannot be used together");
  return check_target(arena, line);
}
