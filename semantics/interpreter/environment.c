#include "mir/module.h"
#include "semantics/interpreter/noundef.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/registers.h"
#include "semantics/opcodes/value_text.h"
#include "semantics/term/graph.h"

#include <stdlib.h>

enum { FUNCTION_MEMORY = 1, FUNCTION_CALL, FUNCTION_POISON };

typedef struct InputByte {
  uint64_t call, address;
  uint8_t value;
  bool is_poison;
} InputByte;

// What a setting that is read on demand said.
typedef struct Given {
  const char *text;
  bool was_read;
} Given;

Value environment_solve(Environment *w, Value symbolic) {
  Domain *d = w->symbolic->d;
  Value value = value_new(w->d, symbolic.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i] = (Lane){term_from_int(model_value(d, w->model, symbolic.lanes[i].bits)),
                            term_from_int(model_value(d, w->model, symbolic.lanes[i].poison))};
  return value;
}

Value environment_given(Environment *w, const char *name, Value fallback) {
  const MapValue *found = map_find(&w->given, str_from(name));
  if (!found)
    return fallback;
  Given *given = found->pointer;
  given->was_read = true;
  Value value;
  const char *error = value_parse(w->d, str_from(given->text), type_bits(fallback.type), &value);
  if (error && !w->error)
    w->error = str_format(w->d->arena, "%s: %s", name, error).data;
  return error ? fallback
               : value_convert(w->d, value, fallback.type, function_is_big_endian(w->function));
}

bool environment_was_read(const Environment *w, const char *name) {
  const MapValue *found = map_find(&w->given, str_from(name));
  return !found || ((const Given *)found->constant)->was_read;
}

void environment_record(Environment *w, const char *name, Value value) {
  Arena *arena = w->d->arena;
  if (!map_slot(arena, &w->recorded, str_from(name))->number++)
    vec_push(arena, &w->named, (Setting){name, value_text(arena, value)});
}

static Value fresh_value(Environment *w, Type type, bool may_be_poison) {
  Domain *d = w->d;
  if (w->supply) {
    Value supplied = w->supply(w->supply_context, type);
    supplied.lanes->poison.word &= may_be_poison;
    return supplied;
  }
  Value value = value_new(d, type);
  for (Lane *lane = value.lanes; lane < value.lanes + value_lane_count(value); lane++) {
    if (w->kind == ENVIRONMENT_SYMBOLIC) {
      *lane = lane_of(term_variable(d, type.bits));
      lane->poison = may_be_poison ? term_variable(d, 1) : lane->poison;
    } else if (w->kind == ENVIRONMENT_SAMPLED) {
      *lane = lane_of(
          (type.kind == TYPE_POINTER ? sample_pointer : sample_bits)(&w->sampler, d, type.bits));
      lane->poison = term_bool(may_be_poison && sample_is_poison(&w->sampler));
    } else {
      *lane = lane_of(term_u64(d, type.bits, 0));
    }
  }
  return value;
}

// Where it is not known, a proof must allow for poison and a counterexample must do without.
static bool allows_poison(const Environment *w, Noundef noundef) {
  return noundef == NOUNDEF_NO || (noundef == NOUNDEF_PERHAPS && w->kind == ENVIRONMENT_SYMBOLIC);
}

static void clear_poison(Value value) {
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i].poison = term_bool(false);
}

// ---- Registers ----

// What the reader wants, if that is all of the register.
static Type input_type(const Environment *w, Reg reg, Type wanted) {
  if (!reg_is_physical(reg))
    return wanted;
  Type whole = register_type(w->function->target, reg);
  if (type_is_valid(wanted) && type_bits(wanted) >= whole.bits)
    return wanted;
  return type_is_valid(whole) ? whole : type_scalar(INT_WORD_BITS);
}

static Noundef noundef_of_input(const Environment *w, Reg reg) {
  vec_each (definite, &w->definite)
    if (*definite == reg)
      return NOUNDEF_YES;
  Noundef on_entry = reg_is_virtual(reg) ? NOUNDEF_NO : noundef_of_register(w->function, reg);
  bool may_be_other = w->starts_midway && reg != target_stack_pointer(w->function->target);
  return on_entry && may_be_other ? NOUNDEF_PERHAPS : on_entry;
}

static Value new_register(Environment *w, Reg reg, Type type, bool may_be_poison) {
  may_be_poison = may_be_poison && w->has_poison && allows_poison(w, noundef_of_input(w, reg));
  if (w->kind != ENVIRONMENT_SOLVED)
    return fresh_value(w, type, may_be_poison);
  Value value = environment_solve(w, environment_register(w->symbolic, reg, type));
  if (!may_be_poison)
    clear_poison(value);
  return value;
}

