// mirlab run: interprets a function on the inputs given.
#include "cli/input.h"
#include "explain/programs.h"
#include "mirparse/printer.h"
#include "semantics/machine.h"
#include "semantics/value_text.h"
#include "verifier/verifier.h"

#include <stdlib.h>

enum { DEFAULT_STEPS = 1000000, MOST_STEPS = 10000000 };

typedef struct Run {
  Invocation *call;
  uint64_t steps;
  Buf text;
  Json json; // writes to `text`
  bool wants_json;
} Run;

// ---- Output ----

static void trace_instr(void *context, const Instr *instr, const Value *defs, uint32_t count) {
  Run *run = context;
  if (!run->wants_json)
    execution_print_step(&run->text, instr, defs, count);
  if (!run->wants_json || instr_is_debug(instr))
    return;
  Buf line = {0};
  mir_print_instr(&line, instr->block->function, instr, PRINT_AS_SOURCE);
  json_begin_object(&run->json);
  json_str(json_key(&run->json, "instruction"), buf_view(&line));
  json_begin_array(json_key(&run->json, "values"));
  for (uint32_t i = 0; i < count; i++) {
    line.size = 0;
    value_print(&line, defs[i]);
    json_str(&run->json, buf_view(&line));
  }
  json_end_array(&run->json);
  json_end_object(&run->json);
  buf_free(&line);
}

static void print_call(Run *run, const Machine *m, const MachineCall *call) {
  const char *name = machine_call_name(m, call);
  if (run->wants_json) {
    json_begin_object(&run->json);
    json_text(json_key(&run->json, "name"), name);
    json_begin_array(json_key(&run->json, "arguments"));
    vec_each (argument, &call->arguments)
      json_text(&run->json, value_text(m->d->arena, *argument));
    json_end_array(&run->json);
    json_end_object(&run->json);
    return;
  }
  buf_format(&run->text, "call %llu: %s(", (unsigned long long)call->number.word, name);
  vec_each (argument, &call->arguments) {
    buf_text(&run->text, argument == call->arguments.items ? "" : ", ");
    value_print(&run->text, *argument);
  }
  buf_text(&run->text, ")\n");
}

static void print_result(Run *run, const char *place, const char *value) {
  if (run->wants_json)
    json_text(json_key(&run->json, place), value);
  else
    buf_format(&run->text, "%s = %s\n", place, value);
}

