// The driver: it applies each step to all its items, then to halves, quarters and so on, and goes
// round the steps until none helps.
#include "reduce/reduce.h"

#include "mirparse/printer.h"
#include "reduce/edit.h"
#include "reduce/measure.h"
#include "reduce/text.h"
#include "verifier/verifier.h"

typedef struct ReductionStep {
  ModuleStep *on_module;
  FunctionEdit *on_function;
  bool one_at_a_time; // its items are alternatives
  bool is_cosmetic;   // its candidate is wanted though it is no simpler
} ReductionStep;

// What removes most comes first.
static const ReductionStep STEPS[] = {
    {.on_module = remove_functions},
    {.on_module = remove_ir},
    {.on_module = empty_ir_bodies},
    {.on_module = drop_unused_ir},
    {.on_function = drop_header_keys},
    {.on_function = straighten_blocks},
    {.on_function = remove_edges},
    {.on_function = cut_instrs},
    {.on_function = skip_empty_blocks},
    {.on_function = merge_blocks},
    {.on_function = move_entry},
    {.on_function = drop_unused_instrs},
    {.on_function = drop_implicit_operands},
    {.on_function = make_arguments},
    {.on_function = bypass_instrs, .one_at_a_time = true},
    {.on_function = repeat_operands},
    {.on_function = drop_flags},
    {.on_function = simplify_memory},
    {.on_function = drop_stack_objects},
    {.on_function = drop_live_ins},
    {.on_function = drop_repeated_jumps},
    {.on_function = drop_annotations},
    {.on_function = drop_header_entries},
    {.on_module = drop_ir_attributes},
    {.on_module = thin_attribute_groups},
    {.on_function = simplify_types, .one_at_a_time = true},
    {.on_function = simplify_constants, .one_at_a_time = true},
    {.on_function = renew_interface, .is_cosmetic = true},
};

typedef struct Reducer {
  Reduction *reduction;
  Arena arena, scratch;
  Map seen; // hashes of texts
  ArgumentsAndResults interface;
  Str run_lines;
  Str target_lines; // for a candidate that has lost the IR, which named its target
  bool keeps_numbers, is_stopped;
  // Of the best text.
  Cost cost;
  uint32_t error_count;
} Reducer;

static uint32_t count_errors(Reducer *reducer, const Module *module) {
  Diags diags = {0};
  vec_each (function, &module->functions)
    verify_function(*function, &reducer->scratch, &diags);
  uint32_t count = diags.error_count;
  diags_free(&diags);
  return count;
}

static bool is_new(Reducer *reducer, Str text) {
  return !map_slot_number(&reducer->arena, &reducer->seen, str_hash(text))->number++;
}

// Asks the test, and keeps the text if it is interesting.
static bool offer(Reducer *reducer, Str text, Module *module) {
  Reduction *reduction = reducer->reduction;
  ReduceSize size = size_of(module, text);
  reduction->calls++;
  Interest interest = reduction->test(reduction->context, &(Attempt){text, module});
  reducer->is_stopped = interest == INTEREST_STOP;
  if (interest != INTEREST_YES)
    return false;
  reduction->text.size = 0;
  buf_str(&reduction->text, text);
  reduction->after = size;
  if (reduction->improved && !reduction->improved(reduction->context, text, size))
    reducer->is_stopped = true;
  return true;
}

// ---- Candidates from steps ----

static void print_candidate(Reducer *reducer, Module *module, Buf *out) {
  buf_str(out, module->ir.indent ? reducer->run_lines : reducer->target_lines);
  mir_print_ir(out, module, NULL, 0, &(PrintOptions){0});
  vec_each (function, &module->functions) {
    if (!reducer->keeps_numbers)
      function_renumber(*function);
    function_print_briefly(out, *function);
  }
}

static bool consider(Reducer *reducer, Str text, bool must_be_simpler) {
  if (!is_new(reducer, text))
    return false;
  ReadText read;
  bool is_kept = false;
  if (read_text(&read, text, &reducer->reduction->read, NULL) && read.module.functions.count) {
    Cost cost = cost_of(&read.module, text);
    bool is_simpler = !must_be_simpler || cost_is_less(&cost, &reducer->cost);
    uint32_t error_count = is_simpler ? count_errors(reducer, &read.module) : 0;
    is_kept =
        is_simpler && error_count <= reducer->error_count && offer(reducer, text, &read.module);
    if (is_kept) {
      reducer->cost = cost;
      reducer->error_count = error_count;
    }
  }
  read_text_free(&read);
  return is_kept;
}

// Applies the step to the best text, and gives the number of its items. `out` may be NULL.
static uint32_t apply(Reducer *reducer, const ReductionStep *step, uint32_t first, uint32_t end,
                      Buf *out) {
  ReadText read;
  Edit edit = {&read.module, &reducer->interface, &reducer->scratch, .first = first, .end = end};
  if (read_text(&read, buf_view(&reducer->reduction->text), &reducer->reduction->read, NULL)) {
    if (step->on_module)
      step->on_module(&edit);
    vec_each (function, &read.module.functions)
      if (step->on_function && (*function)->first &&
          !(step->on_function == simplify_types && (*function)->legalized &&
            reducer->reduction->keeps_legal_types))
        step->on_function(&edit, *function);
    if (out)
      print_candidate(reducer, &read.module, out);
  }
  read_text_free(&read);
  arena_clear(&reducer->scratch);
  return edit.item_count;
}

