#include "fuzz/culprit.h"

#include "fuzz/handling.h"
#include "reduce/text.h"

Culprit culprit_of_rules(const Subject *subject, const Switches *needed, Arena *arena) {
  uint32_t rule = needed->items[0];
  Culprit culprit = {subject->rule_names[rule], .rule = subject->rule_names[rule]};
  if (!subject->takes_names)
    culprit.rule = subject->has_names
                       ? str_format(arena, "%.*s (number %u)", STR_ARG(culprit.name), rule)
                       : str_format(arena, "number %u", rule);
  Buf others = {0};
  for (uint32_t i = 1; i < needed->count; i++)
    buf_format(&others, "%s%.*s", i > 1 ? ", " : "",
               STR_ARG(subject->rule_names[needed->items[i]]));
  culprit.needs = buf_finish(&others, arena);
  return culprit;
}

Culprit culprit_of_opcodes(const Function *function, Str output, const Fault *fault,
                           const ReadOptions *read, Arena *arena) {
  ReadText after;
  bool is_read = read_text(&after, output, read, NULL);
  const Functions *outputs = &after.module.functions;
  uint32_t place = is_read ? functions_find(outputs, function->name) : outputs->count;
  Str name =
      handling_name(function, place < outputs->count ? outputs->items[place] : NULL, fault, arena);
  read_text_free(&after);
  return (Culprit){name, STR("unknown"), STR("")};
}

static Culprit inquire(Inquiry *inquiry, Function *function, const Fault *fault) {
  Switches needed = {0};
  if (inquiry->subject->rule_count &&
      !inquiry_test(inquiry, function, inquiry_all_but(inquiry, &needed))) {
    needed = blame_rules(inquiry, function, &(Switches){0});
    blame_one(inquiry, function, &needed);
    return culprit_of_rules(inquiry->subject, &needed, inquiry->arena);
  }
  Str output = STR("");
  if (fault->kind == FAULT_WRONG_CODE) {
    const Fault *again = inquiry_test(inquiry, function, NULL);
    fault = again ? again : fault;
    output = inquiry->latest.output;
  }
  return culprit_of_opcodes(function, output, fault, &inquiry->subject->judge.read, inquiry->arena);
}

Culprit culprit_find(const Judge *judge, Str text, const Fault *fault, Arena *arena) {
  Culprit culprit = {STR("unknown"), STR("unknown"), STR("")};
  ReadText read;
  if (read_text(&read, text, &judge->read, NULL) && read.module.functions.count) {
    Subject subject = {.judge = *judge};
    subject_find_switches(&subject, read.module.target, arena);
    Inquiry inquiry = {
        &subject, {.kind = fault->kind}, judge->scrutiny, arena, .is_verbatim = true};
    if (fault->kind != FAULT_WRONG_CODE)
      inquiry.wanted.signature = fault->signature;
    culprit = inquire(&inquiry, read.module.functions.items[0], fault);
  }
  read_text_free(&read);
  return culprit;
}
