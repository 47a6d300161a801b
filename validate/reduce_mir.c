// Reproduces a failure with `llc -run-pass`, blames a rule, and reduces the MIR.
#include "base/clock.h"
#include "fuzz/handling.h"
#include "mirparse/printer.h"
#include "reduce/reduce.h"
#include "validate/suspect.h"

// The fault, if the text is a single function that shows it.
static const Fault *test_module(Suspect *s, const Module *module, RulesOff off) {
  if (!module || module->functions.count != 1)
    return NULL;
  function_drop_stale_flags(module->functions.items[0]);
  return inquiry_test(&s->inquiry, module->functions.items[0], off);
}

static const Fault *test_text(Suspect *s, Str text, RulesOff off) {
  ReadText read;
  const Fault *fault =
      test_module(s, read_text(&read, text, &s->program->read, NULL) ? &read.module : NULL, off);
  read_text_free(&read);
  return fault;
}

// A wrong value must stay one. New undefined behaviour mostly comes of new poison, which is
// plainer.
static void keep_symptom(Suspect *s, const Fault *fault) {
  if (fault->kind == FAULT_WRONG_CODE)
    s->inquiry.wanted.signature = fault_is_wrong_value(fault) ? fault->signature : STR("");
}

static void aim_at(Suspect *s, Words command, size_t size) {
  Program *program = s->program;
  Llc llc = program_llc(program, "candidate.mir", size, &s->arena);
  llc.command = shell_text_of(&s->arena, &command);
  llc = llc_running(&llc, &program->pipeline, s->place, s->place, &s->arena);
  llc.pace = s->is_hasty ? &s->pace : NULL;
  s->subject.judge.llc = llc_with_flags(&llc, &s->arena, "%s", program_verifier_flag(program));
  s->command = command;
}

// Waiting out a hang for each candidate would take minutes.
static void lose_patience(Suspect *s, Str text) {
  s->is_hasty = true;
  s->subject.judge.llc.pace = &s->pace;
  Llc idle = s->subject.judge.llc;
  idle.command = s->program->llc.command;
  idle = llc_with_flags(&idle, &s->arena, "-run-pass=none");
  llc_run_text(&idle, text, &s->arena);
}

typedef struct Shrinking {
  Suspect *suspect;
  double deadline; // or 0
  bool has_blame, keeps_code;
} Shrinking;

// A candidate must fail with the blamed rules alone too, or it could drift to another bug.
static Interest test_candidate(void *context, const Attempt *candidate) {
  Shrinking *shrinking = context;
  Suspect *s = shrinking->suspect;
  if (shrinking->deadline && clock_seconds() > shrinking->deadline)
    return INTEREST_STOP;
  ArenaMark mark = arena_mark(&s->arena);
  bool fails = (!shrinking->has_blame ||
                test_module(s, candidate->module, inquiry_all_but(&s->inquiry, &s->needed))) &&
               test_module(s, candidate->module, NULL);
  arena_rewind(&s->arena, mark);
  return interrupts_pending() ? INTEREST_STOP : fails ? INTEREST_YES : INTEREST_NO;
}

static bool show_size(void *context, Str text, ReduceSize size) {
  (void)text;
  const Suspect *s = ((Shrinking *)context)->suspect;
  validation_progress(s->program->validation, "%s: reducing %.*s: %u instructions",
                      s->program->path, STR_ARG(s->step->function), size.instructions);
  return true;
}

static ReduceEnding shrink(Shrinking shrinking) {
  Suspect *s = shrinking.suspect;
  Reduction reduction = {test_candidate,
                         show_size,
                         &shrinking,
                         s->program->read,
                         .keeps_code = shrinking.keeps_code,
                         .keeps_legal_types = true};
  ReduceEnding ending = reduce(&reduction, s->finding.function);
  if (reduction.text.size) {
    s->finding.function = buf_finish(&reduction.text, &s->arena);
    s->instructions = reduction.after.instructions;
  }
  return ending;
}

// The instruction flag at which llc refused the last text, or "". LLVM 19 prints `nusw`, and cannot
// read it.
static Str refused_flag(const Suspect *s) {
  const Fault *refusal = judgement_find(&s->inquiry.latest, &(Fault){.kind = FAULT_REFUSED});
  for (Str rest = refusal ? refusal->detail : STR(""), previous = STR(""); rest.size;) {
    Str line = str_cut(&rest, '\n'), from = str_drop(previous, str_before(line, "^").size);
    Str word = str_cut_while(&from, char_is_word);
    if (str_is(str_trim(line), "^") && flag_find(word.data, word.size))
      return word;
    previous = line;
  }
  return STR("");
}

static Str without_word(Arena *arena, Str text, Str word) {
  const char *spaced = str_format(arena, " %.*s ", STR_ARG(word)).data;
  Buf out = {0};
  for (; str_contains(text, spaced); text = str_after(text, spaced))
    buf_format(&out, "%.*s ", STR_ARG(str_before(text, spaced)));
  buf_str(&out, text);
  return buf_finish(&out, arena);
}

static bool fails_when_read_back(Suspect *s, Str ir, FunctionText function) {
  s->finding.function = mir_text_join(&s->arena, ir, &(FunctionTexts){&function, 1, 1});
  if (test_text(s, s->finding.function, NULL))
    return true;
  Str flag = refused_flag(s), whole = function.document;
  function.document = flag.size ? without_word(&s->arena, whole, flag) : whole;
  return function.document.size < whole.size && fails_when_read_back(s, ir, function);
}

