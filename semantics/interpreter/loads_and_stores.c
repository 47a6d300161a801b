// Loads, stores, atomics and the memory functions.
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/bytes.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/noundef.h"
#include "semantics/interpreter/stack.h"

enum { DECIMAL = 10 };

static bool take_pointer(Interpreter *m, Value value, Term needed, Pointer *pointer) {
  *pointer = (Pointer){interpreter_definite(m, *value.lanes, needed), value.type.address_space};
  if (type_is_vector(value.type))
    interpreter_stop(m, STOP_UNSUPPORTED);
  if (m->driver)
    pointer->bits = m->driver->locate(m->driver, *pointer);
  return interpreter_can_follow(m, pointer->bits);
}

// The operand that holds the address, or for an indexed access its base.
static Reg address_operand(const Instr *instr, uint32_t which) {
  bool stores = instr->opcode == G_STORE || instr->opcode == G_INDEXED_STORE;
  return instr_reg(instr, instr_def_count(instr) + stores + which);
}

static bool is_marked_tail(const Instr *instr) {
  const Operand *last = &instr->operands[instr->operand_count - 1];
  return instr->opcode >= G_MEMCPY && instr->opcode <= G_BZERO && last->kind == OPERAND_IMMEDIATE &&
         last->immediate;
}

// `which` is the number of the memory operand that tells of it.
static void note_access(Interpreter *m, const Instr *instr, uint32_t which, Pointer pointer,
                        Term size, bool is_written) {
  if (m->environment->other)
    vec_push(m->d->arena, &m->accesses,
             (InterpreterAccess){m->path.guard,
                                 m->path.call_count,
                                 {pointer.bits, size, is_written},
                                 pointer.space,
                                 is_marked_tail(instr),
                                 which < instr->memory_count ? instr->memory[which] : NULL,
                                 access_base_object(m, address_operand(instr, which)),
                                 m->memory.writes.count,
                                 m->lifetimes.count,
                                 .loaded = {.lanes = NULL}});
}

// ---- Loads and stores ----

static uint64_t access_identity(const Interpreter *m, const MemoryOperand *access) {
  uint64_t kind = access->flags & (MEMORY_LOAD | MEMORY_STORE | MEMORY_VOLATILE);
  uint64_t identity = hash_combine(hash_pair(kind, access->ordering), type_bytes(access->type));
  if (!m->environment->is_wary)
    return identity;
  return hash_combine(hash_combine(identity, access->failure_ordering),
                      str_hash(access_scope(access)));
}

// A device or another thread may have put any value there.
static Value disturbed(Interpreter *m, const Instr *instr, Value loaded) {
  if (!m->environment->is_wary || !instr->memory_count || memory_is_simple(instr->memory[0]))
    return loaded;
  Term number = term_add(m->d, m->path.call_count, term_word(CALL_NUMBER_BITS, 1));
  return environment_call_result(m->environment, instr, number, reg_virtual(0), loaded.type);
}

// Volatile and ordered accesses are seen from outside, in order.
static void observe(Interpreter *m, const Instr *instr, Pointer pointer, const Value *stored) {
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    const MemoryOperand *access = instr->memory[i];
    bool is_volatile = access->flags & MEMORY_VOLATILE;
    bool is_wary = m->environment->is_wary;
    if (!memory_is_simple(access))
      environment_beware(m->environment, "it depends on what devices or other threads do");
    if (!is_volatile && access->ordering <= (is_wary ? ORDERING_NONE : ORDERING_UNORDERED))
      continue;
    // An ordering may be made stronger, and atomic accesses may be merged.
    m->approximate |= !is_volatile;
    InterpreterCall *call = interpreter_add_call(m, instr, access_identity(m, access));
    vec_push(m->d->arena, &call->arguments, value_immediate(m->d, pointer.bits));
    if (stored)
      vec_push(m->d->arena, &call->arguments, *stored);
    if (!is_wary)
      return;
    if (MAX(access->ordering, access->failure_ordering) >= ORDERING_ACQUIRE)
      interpreter_share_memory(m, call);
  }
}

// The type in memory of a register's value: its own, or one with narrower lanes.
static Type accessed_type(Interpreter *m, const Instr *instr, Type type) {
  Type accessed = instr->memory_count ? instr->memory[0]->type : NO_TYPE;
  if (!accessed.bits || type_bits(accessed) >= type_bits(type))
    return type;
  uint32_t lanes = type_lane_count(type);
  if (type_bits(accessed) % lanes) {
    interpreter_stop(m, STOP_UNSUPPORTED);
    return type;
  }
  return type_with_element(type, type_scalar(type_bits(accessed) / lanes));
}

