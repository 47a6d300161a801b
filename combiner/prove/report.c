#include "combiner/prove/report.h"

enum { WIDEST_LISTED = 128, MOST_SETS = 8, NAME_COLUMN = 40, MILLISECONDS = 1000 };

static const char *const STANDING_NAMES[] = {
    [STANDING_PROVED] = "proved",
    [STANDING_LICENSED] = "fast-math",
    [STANDING_NATIVE] = "not proved",
    [STANDING_UNDECIDED] = "undecided",
    [STANDING_NEVER_MATCHES] = "never matches",
    [STANDING_REFUTED] = "refuted",
};

static const char *const OUTCOME_NAMES[] = {
    [TRIAL_PROVED] = "proved",
    [TRIAL_LICENSED] = "fast-math",
    [TRIAL_UNDECIDED] = "undecided",
    [TRIAL_REFUTED] = "refuted",
};

typedef unsigned __int128 Widths; // bit 0 is for one bit

// What the root computed on in the typings that were proved. Each expansion was proved at all the
// widths of one of the sets, at least.
typedef struct Extent {
  Widths sets[MOST_SETS];
  uint32_t set_count;
  bool vectors, pointers;
  uint32_t count;
} Extent;

static bool has_width(Widths set, uint32_t width) {
  return width <= WIDEST_LISTED && set >> (width - 1) & 1;
}

static void add_set(Extent *extent, Widths set) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < extent->set_count; i++)
    if (!(extent->sets[i] & ~set))
      return;
  for (uint32_t i = 0; i < extent->set_count; i++)
    if (set & ~extent->sets[i])
      extent->sets[kept++] = extent->sets[i];
  if (kept == MOST_SETS)
    set &= extent->sets[--kept];
  extent->sets[kept] = set;
  extent->set_count = kept + 1;
}

static Extent extent_of(const Proof *proof) {
  Extent extent = {0};
  Widths set = 0;
  vec_each (attempt, &proof->attempts) {
    uint32_t width = attempt->subject.bits;
    Widths bit = width <= WIDEST_LISTED ? (Widths)1 << (width - 1) : 0;
    if (attempt->outcome > TRIAL_LICENSED) {
      set &= bit - 1;
    } else {
      set |= bit;
      extent.vectors |= type_is_vector(attempt->subject);
      extent.pointers |= type_has_pointers(attempt->subject);
      extent.count++;
    }
    if (attempt == &vec_last(&proof->attempts) || attempt[1].expansion != attempt->expansion) {
      add_set(&extent, set);
      set = 0;
    }
  }
  return extent;
}

static void print_widths(Buf *out, Widths set) {
  const char *separator = "";
  for (uint32_t width = 1; width <= WIDEST_LISTED; width++) {
    if (!has_width(set, width))
      continue;
    buf_format(out, "%s%u", separator, width);
    separator = ",";
    if (!has_width(set, width + 1))
      continue;
    while (has_width(set, width + 1))
      width++;
    buf_format(out, "-%u", width);
  }
}

static void print_extent(Buf *out, const Extent *extent) {
  for (uint32_t i = 0; i < extent->set_count; i++) {
    buf_text(out, i ? " or " : "");
    print_widths(out, extent->sets[i]);
  }
  buf_format(out, "%s bits%s%s (%u typing%s)", extent->sets[0] ? "" : "other",
             extent->vectors ? ", vectors" : "", extent->pointers ? ", pointers" : "",
             extent->count, extent->count == 1 ? "" : "s");
}

static void print_indented(Buf *out, const char *heading, Str lines) {
  if (lines.size)
    buf_format(out, "  %s\n", heading);
  while (lines.size) {
    Str line = str_cut(&lines, '\n');
    buf_format(out, "    %.*s\n", STR_ARG(line));
  }
}

static Position position_of(const Proof *proof) {
  Position position = {0};
  const Source *source = proof->rule->source;
  Str where = proof->where.size ? proof->where : proof->rule->text;
  source_seek(source, &position, location_of(source, where.data).offset);
  return position;
}