// It has no lanes if it is new.
static Value *known_value(Environment *w, uint64_t key) {
  MapValue *slot = map_slot_number(w->d->arena, &w->values, key);
  if (!slot->pointer)
    slot->pointer = arena_new(w->d->arena, Value);
  return slot->pointer;
}

static Value virtual_input(Environment *w, Reg reg, Type type) {
  Value *value = known_value(w, reg);
  if (!value->lanes)
    *value = new_register(w, reg, type, true);
  if (w->records) {
    bool is_old = reg_virtual_index(reg) < w->function->vregs.count;
    environment_record(w, function_reg_name(is_old ? w->function : w->other, w->d->arena, reg),
                       *value);
  }
  return *value;
}

// A register that was read as one number need not be poison in each part or lane.
static Value part_of_input(Environment *w, RegisterWrite whole, Reg reg, Type wanted) {
  Domain *d = w->d;
  uint32_t read = wanted.lanes ? wanted.bits : target_reg_bits(w->function->target, reg);
  uint64_t bits = type_bits(whole.value.type);
  if (w->is_wary && read && read < whole.value.type.bits && bits <= UINT16_MAX) {
    uint32_t piece = (read | bits) % BYTE_BITS ? 1 : BYTE_BITS, count = bits / piece;
    Term marks = term_apply(d, hash_pair(FUNCTION_POISON, whole.reg), term_bool(false), count);
    Value cut = value_convert(d, whole.value, type_vector(count, type_scalar(piece)),
                              function_is_big_endian(w->function));
    whole.value = value_new(d, cut.type);
    for (uint32_t i = 0; i < count; i++)
      whole.value.lanes[i] =
          (Lane){cut.lanes[i].bits, term_and(d, cut.lanes[i].poison, term_bit(d, marks, i))};
  }
  return register_overlay(w, &whole, reg, (Value){0});
}

Value environment_register(Environment *w, Reg reg, Type wanted) {
  if (reg_is_virtual(reg))
    return virtual_input(w, reg, wanted);
  const Target *target = w->function->target;
  for (uint32_t i = w->registers.count; i-- > 0;)
    if (register_write_covers(target, &w->registers.items[i], reg))
      return part_of_input(w, w->registers.items[i], reg, wanted);
  Type type = input_type(w, reg, wanted);
  if (target_reg_is_zero(target, reg))
    return value_splat(w->d, type, term_u64(w->d, type.bits, 0));
  bool is_new = !vec_any(part, &w->registers, target_regs_overlap(target, part->reg, reg));
  // In a run, it is poison only where its parts are, or they would seem to change.
  Value value = new_register(w, reg, type, is_new || w->is_wary);
  if (reg == target_stack_pointer(target) && is_new)
    value.lanes->bits =
        term_and(w->d, value.lanes->bits,
                 term_like(w->d, value.lanes->bits, -(int64_t)target_stack_alignment(target)));
  vec_each (part, &w->registers)
    if (target_regs_overlap(target, part->reg, reg))
      value = register_overlay(w, part, reg, value);
  if (is_new && w->kind == ENVIRONMENT_GIVEN)
    vec_push(w->d->arena, &w->defaulted, reg);
  registers_write(w, &w->registers, (RegisterWrite){term_bool(true), reg, .value = value});
  return value;
}

// ---- Calls ----

static const char *result_name(const Environment *w, uint64_t number, Reg reg) {
  Arena *arena = w->d->arena;
  if (!number)
    return "vscale";
  Str part = reg == REG_NONE       ? STR("throws")
             : reg_is_virtual(reg) ? str_format(arena, "%u", reg_virtual_index(reg))
                                   : target_reg_name(w->function->target, reg);
  return str_format(arena, "call%llu.%.*s", (unsigned long long)number, STR_ARG(part)).data;
}

// Each bit has its own poison, so that readers of any type agree.
static Value symbolic_result(Environment *w, Term number, Reg reg, Type type, bool may_be_poison) {
  Domain *d = w->d;
  bool is_big_endian = function_is_big_endian(w->function);
  Term bits = term_apply(d, hash_pair(FUNCTION_CALL, reg), number, type_bits(type));
  Value value = value_convert(d, value_immediate(d, bits), type, is_big_endian);
  Term marks = term_apply(d, hash_pair(FUNCTION_POISON, reg), number, type_bits(type));
  Value poison = value_convert(d, value_immediate(d, marks), type, is_big_endian);
  for (uint32_t i = 0; may_be_poison && i < value_lane_count(value); i++)
    value.lanes[i].poison = term_is_nonzero(d, poison.lanes[i].bits);
  return value;
}

