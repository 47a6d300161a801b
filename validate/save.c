// Writes a suspect's tests into the folder.
#include "base/file.h"
#include "llc/run_line.h"
#include "validate/suspect.h"

#include <unistd.h>

#define IR_MARK "; From the IR to the pass at fault, as mirlab validate found it"

// Only an earlier run's test is replaced.
static bool is_free(const Validation *validation, const char *path, const char *mark) {
  if (vec_any(input, &validation->inputs, file_is_same(*input, path)))
    return false;
  Buf text = {0};
  bool is_ours =
      access(path, F_OK) != 0 || (!file_read(path, &text) && str_contains(buf_view(&text), mark));
  buf_free(&text);
  return is_ours;
}

static const char *ir_path_of(Arena *arena, const char *mir_path) {
  Str stem = str_from(mir_path);
  str_consume_end(&stem, ".mir");
  return str_format(arena, "%.*s.ll", STR_ARG(stem)).data;
}

// Causes in different passes or targets may have one name.
static const char *choose_path(Suspect *s, Cause *cause) {
  Validation *validation = s->program->validation;
  Arena *arena = &validation->arena;
  for (uint32_t count = 1;; count++) {
    Str name = str_take(s->culprit.name, LONGEST_CAUSE - sizeof "-4294967295");
    s->finding.cause = count > 1 ? str_format(arena, "%.*s-%u", STR_ARG(name), count) : name;
    const char *path = finding_path(arena, validation->folder, s->finding.cause, cause->fault.kind);
    cause->name = str_from(basename(path));
    str_consume_end(&cause->name, ".mir");
    cause->name = str_copy(arena, cause->name);
    if (!vec_any(other, &validation->causes, str_equal(other->name, cause->name)) &&
        is_free(validation, path, "\n# mirlab-finding: ") &&
        is_free(validation, ir_path_of(arena, path), IR_MARK))
      return path;
  }
}

// Its command is the start of a RUN line.
static Llc llc_for_run_line(Suspect *s, const Words *command) {
  Buf line = {0};
  const char *folder = s->program->validation->folder;
  if (strchr(command->items[0], '/'))
    run_line_add_word(&line, command->items[0], folder);
  else
    run_line_add_command(&line, shell_text_of(&s->arena, &(Words){command->items, 1, 0}), folder);
  for (uint32_t i = 1; i < command->count; i++) {
    buf_char(&line, ' ');
    run_line_add_word(&line, command->items[i], folder);
  }
  return (Llc){.command = buf_finish(&line, &s->arena).data};
}

static Str verifying_run_line(Suspect *s, const Llc *llc, const char *output) {
  const char *flag = program_verifier_flag(s->program);
  return str_format(&s->arena, "%s%s%s %%s -o %s", llc->command, *flag ? " " : "", flag, output);
}

// For `mirlab equiv` or `mirlab verify`.
static Str checker_options(Suspect *s) {
  const Validation *validation = s->program->validation;
  Buf options = {0};
  buf_str(&options, validation->target_options);
  if (s->program->read.granted_flags && s->step->fault.kind == FAULT_WRONG_CODE)
    buf_text(&options, " --fp-contract-fast");
  return buf_finish(&options, &s->arena);
}

static bool has_written(Suspect *s, int error) {
  return !error || program_fail(s->program, VALIDATION_CANNOT_RUN, "cannot write to %s: %s",
                                s->program->validation->folder, strerror(error));
}

bool suspect_save_mir(Suspect *s, Cause *cause) {
  Program *program = s->program;
  if (!has_written(s, file_make_directories(program->validation->folder)))
    return false;
  const char *path = choose_path(s, cause);
  if (!s->finding.function.size)
    return true;
  Llc llc = llc_for_run_line(s, &s->command);
  llc = llc_running(&llc, &program->pipeline, s->place, s->place, &s->arena);
  s->finding.run_line = verifying_run_line(s, &llc, "%t");
  s->finding.checker_options = checker_options(s);
  s->finding.pass = program->pipeline.items[s->place].name;
  s->finding.rule = s->culprit.rule;
  s->finding.needs = s->culprit.needs;
  s->finding.origin =
      str_format(&s->arena, "%s, function %.*s", program->path, STR_ARG(s->step->function));
  cause->mir = path;
  cause->instructions = s->instructions;
  return has_written(s, finding_save(program->validation->folder, &s->finding));
}

// The module's names for itself are those of temporary files.
static void add_module(Buf *out, Str text) {
  for (bool was_blank = true; text.size;) {
    Str line = str_cut(&text, '\n');
    if (str_starts_with(line, "; ModuleID") || str_starts_with(line, "source_filename") ||
        (was_blank && !line.size))
      continue;
    was_blank = !line.size;
    buf_format(out, "%.*s\n", STR_ARG(line));
  }
}

bool suspect_save_ir(Suspect *s, Cause *cause, Str module) {
  Program *program = s->program;
  Validation *validation = program->validation;
  FaultKind kind = cause->fault.kind;
  Llc llc = llc_for_run_line(s, &program->command);
  Llc last = llc_compiling_to(&llc, &program->pipeline, s->place, &s->arena);
  Buf text = {0};
  if (kind == FAULT_WRONG_CODE)
    buf_format(&text, "; RUN: %s %%s -o %%t.before.mir\n",
               llc_compiling_to(&llc, &program->pipeline, s->place - 1, &s->arena).command);
  buf_format(&text, "; RUN: %s\n", verifying_run_line(s, &last, "%t.after.mir").data);
  if (kind == FAULT_WRONG_CODE || kind == FAULT_INVALID_OUTPUT)
    buf_format(&text, "; RUN: mirlab %s %%t.after.mir%s\n",
               kind == FAULT_WRONG_CODE ? "equiv %t.before.mir" : "verify",
               checker_options(s).data);
  buf_format(&text, ";\n" IR_MARK ".\n; kind: %s\n; pass: %s\n\n", fault_kind_name(kind),
             program->pipeline.items[s->place].name.data);
  add_module(&text, module);
  cause->ir = str_format(&validation->arena, "%s/%s.ll", validation->folder, cause->name.data).data;
  return has_written(s, file_replace(cause->ir, buf_finish(&text, &s->arena)));
}