static bool attempt(Reducer *reducer, const ReductionStep *step, uint32_t first, uint32_t end) {
  Buf text = {0};
  apply(reducer, step, first, end, &text);
  bool is_kept = consider(reducer, buf_view(&text), !step->is_cosmetic);
  buf_free(&text);
  return is_kept;
}

// ---- Candidates from lines, for text that cannot be read ----

static uint32_t count_items(Reducer *reducer, const ReductionStep *step) {
  return step ? apply(reducer, step, 0, 0, NULL)
              : size_of(NULL, buf_view(&reducer->reduction->text)).lines;
}

static bool attempt_lines(Reducer *reducer, uint32_t first, uint32_t end) {
  Buf text = {0};
  Str rest = buf_view(&reducer->reduction->text);
  for (uint32_t number = 0; rest.size; number++) {
    Str line = str_cut(&rest, '\n');
    if (number < first || number >= end)
      buf_format(&text, "%.*s\n", STR_ARG(line));
  }
  bool is_kept = is_new(reducer, buf_view(&text)) && offer(reducer, buf_view(&text), NULL);
  buf_free(&text);
  return is_kept;
}

// ---- The search ----

// With no step, the items are lines.
static bool run_step(Reducer *reducer, const ReductionStep *step) {
  uint32_t count = count_items(reducer, step);
  bool has_helped = false, is_single = step && step->one_at_a_time;
  bool whole_failed = false;
  for (uint32_t chunk = is_single ? 1 : count; count; chunk = (MIN(chunk, count) + 1) / 2) {
    for (uint32_t first = 0; first < count && !reducer->is_stopped;) {
      bool is_whole = first == 0 && chunk >= count;
      if ((is_whole && whole_failed) || !(step ? attempt(reducer, step, first, first + chunk)
                                               : attempt_lines(reducer, first, first + chunk))) {
        whole_failed |= is_whole;
        first += chunk;
        continue;
      }
      has_helped = true;
      uint32_t before = count;
      count = count_items(reducer, step);
      first += count >= before ? chunk : 0;
    }
    if (chunk == 1)
      break;
  }
  return has_helped;
}

static void run_steps(Reducer *reducer) {
  size_t idle = 0;
  for (size_t i = 0; idle < COUNT_OF(STEPS) && !reducer->is_stopped; i++) {
    const ReductionStep *step = &STEPS[i % COUNT_OF(STEPS)];
    if (step->on_function && reducer->reduction->keeps_code)
      return;
    idle = run_step(reducer, step) ? 0 : idle + 1;
  }
}

static Str find_run_lines(Arena *arena, Str text) {
  Buf lines = {0};
  while (text.size) {
    Str line = str_cut(&text, '\n');
    if (str_starts_with(line, "#") && str_contains(line, "RUN:"))
      buf_format(&lines, "%.*s\n", STR_ARG(line));
  }
  return buf_finish(&lines, arena);
}

static Str lines_naming_target(Reducer *reducer, const Module *module) {
  Str lines = reducer->run_lines;
  ReadText probe;
  bool is_same =
      read_text(&probe, str_format(&reducer->arena, "%.*s---\nname: f\n...\n", STR_ARG(lines)),
                &reducer->reduction->read, NULL) &&
      probe.module.target == module->target;
  read_text_free(&probe);
  if (is_same)
    return lines;
  return str_format(&reducer->arena, "# RUN: llc -mtriple=%.*s -run-pass=none %%s -o -\n%.*s",
                    STR_ARG(module->triple), STR_ARG(lines));
}

// Whether the input is still interesting as mirlab prints it, which every step depends on.
static bool survives_printing(Reducer *reducer, Str input) {
  const ReductionStep nothing = {0};
  for (int keeps_numbers = 0; keeps_numbers <= 1 && !reducer->is_stopped; keeps_numbers++) {
    reducer->keeps_numbers = keeps_numbers;
    Buf text = {0};
    apply(reducer, &nothing, 0, 0, &text);
    bool survives = str_equal(buf_view(&text), input) || consider(reducer, buf_view(&text), false);
    buf_free(&text);
    if (survives)
      return true;
  }
  return false;
}

ReduceEnding reduce(Reduction *reduction, Str input) {
  Reducer reducer = {.reduction = reduction};
  reducer.run_lines = find_run_lines(&reducer.arena, input);
  ReadText read;
  Module *module = read_text(&read, input, &reduction->read, NULL) ? &read.module : NULL;
  if (module) {
    interface_init(&reducer.interface, module->target);
    reducer.target_lines = lines_naming_target(&reducer, module);
    reducer.cost = cost_of(module, input);
    reducer.error_count = count_errors(&reducer, module);
  }
  reduction->before = size_of(module, input);
  is_new(&reducer, input);
  bool is_interesting = offer(&reducer, input, module);
  read_text_free(&read);
  if (is_interesting && module && survives_printing(&reducer, input))
    run_steps(&reducer);
  else
    while (is_interesting && !reducer.is_stopped && run_step(&reducer, NULL))
      continue;
  arena_free(&reducer.arena);
  arena_free(&reducer.scratch);
  return reducer.is_stopped ? REDUCE_STOPPED
         : is_interesting   ? REDUCE_DONE
                            : REDUCE_NOT_INTERESTING;
}
