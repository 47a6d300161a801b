#include "tablegen/export/plugin_files.h"

#include "base/embedded.h"
#include "tablegen/export/cpp_text.h"

extern const EmbeddedFile PLUGIN_FILES[];

// In CombineHelpers.inc it starts each helper, before its name. A helper uses only earlier ones.
#define HELPER_START "//@ "

static Str embedded(const char *name) {
  const EmbeddedFile *file = PLUGIN_FILES;
  while (!str_ends_with(str_from(file->name), name))
    file++;
  return str_between(file->start, file->end);
}

static void write_combines(Buf *out, const CombineRules *rules) {
  vec_each (rule, rules)
    buf_format(out, "\n%.*s", STR_ARG(rule->text));
  buf_text(out, "\ndef exported_combines : GICombineGroup<[");
  vec_each (rule, rules)
    buf_format(out, "%s\n  %s", rule == rules->items ? "" : ",", rule->name);
  buf_text(out, "]>;\n");
}

// Only those that the rules need.
static void write_helpers(Buf *out, const char *combines, Arena *arena) {
  Str all = embedded("CombineHelpers.inc"), includes = str_before(all, HELPER_START);
  VEC(Str) helpers = {0};
  for (Str rest = str_after(all, HELPER_START); rest.data; rest = str_after(rest, HELPER_START))
    vec_push(arena, &helpers, str_before(rest, HELPER_START));
  const char *needed = "";
  while (helpers.count) {
    Str text = vec_pop(&helpers);
    const char *name = str_copy(arena, str_cut(&text, '\n')).data;
    if (cpp_find_name(combines, name) || cpp_find_name(needed, name))
      needed = str_format(arena, "%.*s\n\n%s", STR_ARG(str_trim_right(text)), needed).data;
  }
  buf_format(out,
             "// What the C++ of Combines.td calls, beyond LLVM's own functions.\n\n"
             "#pragma once\n\n%.*snamespace llvm {\n\n%s} // namespace llvm\n",
             STR_ARG(includes), needed);
}

static void add_file(ExportedFiles *files, const char *path, const char *comment, Str text,
                     Arena *arena) {
  vec_push(
      arena, files,
      (ExportedFile){path, str_format(arena, "%s " EXPORT_MARK "\n%.*s", comment, STR_ARG(text))});
}

void add_plugin_files(const CombineRules *rules, ExportedFiles *files, Arena *arena) {
  Buf makefile = {0}, combines = {0}, helpers = {0};
  buf_text(&makefile, "TESTS =");
  vec_each (test, files)
    buf_format(&makefile, " \\\n  %s", test->path);
  buf_format(&makefile, "\n\n%.*s", STR_ARG(embedded("Makefile.in")));
  write_combines(&combines, rules);
  write_helpers(&helpers, buf_view(&combines).data, arena);
  add_file(files, "Combines.td", "//", buf_finish(&combines, arena), arena);
  add_file(files, "CombineHelpers.h", "//", buf_finish(&helpers, arena), arena);
  add_file(files, "Plugin.td", "//", embedded("Plugin.td"), arena);
  add_file(files, "Plugin.cpp", "//", embedded("Plugin.cpp"), arena);
  add_file(files, "Makefile", "#", buf_finish(&makefile, arena), arena);
}
