// A pass without rules mostly fails on one instruction. One run on all the parts of a function
// finds that, in far less time than a reduction, and shows whether the cause is known.
#include "fuzz/campaign/case.h"
#include "fuzz/culprit.h"
#include "fuzz/generate/parts.h"

enum { MOST_OTHER_DEATHS = 4 };

// The first input that shows the fault, or NULL. New poison in one instruction explains any wrong
// code in the whole, since a freeze or a branch may follow.
static Function *find_failing(Case *c, Functions inputs, Judgement *judgement, Fault *fault) {
  Scrutiny scrutiny = c->inquiry.scrutiny;
  scrutiny.effort.tests /= 2;
  scrutiny.effort.milliseconds /= 10;
  for (uint32_t deaths = 0; inputs.count && deaths <= MOST_OTHER_DEATHS; deaths++) {
    *judgement =
        subject_judge(c->inquiry.subject, inputs.items, inputs.count, NULL, scrutiny, &c->arena);
    const Fault *found = judgement_find(judgement, &c->inquiry.wanted);
    if (!found && c->inquiry.wanted.kind == FAULT_WRONG_CODE)
      found = judgement_find(judgement, &(Fault){.kind = FAULT_WRONG_CODE});
    if (!found && judgement->ending != LLC_DIED)
      break;
    *fault = found ? *found : judgement->faults.items[0];
    uint32_t place = functions_find(&inputs, fault->function);
    if (found || place == inputs.count)
      return place < inputs.count ? inputs.items[place] : NULL;
    vec_remove(&inputs, place);
  }
  return NULL;
}

static bool take_part(Case *c, const Function *function, const Parts *parts,
                      const Functions *sources, const Fed *fed) {
  Functions inputs = {0};
  vec_each (input, &fed->inputs)
    if (c->inquiry.wanted.kind == FAULT_HANG || !is_known_to_kill(c->worker, *input, FAULT_HANG))
      vec_push(&c->arena, &inputs, *input);
  Judgement judgement;
  Fault fault;
  Function *input = find_failing(c, inputs, &judgement, &fault);
  if (!input)
    return case_load(c, function);
  c->inquiry.wanted.signature = fault.signature;
  c->is_one_part = true;
  const Part *part = &parts->items[functions_find(sources, input->name)];
  Culprit culprit =
      culprit_of_opcodes(input, judgement.output, &fault, &c->worker->campaign->read, &c->arena);
  uint32_t whole = functions_find(&fed->inputs, sources->items[part->whole]->name);
  if (whole < fed->inputs.count)
    remember_footprint(c->worker, fed->inputs.items[whole], &fault);
  return !finding_exists(c->worker->campaign->folder, culprit.name, fault.kind) &&
         case_load(c, part->function);
}

bool case_load_narrowed(Case *c, const Function *function) {
  Parts parts = function_parts(c->worker->campaign->material, function, &c->arena);
  Functions sources = {0};
  vec_each (part, &parts)
    vec_push(&c->arena, &sources, part->function);
  Fed fed = {0};
  feed_functions(&c->worker->feed, sources, &fed);
  bool is_new = take_part(c, function, &parts, &sources, &fed);
  fed_free(&fed);
  vec_each (source, &sources)
    function_free(*source);
  return is_new;
}
