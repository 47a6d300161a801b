#include "fuzz/campaign/blame.h"

#include "reduce/text.h"

const Fault *inquiry_test(Inquiry *inquiry, Function *function, RulesOff off) {
  if (inquiry->is_interrupted)
    return NULL;
  inquiry->calls++;
  inquiry->latest =
      inquiry->is_verbatim
          ? subject_judge_text(inquiry->subject, function->module->source->text, &function, 1, off,
                               inquiry->scrutiny, inquiry->arena)
          : subject_judge(inquiry->subject, &function, 1, off, inquiry->scrutiny, inquiry->arena);
  inquiry->is_interrupted = inquiry->latest.ending == LLC_INTERRUPTED;
  return judgement_find(&inquiry->latest, &inquiry->wanted);
}

bool *inquiry_all_but(const Inquiry *inquiry, const Switches *on) {
  return rules_off_but(inquiry->subject->rule_count, on, inquiry->arena);
}

static bool fails_with(Inquiry *inquiry, Function *function, const Switches *needed,
                       const Switches *order, uint32_t count) {
  bool *off = inquiry_all_but(inquiry, needed);
  for (uint32_t i = 0; i < count; i++)
    off[order->items[i]] = false;
  return inquiry_test(inquiry, function, off);
}

// The last rule of the shortest failing prefix is needed, and the others that are lie before it.
Switches blame_rules(Inquiry *inquiry, Function *function, const Switches *likely) {
  Switches order = {0}, needed = {0};
  vec_append(inquiry->arena, &order, likely);
  RulesOff is_unlikely = inquiry_all_but(inquiry, likely);
  for (uint32_t rule = 0; rule < inquiry->subject->rule_count; rule++)
    if (is_unlikely[rule])
      vec_push(inquiry->arena, &order, rule);
  uint32_t enough = order.count;
  do {
    uint32_t too_few = 0;
    while (enough - too_few > 1) {
      uint32_t middle = too_few < likely->count && likely->count < enough ? likely->count
                                                                          : (too_few + enough) / 2;
      *(fails_with(inquiry, function, &needed, &order, middle) ? &enough : &too_few) = middle;
    }
    vec_push(inquiry->arena, &needed, order.items[--enough]);
  } while (enough && !inquiry->is_interrupted &&
           !fails_with(inquiry, function, &needed, &order, 0));
  return needed;
}

Str blame_one(Inquiry *inquiry, Function *function, Switches *needed) {
  uint32_t *culprit = needed->items;
  for (uint32_t *rule = needed->items; needed->count > 1 && rule <= &vec_last(needed); rule++) {
    bool *off = inquiry_all_but(inquiry, needed);
    off[*rule] = true;
    inquiry_test(inquiry, function, off);
    if (inquiry->latest.faults.count) // the others go wrong already, in some other way
      culprit = &needed->items[rule == needed->items];
    if (inquiry->latest.ending != LLC_COMPLETE || inquiry->latest.faults.count)
      continue;
    ReadText read;
    Str prepared = inquiry->latest.output;
    Function *next = read_text(&read, prepared, &inquiry->subject->judge.read, NULL) &&
                             read.module.functions.count == 1
                         ? read.module.functions.items[0]
                         : NULL;
    bool fails_alone =
        next && inquiry_test(inquiry, next, inquiry_all_but(inquiry, &(Switches){rule, 1, 1})) &&
        inquiry_test(inquiry, next, NULL);
    read_text_free(&read);
    if (fails_alone) {
      needed->items[0] = *rule;
      needed->count = 1;
      return prepared;
    }
  }
  SWAP(*culprit, needed->items[0]);
  return STR("");
}
