// The checks that apply to every instruction as a whole.
#include "base/map.h"
#include "verifier/context.h"

enum { DEBUG_VALUE_OPERANDS = 4 };

void check_operand_count(Verifier *v) {
  uint32_t given = v->instr->operand_count, needed = v->desc.operand_count;
  if (UNLIKELY(given < needed)) {
    instr_fault(v, "Too few operands", "{op} needs %u operands, but has %u", needed, given);
    llvm_detail(v, "%u operands expected, but %u given.", needed, given);
    v->explained = true;
  }
  if ((v->instr->flags & FLAG_NOCONVERGENT) && !(v->desc.properties & DESC_CONVERGENT))
    instr_fault(v, "NoConvergent flag expected only on convergent instructions.",
                "{op} is not convergent, so it cannot have the flag noconvergent");
}

static void check_debug_info(Verifier *v) {
  const Instr *instr = v->instr;
  if (instr_is_debug_value(instr) && instr->operand_count == DEBUG_VALUE_OPERANDS &&
      !(instr->extra && instr->extra->debug_location.size))
    instr_fault(v, "Missing DebugLoc for debug instruction", "{op} needs a debug-location");
  if (!instr->extra || !instr->extra->debug_number)
    return;
  v->has_debug_numbers = true;
  if (v->desc.properties & DESC_META)
    instr_fault(v, "Metadata instruction should not have a value tracking number",
                "{op} computes nothing, so it cannot have a debug-instr-number");
}

static void check_memory_operands(Verifier *v) {
  uint32_t properties = bundle_properties(v, v->instr);
  for (uint32_t i = 0; i < v->instr->memory_count; i++) {
    uint32_t flags = v->instr->memory[i]->flags;
    if ((flags & MEMORY_LOAD) && !(properties & DESC_MAY_LOAD))
      instr_fault(v, "Missing mayLoad flag", "{op} does not load, but its memory operand does");
    if ((flags & MEMORY_STORE) && !(properties & DESC_MAY_STORE))
      instr_fault(v, "Missing mayStore flag", "{op} does not store, but its memory operand does");
  }
}

// Of a target's own generic opcode, such as G_DUP.
static void check_typed_operands(Verifier *v) {
  uint32_t count = v->desc.operand_count - !!(v->desc.properties & DESC_VARIADIC);
  for (uint32_t i = 0; i < MIN(count, v->desc.operand_count); i++)
    if (v->desc.operands[i].kind == DESC_OPERAND_GENERIC_TYPE && operand_is(v, i, OPERAND_REG) &&
        reg_at(v, i) == REG_NONE)
      operand_fault(v, i, STRICT_ONLY, "{op} needs a virtual register with a type, not {.}");
}

void check_instr(Verifier *v) {
  uint32_t opcode = v->instr->opcode;
  if (opcode_is_inline_asm(opcode))
    check_inline_asm(v);
  check_debug_info(v);
  if (v->instr->memory_count)
    check_memory_operands(v);
  if (opcode_is_target(opcode)) {
    if (v->strict)
      check_typed_operands(v);
    if (v->hooks->verify_instr)
      v->hooks->verify_instr(v);
    return;
  }
  if (v->needs_meaning && opcode != OP_PATCHPOINT) { // whose def is optional
    bool was_strict = v->strict;
    v->strict = true;
    check_signature(v);
    v->strict = was_strict;
  }
  if (!opcode_is_generic(opcode)) {
    check_pseudo(v);
    return;
  }
  if (v->strict && v->instr->flags)
    check_flags(v);
  check_generic(v);
}

void check_debug_numbers(Verifier *v) {
  if (!function_has_debug_info(v->function))
    return;
  Map seen = {0};
  each_function_instr (instr, v->function) {
    if (instr->bundled_with_previous || !instr->extra || !instr->extra->debug_number)
      continue;
    MapValue *first = map_slot_number(v->arena, &seen, instr->extra->debug_number);
    if (!first->constant) {
      first->constant = instr;
      continue;
    }
    fault(v, at_instr(instr), "Instruction has a duplicated value tracking number",
          "debug-instr-number %u is given twice", instr->extra->debug_number);
    plain_note(v, at_instr(first->constant), "it is first given here");
  }
}
