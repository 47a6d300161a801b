#include "semantics/libcalls/abi.h"

#include "mir/module.h"

// The words of all ABIs up to the end of this one, since each inherits from those before it.
typedef Str Abi;

// The list after the last `KEY=`, or after `KEYBITS=` if `bits` is not 0.
static Str abi_list(Abi abi, const char *key, uint64_t bits) {
  Str found = {0};
  for (Str word; (word = str_next_word(&abi)).size;) {
    Str own = str_cut(&word, '=');
    uint64_t own_bits = 0;
    if (str_consume(&own, key) && (!own.size || str_to_u64(own, &own_bits)) && own_bits == bits)
      found = word;
  }
  return found;
}

static bool abi_lists(Abi abi, const char *key, Str name) {
  for (Str list = abi_list(abi, key, 0); list.size;)
    if (str_equal(str_cut(&list, ','), name))
      return true;
  return false;
}

static bool abi_has(Abi abi, const char *rule) { return abi_lists(abi, "rules", str_from(rule)); }

// ---- Placing values ----

// Counts what the arguments so far, or the result, have taken.
typedef struct Placer {
  const Target *target;
  Abi abi;
  uint32_t word_bits;
  bool is_result;
  uint32_t ints, floats, stack_bytes;
} Placer;

static Str registers_for(const Placer *p, bool is_float, uint32_t bits) {
  const char *key = is_float ? "float" : "int",
             *result_key = is_float ? "float-result" : "int-result";
  Str list = p->is_result ? abi_list(p->abi, result_key, bits) : STR("");
  return list.size ? list : abi_list(p->abi, key, bits);
}

static bool take_register(const Placer *p, Str list, uint32_t *taken, uint32_t bits, Passing *to) {
  for (uint32_t i = 0; i < *taken; i++)
    str_cut(&list, ',');
  ++*taken;
  Part *part = &to->parts[to->count++];
  part->bits = bits;
  return target_find_reg(p->target, str_cut(&list, ','), &part->reg) &&
         target_reg_bits(p->target, part->reg) >= bits;
}

static bool take_stack(Placer *p, uint32_t bits, Passing *to) {
  if (p->is_result || bits > MOST_PARTS * p->word_bits)
    return false;
  for (; to->count * p->word_bits < bits; p->stack_bytes += p->word_bits / BYTE_BITS)
    to->parts[to->count++] = (Part){REG_NONE, p->stack_bytes, p->word_bits};
  return true;
}

static bool place_integer(Placer *p, uint32_t bits, Passing *to) {
  Str own = registers_for(p, false, bits), words = registers_for(p, false, p->word_bits);
  if (own.size)
    return take_register(p, own, &p->ints, bits, to);
  to->is_indirect = bits > 2 * p->word_bits;
  if (to->is_indirect && !abi_has(p->abi, "wide-by-address"))
    return false;
  if (!words.size)
    return !to->is_indirect && take_stack(p, bits, to);
  bool is_pair = bits > p->word_bits && !to->is_indirect;
  return take_register(p, words, &p->ints, p->word_bits, to) &&
         (!is_pair || take_register(p, words, &p->ints, p->word_bits, to));
}

static bool place(Placer *p, CValue value, Passing *to) {
  uint32_t bits = value.is_output ? p->word_bits : value.type.bits;
  if (!value.is_float || value.is_output) {
    to->padding =
        abi_has(p->abi, "sign-extend") && !value.is_byte_only ? PADDING_SIGN : PADDING_ANY;
    return place_integer(p, bits, to);
  }
  Str list = registers_for(p, true, bits);
  if (str_is(list, "int"))
    return place_integer(p, bits, to);
  if (str_is(list, "stack"))
    return take_stack(p, bits, to);
  to->padding = abi_has(p->abi, "nan-box") ? PADDING_ONES : PADDING_ANY;
  return take_register(p, list, &p->floats, bits, to);
}

static bool place_all(const Target *target, Abi abi, Layout *layout) {
  const Routine *routine = &layout->routine;
  Placer arguments = {target, abi, .word_bits = layout->word_bits}, result = arguments;
  result.is_result = true;
  if (routine->result.type.bits && !place(&result, routine->result, &layout->result))
    return false;
  // The address for a result is passed as if it were the first argument.
  if (layout->result.is_indirect) {
    layout->result.count = 0;
    if (!place_integer(&arguments, routine->result.type.bits, &layout->result))
      return false;
  }
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    if (!place(&arguments, routine->parameters[i], &layout->parameters[i]))
      return false;
  return true;
}

// ---- Choosing the ABI ----

// Another flag may lead elsewhere, or need a register that holds the address of the GOT.
static bool allows_flags(const Target *target, Abi abi, uint32_t flags) {
  uint32_t value = 0;
  for (Str list = abi_list(abi, "symbol-flags", 0); list.size && value != flags;)
    target_find_value(target, TARGET_DIRECT_FLAG, str_cut(&list, ','), &value);
  return value == flags;
}

static bool lay_out_by(const Function *function, Abi abi, const Operand *callee, Str mask,
                       Layout *layout) {
  uint64_t long_double_bits = 0;
  str_to_u64(abi_list(abi, "long-double", 0), &long_double_bits);
  CTypes types = {function_pointer_type(function, 0),
                  float_format_of_width(long_double_bits) ? long_double_bits : 0};
  *layout = (Layout){.word_bits = types.pointer.bits};
  if (!allows_flags(function->target, abi, callee->target_flags) ||
      !routine_find(callee->text, types, &layout->routine))
    return false;
  // ABIs of one mode differ only in where floats go.
  bool fits =
      mask.size ? abi_lists(abi, "masks", mask) || (type_is_pointer(layout->routine.result.type) &&
                                                    abi_lists(abi, "returned-masks", mask))
                : !routine_has_floats(&layout->routine);
  return fits && place_all(function->target, abi, layout);
}

static bool has_feature_of(const Function *function, Abi abi) {
  for (Str rest = function->features; rest.size;)
    if (abi_lists(abi, "features", str_cut(&rest, ',')))
      return true;
  return !abi_list(abi, "features", 0).size;
}

typedef enum Fit { FIT_NO, FIT_PERHAPS, FIT_YES } Fit;

// Whether the function has the ABI, given that it has none of the earlier ones.
static Fit fit_of(const Function *function, Abi abi) {
  if (!abi_lists(abi, "modes",
                 str_before(str_before(target_mode_name(function->target), ":"), "+")))
    return FIT_NO;
  if (!abi_list(abi, "target-abi", 0).size || !function->ir)
    return FIT_PERHAPS;
  Str flag = str_after(function->module->ir.text, "!\"target-abi\", !\"");
  if (flag.data)
    return abi_lists(abi, "target-abi", str_before(flag, "\"")) ? FIT_YES : FIT_NO;
  if (function->cpu.size)
    return FIT_PERHAPS;
  return has_feature_of(function, abi) ? FIT_YES : FIT_NO;
}

bool abi_lay_out(const Function *function, const Operand *callee, Str mask, Layout *layout) {
  Str all = target_convention_names(function->target, CONVENTION_LIBCALL_ABIS);
  Fit fit = FIT_NO;
  for (Str rest = all; fit != FIT_YES && str_next_word(&rest).size;) {
    if (rest.size && !str_starts_with(str_trim_left(rest), "modes="))
      continue;
    Abi abi = str_take(all, all.size - rest.size);
    if ((fit = fit_of(function, abi)) && lay_out_by(function, abi, callee, mask, layout))
      return true;
  }
  return false;
}
