// Rules that make AMDGPU's own loads, which the rule language cannot name.
#include "combiner/access.h"
#include "combiner/native/support.h"
#include "targets/amdgpu/hooks.h"

enum { HALF_BITS = 16 };

bool native_sign_extension_in_reg(Worklist *worklist, Instr *root) {
  Instr *load = operand_def_of(root, 1);
  Str name = load ? amdgpu_operation_name(load) : STR("");
  int64_t bits = root->operands[2].immediate;
  const char *size = bits == BYTE_BITS ? "BYTE" : bits == HALF_BITS ? "SHORT" : "?";
  if (!str_consume_end(&name, size) ||
      !str_is_among(name, "G_AMDGPU_BUFFER_LOAD_U G_AMDGPU_S_BUFFER_LOAD_U"))
    return native_decline(worklist, "the operand is not an unsigned buffer load of that width");
  if (!worklist_has_one_use(worklist, instr_reg(root, 1)))
    return native_decline(worklist, "the load has other uses");
  name.size--;
  uint32_t opcode =
      opcode_named(worklist, str_format(&worklist->scratch, "%.*sS%s", STR_ARG(name), size).data);
  Reg result = instr_reg(root, 0);
  finish(worklist);
  worklist_changing(worklist, load);
  load->opcode = opcode;
  instr_set_reg(load, 0, result);
  worklist_changed(worklist, load);
  return true;
}

// The first operand of a `def` with this opcode, if the second is a copy of that constant; or NULL.
static Instr *beside_constant(Worklist *worklist, const Instr *def, Opcode opcode, int64_t wanted) {
  const Instr *copy = def && def->opcode == opcode ? operand_made_by(def, 2, OP_COPY) : NULL;
  Int value;
  if (!copy || !constant_int(worklist, instr_reg(copy, 1), REACH_DIRECT, &value) ||
      !int_fits_signed(value, INT_WORD_BITS) || int_to_i64(value) != wanted)
    return NULL;
  return operand_def_of(def, 1);
}

// Finds the load behind 16 bits, and how its opcode ends; or gives NULL.
static const char *find_half_load(Worklist *worklist, Instr *half, Instr **load) {
  *load = half;
  if (half && half->opcode == G_ZEXTLOAD)
    return access_bits(half) == BYTE_BITS ? "_U8" : access_bits(half) == HALF_BITS ? "" : NULL;
  *load = beside_constant(worklist, half, G_AND, UINT16_MAX);
  return *load && (*load)->opcode == G_SEXTLOAD && access_bits(*load) == BYTE_BITS ? "_I8" : NULL;
}

// With error correction on, a load of half a register clears the rest.
static bool keeps_other_half(const Worklist *worklist) {
  const Function *function = worklist->function;
  return answers_has_feature(worklist->answers, function, "gfx9-insts") &&
         (!answers_has_feature(worklist->answers, function, "sramecc-support") ||
          str_contains(function->features, "-sramecc"));
}

static bool load_half(Worklist *worklist, Instr *root, const Instr *kept, Instr *added,
                      bool is_high) {
  const Instr *whole = beside_constant(worklist, kept, G_AND, is_high ? UINT16_MAX : ~UINT16_MAX);
  Instr *load;
  const char *ending = find_half_load(
      worklist, is_high ? beside_constant(worklist, added, G_SHL, HALF_BITS) : added, &load);
  if (!whole || whole->opcode != G_BITCAST || !ending ||
      !type_equal(instr_type(whole, 1), instr_type(root, 0)))
    return native_decline(worklist, "it does not put a loaded byte or half into one lane of two");
  if (!memory_is_simple(access_of(load)) || load->block != root->block ||
      !load_can_sink(load, root, SINK_LIMIT))
    return native_decline(worklist, "the load is volatile or far away, or memory may change");
  Str name =
      str_format(&worklist->scratch, "G_AMDGPU_LOAD_D16_%s%s", is_high ? "HI" : "LO", ending);
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Destination to = into_reg(instr_reg(root, 0));
  Operand sources[] = {operand_use(instr_reg(load, 1)), operand_use(instr_reg(whole, 1))};
  instr_add_memory(worklist->function,
                   build_instr(&builder, opcode_named(worklist, name.data), &to, 1, sources,
                               COUNT_OF(sources), 0),
                   access_of(load));
  return finish(worklist);
}

bool native_d16_load(Worklist *worklist, Instr *root) {
  const Instr *joined = operand_made_by(root, 1, G_OR);
  if (!joined || !type_equal(instr_type(root, 0), type_vector(2, type_scalar(HALF_BITS))))
    return native_decline(worklist, "it does not make two halves of a G_OR");
  if (!keeps_other_half(worklist))
    return native_decline(worklist, "the processor cannot load half a register");
  for (unsigned is_high = 0; is_high < 2; is_high++)
    for (uint32_t first = 1; first <= 2; first++)
      if (load_half(worklist, root, operand_def_of(joined, first),
                    operand_def_of(joined, 3 - first), is_high))
        return true;
  return false;
}
