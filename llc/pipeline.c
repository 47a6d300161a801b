#include "llc/pipeline.h"

#include "llc/command_line.h"

#include <unistd.h>

bool llc_flag_chooses_passes(Str name) {
  return str_is_among(name, "run-pass start-before start-after stop-before stop-after global-isel "
                            "global-isel-abort");
}

const char *llc_command_without_passes(Arena *arena, const char *command) {
  Buf kept = {0};
  const char *copied = command;
  CommandLine line = command_line_of_text(str_from(command));
  for (Argument argument; llc_next_argument(&line, &argument);) {
    if (!llc_flag_chooses_passes(argument.name))
      continue;
    buf_str(&kept, str_trim_right(str_between(copied, argument.word.data)));
    copied = line.text.data;
  }
  buf_text(&kept, copied);
  return buf_finish(&kept, arena).data;
}

// Only a pass that can change code gets a dump: "# *** IR Dump After TITLE (NAME) ***:".
static void read_dumps(Str dumps, Arena *arena, Pipeline *pipeline) {
  while (dumps.size) {
    Str line = str_trim(str_cut(&dumps, '\n'));
    if (!str_consume(&line, "# *** IR Dump After ") || !str_consume_end(&line, ") ***:"))
      continue;
    const char *name = str_end(line);
    while (name > line.data && name[-1] != '(')
      name--;
    PipelinePass pass = {
        str_copy(arena, str_between(name, str_end(line))),
        .title = str_copy(arena, str_trim(str_between(line.data, MAX(name - 1, line.data))))};
    if (str_is(pass.name, "finalize-isel"))
      return;
    vec_each (earlier, pipeline)
      pass.repeat += str_equal(earlier->name, pass.name);
    if (pipeline->count || str_is(pass.name, "irtranslator"))
      vec_push(arena, pipeline, pass);
  }
}

Str llc_ask_pipeline(const Llc *llc, Arena *arena, Pipeline *pipeline) {
  Llc plain = {llc_command_without_passes(arena, llc->command),
               str_format(arena, "%s.ll", llc->file).data, .seconds = llc->seconds};
  // With no way to fall back, SelectionDAG's passes are left out.
  Llc asking = llc_with_flags(
      &plain, arena,
      "-global-isel -global-isel-abort=1 -print-after-all -stop-after=finalize-isel");
  LlcRun run = llc_run_text(&asking, STR("define void @f() {\n  unreachable\n}\n"), arena);
  unlink(plain.file);
  *pipeline = (Pipeline){0};
  read_dumps(run.errors, arena, pipeline);
  if (run.ending == LLC_CANNOT_RUN)
    return run.output;
  if (run.ending == LLC_INTERRUPTED)
    return STR("interrupted");
  if (run.ending == LLC_DIED && str_contains(run.fault.detail, "does not support generation"))
    return str_format(arena, "'%s' has no GlobalISel for this target", plain.command);
  if (run.ending == LLC_DIED)
    return str_format(arena, "'%s' fails on an empty function: %.*s", plain.command,
                      STR_ARG(fault_message(&run.fault)));
  return pipeline->count > 1
             ? STR("")
             : str_format(arena, "'%s' lists no GlobalISel passes; is it LLVM's llc?",
                          plain.command);
}

uint32_t pipeline_find(const Pipeline *pipeline, Str name) {
  uint32_t place = 0;
  while (place < pipeline->count && !str_equal(pipeline->items[place].name, name) &&
         !str_equal(pipeline->items[place].title, name))
    place++;
  return place;
}

Str pipeline_range(const Pipeline *pipeline, CommandLine line, Arena *arena, uint32_t *first,
                   uint32_t *last) {
  int64_t bounds[] = {0, (int64_t)pipeline->count - 1};
  static const struct {
    const char *flag;
    int bound, offset;
  } FLAGS[] = {{"run-pass", 0, 0},    {"run-pass", 1, 0},     {"start-before", 0, 0},
               {"start-after", 0, 1}, {"stop-before", 1, -1}, {"stop-after", 1, 0}};
  for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
    Str rest = flag_list(arena, line, FLAGS[i].flag), name = str_cut(&rest, ',');
    while (FLAGS[i].bound && rest.size && !char_is_digit(rest.data[0]))
      name = str_cut(&rest, ',');
    uint32_t place = pipeline_find(pipeline, name);
    if (name.size && place == pipeline->count)
      return str_format(arena, "-%s names '%.*s', which is no GlobalISel pass of this pipeline",
                        FLAGS[i].flag, STR_ARG(name));
    if (name.size)
      bounds[FLAGS[i].bound] = (int64_t)place + FLAGS[i].offset;
  }
  *first = (uint32_t)bounds[0];
  *last = (uint32_t)bounds[1];
  return bounds[0] <= bounds[1] ? STR("") : STR("the flags leave no pass to run");
}

Llc llc_compiling_to(const Llc *llc, const Pipeline *pipeline, uint32_t last, Arena *arena) {
  const PipelinePass *pass = &pipeline->items[last];
  Buf word = {0};
  buf_shell_word(&word, pass->repeat ? str_format(arena, "%s,%u", pass->name.data, pass->repeat)
                                     : pass->name);
  return llc_with_flags(llc, arena, "-global-isel " LLC_FALLBACK_FLAG " -stop-after=%s",
                        buf_finish(&word, arena).data);
}

Llc llc_running(const Llc *llc, const Pipeline *pipeline, uint32_t first, uint32_t last,
                Arena *arena) {
  Buf names = {0};
  for (uint32_t i = first; i <= last; i++) {
    buf_text(&names, i > first ? "," : "");
    buf_shell_word(&names, pipeline->items[i].name);
  }
  return llc_with_flags(llc, arena, LLC_FALLBACK_FLAG " -run-pass=%s",
                        buf_finish(&names, arena).data);
}