bool suspect_recurs(Suspect *s) {
  const Stage *stage = s->place > s->stages->start ? &s->stages->items[s->place - 1] : NULL;
  const Function *function = stage ? stage_function(stage, s->step->function) : NULL;
  if (!function)
    return false;
  const Fault *fault = &s->step->fault;
  Str text = stage->run.output;
  s->subject.judge.read = s->program->read;
  aim_at(s, s->program->command, text.size);
  subject_find_switches(&s->subject, function->target, &s->arena);
  s->inquiry = (Inquiry){&s->subject, s->inquiry.wanted, .arena = &s->arena, .is_verbatim = true};
  if (fault->kind == FAULT_HANG)
    lose_patience(s, text);
  if (fault->kind == FAULT_WRONG_CODE)
    s->inquiry.scrutiny.effort = s->program->validation->effort;
  bool recurs = fails_when_read_back(s, stage->text.ir, *stage_text(stage, s->step->function));
  s->inquiry.scrutiny.always_solves = !recurs;
  recurs = recurs || (fault->kind == FAULT_WRONG_CODE && test_text(s, s->finding.function, NULL));
  if (recurs) {
    keep_symptom(s, judgement_find(&s->inquiry.latest, &s->inquiry.wanted));
    shrink((Shrinking){s, .keeps_code = true}); // which makes each run quick
    s->input = s->finding.function;
    s->input_instructions = s->instructions;
  }
  s->finding.function = STR("");
  return recurs;
}

bool suspect_set_aside(Suspect *s, const Cause *cause) {
  if (cause->rule_number < s->subject.rule_count) {
    vec_push(&s->arena, &s->known, cause->rule_number);
    return true;
  }
  ReadText read;
  bool is_changed = read_text(&read, s->input, &s->program->read, NULL) &&
                    trigger_remove(&cause->trigger, read.module.functions.items[0]);
  if (is_changed) {
    Buf text = {0};
    mir_print_ir(&text, &read.module, NULL, 0, &(PrintOptions){0});
    function_print_briefly(&text, read.module.functions.items[0]);
    s->input = buf_finish(&text, &s->arena);
  }
  read_text_free(&read);
  return is_changed;
}

bool suspect_still_fails(Suspect *s) {
  bool *off = arena_array(&s->arena, bool, s->subject.rule_count);
  vec_each (rule, &s->known)
    off[*rule] = true;
  if (s->step->outcome == STEP_REFUTED)
    s->inquiry.wanted.signature = STR("");
  aim_at(s, s->program->command, s->input.size);
  const Fault *fault = test_text(s, s->input, off);
  if (!fault && !s->inquiry.scrutiny.always_solves && str_after(s->step->sites, "\n").size) {
    s->inquiry.scrutiny.always_solves = true; // the solver saw more than one cause
    fault = test_text(s, s->input, off);
  }
  if (fault)
    keep_symptom(s, fault);
  return fault;
}

void suspect_blame(Suspect *s) {
  s->finding = (Finding){.fault = s->step->fault, .function = s->input};
  s->instructions = s->input_instructions;
  s->needed = (Switches){0};
  s->culprit = (Culprit){0};
  s->trigger = (Trigger){0};
  s->footprint = (Footprint){0};
  const Switches *known = &s->known;
  Inquiry *inquiry = &s->inquiry;
  ReadText read;
  if (read_text(&read, s->finding.function, &s->program->read, NULL) && s->subject.rule_count &&
      !test_module(s, &read.module, inquiry_all_but(inquiry, &s->needed))) {
    validation_progress(s->program->validation, "%s: finding the rule", s->program->path);
    Switches others = {0};
    for (uint32_t rule = 0; known->count && rule < s->subject.rule_count; rule++)
      if (!vec_any(guilty, known, *guilty == rule))
        vec_push(&s->arena, &others, rule);
    Function *function = read.module.functions.items[0];
    s->needed = blame_rules(inquiry, function, &others);
    Str prepared = blame_one(inquiry, function, &s->needed);
    s->finding.function = prepared.size ? prepared : s->finding.function;
    s->culprit = culprit_of_rules(&s->subject, &s->needed, &s->arena);
  }
  read_text_free(&read);
}

// With all its patience, and with no flag that only the IR needed if that has gone.
static bool confirm(Suspect *s, const Module *module) {
  s->is_hasty = false;
  aim_at(s, module->ir.indent ? s->command : program_command_without_ir(s->program, &s->arena),
         s->finding.function.size);
  const Fault *fault = test_module(s, module, NULL);
  if (!fault)
    return false;
  const Function *function = module->functions.items[0];
  s->finding.fault = *fault;
  s->finding.output = s->inquiry.latest.output;
  s->finding.rank = fault_rank(function, fault);
  keep_symptom(s, fault);
  if (s->needed.count || !s->finding.is_reduced)
    return true;
  s->culprit = culprit_of_opcodes(function, s->finding.output, fault, &s->program->read, &s->arena);
  s->trigger = trigger_of(function);
  s->footprint = footprint_of(function, fault, false, &s->arena);
  return true;
}

void suspect_reduce(Suspect *s) {
  Str start = s->finding.function;
  uint32_t start_count = s->instructions, seconds = s->program->validation->mir_seconds;
  s->finding.is_reduced =
      shrink((Shrinking){s, seconds ? clock_seconds() + seconds : 0,
                         .has_blame = s->subject.rule_count > 0}) == REDUCE_DONE;
  ReadText read;
  bool is_read = read_text(&read, s->finding.function, &s->program->read, NULL);
  if (!(is_read && confirm(s, &read.module)) && !interrupts_pending()) { // slow, and no hang
    s->finding.function = start;
    s->finding.is_reduced = false;
    s->instructions = start_count;
    s->command = s->program->command;
  }
  read_text_free(&read);
}
