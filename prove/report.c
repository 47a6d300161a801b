#include "prove/report.h"
#include "base/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WIDEST_LISTED = 128, NAME_COLUMN = 40 };

static const char *const STANDING_NAMES[] = {
    [STANDING_PROVED] = "proved",       [STANDING_LICENSED] = "fast-math",
    [STANDING_NATIVE] = "not proved",   [STANDING_PARTLY] = "partly proved",
    [STANDING_UNDECIDED] = "undecided", [STANDING_NEVER_MATCHES] = "never matches",
    [STANDING_REFUTED] = "refuted",
};

static const char *const OUTCOME_NAMES[] = {
    [TRIAL_PROVED] = "proved",
    [TRIAL_LICENSED] = "fast-math",
    [TRIAL_PARTLY_UNDEF] = "partly proved",
    [TRIAL_TESTED] = "tested",
    [TRIAL_UNDECIDED] = "undecided",
    [TRIAL_REFUTED] = "refuted",
};

// The types that the rule computes on. It holds at one only if it does at each typing with it.
typedef struct Extent {
  Types holding, tested;
  uint32_t count; // of the typings that hold
} Extent;

static int by_size(const void *left, const void *right) {
  const Attempt *a = left, *b = right;
  uint64_t keys[][2] = {{a->subject.lanes, b->subject.lanes},
                        {a->subject.kind, b->subject.kind},
                        {a->subject.bits, b->subject.bits},
                        {a->subject.packed, b->subject.packed},
                        {b->outcome, a->outcome}};
  size_t i = 0;
  while (i + 1 < COUNT_OF(keys) && keys[i][0] == keys[i][1])
    i++;
  return COMPARE(keys[i][0], keys[i][1]);
}

static Extent extent_of(const Proof *proof, Arena *arena) {
  Extent extent = {0};
  uint32_t count = proof->standing == STANDING_REFUTED ? 0 : proof->attempts.count;
  Attempt *attempts = arena_copy(arena, proof->attempts.items, count * sizeof(Attempt));
  qsort(attempts, count, sizeof(Attempt), by_size);
  for (uint32_t i = 0; i < count; i++) {
    bool holds = attempts[i].outcome <= TRIAL_PARTLY_UNDEF;
    extent.count += holds;
    if (attempts[i].outcome <= TRIAL_TESTED &&
        (!i || !type_identical(attempts[i].subject, attempts[i - 1].subject)))
      vec_push(arena, holds ? &extent.holding : &extent.tested, attempts[i].subject);
  }
  return extent;
}

static bool holds_at_width(const Extent *extent, uint32_t width) {
  bool holds = vec_any(type, &extent->holding, type->bits == width);
  vec_each (type, &extent->tested)
    holds &= type->bits != width;
  return holds;
}

static void print_extent(Buf *out, const Extent *extent) {
  const char *separator = "";
  for (uint32_t width = 1; width <= WIDEST_LISTED; width++) {
    if (!holds_at_width(extent, width))
      continue;
    buf_format(out, "%s%u", separator, width);
    separator = ",";
    if (!holds_at_width(extent, width + 1))
      continue;
    while (holds_at_width(extent, width + 1))
      width++;
    buf_format(out, "-%u", width);
  }
  bool vectors = false, pointers = false;
  vec_each (type, &extent->holding) {
    vectors |= type_is_vector(*type);
    pointers |= type_has_pointers(*type);
  }
  buf_format(out, "%s bits%s%s (%u typing%s)", *separator ? "" : "other",
             vectors ? ", vectors" : "", pointers ? ", pointers" : "", extent->count,
             extent->count == 1 ? "" : "s");
}

static void print_types(Buf *out, const char *heading, const Types *types) {
  vec_each (type, types) {
    buf_text(out, type == types->items ? heading : ", ");
    type_print(out, *type);
  }
  buf_text(out, types->count ? "\n" : "");
}

static void print_indented(Buf *out, const char *heading, Str lines) {
  if (lines.size)
    buf_format(out, "  %s\n", heading);
  while (lines.size) {
    Str line = str_cut(&lines, '\n');
    buf_format(out, "    %.*s\n", STR_ARG(line));
  }
}

static size_t line_of(const Rule *rule, Str text) {
  Position position = {0};
  source_seek(rule->source, &position, location_of(rule->source, text.data).offset);
  return position.line;
}

