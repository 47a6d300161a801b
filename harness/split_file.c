#include "harness/split_file.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/map.h"
#include "base/status.h"

#include <unistd.h>

typedef struct Part {
  Str name, text;
  size_t lines_before;
} Part;

typedef VEC(Part) Parts;

// The name that the line gives to a part, or no text if it starts none.
static Str part_name(Str line) {
  Str rest = str_drop(line, str_starts_with(line, "//") ? 2 : 1);
  return str_consume(&rest, "--- ") ? str_trim(rest) : (Str){0};
}

static bool find_parts(const Source *source, Arena *arena, Parts *parts, Diags *diags) {
  Map seen = {0};
  size_t line_number = 0;
  for (Str rest = source->text; rest.size;) {
    Str name = part_name(str_cut(&rest, '\n'));
    line_number++;
    if (!name.size) {
      if (parts->count)
        vec_last(parts).text = str_between(vec_last(parts).text.data, rest.data);
      continue;
    }
    Location location = location_of(source, name.data);
    if (map_slot(arena, &seen, name)->number++)
      return diag_error(diags, location, "'%.*s' occurs more than once", STR_ARG(name));
    if (str_contains(str_format(arena, "/%.*s/", STR_ARG(name)), "/../"))
      return diag_error(diags, location, "the name of a part cannot hold '..'");
    vec_push(arena, parts, (Part){name, str_take(rest, 0), line_number});
  }
  return parts->count ||
         diag_error(diags, (Location){source, NO_OFFSET}, "no part separator was found");
}

static bool write_part(const Part *part, const char *folder, bool leading_lines, Arena *arena,
                       Diags *diags) {
  const char *path = str_format(arena, "%s/%.*s", folder, STR_ARG(part->name)).data;
  Buf text = {0};
  if (leading_lines)
    buf_repeat(&text, '\n', part->lines_before);
  buf_str(&text, part->text);
  int error = file_make_directories(str_copy(arena, str_between(path, strrchr(path, '/'))).data);
  if (!error)
    error = file_replace(path, buf_view(&text));
  buf_free(&text);
  return !error || diag_error(diags, NOWHERE, "cannot write %s: %s", path, strerror(error));
}

static bool load(const char *path, const Streams *streams, Source *source, Diags *diags) {
  if (!strcmp(path, "-") && !streams->real_in) {
    source_from_text(source, "<stdin>", streams->in);
    return true;
  }
  int error = source_load(source, path, streams->real_in);
  return !error || diag_error(diags, NOWHERE, "%s: %s", path, source_error_text(error));
}

int split_file_run(Shell *shell, Words words, const Streams *streams) {
  Words operands = {0};
  bool leading_lines = false;
  for (uint32_t i = 1; i < words.count; i++) {
    Str word = str_from(words.items[i]);
    if (str_starts_with(word, "-") && str_ends_with(word, "-leading-lines"))
      leading_lines = !str_contains(word, "-no-");
    else
      vec_push(shell->arena, &operands, word.data);
  }
  if (operands.count != 2)
    return shell_stop(shell, SHELL_FAULT, "usage: split-file [--leading-lines] FILE FOLDER");
  Source source = {0};
  Diags diags = {0};
  Parts parts = {0};
  bool fine = load(operands.items[0], streams, &source, &diags) &&
              find_parts(&source, shell->arena, &parts, &diags);
  if (fine)
    unlink(operands.items[1]); // an earlier command may have used %t as a file
  for (uint32_t i = 0; fine && i < parts.count; i++)
    fine = write_part(&parts.items[i], operands.items[1], leading_lines, shell->arena, &diags);
  diags_render(&diags, streams->err);
  diags_free(&diags);
  source_free(&source);
  return fine ? STATUS_OK : STATUS_FINDING;
}