static void print_details(Buf *out, const Proof *proof) {
  buf_format(out, "  at %s:%zu", proof->rule->source->name, position_of(proof).line);
  TrialOutcome failure = proof->standing == STANDING_REFUTED ? TRIAL_REFUTED : TRIAL_UNDECIDED;
  vec_each (attempt, &proof->attempts) {
    if (attempt->outcome == failure && proof->standing != STANDING_NEVER_MATCHES) {
      buf_format(out, ", with %.*s", STR_ARG(attempt->text));
      break;
    }
  }
  buf_char(out, '\n');
  Extent extent = extent_of(proof);
  if (proof->standing == STANDING_UNDECIDED && extent.sets[0]) {
    buf_text(out, "  it holds at ");
    print_extent(out, &extent);
    buf_char(out, '\n');
  }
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
  Extent extent = extent_of(proof);
  if (proof->standing <= STANDING_LICENSED)
    print_extent(out, &extent);
  if (proof->reason)
    buf_format(out, "%s%s", proof->standing == STANDING_LICENSED ? ": " : "", proof->reason);
  buf_char(out, '\n');
  if (proof->standing >= STANDING_UNDECIDED)
    print_details(out, proof);
  vec_each (attempt, &proof->attempts)
    if (verbose)
      buf_format(out, "  %-9s %6.0f ms  %.*s\n", OUTCOME_NAMES[attempt->outcome],
                 attempt->seconds * MILLISECONDS, STR_ARG(attempt->text));
}

static uint32_t count_standing(const ProofReport *report, Standing standing) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < report->count; i++)
    count += report->proofs[i].standing == standing;
  return count;
}

void proofs_print(Buf *out, const ProofReport *report) {
  static const char *const phrases[] = {[STANDING_LICENSED] = "allowed by fast-math",
                                        [STANDING_NATIVE] = "in C and not proved",
                                        [STANDING_UNDECIDED] = "undecided",
                                        [STANDING_NEVER_MATCHES] = "can never match",
                                        [STANDING_REFUTED] = "refuted"};
  vec_each (skipped, &report->skipped) {
    print_heading(out, "skipped", skipped->name);
    buf_format(out, "%s\n", skipped->reason);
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
  if (report->skipped.count)
    buf_format(out, ", %u skipped", report->skipped.count);
  buf_char(out, '\n');
}

static void witness_to_json(Json *json, const Witness *witness) {
  json_begin_object(json);
  json_str(json_key(json, "values"), witness->values);
  json_str(json_key(json, "before"), witness->file);
  if (witness->wrong_file.size)
    json_str(json_key(json, "after"), witness->wrong_file);
  json_end_object(json);
}

static void proof_to_json(Json *json, const Proof *proof) {
  json_begin_object(json);
  json_str(json_key(json, "name"), proof->rule->name);
  json_text(json_key(json, "result"), STANDING_NAMES[proof->standing]);
  json_text(json_key(json, "file"), proof->rule->source->name);
  json_number(json_key(json, "line"), (int64_t)position_of(proof).line);
  if (proof->reason)
    json_text(json_key(json, "reason"), proof->reason);
  Extent extent = extent_of(proof);
  json_begin_array(json_key(json, "widths"));
  for (uint32_t i = 0; i < extent.set_count && proof->standing != STANDING_REFUTED; i++) {
    json_begin_array(json);
    for (uint32_t width = 1; width <= WIDEST_LISTED; width++)
      if (has_width(extent.sets[i], width))
        json_number(json, width);
    json_end_array(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "typings"));
  vec_each (attempt, &proof->attempts) {
    json_begin_object(json);
    json_str(json_key(json, "with"), attempt->text);
    json_text(json_key(json, "result"), OUTCOME_NAMES[attempt->outcome]);
    json_end_object(json);
  }
  json_end_array(json);
  if (proof->standing == STANDING_REFUTED)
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
    json_text(json_key(json, "result"), "skipped");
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
  return tried_none || count_standing(report, STANDING_UNDECIDED) ? STATUS_UNDECIDED : STATUS_OK;
}