static bool result_may_be_poison(Environment *w, const Instr *caller, Reg reg) {
  return w->has_poison && caller &&
         allows_poison(w,
                       noundef_of_call_result(w->function, caller, reg, environment_ir_lines(w)));
}

Value environment_call_result(Environment *w, const Instr *caller, Term number, Reg reg,
                              Type type) {
  type = input_type(w, reg, type);
  if (w->kind == ENVIRONMENT_SYMBOLIC)
    return symbolic_result(w, number, reg, type, result_may_be_poison(w, caller, reg));
  Value *value = known_value(w, number.word << CALL_NUMBER_BITS | reg);
  if (!value->lanes) {
    *value =
        w->kind == ENVIRONMENT_SOLVED
            ? environment_solve(w, environment_call_result(w->symbolic, caller, number, reg, type))
            : fresh_value(w, type, w->has_poison && caller);
    if (!term_is_false(value_any_poison(w->d, *value)) && !result_may_be_poison(w, caller, reg))
      clear_poison(*value);
  }
  if (w->given.count)
    *value = environment_given(w, result_name(w, number.word, reg), *value);
  if (w->records)
    environment_record(w, result_name(w, number.word, reg), *value);
  return *value;
}

// It is kept as the result of a call before the first.
Term environment_vscale(Environment *w) {
  Term none = term_word(CALL_NUMBER_BITS, 0);
  Term scale =
      environment_call_result(w, NULL, none, reg_virtual(0), type_scalar(VSCALE_BITS)).lanes->bits;
  return term_ite(w->d, term_is_zero(w->d, scale), term_word(VSCALE_BITS, 1), scale);
}

// ---- Memory ----

static uint64_t byte_key(uint64_t call, uint64_t address) {
  return call ? hash_pair(call, address) : address;
}

static Lane supplied_byte(Environment *w, uint64_t call, uint64_t address) {
  Domain *d = w->d;
  uint64_t count = type_bytes(w->loading.type);
  if (address - w->loading.address < count &&
      !map_find_number(&w->supplied_bytes, byte_key(call, address))) {
    Value bytes = value_convert(d, w->supply(w->supply_context, w->loading.type),
                                type_vector(count, type_scalar(BYTE_BITS)),
                                function_is_big_endian(w->function));
    for (uint64_t i = 0; i < count; i++) {
      MapValue *slot =
          map_slot_number(d->arena, &w->supplied_bytes, byte_key(call, w->loading.address + i));
      slot->pointer = slot->pointer ? slot->pointer : &bytes.lanes[i];
    }
  }
  MapValue *slot = map_slot_number(d->arena, &w->supplied_bytes, byte_key(call, address));
  if (!slot->pointer) {
    Lane byte = lane_of(sample_byte(&w->sampler, call, address).bits);
    slot->pointer = arena_copy(d->arena, &byte, sizeof byte);
  }
  return *(const Lane *)slot->constant;
}

bool environment_byte(Environment *w, Term number, Term address, Lane *byte) {
  Domain *d = w->d;
  if (w->kind == ENVIRONMENT_SYMBOLIC) {
    Term both = term_apply(d, FUNCTION_MEMORY, term_concat(d, number, address), BYTE_BITS + 1);
    *byte = (Lane){term_extract(d, both, 0, BYTE_BITS), term_sign(d, both)};
    return true;
  }
  uint64_t key = byte_key(number.word, address.word);
  const MapValue *given = map_find_number(&w->bytes, key);
  uint8_t value = 0;
  if (given) {
    *byte = *(const Lane *)given->constant;
    return true;
  }
  if (objects_initial_byte(w, address.word, number.word || !w->at_program_start, &value)) {
    *byte = lane_of(term_word(BYTE_BITS, value));
    return !number.word;
  }
  if (w->kind == ENVIRONMENT_SOLVED && environment_byte(w->symbolic, number, address, byte))
    *byte = *environment_solve(w, (Value){type_scalar(BYTE_BITS), byte}).lanes;
  else if (w->supply)
    *byte = supplied_byte(w, number.word, address.word);
  else if (w->kind == ENVIRONMENT_SAMPLED)
    *byte = sample_byte(&w->sampler, number.word, address.word);
  else
    *byte = lane_of(term_word(BYTE_BITS, 0));
  if (!w->has_poison ||
      (!number.word && term_is_true(environment_is_in(w, address, REGIONS_FRAME))))
    byte->poison = term_bool(false);
  if (w->records)
    vec_push(d->arena, &w->bytes_read,
             (InputByte){number.word, address.word, byte->bits.word, byte->poison.word});
  return !number.word || w->kind != ENVIRONMENT_GIVEN;
}

