#include "tablegen/tablegen.h"

#include "base/process.h"
#include "mirparse/yaml_read.h"
#include "tablegen/cxx/cxx.h"
#include "tablegen/export_mark.h"
#include "tablegen/patterns.h"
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

typedef struct Entry {
  const Field *record;
  Str file;
  uint64_t line;
} Entry;

static int by_place(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  int order = str_compare(a->file, b->file);
  return order                ? order
         : a->line != b->line ? (a->line < b->line ? -1 : 1)
                              : str_compare(a->record->key, b->record->key);
}

// The rule stands at the line that it has in the .td file.
static const Source *source_of(RuleSet *set, Entry entry, const Translation *translation) {
  Buf text = {0};
  buf_repeat(&text, '\n', entry.line && entry.line < MAX_LINE ? entry.line - 1 : 0);
  buf_format(&text, "rule %.*s\n", STR_ARG(entry.record->key));
  vec_each (form, &translation->forms)
    buf_format(&text, "%s%.*s", form == translation->forms.items ? "" : "or\n",
               STR_ARG(form->text));
  Source *source = arena_new(&set->arena, Source);
  *source =
      (Source){str_copy(&set->arena, entry.file).data, .text = buf_finish(&text, &set->arena)};
  return source;
}

// Gives NULL, or why it cannot. What was read of the rule is then undone.
static const char *add_rule(RuleSet *set, Entry entry, const Translation *translation) {
  Str name = str_copy(&set->arena, entry.record->key), rest = name;
  if (!str_equal(str_cut_while(&rest, char_is_word), name))
    return "its name is not a word";
  Rule *old = (Rule *)rules_find(set, name);
  uint32_t count = set->rules.count;
  Diags diags = {0};
  if (!rules_read(set, source_of(set, entry, translation), false, &diags)) {
    const char *problem = text_copy(&set->arena, diags.list.items->message.data);
    diags_free(&diags);
    set->rules.count = count;
    map_slot(&set->arena, &set->rule_by_name, name)->pointer = old;
    if (old)
      set->rules.items[old->number] = old;
    return problem;
  }
  const Rule *rule = rules_find(set, name);
  for (uint32_t i = 0; i < rule->forms.count; i++) {
    Caveat caveat = translation->forms.items[i].caveat;
    caveat.reason = text_copy(&set->arena, caveat.reason);
    rule->forms.items[i]->caveat = arena_copy(&set->arena, &caveat, sizeof caveat);
  }
  return NULL;
}

static bool add_rules(const Field *root, const TableGenRequest *request, bool is_exported,
                      RuleSet *set, SkippedRules *skipped, Arena *scratch) {
  Library library = {.calls = cxx_read_calls(is_exported, scratch)};
  Str path = str_from(request->path);
  bool wants_llvm_rules = str_is(base_name(path), LLVM_RULES) || str_ends_with(path, ".json");
  VEC(Entry) entries = {0};
  each_field (record, root) {
    map_slot(scratch, &library.records, record->key)->constant = record;
    Str line = place_of(record);
    Entry entry = {record, str_cut(&line, ':'), 1};
    str_to_u64(line, &entry.line);
    if (record_is(record, "GICombineRule") && (wants_llvm_rules || !str_is(entry.file, LLVM_RULES)))
      vec_push(scratch, &entries, entry);
  }
  vec_sort(&entries, by_place);
  vec_each (entry, &entries) {
    Translation translation =
        translate_rule(entry->record, &library, request->is_for_proof, scratch);
    const char *problem = translation.problem ? text_copy(&set->arena, translation.problem)
                                              : add_rule(set, *entry, &translation);
    if (problem)
      vec_push(&set->arena, skipped,
               (Skipped){str_copy(&set->arena, entry->record->key), problem,
                         str_copy(&set->arena, entry->file).data, entry->line,
                         translation.problem_is_code});
  }
  return field_find(root, "!tablegen_json_version");
}

bool tablegen_is_path(const char *path) {
  return str_ends_with(str_from(path), ".td") || str_ends_with(str_from(path), ".json");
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
  bool is_exported = str_starts_with(source.text, "// " EXPORT_MARK);
  bool is_read = str_ends_with(path, ".json") || dump_records(request, &source, &arena, diags);
  YamlDocument document = {0};
  Diags syntax = {0};
  if (is_read && !(yaml_read(&document, &source, source.text, &arena, &scratch, &syntax) &&
                   add_rules(&document.root, request, is_exported, set, skipped, &arena)))
    is_read =
        diag_error(diags, NOWHERE, "%s is not what llvm-tblgen --dump-json writes", request->path);
  diags_free(&syntax);
  source_free(&source);
  arena_free(&arena);
  arena_free(&scratch);
  return is_read;
}