// The first lanes of a vector, or its first bits, if the access covers no more; else NO_TYPE.
static Type leading_type(Interpreter *m, const Instr *instr, Type type) {
  uint64_t bits = instr->memory_count ? type_bits(instr->memory[0]->type) : 0;
  if (!type_is_vector(type) || !bits || bits >= type_bits(type))
    return NO_TYPE;
  if (bits % type.bits && m->big_endian)
    interpreter_stop(m, STOP_UNSUPPORTED);
  return bits % type.bits ? type_scalar(bits) : type_vector(bits / type.bits, type_element(type));
}

static Value with_undef_lanes(Interpreter *m, Value leading, Type type) {
  Value parts[] = {interpreter_apply(m, G_IMPLICIT_DEF, type, NULL, 0), leading,
                   value_immediate(m->d, term_bool(false))};
  return interpreter_apply(m, G_INSERT, type, parts, COUNT_OF(parts));
}

// What a store keeps of a value. LLVM's docs drop a vector's last lanes, but where the memory type
// has as many lanes, llc mostly narrows each.
static Value stored_part(Interpreter *m, const Instr *instr, Value value) {
  Type leading = leading_type(m, instr, value.type);
  if (!leading.bits) {
    Type type = accessed_type(m, instr, value.type);
    return type.bits < value.type.bits ? interpreter_apply(m, G_TRUNC, type, &value, 1) : value;
  }
  Value parts[] = {value, value_immediate(m->d, term_bool(false))};
  Value first = interpreter_apply(m, G_EXTRACT, leading, parts, COUNT_OF(parts));
  if (type_lane_count(instr->memory[0]->type) != value_lane_count(value))
    return first;
  Value each = interpreter_apply(m, G_TRUNC, accessed_type(m, instr, value.type), &value, 1);
  return value_select(m->d, term_doubt(m->d, 1), interpreter_convert(m, first, each.type), each);
}

bool interpreter_take_integer(Domain *d, Str *text, uint32_t width, Term *integer) {
  Str digits = ir_next(text);
  Int number = int_small(1, str_is(digits, "true"));
  bool is_number = int_parse(d->arena, digits.data, digits.size, DECIMAL, width, &number, NULL);
  *integer = term_from_int(number);
  ir_accept(text, ",");
  return is_number || width == 1;
}

static bool take_bound(Interpreter *m, Str *text, uint32_t width, Term *bound) {
  uint64_t bits;
  if (!str_to_u64(str_drop(ir_peek(*text), 1), &bits) || bits != width)
    return false;
  ir_next(text);
  return interpreter_take_integer(m->d, text, width, bound);
}

// !{i32 0, i32 10, ...} lists the ranges outside which the value is poison.
static Value keep_in_range(Interpreter *m, Str ranges, Value value) {
  Domain *d = m->d;
  str_cut(&ranges, '{');
  Value kept = value_new(d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Lane lane = value.lanes[i];
    Term inside = term_bool(false);
    Str text = ranges;
    Term low;
    Term end;
    while (take_bound(m, &text, lane.bits.width, &low) &&
           take_bound(m, &text, lane.bits.width, &end))
      inside = term_or(d, inside, term_ult(d, term_sub(d, lane.bits, low), term_sub(d, end, low)));
    if (!ir_accept(&text, "}"))
      return value;
    kept.lanes[i] = (Lane){lane.bits, term_implies(d, inside, lane.poison)};
  }
  return kept;
}

// The IR's `noundef` is assumed for the old code. No pass adds one.
static void require_noundef(Interpreter *m, const MemoryOperand *access, Value value) {
  Domain *d = m->d;
  Term poison = m->is_before ? value_any_poison(d, value) : term_bool(false);
  Noundef noundef = term_is_false(poison) ? NOUNDEF_NO
                                          : noundef_of_load(m->function, access,
                                                            environment_ir_lines(m->environment));
  if (noundef)
    interpreter_undefined_if(m, noundef == NOUNDEF_YES ? poison
                                                       : term_and(d, poison, term_doubt(d, 1)));
}

static void load(Interpreter *m, const Instr *instr, Value address, Opcode extension) {
  Type type = interpreter_type(m, instr->operands);
  Type leading = extension == G_ANYEXT ? leading_type(m, instr, type) : NO_TYPE;
  Pointer pointer;
  Value value;
  if (!take_pointer(m, address, term_bool(true), &pointer) ||
      !bytes_load(m, pointer, leading.bits ? leading : accessed_type(m, instr, type), &value))
    return;
  note_access(m, instr, 0, pointer, size_of(value.type), false);
  value = disturbed(m, instr, value);
  if (m->environment->other)
    vec_last(&m->accesses).loaded = value;
  const MemoryOperand *access = instr->memory_count ? instr->memory[0] : &(MemoryOperand){0};
  if (access->metadata && access->metadata->range.size)
    value = keep_in_range(m, function_metadata(m->function, access->metadata->range), value);
  require_noundef(m, access, value);
  value = interpreter_admit(m, value);
  m->saw_invariant |= access->flags & MEMORY_INVARIANT;
  observe(m, instr, pointer, NULL);
  if (leading.bits)
    value = with_undef_lanes(m, value, type);
  else if (value.type.bits < type.bits)
    value = interpreter_apply(m, extension, type, &value, 1);
  interpreter_write(m, instr->operands, value);
}

