#include "validate/program.h"

#include "base/file.h"
#include "mirparse/choose_target.h"
#include "mirparse/ir_scan.h"
#include "mirparse/other_language.h"
#include "targets/defaults.h"

#include <errno.h>

// A release build of llc takes a second for 2 MB of IR.
enum { LEAST_SECONDS = 10, BYTES_A_SECOND = 20000, CLANG_SECONDS = 120, QUOTED_LINES = 12 };

bool program_fail(Program *program, ValidationEnding ending, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Validation *validation = program->validation;
  Str message = str_vformat(&validation->arena, format, arguments);
  va_end(arguments);
  if (program_goes_on(program)) {
    program->ending = ending;
    diag_error(program->diags, NOWHERE, "%s", message.data);
    vec_push(&validation->arena, &validation->errors, (InputError){program->path, message});
  }
  return false;
}

bool program_goes_on(Program *program) {
  program->ending = interrupts_pending() ? VALIDATION_INTERRUPTED : program->ending;
  return !program->ending;
}

bool program_has_run(Program *program, const LlcRun *run) {
  return run->ending == LLC_COMPLETE || run->ending == LLC_DIED ||
         program_fail(program, VALIDATION_CANNOT_RUN, "%.*s", STR_ARG(run->output));
}

bool program_refused(Program *program, const char *tool, const Fault *fault) {
  Buf text = {0};
  Str rest = fault->kind == FAULT_REFUSED ? str_trim(fault->detail) : STR("");
  if (!rest.size)
    buf_format(&text, " %.*s", STR_ARG(fault->signature));
  for (int count = 0; rest.size && count < QUOTED_LINES; count++) {
    Str line = str_cut(&rest, '\n'), after = str_after(line, INPUT_NAME);
    buf_format(&text, "\n  %.*s%s%.*s", STR_ARG(str_before(line, INPUT_NAME)),
               after.data ? program->path : "", STR_ARG(after));
  }
  return program_fail(program, VALIDATION_BAD_INPUT, "%s fails on %s:%s", tool, program->path,
                      buf_finish(&text, &program->arena).data);
}

// ---- The command ----

const char *shell_text_of(Arena *arena, const Words *words) {
  Buf text = {0};
  vec_each (word, words)
    (text.size ? buf_shell_argument : buf_shell_word)(&text, str_from(*word));
  return buf_finish(&text, arena).data;
}

static CommandLine users_flags(const Program *program) {
  const Words *flags = &program->validation->llc_flags;
  return (CommandLine){flags->items, .count = flags->count};
}

static bool user_gave(const Program *program, const char *names) {
  CommandLine line = users_flags(program);
  for (Argument argument; llc_next_argument(&line, &argument);)
    if (str_is_among(argument.name, names))
      return true;
  return false;
}

const char *program_verifier_flag(const Program *program) {
  return user_gave(program, "verify-machineinstrs") ? "" : "-verify-machineinstrs";
}

static void add_flag(Program *program, const char *name, Str value) {
  if (value.size && !user_gave(program, name))
    vec_push(&program->arena, &program->command,
             str_format(&program->arena, "-%s=%.*s", name, STR_ARG(value)).data);
}

// Call it when the triple is known. With none, as for bitcode at first, llc goes by the file.
static void write_command(Program *program) {
  program->command = (Words){0};
  vec_push(&program->arena, &program->command, program->validation->llc);
  add_flag(program, "mtriple", program->read.triple);
  add_flag(program, "march", program->read.arch);
  add_flag(program, "mcpu", program->read.cpu);
  add_flag(program, "mattr", program->read.features);
  CommandLine line = users_flags(program);
  const char *const *word = line.words;
  for (Argument argument; llc_next_argument(&line, &argument); word = line.words)
    for (; word < line.words && !llc_flag_chooses_passes(argument.name); word++)
      vec_push(&program->arena, &program->command, *word);
  program->llc.command = shell_text_of(&program->arena, &program->command);
}

Words program_command_without_ir(const Program *program, Arena *arena) {
  Words words = {0};
  vec_append(arena, &words, &program->command);
  vec_keep(word, &words, strcmp(*word, OPAQUE_POINTERS_FLAG) != 0);
  return words;
}

Llc program_llc(const Program *program, const char *name, size_t size, Arena *arena) {
  const Validation *validation = program->validation;
  return (Llc){program->llc.command, str_format(arena, "%s/%s", validation->scratch, name).data,
               .seconds = validation->seconds ? validation->seconds
                                              : LEAST_SECONDS + (uint32_t)(size / BYTES_A_SECOND)};
}

// ---- The target ----

static bool take_users_target(Program *program) {
  ReadOptions *read = &program->read;
  *read = program->validation->read;
  read->triple = STR("");
  read_target_flags(&program->arena, users_flags(program), read);
  Str given = program->validation->read.triple;
  if (given.size && read->triple.size && !str_equal(given, read->triple))
    return program_fail(program, VALIDATION_CANNOT_RUN, "--triple and -mtriple disagree");
  read->triple = given.size ? given : read->triple;
  return true;
}