static size_t line_of_proof(const Proof *proof) {
  return line_of(proof->rule, proof->where.size ? proof->where : proof->rule->text);
}

static void print_details(Buf *out, const Proof *proof, const Extent *extent) {
  buf_format(out, "  at %s:%zu", proof->rule->source->name, line_of_proof(proof));
  if (proof->with.size)
    buf_format(out, ", with %.*s", STR_ARG(proof->with));
  buf_char(out, '\n');
  print_types(out, "  it holds at ", &extent->holding);
  print_types(out, "  it is only tested at ", &extent->tested);
  vec_each (part, &proof->unreached)
    if (proof->standing == STANDING_PARTLY)
      buf_format(out, "  nothing reaches the %s on line %zu: %.*s\n", part->what,
                 line_of(proof->rule, part->text), STR_ARG(part->text));
  print_indented(out, "it matches", proof->witness.before);
  print_indented(out, "and makes", proof->witness.after);
  if (proof->witness.replacements.size)
    buf_format(out, "  and replaces %.*s\n", STR_ARG(proof->witness.replacements));
  print_indented(out, "where", proof->witness.values);
}

static void print_heading(Buf *out, const char *standing, Str name) {
  buf_format(out, "%-13s %-*.*s ", standing, NAME_COLUMN, STR_ARG(name));
}

static void print_proof(Buf *out, const Proof *proof, bool verbose) {
  print_heading(out, STANDING_NAMES[proof->standing], proof->rule->name);
  Arena arena = {0};
  Extent extent = extent_of(proof, &arena);
  if (proof->standing <= STANDING_LICENSED)
    print_extent(out, &extent);
  if (proof->reason)
    buf_format(out, "%s%s", proof->standing == STANDING_LICENSED ? ": " : "", proof->reason);
  buf_char(out, '\n');
  if (proof->standing >= STANDING_PARTLY)
    print_details(out, proof, &extent);
  arena_free(&arena);
  vec_each (part, &proof->parts)
    buf_format(out, "  %-13s %.*s\n", STANDING_NAMES[part->standing], STR_ARG(part->rule->name));
  vec_each (attempt, &proof->attempts)
    if (verbose)
      buf_format(out, "  %-9s %6.0f ms  %.*s\n", OUTCOME_NAMES[attempt->outcome],
                 attempt->seconds * MILLISECONDS_PER_SECOND, STR_ARG(attempt->text));
}

static uint32_t count_standing(const ProofReport *report, Standing standing) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < report->count; i++)
    count += report->proofs[i].standing == standing;
  vec_each (skipped, &report->skipped)
    count += skipped->is_undecided && standing == STANDING_UNDECIDED;
  return count;
}

static const char *skipped_result(const Skipped *skipped) {
  return skipped->is_undecided ? STANDING_NAMES[STANDING_UNDECIDED] : "skipped";
}

void proofs_print(Buf *out, const ProofReport *report) {
  static const char *const phrases[] = {
      [STANDING_LICENSED] = "allowed by fast-math", [STANDING_NATIVE] = "in C and not proved",
      [STANDING_PARTLY] = "partly proved",          [STANDING_UNDECIDED] = "undecided",
      [STANDING_NEVER_MATCHES] = "can never match", [STANDING_REFUTED] = "refuted"};
  vec_each (skipped, &report->skipped) {
    print_heading(out, skipped_result(skipped), skipped->name);
    buf_format(out, "%s\n", skipped->reason);
    if (skipped->is_undecided)
      buf_format(out, "  at %s:%" PRIu64 "\n", skipped->file, skipped->line);
  }
  // What needs attention comes last, where it is seen.
  for (Standing standing = 0; standing < STANDING_COUNT; standing++)
    for (uint32_t i = 0; i < report->count; i++)
      if (report->proofs[i].standing == standing)
        print_proof(out, &report->proofs[i], report->verbose);
  uint32_t total = report->count + report->skipped.count;
  buf_format(out, "%u rule%s: %u proved", total, total == 1 ? "" : "s",
             count_standing(report, STANDING_PROVED));
  for (Standing standing = STANDING_PROVED + 1; standing < STANDING_COUNT; standing++)
    if (count_standing(report, standing))
      buf_format(out, ", %u %s", count_standing(report, standing), phrases[standing]);
  uint32_t skipped_count = 0;
  vec_each (skipped, &report->skipped)
    skipped_count += !skipped->is_undecided;
  if (skipped_count)
    buf_format(out, ", %u skipped", skipped_count);
  buf_char(out, '\n');
}