static void store(Interpreter *m, const Instr *instr, Value value, Value address) {
  Pointer pointer;
  value = stored_part(m, instr, value);
  if (!take_pointer(m, address, term_bool(true), &pointer))
    return;
  note_access(m, instr, 0, pointer, size_of(value.type), true);
  observe(m, instr, pointer, &value);
  bytes_store(m, pointer, value);
}

// Writes the updated pointer to operand `updated`, and returns the address to access.
static Value take_indexed(Interpreter *m, const Instr *instr, uint32_t updated) {
  const Operand *base = &instr->operands[2];
  Value parts[] = {interpreter_read(m, base), interpreter_read(m, base + 1)};
  Value sum = interpreter_apply(m, G_PTR_ADD, parts->type, parts, COUNT_OF(parts));
  interpreter_write(m, &instr->operands[updated], sum);
  return base[2].immediate ? sum : parts[0];
}

// ---- Atomics ----

static Lane counted(Domain *d, Opcode opcode, Lane old, Lane value) {
  Term a = old.bits;
  Term b = value.bits;
  Term zero = term_like(d, a, 0);
  Term bits;
  if (opcode == G_ATOMICRMW_NAND)
    bits = term_not(d, term_and(d, a, b));
  else if (opcode == G_ATOMICRMW_UINC_WRAP)
    bits = term_ite(d, term_ult(d, a, b), term_add(d, a, term_like(d, a, 1)), zero);
  else if (opcode == G_ATOMICRMW_UDEC_WRAP)
    bits = term_ite(d, term_or(d, term_is_zero(d, a), term_ult(d, b, a)), b,
                    term_add(d, a, term_like(d, a, -1)));
  else
    bits = term_ite(d, term_ult(d, a, b), a, term_sub(d, a, b));
  return (Lane){bits, term_or(d, old.poison, value.poison)};
}

static Value updated_value(Interpreter *m, Opcode opcode, Value old, Value value) {
  static const uint16_t plain[OPCODE_TARGET_FIRST] = {
      [G_ATOMICRMW_ADD] = G_ADD,           [G_ATOMICRMW_SUB] = G_SUB,
      [G_ATOMICRMW_AND] = G_AND,           [G_ATOMICRMW_OR] = G_OR,
      [G_ATOMICRMW_XOR] = G_XOR,           [G_ATOMICRMW_MAX] = G_SMAX,
      [G_ATOMICRMW_MIN] = G_SMIN,          [G_ATOMICRMW_UMAX] = G_UMAX,
      [G_ATOMICRMW_UMIN] = G_UMIN,         [G_ATOMICRMW_FADD] = G_FADD,
      [G_ATOMICRMW_FSUB] = G_FSUB,         [G_ATOMICRMW_FMAX] = G_FMAXNUM,
      [G_ATOMICRMW_FMIN] = G_FMINNUM,      [G_ATOMICRMW_FMAXIMUM] = G_FMAXIMUM,
      [G_ATOMICRMW_FMINIMUM] = G_FMINIMUM, [G_ATOMICRMW_USUB_SAT] = G_USUBSAT};
  if (opcode == G_ATOMICRMW_XCHG)
    return value;
  if (plain[opcode])
    return interpreter_apply(m, plain[opcode], old.type, (Value[]){old, value}, 2);
  Value result = value_new(m->d, old.type);
  for (uint32_t i = 0; i < value_lane_count(old); i++)
    result.lanes[i] = counted(m->d, opcode, old.lanes[i], value.lanes[i]);
  return result;
}

static Value exchanged_value(Interpreter *m, const Instr *instr, Value old,
                             const Value *arguments) {
  Value comparison[] = {value_immediate(m->d, term_word(BYTE_BITS, ICMP_EQ)), old, arguments[0]};
  bool has_success = instr->opcode == G_ATOMIC_CMPXCHG_WITH_SUCCESS;
  Type truth = has_success ? interpreter_type(m, &instr->operands[1]) : type_scalar(1);
  Value same = interpreter_apply(m, G_ICMP, truth, comparison, COUNT_OF(comparison));
  if (has_success)
    interpreter_write(m, &instr->operands[1], same);
  return interpreter_apply(m, G_SELECT, old.type, (Value[]){same, arguments[1], old}, 3);
}

