#include "discover/report.h"

static const struct {
  const char *key, *words;
} REJECTION_NAMES[] = {
#define X(constant, key, words) {key, words},
    REJECTIONS(X)
#undef X
};

static void print_count(Buf *out, int64_t count, const char *noun) {
  buf_format(out, "%lld %s%s", (long long)count, noun, count == 1 ? "" : "s");
}

static int64_t selected_at_end(const Discovery *discovery) {
  int64_t selected = 0;
  vec_each (specimen, &discovery->corpus.specimens)
    selected += MAX(specimen->selected, 0);
  return selected;
}

void discovery_print_rules(const Discovery *discovery, Buf *out) {
  buf_format(out, DISCOVERED_START " for %.*s, in ", STR_ARG(discovery->corpus.pass->name));
  print_count(out, discovery->corpus.specimens.count, "function");
  buf_text(out, ".\n# Each rule is proved. The most useful come first.\n");
  vec_each (find, &discovery->finds) {
    buf_format(out, "\n# %s\n# Fires ", find->text.summary.data);
    print_count(out, find->firings, "time");
    buf_text(out, " in ");
    print_count(out, find->functions, "function");
    if (discovery->corpus.measures) {
      buf_text(out, ". Saves ");
      print_count(out, find->saving, "selected instruction");
      buf_format(out, ", and %lld in the final code", (long long)find->final_saving);
    }
    buf_text(out, ".\n");
    if (find->known_as.size)
      buf_format(out, "# LLVM's %.*s rewrites the same code, but this pass does not run it.\n",
                 STR_ARG(find->known_as));
    buf_format(out, "rule %s\n%s", find->name.data, find->text.body.data);
  }
}

void discovery_summarize(const Discovery *discovery, Buf *out) {
  uint32_t known = 0;
  vec_each (find, &discovery->finds)
    known += find->known_as.size > 0;
  print_count(out, discovery->finds.count, "proved rule");
  if (known)
    buf_format(out, " (LLVM has %u of them, but this pass does not run them)", known);
  buf_text(out, ", from ");
  print_count(out, discovery->searched, "tree");
  buf_text(out, " in ");
  print_count(out, discovery->corpus.specimens.count, "function");
  const char *separator = "\nof the other candidates, ";
  for (int i = 0; i < REJECTION_COUNT; i++)
    if (discovery->rejected[i]) {
      buf_format(out, "%s%u %s", separator, discovery->rejected[i], REJECTION_NAMES[i].words);
      separator = ", ";
    }
  if (discovery->corpus.measures && discovery->finds.count)
    buf_format(out, "\nllc selects %lld instructions with the rules, and %lld without",
               (long long)selected_at_end(discovery), (long long)discovery->selected_at_start);
  buf_text(out, discovery->is_exhausted
                    ? "\n"
                    : "\nthe search was cut short; more --seconds may find more\n");
}

static void find_to_json(const Discovery *discovery, const Find *find, Json *json) {
  json_begin_object(json);
  json_str(json_key(json, "name"), find->name);
  json_str(json_key(json, "summary"), find->text.summary);
  json_number(json_key(json, "firings"), find->firings);
  json_number(json_key(json, "functions"), find->functions);
  if (discovery->corpus.measures) {
    json_number(json_key(json, "saved"), find->saving);
    json_number(json_key(json, "saved_in_final_code"), find->final_saving);
  }
  if (find->known_as.size)
    json_str(json_key(json, "known_as"), find->known_as);
  Buf text = {0};
  buf_format(&text, "rule %s\n%s", find->name.data, find->text.body.data);
  json_str(json_key(json, "text"), buf_view(&text));
  buf_free(&text);
  json_end_object(json);
}

void discovery_to_json(const Discovery *discovery, Json *json) {
  json_begin_object(json);
  json_str(json_key(json, "pass"), discovery->corpus.pass->name);
  json_number(json_key(json, "functions"), discovery->corpus.specimens.count);
  json_number(json_key(json, "trees"), discovery->searched);
  json_bool(json_key(json, "complete"), discovery->is_exhausted);
  if (discovery->corpus.measures) {
    json_number(json_key(json, "selected_before"), discovery->selected_at_start);
    json_number(json_key(json, "selected_after"), selected_at_end(discovery));
  }
  json_begin_object(json_key(json, "rejected"));
  for (int i = 0; i < REJECTION_COUNT; i++)
    json_number(json_key(json, REJECTION_NAMES[i].key), discovery->rejected[i]);
  json_end_object(json);
  json_begin_array(json_key(json, "rules"));
  vec_each (find, &discovery->finds)
    find_to_json(discovery, find, json);
  json_end_array(json);
  json_end_object(json);
}
