#include "mirparse/schema_keys.h"
#include "verifier/context.h"

static const Key INFO_KEYS[] = {
    {NAME("amxProgModel"), KEY_CHOICE, KEY_ALWAYS, "None", .choices = " None DirectReg ManagedRA "},
    END,
};

// An address is a base, a scale, an index, a displacement and a segment.
enum { SCALE = 1, INDEX = 2, DISPLACEMENT = 3, ADDRESS_SIZE = 5, MOST_SCALE = 8 };

static void check_address(Verifier *v) {
  uint32_t base = 0, size = 0;
  for (uint32_t i = 0; i < v->desc.operand_count && size < ADDRESS_SIZE; i++) {
    size = v->desc.operands[i].kind == DESC_OPERAND_MEMORY ? size + 1 : 0;
    base = i + 1 - size;
  }
  // LLVM does not look into a pseudo-instruction, nor at an address with a symbolic part.
  if (size < ADDRESS_SIZE || (v->desc.properties & DESC_PSEUDO) ||
      !operand_is(v, base, OPERAND_REG) || !operand_is(v, base + DISPLACEMENT, OPERAND_IMMEDIATE))
    return;
  int64_t scale = immediate_at(v, base + SCALE);
  if (reg_at(v, base + INDEX) && (scale < 1 || scale > MOST_SCALE || (scale & (scale - 1))))
    instr_fault(v, "Scale factor in address must be 1, 2, 4 or 8",
                "the scale of an address is 1, 2, 4 or 8, not %lld", (long long)scale);
  else if (!immediate_within(v, base + DISPLACEMENT, INT32_MIN, INT32_MAX))
    instr_fault(v, "Displacement in address must fit into 32-bit signed integer",
                "the displacement of an address must fit in 32 bits");
}

const TargetHooks x86_hooks = {INFO_KEYS, .verify_instr = check_address};