static void update(Interpreter *m, const Instr *instr) {
  const Operand *uses = instr->operands + instr_def_count(instr);
  Type type = interpreter_type(m, instr->operands);
  Type accessed = accessed_type(m, instr, type);
  bool compares = instr->opcode < G_ATOMICRMW_XCHG;
  Value arguments[2];
  for (unsigned i = 0; i < 1U + compares; i++)
    arguments[i] = value_convert(m->d, interpreter_read(m, uses + 1 + i), accessed, false);
  Pointer pointer;
  Value old;
  if (!take_pointer(m, interpreter_read(m, uses), term_bool(true), &pointer) ||
      !bytes_load(m, pointer, accessed, &old))
    return;
  note_access(m, instr, 0, pointer, size_of(accessed), true);
  old = interpreter_admit(m, disturbed(m, instr, old));
  Value stored = compares ? exchanged_value(m, instr, old, arguments)
                          : updated_value(m, instr->opcode, old, arguments[0]);
  observe(m, instr, pointer, &stored);
  bytes_store(m, pointer, stored);
  interpreter_write(m, instr->operands, interpreter_apply(m, G_ANYEXT, type, &old, 1));
}

// ---- The memory functions ----

static void call_memory_function(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  Opcode opcode = instr->opcode;
  const Operand *operands = instr->operands;
  Value count = interpreter_read(m, &operands[opcode == G_BZERO ? 1 : 2]);
  Term size = term_zext(d, interpreter_definite(m, *count.lanes, term_bool(true)), ADDRESS_BITS);
  Term needed = term_is_nonzero(d, size);
  Pointer to;
  Pointer from = {0};
  Lane byte = lane_of(term_word(BYTE_BITS, 0));
  if (!interpreter_can_follow(m, size) ||
      !take_pointer(m, interpreter_read(m, operands), needed, &to))
    return;
  if (opcode == G_MEMSET || opcode == G_MEMSET_INLINE)
    byte = *interpreter_convert(m, interpreter_read(m, &operands[1]), type_scalar(BYTE_BITS)).lanes;
  else if (opcode != G_BZERO && !take_pointer(m, interpreter_read(m, &operands[1]), needed, &from))
    return;
  if (opcode == G_MEMCPY || opcode == G_MEMCPY_INLINE)
    bytes_require_separate(m, to, from, size);
  bytes_assume_in_one_half(m, to.bits, size);
  note_access(m, instr, 0, to, size, true);
  if (from.bits.width) {
    bytes_assume_in_one_half(m, from.bits, size);
    note_access(m, instr, 1, from, size, false);
  }
  bytes_write_run(m, to, from, byte, size);
  // How a volatile memcpy or memset is split into accesses is unspecified, and so is what it reads.
  uint32_t first = m->calls.count;
  observe(m, instr, to, &count);
  for (uint32_t i = first; i < m->calls.count; i++) {
    InterpreterCall *call = &m->calls.items[i];
    m->approximate = true;
    Value source = value_immediate(d, from.bits.width ? from.bits : byte.bits);
    source.lanes->poison = byte.poison;
    vec_push(d->arena, &call->arguments, source);
    if (m->environment->is_wary)
      interpreter_share_memory(m, call);
  }
}

bool interpreter_execute_access(Interpreter *m, const Instr *instr) {
  static const uint16_t extensions[] = {G_ANYEXT, G_SEXT, G_ZEXT};
  const Operand *operands = instr->operands;
  switch (instr->opcode) {
  case G_LOAD ... G_ZEXTLOAD:
    load(m, instr, interpreter_read(m, &operands[1]), extensions[instr->opcode - G_LOAD]);
    return true;
  case G_INDEXED_LOAD ... G_INDEXED_ZEXTLOAD:
    load(m, instr, take_indexed(m, instr, 1), extensions[instr->opcode - G_INDEXED_LOAD]);
    return true;
  case G_STORE:
  case G_INDEXED_STORE: {
    bool is_indexed = instr->opcode == G_INDEXED_STORE;
    Value value = interpreter_read(m, &operands[is_indexed]);
    store(m, instr, value,
          is_indexed ? take_indexed(m, instr, 0) : interpreter_read(m, &operands[1]));
    return true;
  }
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS ... G_ATOMICRMW_USUB_SAT: update(m, instr); return true;
  case G_MEMSET_INLINE:
  case G_MEMCPY ... G_BZERO: call_memory_function(m, instr); return true;
  case G_DYN_STACKALLOC ... G_STACKRESTORE: return stack_execute(m, instr);
  default: return false;
  }
}