// ---- Settings ----

// [ADDRESS]=BYTE,... or [ADDRESS]@CALL=BYTE,...
static const char *set_bytes(Environment *w, Str name, Str text) {
  Domain *d = w->d;
  Value address;
  const char *error = value_parse(d, str_cut(&name, ']'), ADDRESS_BITS, &address);
  uint64_t call = 0;
  if (error || type_is_vector(address.type))
    return error ? error : "an address is one number";
  if (name.size && !(str_consume(&name, "@") && str_to_u64(name, &call)))
    return "memory is named [ADDRESS], or [ADDRESS]@N after call N";
  w->calls_write_memory |= call;
  for (uint64_t place = address.lanes->bits.word; text.size; place++) {
    Str digits = str_trim(str_cut(&text, ','));
    str_consume(&digits, "0x");
    Value byte;
    if (!str_is(digits, "poison"))
      digits = str_format(d->arena, "0x%.*s", STR_ARG(digits));
    if (value_parse(d, digits, BYTE_BITS, &byte))
      return "bytes are written in hexadecimal, as in 1f,00,poison";
    map_slot_number(d->arena, &w->bytes, byte_key(call, place))->pointer = byte.lanes;
  }
  return NULL;
}

static const char *set_register(Environment *w, Str name, Str text) {
  const Target *target = w->function->target;
  Reg reg = REG_NONE;
  if (!target_find_reg(target, name, &reg))
    return str_format(w->d->arena, "%s has no such register", target_name(target).data).data;
  RegisterWrite write = {term_bool(true), .reg = reg};
  const char *error = value_parse(w->d, text, type_bits(input_type(w, reg, NO_TYPE)), &write.value);
  if (error)
    return error;
  vec_each (old, &w->registers)
    if (target_regs_overlap(target, old->reg, reg))
      old->value = register_overlay(w, &write, old->reg, old->value);
  registers_write(w, &w->registers, write);
  return NULL;
}

const char *environment_set(Environment *w, Setting setting) {
  Str name = str_from(setting.name);
  if (str_consume(&name, "["))
    return set_bytes(w, name, str_from(setting.value));
  if (!str_starts_with(name, "%") && !str_starts_with(name, "@") && !str_contains(name, ".") &&
      !str_is(name, "vscale")) {
    str_consume(&name, "$");
    return set_register(w, name, str_from(setting.value));
  }
  Given given = {.text = setting.value};
  map_slot(w->d->arena, &w->given, name)->pointer = arena_copy(w->d->arena, &given, sizeof given);
  return NULL;
}

static int compare_bytes(const void *left, const void *right) {
  const InputByte *a = left;
  const InputByte *b = right;
  return a->call != b->call ? COMPARE(a->call, b->call) : COMPARE(a->address, b->address);
}

static void print_byte(Buf *out, const InputByte *byte) {
  buf_text(out, out->size ? "," : "");
  if (byte->is_poison)
    buf_text(out, "poison");
  else
    buf_format(out, "%02x", byte->value);
}

// Adds the run of adjacent bytes that starts at `first`, and returns where it ends.
static const InputByte *add_run(Arena *arena, Settings *settings, const InputByte *first,
                                const InputByte *end) {
  Buf text = {0};
  print_byte(&text, first);
  const InputByte *next = first + 1;
  for (; next < end && next->call == first->call && next->address - next[-1].address <= 1; next++)
    if (next->address != next[-1].address)
      print_byte(&text, next);
  Str name = str_format(arena, "[0x%llx]", (unsigned long long)first->address);
  if (first->call)
    name = str_format(arena, "%s@%llu", name.data, (unsigned long long)first->call);
  vec_push(arena, settings, (Setting){name.data, buf_finish(&text, arena).data});
  return next;
}

Settings environment_settings(Environment *w) {
  Arena *arena = w->d->arena;
  Settings settings = {0};
  vec_each (input, &w->registers)
    vec_push(arena, &settings,
             (Setting){target_reg_name(w->function->target, input->reg).data,
                       value_text(arena, input->value)});
  vec_append(arena, &settings, &w->named);
  if (!w->bytes_read.count)
    return settings;
  qsort(w->bytes_read.items, w->bytes_read.count, sizeof(InputByte), compare_bytes);
  const InputByte *end = w->bytes_read.items + w->bytes_read.count;
  for (const InputByte *byte = w->bytes_read.items; byte < end;)
    byte = add_run(arena, &settings, byte, end);
  return settings;
}