static int compare_addresses(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

// The bytes that were written and outlive the function, in runs.
static void print_memory(Run *run, Machine *m) {
  Arena *arena = m->d->arena;
  VEC(uint64_t) addresses = {0};
  Map seen = {0};
  vec_each (write, &m->memory.writes)
    if (write->kind == WRITE_BYTE &&
        !map_slot_number(arena, &seen, write->address.word)->number++ &&
        !term_is_true(world_is_in(m->world, write->address, REGION_PRIVATE)) &&
        !term_is_true(world_is_in(m->world, write->address, REGION_STACK)))
      vec_push(arena, &addresses, write->address.word);
  if (addresses.count)
    qsort(addresses.items, addresses.count, sizeof(uint64_t), compare_addresses);
  for (uint32_t start = 0, end; start < addresses.count; start = end) {
    Buf bytes = {0};
    uint64_t first = addresses.items[start];
    for (end = start; end < addresses.count && addresses.items[end] - first == end - start; end++) {
      Lane byte = memory_read(&m->memory, m->memory.writes.count, term_bool(true),
                              term_word(ADDRESS_BITS, addresses.items[end]));
      buf_text(&bytes, end > start ? "," : "");
      if (term_is_true(byte.poison) || !term_is_constant(byte.bits))
        buf_text(&bytes, term_is_true(byte.poison) ? "poison" : "??");
      else
        buf_format(&bytes, "%02x", (unsigned)byte.bits.word);
    }
    print_result(run, str_format(arena, "[0x%llx]", (unsigned long long)first).data,
                 buf_finish(&bytes, arena).data);
  }
}

static void print_outcome(Run *run, Machine *m) {
  static const char *const endings[] = {[STOP_NONE] = "returned",
                                        [STOP_UNDEFINED] = "undefined",
                                        [STOP_STEPS] = "step limit",
                                        [STOP_UNKNOWN] = "unsupported",
                                        [STOP_UNSUPPORTED] = "unsupported"};
  Arena *arena = m->d->arena;
  Json *json = run->wants_json ? &run->json : NULL;
  if (json) {
    json_text(json_key(json, "ending"), endings[m->stop]);
    json_begin_array(json_key(json, "calls"));
  }
  vec_each (call, &m->calls)
    print_call(run, m, call);
  if (json) {
    json_end_array(json);
    json_begin_object(json_key(json, "results"));
  }
  if (!m->stop) {
    vec_each (reg, &m->results)
      print_result(run, function_reg_name(m->function, arena, *reg),
                   value_text(arena, machine_register(m, *reg)));
    print_memory(run, m);
  }
  if (json)
    json_end_object(json);
}

// ---- Running ----

static Setting setting_of(Arena *arena, const char *argument) {
  const char *sign = strrchr(argument, '=');
  return sign ? (Setting){str_copy(arena, str_between(argument, sign)).data, sign + 1}
              : (Setting){argument, NULL};
}

static bool apply_settings(Invocation *call, Machine *m) {
  for (uint32_t i = 1; i < call->operands.count; i++) {
    const char *argument = call->operands.items[i];
    Setting setting = setting_of(m->d->arena, argument);
    const char *error = setting.value ? machine_set(m, setting) : "an input is NAME=VALUE";
    if (error)
      return diag_error(&call->diags, NOWHERE, "%s: %s", argument, error);
  }
  return true;
}

static void warn_of_inputs(Invocation *call, const Machine *m) {
  Arena *arena = m->d->arena;
  vec_each (reg, &m->world->defaulted)
    diag_warning(&call->diags, NOWHERE, "%s was not given, so it is 0",
                 function_reg_name(m->function, arena, *reg));
  for (uint32_t i = 1; i < call->operands.count; i++) {
    const char *name = setting_of(arena, call->operands.items[i]).name;
    if (!world_was_read(m->world, name))
      diag_warning(&call->diags, NOWHERE, "the function did not use %s", name);
  }
}

static Status status_of(Invocation *call, const Machine *m) {
  const Instr *instr = m->stop ? m->stopped_at : m->saw_opaque;
  if (!m->stop && !instr)
    return STATUS_OK;
  Location location = function_location(m->function, instr ? instr->offset_in_source : 0);
  if (m->stop)
    diag_error(&call->diags, location, "%s", machine_stop_reason(m));
  else
    diag_warning(&call->diags, location, "this has no meaning here, so its result is not known");
  return m->stop == STOP_UNDEFINED ? STATUS_FINDING : STATUS_UNDECIDED;
}

static Status run_function(Run *run, Arena *arena, const Function *function) {
  Invocation *call = run->call;
  Domain d = {.arena = arena};
  World world = {.d = &d, .function = function, .at_program_start = true};
  if (!verify_function_has_meaning(function, arena, &call->diags))
    return STATUS_BAD_INPUT;
  Machine m = machine_new(&d, &world, function, run->steps);
  if (!apply_settings(call, &m))
    return STATUS_BAD_INPUT;
  m.trace = option_given(call, "--trace") ? trace_instr : NULL;
  m.trace_context = run;
  if (run->wants_json) {
    json_begin_object(&run->json);
    json_str(json_key(&run->json, "function"), function->name);
  } else if (option_given(call, "--all")) {
    buf_format(&run->text, "%.*s:\n", STR_ARG(function->name));
  }
  if (run->wants_json && m.trace)
    json_begin_array(json_key(&run->json, "trace"));
  machine_run(&m);
  if (run->wants_json && m.trace)
    json_end_array(&run->json);
  print_outcome(run, &m);
  if (run->wants_json)
    json_end_object(&run->json);
  if (world.error)
    return call_fail(call, "%s", world.error);
  warn_of_inputs(call, &m);
  return status_of(call, &m);
}

static Status run_module(Run *run, const Module *module) {
  Invocation *call = run->call;
  bool runs_all = option_given(call, "--all");
  const Function *only = NULL;
  if (!input_pick_function(call, module, &only))
    return STATUS_BAD_INPUT;
  if (!only && !runs_all && module->functions.count != 1)
    return call_fail(call, "the file has %u functions: name one with --function, or give --all",
                     module->functions.count);
  Status status = STATUS_OK;
  Arena arena = {0};
  if (runs_all && run->wants_json)
    json_begin_array(&run->json);
  vec_each (function, &module->functions) {
    if (status != STATUS_BAD_INPUT && (!only || *function == only))
      status = status_worse(status, run_function(run, &arena, *function));
    arena_clear(&arena);
  }
  arena_free(&arena);
  if (runs_all && run->wants_json)
    json_end_array(&run->json);
  buf_text(&run->text, run->wants_json ? "\n" : "");
  if (status == STATUS_BAD_INPUT)
    return status;
  return status_worse(status, call_write_output(call, (Str[]){buf_view(&run->text)}, 1));
}

static Status run(Invocation *call) {
  Run run = {call, DEFAULT_STEPS, .wants_json = option_given(call, "--json")};
  run.json.out = &run.text;
  if (!option_number(call, "--steps", 1, MOST_STEPS, &run.steps))
    return STATUS_BAD_INPUT;
  Input input;
  Status status = input_load(call, call->operands.items[0], &input);
  if (status == STATUS_OK)
    status = run_module(&run, &input.module);
  input_free(call, &input);
  buf_free(&run.text);
  return status;
}

const Command run_command = {
    .name = "run",
    .operands = "FILE [INPUT=VALUE...]",
    .summary = "interpret a function of generic machine code",
    .example = "mirlab run f.mir x0=0x1000 w1=-1 s0=1.5 'q1=<1, 2>' '[0x1000]=11,22' --trace",
    .options =
        (const Option[]){{"--function", "NAME", "the function to run, if the file has several"},
                         {"--all", NULL, "run every function, each on the same inputs"},
                         {"--trace", NULL, "show each instruction and the values that it gives"},
                         {"--steps", "N", "stop after N instructions (default: 1000000)"},
                         OPTION_TRIPLE,
                         OPTION_TARGET_FILE,
                         OPTION_OUTPUT,
                         OPTION_JSON,
                         {0}},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