// As for the other commands: the IR's, else the first RUN line's, else the default.
static void take_files_target(Program *program, Str ir_text, Str text) {
  ReadOptions *read = &program->read, run = {0};
  if (read->triple.size)
    return;
  Arena scratch = {0};
  IrModule ir = {.text = ir_text};
  ir_scan_module(&scratch, &ir);
  read_target_flags(&program->arena, command_line_of_text(target_line(text)), &run);
  read->arch = read->arch.size || ir.triple.size ? read->arch : run.arch;
  read->triple = ir.triple.size    ? str_copy(&program->arena, ir.triple)
                 : run.triple.size ? run.triple
                 : read->arch.size ? STR("")
                                   : STR(DEFAULT_TRIPLE);
  read->cpu = read->cpu.size ? read->cpu : run.cpu;
  read->features = read->features.size ? read->features : run.features;
  arena_free(&scratch);
}

// ---- C ----

// With only an architecture, clang would find no C library.
static Str triple_for_clang(Program *program) {
  Str triple = program->read.triple.size ? program->read.triple
               : program->read.arch.size
                   ? triple_with_arch(&program->arena, STR(""), program->read.arch)
                   : STR(DEFAULT_TRIPLE);
  return str_contains(triple, "-") ? triple
                                   : str_format(&program->arena, "%.*s-linux-gnu", STR_ARG(triple));
}

static bool compile_c(Program *program, Str *text) {
  Validation *validation = program->validation;
  Arena *arena = &program->arena;
  const char *name =
      validation->clang ? validation->clang : validation_companion(validation, "clang");
  if (!process_find_program(arena, name))
    return program_fail(program, VALIDATION_BAD_INPUT,
                        "cannot find %s to compile %s; name it with --clang", name, program->path);
  Str level = STR("");
  CommandLine line = users_flags(program);
  for (Argument argument; llc_next_argument(&line, &argument);)
    level = str_is(argument.name, "O") ? argument.value : level;
  if (!user_gave(program, "mtriple"))
    program->read.triple = triple_for_clang(program);
  Words words = {0};
  vec_push(arena, &words, name);
  vec_push(arena, &words,
           str_format(arena, "--target=%.*s", STR_ARG(triple_for_clang(program))).data);
  vec_push(arena, &words, str_format(arena, "-O%.*s", STR_ARG(level.size ? level : STR("2"))).data);
  vec_append(arena, &words, &validation->clang_flags);
  bool is_piped = !strcmp(program->path, "-");
  Llc clang = {
      str_format(arena, "%s -w -S -emit-llvm%s", shell_text_of(arena, &words),
                 language_of_name(program->path) == LANGUAGE_C ? "" : " -x c")
          .data,
      is_piped ? str_format(arena, "%s/input.c", validation->scratch).data
               : str_format(arena, "%s%s", *program->path == '-' ? "./" : "", program->path).data,
      .seconds = validation->seconds, .impatience = validation->seconds ? 0 : CLANG_SECONDS};
  validation_progress(validation, "%s: compiling", program->path);
  LlcRun run = is_piped ? llc_run_text(&clang, *text, arena) : llc_run(&clang, arena);
  *text = run.output;
  if (run.ending != LLC_COMPLETE)
    return program_has_run(program, &run) && program_refused(program, name, &run.fault);
  return str_contains(run.output, "target triple") ||
         program_fail(program, VALIDATION_BAD_INPUT, "%s prints no LLVM IR for %s; is it clang?",
                      name, program->path);
}

// ---- IR and MIR ----

// Has llc print the input before any pass. So its errors are told from those of the passes, and
// bitcode becomes text.
static bool echo_input(Program *program, Str text, MirText *echo) {
  Arena *arena = &program->arena;
  program->llc = program_llc(program, program->is_mir ? "input.mir" : "input.ll", text.size, arena);
  Llc llc = llc_with_flags(&program->llc, arena, "%s",
                           program->is_mir ? "-run-pass=none" : LLC_NO_PASS_FLAG);
  LlcRun run = llc_run_text(&llc, text, arena);
  if (run.ending == LLC_DIED && str_contains(run.fault.detail, OPAQUE_POINTERS_FLAG " mode") &&
      !str_contains(str_from(llc.command), OPAQUE_POINTERS_FLAG)) {
    vec_push(arena, &program->command, OPAQUE_POINTERS_FLAG);
    program->llc.command = shell_text_of(arena, &program->command);
    return echo_input(program, text, echo);
  }
  *echo = mir_text_cut(arena, run.output);
  if (run.ending != LLC_COMPLETE)
    return program_has_run(program, &run) &&
           program_refused(program, program->validation->llc, &run.fault);
  return program->is_mir || echo->ir.size ||
         program_fail(program, VALIDATION_CANNOT_RUN, "%s prints no MIR; is it LLVM's llc?",
                      program->validation->llc);
}

