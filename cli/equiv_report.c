#include "cli/equiv_report.h"

// ---- JSON ----

static void doubt_to_json(Json *json, const Site *doubt) {
  json_begin_object(json);
  json_text(json_key(json, "reason"), doubt->what);
  site_to_json(json, doubt);
  if (doubt->values)
    json_text(json_key(json, "values"), doubt->values);
  json_end_object(json);
}

static void pair_to_json(Json *json, const CheckedPair *pair) {
  const Refinement *result = &pair->check.refinement;
  json_begin_object(json);
  json_str(json_key(json, "function"), pair->before->name);
  json_text(json_key(json, "verdict"), pair_verdict_name(pair->check.verdict));
  json_bool(json_key(json, "unchanged"), result->is_unchanged);
  json_bool(json_key(json, "fails_on_poison"), result->needs_poison);
  json_number(json_key(json, "inputs_passed"), result->passed);
  if (result->reason)
    json_text(json_key(json, "reason"), result->reason);
  if (result->verdict == VERDICT_REFUTED)
    counterexample_to_json(json, &result->counterexample);
  if (result->others.count) {
    json_begin_array(json_key(json, "other_counterexamples"));
    vec_each (other, &result->others) {
      json_begin_object(json);
      counterexample_to_json(json, other);
      json_end_object(json);
    }
    json_end_array(json);
  }
  if (result->doubts.count) {
    json_begin_array(json_key(json, "unproved"));
    vec_each (doubt, &result->doubts)
      doubt_to_json(json, doubt);
    json_end_array(json);
  }
  json_end_object(json);
}

void equiv_report_json(Buf *out, const CheckedPairs *pairs) {
  buf_char(out, '[');
  vec_each (pair, pairs) {
    buf_text(out, pair == pairs->items ? "" : ",\n");
    pair_to_json(&(Json){.out = out}, pair);
  }
  buf_text(out, "]\n");
}

// ---- Text ----

typedef struct Report {
  Buf *out;
  bool is_verbose;
  Arena arena;
  Map first_with; // by cause: the pair whose counterexample shows it
} Report;

static void note_cause(Report *r, const CheckedPair *pair, const Counterexample *example) {
  MapValue *first = example->site.cause
                        ? map_slot(&r->arena, &r->first_with, str_from(example->site.cause))
                        : NULL;
  if (first && !first->constant)
    first->constant = pair;
}

// Ends the line and gives true, if another function shows the cause.
static bool refer_to_first(Report *r, const CheckedPair *pair, const Site *site,
                           const char *likeness) {
  const CheckedPair *first = site->cause ? map_get(&r->first_with, str_from(site->cause)) : NULL;
  if (!first || first == pair || r->is_verbose)
    return false;
  buf_format(r->out, " in %s, %s in %.*s: %s\n", site->block, likeness,
             STR_ARG(first->before->name), site->cause);
  return true;
}

static void print_counterexample(Report *r, const CheckedPair *pair,
                                 const Counterexample *example) {
  buf_format(r->out, "%.*s: counterexample", STR_ARG(pair->before->name));
  if (refer_to_first(r, pair, &example->site, "as"))
    return;
  buf_char(r->out, '\n');
  counterexample_print(r->out, example);
}

static void print_doubts(Report *r, const CheckedPair *pair) {
  enum { MOST_SHOWN = 3 };
  const Refinement *result = &pair->check.refinement;
  for (uint32_t i = 0; i < result->doubts.count && (i < MOST_SHOWN || r->is_verbose); i++) {
    const Site *doubt = &result->doubts.items[i];
    buf_text(r->out, "  not proved");
    if (refer_to_first(r, pair, doubt, "perhaps as"))
      continue;
    buf_format(r->out, ": %s%s%s\n", doubt->what, doubt->values ? ", for " : "",
               doubt->values ? doubt->values : "");
    site_print(r->out, doubt);
  }
}

static void print_pair(Report *r, const CheckedPair *pair) {
  const Refinement *result = &pair->check.refinement;
  Str name = pair->before->name;
  switch (pair->check.verdict) {
  case PAIR_PROVED:
    if (result->needs_poison)
      buf_format(r->out,
                 "%.*s: proved, but poison in one lane or byte may spread to others (see "
                 "--poison-inputs)\n",
                 STR_ARG(name));
    else if (r->is_verbose)
      buf_format(r->out, "%.*s: proved%s\n", STR_ARG(name),
                 result->is_unchanged ? " (unchanged)" : "");
    break;
  case PAIR_REFUTED:
    print_counterexample(r, pair, &result->counterexample);
    vec_each (other, &result->others)
      print_counterexample(r, pair, other);
    break;
  case PAIR_UNDECIDED:
    buf_format(r->out, "%.*s: undecided: %s; %u input%s passed\n", STR_ARG(name), result->reason,
               result->passed, result->passed == 1 ? "" : "s");
    break;
  default:
    buf_format(r->out, "%.*s: %s%s\n", STR_ARG(name),
               pair->check.verdict == PAIR_SKIPPED ? "skipped: " : "", result->reason);
  }
  print_doubts(r, pair);
}

void equiv_report_text(Buf *out, const CheckedPairs *pairs, bool is_verbose) {
  Report r = {out, .is_verbose = is_verbose};
  uint32_t counts[PAIR_VERDICT_COUNT] = {0};
  vec_each (pair, pairs) {
    counts[pair->check.verdict]++;
    note_cause(&r, pair, &pair->check.refinement.counterexample);
    vec_each (other, &pair->check.refinement.others)
      note_cause(&r, pair, other);
  }
  vec_each (pair, pairs)
    print_pair(&r, pair);
  buf_format(out, "%u proved, %u refuted, %u undecided", counts[PAIR_PROVED], counts[PAIR_REFUTED],
             counts[PAIR_UNDECIDED]);
  for (PairVerdict verdict = PAIR_INVALID; verdict <= PAIR_SKIPPED; verdict++)
    if (counts[verdict])
      buf_format(out, ", %u %s", counts[verdict], pair_verdict_name(verdict));
  buf_char(out, '\n');
  arena_free(&r.arena);
}