static void witness_to_json(Json *json, const Witness *witness) {
  json_begin_object(json);
  json_str(json_key(json, "values"), witness->values);
  json_str(json_key(json, "matches"), witness->before);
  json_str(json_key(json, "makes"), witness->after);
  json_str(json_key(json, "replaces"), witness->replacements);
  json_str(json_key(json, "before"), witness->file);
  if (witness->wrong_file.size)
    json_str(json_key(json, "after"), witness->wrong_file);
  json_end_object(json);
}

static void types_to_json(Json *json, const Types *types, Arena *arena) {
  json_begin_array(json);
  vec_each (type, types)
    json_text(json, type_text(arena, *type));
  json_end_array(json);
}

static void extent_to_json(Json *json, const Proof *proof) {
  Arena arena = {0};
  Extent extent = extent_of(proof, &arena);
  json_begin_array(json_key(json, "widths"));
  if (extent.holding.count) {
    json_begin_array(json);
    for (uint32_t width = 1; width <= WIDEST_LISTED; width++)
      if (holds_at_width(&extent, width))
        json_number(json, width);
    json_end_array(json);
  }
  json_end_array(json);
  types_to_json(json_key(json, "holds_at"), &extent.holding, &arena);
  types_to_json(json_key(json, "only_tested_at"), &extent.tested, &arena);
  json_begin_array(json_key(json, "unreached"));
  vec_each (part, &proof->unreached) {
    json_begin_object(json);
    json_text(json_key(json, "part"), part->what);
    json_number(json_key(json, "line"), (int64_t)line_of(proof->rule, part->text));
    json_str(json_key(json, "text"), part->text);
    json_end_object(json);
  }
  json_end_array(json);
  arena_free(&arena);
}

static void proof_to_json(Json *json, const Proof *proof) {
  json_begin_object(json);
  json_str(json_key(json, "name"), proof->rule->name);
  json_text(json_key(json, "result"), STANDING_NAMES[proof->standing]);
  json_text(json_key(json, "file"), proof->rule->source->name);
  json_number(json_key(json, "line"), (int64_t)line_of_proof(proof));
  if (proof->reason)
    json_text(json_key(json, "reason"), proof->reason);
  extent_to_json(json, proof);
  json_begin_array(json_key(json, "typings"));
  vec_each (attempt, &proof->attempts) {
    json_begin_object(json);
    json_str(json_key(json, "with"), attempt->text);
    json_text(json_key(json, "result"), OUTCOME_NAMES[attempt->outcome]);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "parts"));
  vec_each (part, &proof->parts)
    proof_to_json(json, part);
  json_end_array(json);
  if (proof->witness.file.size)
    witness_to_json(json_key(json, "counterexample"), &proof->witness);
  json_end_object(json);
}

void proofs_to_json(Json *json, const ProofReport *report) {
  json_begin_object(json);
  json_begin_array(json_key(json, "rules"));
  for (uint32_t i = 0; i < report->count; i++)
    proof_to_json(json, &report->proofs[i]);
  vec_each (skipped, &report->skipped) {
    json_begin_object(json);
    json_str(json_key(json, "name"), skipped->name);
    json_text(json_key(json, "result"), skipped_result(skipped));
    json_text(json_key(json, "file"), skipped->file);
    json_number(json_key(json, "line"), (int64_t)skipped->line);
    json_text(json_key(json, "reason"), skipped->reason);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
}

Status proofs_status(const ProofReport *report) {
  if (count_standing(report, STANDING_REFUTED) || count_standing(report, STANDING_NEVER_MATCHES))
    return STATUS_FINDING;
  bool tried_none = count_standing(report, STANDING_NATIVE) == report->count;
  bool is_unfinished =
      count_standing(report, STANDING_PARTLY) || count_standing(report, STANDING_UNDECIDED);
  return tried_none || is_unfinished ? STATUS_UNDECIDED : STATUS_OK;
}