static bool ask_pipeline(Program *program) {
  Validation *validation = program->validation;
  Str command = str_copy(&validation->arena, str_from(program->llc.command));
  Pipeline *known = map_get(&validation->pipelines, command);
  if (!known) {
    Llc llc = program_llc(program, "empty", 0, &program->arena);
    known = arena_new(&validation->arena, Pipeline);
    Str error = llc_ask_pipeline(&llc, &validation->arena, known);
    if (error.size)
      return program_fail(
          program, validation->pipelines.count ? VALIDATION_BAD_INPUT : VALIDATION_CANNOT_RUN,
          "%.*s", STR_ARG(error));
    validation->is_our_release = llc_is_our_release(&llc, &program->arena);
    map_slot(&validation->arena, &validation->pipelines, command)->pointer = known;
  }
  program->pipeline = *known;
  Str error = pipeline_range(&program->pipeline, users_flags(program), &program->arena,
                             &program->first, &program->last);
  return !error.size || program_fail(program, VALIDATION_BAD_INPUT, "%s", error.data);
}

// The pass after the last one that its properties show it to have been through.
static uint32_t first_pass_for(const Program *program, const FunctionText *function) {
  static const struct {
    const char *key, *pass;
  } PROPERTIES[] = {{"legalized", "legalizer"},
                    {"regBankSelected", "regbankselect"},
                    {"selected", "instruction-select"}};
  uint32_t first = MAX(program->first, 1);
  for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
    for (uint32_t place = first; place < program->pipeline.count; place++) {
      Str name = program->pipeline.items[place].name;
      if (str_consume_end(&name, PROPERTIES[i].pass) && (!name.size || str_ends_with(name, "-")) &&
          function_text_has(function, PROPERTIES[i].key))
        first = place + 1;
    }
  }
  return function_text_has(function, "failedISel") ? program->pipeline.count : first;
}

static bool load_mir(Program *program, Str text) {
  MirText cut = mir_text_cut(&program->arena, text), echo;
  take_files_target(program, cut.ir, text);
  write_command(program);
  if (!ask_pipeline(program) || !echo_input(program, text, &echo))
    return false;
  program->ir = cut.ir;
  vec_each (function, &cut.functions)
    vec_push(&program->arena, &program->functions,
             (ProgramFunction){*function, first_pass_for(program, function)});
  return true;
}

static bool load_ir(Program *program, Str text, bool is_bitcode) {
  MirText echo;
  if (is_bitcode && !program->read.triple.size) {
    write_command(program);
    if (!echo_input(program, text, &echo))
      return false;
    take_files_target(program, echo.ir, STR(""));
  }
  take_files_target(program, text, text);
  write_command(program);
  if (!ask_pipeline(program) || !echo_input(program, text, &echo))
    return false;
  program->ir = mir_text_plain_ir(&program->arena, &echo);
  IrModule ir = {.text = program->ir};
  ir_scan_module(&program->arena, &ir);
  vec_each (global, &ir.globals)
    if ((*global)->kind == IR_DEFINITION)
      vec_push(&program->arena, &program->functions,
               (ProgramFunction){{.name = ir_unquote(&program->arena, (*global)->name)},
                                 program->first});
  return true;
}

// Bitcode is kept byte for byte.
static bool read_input(Program *program, FILE *in, Language *language, Str *text) {
  Buf bytes = {0};
  int error = strcmp(program->path, "-") != 0 ? file_read(program->path, &bytes)
                                              : file_read_stream(in, &bytes);
  Source source = {program->path, .text = buf_finish(&bytes, &program->arena)};
  *language = language_of(&source);
  *text = source.text;
  if (*language != LANGUAGE_BITCODE) {
    error = error ? error : source_encoding_error(*text);
    source_from_text(&source, program->path, *text);
    *text = str_copy(&program->arena, source.text);
    Language named = language_of_name(program->path);
    *language = named ? named : language_of(&source);
    source_free(&source);
  }
  return !error || program_fail(program, VALIDATION_BAD_INPUT, "cannot read %s: %s", program->path,
                                source_error_text(error));
}

bool program_load(Program *program, FILE *in) {
  Language language;
  Str text;
  if (!take_users_target(program) || !read_input(program, in, &language, &text) ||
      (language == LANGUAGE_C && !compile_c(program, &text)))
    return false;
  program->is_mir = language == LANGUAGE_MIR;
  return program->is_mir ? load_mir(program, text)
                         : load_ir(program, text, language == LANGUAGE_BITCODE);
}

// ---- Some of the functions ----

Str program_with_only(const Program *program, const bool *is_kept, Arena *arena) {
  FunctionTexts kept = {0};
  for (uint32_t i = 0; i < program->functions.count; i++)
    if (is_kept[i])
      vec_push(arena, &kept, program->functions.items[i].text);
  return program->is_mir ? mir_text_join(arena, program->ir, &kept)
                         : ir_text_for(arena, program->ir, &kept);
}
