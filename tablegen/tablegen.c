#include "tablegen/tablegen.h"

#include "base/process.h"
#include "mirparse/yaml_read.h"
#include "tablegen/translate.h"

#include <stdlib.h>

enum { TBLGEN_SECONDS = 600, MAX_LINE = 1 << 20 };

#define LLVM_RULES "Combine.td"

typedef VEC(const char *) Words;

static Str folder_of(Str path) {
  const char *slash = memrchr(path.data, '/', path.size);
  return slash ? str_between(path.data, slash + 1) : STR("./");
}

static Str base_name(Str path) {
  return str_contains(path, "/") ? str_drop(path, folder_of(path).size) : path;
}

// ---- Running llvm-tblgen ----

static const char *find_program(const TableGenRequest *request, Arena *arena) {
  if (request->program)
    return process_find_program(arena, request->program);
  const char *newest = process_find_program(arena, "llvm-tblgen-22");
  return newest ? newest : process_find_program(arena, "llvm-tblgen");
}

static void add_folder(Words *words, Str folder, Arena *arena) {
  vec_push(arena, words, str_format(arena, "-I%.*s", STR_ARG(folder)).data);
}

// After the user's folders: the file's own, the tree that it lies in, and the program's.
static Words command_line(const TableGenRequest *request, const char *program, Arena *arena) {
  Words words = {0};
  Str path = str_from(request->path);
  vec_push(arena, &words, program);
  vec_push(arena, &words, "--dump-json");
  for (uint32_t i = 0; i < request->include_count; i++)
    add_folder(&words, str_from(request->include_folders[i]), arena);
  add_folder(&words, folder_of(path), arena);
  const char *tree = str_find(path, STR("/llvm/Target/"));
  if (tree)
    add_folder(&words, str_between(path.data, tree + 1), arena);
  char *real = realpath(program, NULL);
  if (real)
    add_folder(&words, str_format(arena, "%.*s../include", STR_ARG(folder_of(str_from(real)))),
               arena);
  free(real);
  vec_push(arena, &words, NULL);
  return words;
}

// A file of rules is meant to be included after LLVM's definitions, so it gets those that it lacks.
static Str wrapper_for(const Source *source, Arena *arena) {
  Buf text = {0};
  if (!str_contains(source->text, "\"llvm/Target/Target.td\"")) {
    buf_text(&text, "include \"llvm/Target/Target.td\"\n");
    if (!str_contains(source->text, "GlobalISel/" LLVM_RULES "\"") &&
        !str_contains(source->text, "class GICombineRule"))
      buf_text(&text, "include \"llvm/Target/GlobalISel/" LLVM_RULES "\"\n");
  }
  buf_text(&text, "include \"");
  for (const char *c = source->name; *c; c++)
    buf_format(&text, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
  buf_text(&text, "\"\n");
  return buf_finish(&text, arena);
}

// Replaces the text of the source by its records as JSON.
static bool dump_records(const TableGenRequest *request, Source *source, Arena *arena,
                         Diags *diags) {
  const char *program = find_program(request, arena);
  if (!program)
    return diag_error(diags, NOWHERE,
                      "cannot find %s, which reads .td files; name it with --tblgen",
                      request->program ? request->program : "llvm-tblgen");
  Process process = {command_line(request, program, arena).items, wrapper_for(source, arena),
                     .seconds = TBLGEN_SECONDS};
  ProcessResult result = process_run(&process);
  bool succeeded = result.ending == PROCESS_EXITED && result.code == 0;
  source_free(source);
  if (succeeded)
    source_from_text(source, request->path, buf_view(&result.out));
  else
    diag_error(diags, NOWHERE, "%s cannot read %s:\n%.*s", program, request->path,
               STR_ARG(str_trim(buf_view(&result.err))));
  process_result_free(&result);
  return succeeded;
}

// ---- Records ----

// "Combine.td:958". The last place is where the record was instantiated.
static Str place_of(const Field *record) {
  const Field *places = field_find(record, "!locs");
  return places && places->count ? places->items[places->count - 1].text : STR("");
}

// Gives NULL, or why it cannot. The rule stands at the line that it has in the .td file.
static const char *add_rule(RuleSet *set, const Field *record, const Map *records, Arena *scratch) {
  Str line_text = place_of(record), file = str_cut(&line_text, ':');
  uint64_t line = 1;
  str_to_u64(line_text, &line);
  Buf text = {0};
  buf_repeat(&text, '\n', line && line < MAX_LINE ? line - 1 : 0);
  const char *problem = translate_rule(&text, record, records, scratch);
  Diags diags = {0};
  if (!problem) {
    Source *source = arena_new(&set->arena, Source);
    *source =
        (Source){str_copy(&set->arena, file).data, .text = str_copy(&set->arena, buf_view(&text))};
    uint32_t count = set->rules.count;
    if (!rules_read(set, source, false, &diags)) {
      problem = diags.list.items->message.data;
      set->rules.count = count; // drops what was read of it
    }
  }
  problem = text_copy(&set->arena, problem);
  diags_free(&diags);
  buf_free(&text);
  return problem;
}

static bool add_rules(const Field *root, Str path, RuleSet *set, SkippedRules *skipped,
                      Arena *scratch) {
  Map records = {0};
  each_field (record, root)
    map_slot(scratch, &records, record->key)->constant = record;
  bool wants_llvm_rules = str_is(base_name(path), LLVM_RULES) || str_ends_with(path, ".json");
  each_field (record, root) {
    if (!record_is(record, "GICombineRule") ||
        (!wants_llvm_rules && str_starts_with(place_of(record), LLVM_RULES ":")))
      continue;
    const char *problem = add_rule(set, record, &records, scratch);
    if (problem)
      vec_push(&set->arena, skipped, (Skipped){str_copy(&set->arena, record->key), problem});
  }
  return field_find(root, "!tablegen_json_version");
}

bool tablegen_read_rules(const TableGenRequest *request, RuleSet *set, SkippedRules *skipped,
                         Diags *diags) {
  Source source;
  int error = source_load(&source, request->path, NULL);
  if (error)
    return diag_error(diags, NOWHERE, "cannot read %s: %s", request->path,
                      source_error_text(error));
  Arena arena = {0}, scratch = {0};
  Str path = str_from(request->path);
  bool is_read = str_ends_with(path, ".json") || dump_records(request, &source, &arena, diags);
  YamlDocument document = {0};
  Diags syntax = {0};
  if (is_read && !(yaml_read(&document, &source, source.text, &arena, &scratch, &syntax) &&
                   add_rules(&document.root, path, set, skipped, &arena)))
    is_read =
        diag_error(diags, NOWHERE, "%s is not what llvm-tblgen --dump-json writes", request->path);
  diags_free(&syntax);
  source_free(&source);
  arena_free(&arena);
  arena_free(&scratch);
  return is_read;
}
