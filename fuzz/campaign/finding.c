#include "fuzz/campaign/finding.h"

#include "base/file.h"
#include "fuzz/handling.h"
#include "fuzz/tracking/claims.h"
#include "llc/fault.h"

#include <dirent.h>

enum { MOST_DETAIL_LINES = 12, MOST_OUTPUT_LINES = 60 };

const char *finding_path(Arena *arena, const char *folder, Str cause, FaultKind kind) {
  Buf path = {0};
  buf_format(&path, "%s/", folder);
  for (size_t i = 0; i < MIN(cause.size, LONGEST_CAUSE); i++)
    if (char_is_word(cause.data[i]) || path.data[path.size - 1] != '-')
      buf_char(&path, char_is_word(cause.data[i]) ? cause.data[i] : '-');
  buf_format(&path, ".%s.mir", fault_kind_name(kind));
  return buf_finish(&path, arena).data;
}

bool finding_exists(const char *folder, Str cause, FaultKind kind) {
  Arena arena = {0};
  Buf text = {0};
  bool exists = !file_read(finding_path(&arena, folder, cause, kind), &text) &&
                !str_contains(buf_view(&text), "\n# reduced: no\n");
  buf_free(&text);
  arena_free(&arena);
  return exists;
}

// Text from elsewhere must not become a line of the file's own, nor a directive.
static void write_comment_text(Buf *out, Str text) {
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (c == ':' && i >= 3 && char_is_upper(text.data[i - 1]) && char_is_upper(text.data[i - 2]) &&
        !str_starts_with(str_drop(text, i), "::"))
      buf_char(out, ' ');
    buf_char(out, c == '\t' || c == '\n' ? ' ' : c < ' ' || c > '~' ? '?' : c);
  }
}

static void write_field(Buf *out, const char *key, Str value) {
  if (!value.size)
    return;
  buf_format(out, "# %s: ", key);
  write_comment_text(out, value);
  buf_char(out, '\n');
}

static void write_block(Buf *out, const char *key, Str text, uint32_t most_lines) {
  if (!text.size)
    return;
  buf_format(out, "# %s:\n", key);
  for (uint32_t count = 0; text.size && count < most_lines;) {
    Str line = str_trim(str_cut(&text, '\n'));
    if (!line.size || str_is(line, "..."))
      continue;
    buf_text(out, "#   ");
    write_comment_text(out, line);
    buf_char(out, '\n');
    count++;
  }
}

static Str body_of(Str function) {
  Str body = str_after(function, "\nbody:");
  str_cut(&body, '\n');
  return body;
}

static void write_run_lines(Buf *out, const Finding *finding) {
  FaultKind kind = finding->fault.kind;
  Str claim = claims_quoted(&finding->fault);
  buf_format(out, "# RUN: %.*s%s\n", STR_ARG(finding->run_line),
             claim.size ? " 2>&1 | FileCheck %s" : "");
  if (claim.size)
    buf_format(out, "# CHECK-NOT: %.*s{{$}}\n", STR_ARG(claim));
  else if (kind == FAULT_WRONG_CODE || kind == FAULT_INVALID_OUTPUT)
    buf_format(out, "# RUN: mirlab %s %%t%.*s\n", kind == FAULT_WRONG_CODE ? "equiv %s" : "verify",
               STR_ARG(finding->checker_options));
}

void finding_print(Buf *out, const Finding *finding) {
  Arena arena = {0};
  FaultKind kind = finding->fault.kind;
  write_run_lines(out, finding);
  buf_format(out, "#\n# mirlab-finding: %d\n", FINDING_FORMAT_VERSION);
  write_field(out, "kind", str_from(fault_kind_name(kind)));
  write_field(out, "pass", finding->pass);
  write_field(out, "rule", finding->rule);
  write_field(out, "resembles", finding->resembles);
  write_field(out, "needs", finding->needs);
  write_field(out, "summary", finding->fault.signature);
  write_field(out, "rank", finding->rank ? str_format(&arena, "%u", finding->rank) : STR(""));
  write_field(out, "origin", finding->origin);
  write_field(out, "reduced", finding->is_reduced ? STR("yes") : STR("no"));
  write_block(out, "witness", fault_witness(&finding->fault, &arena), MOST_DETAIL_LINES);
  write_block(out, "source", body_of(finding->source), MOST_OUTPUT_LINES);
  if (kind != FAULT_HANG)
    write_block(out, "output", body_of(finding->output), MOST_OUTPUT_LINES);
  buf_str(out, finding->function);
  arena_free(&arena);
}

int finding_save(const char *folder, const Finding *finding) {
  Arena arena = {0};
  Buf text = {0};
  finding_print(&text, finding);
  int error = file_replace(finding_path(&arena, folder, finding->cause, finding->fault.kind),
                           buf_view(&text));
  arena_free(&arena);
  buf_free(&text);
  return error;
}

typedef VEC(Str) Paths;

// Of that kind, or of any for FAULT_KIND_COUNT.
static Paths list_findings(const char *folder, FaultKind wanted, Arena *arena) {
  Paths paths = {0};
  DIR *listing = opendir(folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
      Str name = str_from(entry->d_name);
      if ((kind == wanted || wanted == FAULT_KIND_COUNT) && str_consume_end(&name, ".mir") &&
          str_consume_end(&name, fault_kind_name(kind)) && str_ends_with(name, "."))
        vec_push(arena, &paths, str_format(arena, "%s/%s", folder, entry->d_name));
    }
  }
  if (listing)
    closedir(listing);
  return paths;
}

// The value of a field of one line, or "".
static Str read_field(Str path, const char *key, Arena *arena) {
  Buf text = {0};
  file_read(path.data, &text);
  Str rest = str_after(buf_view(&text), str_format(arena, "\n# %s: ", key).data);
  Str value = str_copy(arena, str_trim(str_cut(&rest, '\n')));
  buf_free(&text);
  return value;
}

uint32_t findings_count(const char *folder) {
  Arena arena = {0};
  uint32_t count = list_findings(folder, FAULT_KIND_COUNT, &arena).count;
  arena_free(&arena);
  return count;
}

static int compare_ranked(const void *first, const void *second) {
  const RankedFinding *a = first, *b = second;
  return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : str_compare(a->path, b->path);
}

Ranking findings_rank(const char *folder, Arena *arena) {
  Ranking ranking = {0};
  Paths paths = list_findings(folder, FAULT_KIND_COUNT, arena);
  vec_each (path, &paths) {
    uint64_t rank;
    if (!str_to_u64(read_field(*path, "rank", arena), &rank) || rank > LAST_RANK)
      rank = LAST_RANK;
    vec_push(arena, &ranking,
             (RankedFinding){(uint32_t)rank, *path, read_field(*path, "summary", arena)});
  }
  vec_sort(&ranking, compare_ranked);
  return ranking;
}

bool findings_have_summary(const char *folder, Str except, const Fault *fault) {
  Arena arena = {0};
  Buf summary = {0};
  write_comment_text(&summary, fault->signature);
  const char *own_path = finding_path(&arena, folder, except, fault->kind);
  Paths paths = list_findings(folder, fault->kind, &arena);
  bool is_found = vec_any(path, &paths,
                          !str_is(*path, own_path) &&
                              str_equal(read_field(*path, "summary", &arena), buf_view(&summary)));
  buf_free(&summary);
  arena_free(&arena);
  return is_found;
}
