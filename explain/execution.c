#include "explain/execution.h"

#include "mirparse/printer.h"
#include "semantics/opcodes/value_text.h"

enum { VALUE_COLUMN = 56 };

void execution_print_step(void *out, const Instr *instr, const Value *defs, uint32_t count) {
  Buf *text = out;
  if (instr_is_debug(instr))
    return;
  if (!instr->previous) {
    mir_print_block_label(text, instr->block, PRINT_AS_SOURCE);
    buf_text(text, ":\n");
  }
  buf_text(text, "  ");
  size_t column = text->size + VALUE_COLUMN;
  mir_print_instr(text, instr->block->function, instr, PRINT_AS_SOURCE);
  buf_repeat(text, ' ', count && text->size < column ? column - text->size : 0);
  for (uint32_t i = 0; i < count; i++) {
    buf_text(text, i ? ", " : " ; ");
    value_print(text, defs[i]);
  }
  buf_char(text, '\n');
}

void execution_report_step(void *context, const Instr *instr, const Value *defs, uint32_t count) {
  ExecutionReport *report = context;
  if (!report->wants_json)
    execution_print_step(&report->text, instr, defs, count);
  if (!report->wants_json || instr_is_debug(instr))
    return;
  Buf line = {0};
  mir_print_instr(&line, instr->block->function, instr, PRINT_AS_SOURCE);
  json_begin_object(&report->json);
  json_str(json_key(&report->json, "instruction"), buf_view(&line));
  json_begin_array(json_key(&report->json, "values"));
  for (uint32_t i = 0; i < count; i++) {
    line.size = 0;
    value_print(&line, defs[i]);
    json_str(&report->json, buf_view(&line));
  }
  json_end_array(&report->json);
  json_end_object(&report->json);
  buf_free(&line);
}

static void print_call(ExecutionReport *report, const Interpreter *m, const InterpreterCall *call) {
  const char *name = interpreter_call_name(m, call);
  if (report->wants_json) {
    json_begin_object(&report->json);
    json_text(json_key(&report->json, "name"), name);
    json_begin_array(json_key(&report->json, "arguments"));
    vec_each (argument, &call->arguments)
      json_text(&report->json, value_text(m->d->arena, *argument));
    json_end_array(&report->json);
    json_end_object(&report->json);
    return;
  }
  buf_format(&report->text, "call %llu: %s(", (unsigned long long)call->number.word, name);
  vec_each (argument, &call->arguments) {
    buf_text(&report->text, argument == call->arguments.items ? "" : ", ");
    value_print(&report->text, *argument);
  }
  buf_text(&report->text, ")\n");
}

static void print_result(ExecutionReport *report, const char *place, const char *value) {
  if (report->wants_json)
    json_text(json_key(&report->json, place), value);
  else
    buf_format(&report->text, "%s = %s\n", place, value);
}

static int compare_addresses(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left;
  uint64_t b = *(const uint64_t *)right;
  return COMPARE(a, b);
}

// The bytes that were written and outlive the function, in runs.
static void print_memory(ExecutionReport *report, Interpreter *m) {
  Arena *arena = m->d->arena;
  VEC(uint64_t) addresses = {0};
  Map seen = {0};
  vec_each (write, &m->memory.writes)
    if (write->kind == WRITE_BYTE &&
        !map_slot_number(arena, &seen, write->address.word)->number++ &&
        !term_is_true(environment_is_in(m->environment, write->address, REGIONS_LOCAL)))
      vec_push(arena, &addresses, write->address.word);
  vec_sort(&addresses, compare_addresses);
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
    print_result(report, str_format(arena, "[0x%llx]", (unsigned long long)first).data,
                 buf_finish(&bytes, arena).data);
  }
}

void execution_report_outcome(ExecutionReport *report, Interpreter *m) {
  static const char *const endings[] = {[STOP_NONE] = "returned",
                                        [STOP_UNDEFINED] = "undefined",
                                        [STOP_STEPS] = "step limit",
                                        [STOP_UNKNOWN] = "unsupported",
                                        [STOP_UNSUPPORTED] = "unsupported"};
  Arena *arena = m->d->arena;
  Json *json = report->wants_json ? &report->json : NULL;
  if (json) {
    json_text(json_key(json, "ending"), endings[m->stop]);
    json_begin_array(json_key(json, "calls"));
  }
  vec_each (call, &m->calls)
    print_call(report, m, call);
  if (json) {
    json_end_array(json);
    json_begin_object(json_key(json, "results"));
  }
  if (!m->stop) {
    vec_each (reg, &m->results)
      print_result(report, function_reg_name(m->function, arena, *reg),
                   value_text(arena, interpreter_register(m, *reg)));
    print_memory(report, m);
  }
  if (json)
    json_end_object(json);
}
