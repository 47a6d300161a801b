// Finds a value that is assembled from loads of adjacent bytes, and replaces them by one load.
#include "combiner/access.h"
#include "combiner/dead_code.h"
#include "combiner/native/support.h"
#include "mir/module.h"

enum { MOST_BYTES = 64 };

typedef struct Byte {
  Instr *load;
  Reg base;
  int64_t offset;
} Byte;

typedef struct Assembly {
  Worklist *worklist;
  uint32_t size, joins;   // in bytes; and the G_ORs seen
  Byte bytes[MOST_BYTES]; // least significant first
} Assembly;

static bool small_constant(Worklist *worklist, Reg reg, int64_t *number) {
  Int value;
  if (!constant_int(worklist, reg, REACH_DIRECT, &value) || !int_fits_signed(value, INT_WORD_BITS))
    return false;
  *number = int_to_i64(value);
  return true;
}

static bool add_byte(Assembly *assembly, Reg reg) {
  Worklist *worklist = assembly->worklist;
  const Instr *def = function_def(worklist->function, reg);
  int64_t shift = 0;
  if (def && def->opcode == G_SHL && small_constant(worklist, instr_reg(def, 2), &shift))
    reg = instr_reg(def, 1);
  Instr *load = def_with_opcode(worklist, reg, G_ZEXTLOAD);
  if (!load || access_bits(load) != 8 || instr_has_ordered_access(load))
    return native_decline(worklist, "a part is not a plain G_ZEXTLOAD of one byte");
  if (shift % 8 || shift < 0 || shift / 8 >= assembly->size || assembly->bytes[shift / 8].load)
    return native_decline(worklist, "a part is not shifted to a byte of its own");
  Byte byte = {load, instr_reg(load, 1), 0};
  const Instr *sum = operand_made_by(load, 1, G_PTR_ADD);
  if (sum && small_constant(worklist, instr_reg(sum, 2), &byte.offset))
    byte.base = instr_reg(sum, 1);
  assembly->bytes[shift / 8] = byte;
  return true;
}

static bool add_parts(Assembly *assembly, const Instr *join) {
  Worklist *worklist = assembly->worklist;
  if (++assembly->joins == assembly->size)
    return native_decline(worklist, "there are more parts than bytes");
  for (uint32_t i = 1; i <= 2; i++) {
    Reg part = instr_reg(join, i);
    if (!worklist_has_one_use(worklist, part))
      return native_decline(worklist, "a part has other uses");
    const Instr *inner = def_with_opcode(worklist, part, G_OR);
    if (!(inner ? add_parts(assembly, inner) : add_byte(assembly, part)))
      return false;
  }
  return true;
}

// Whether each byte stands `step` after the less significant one.
static bool are_adjacent(const Assembly *assembly, int64_t step) {
  for (const Byte *byte = assembly->bytes + 1; byte < assembly->bytes + assembly->size; byte++)
    if (byte->base != byte[-1].base ||
        (uint64_t)byte->offset - (uint64_t)byte[-1].offset != (uint64_t)step ||
        access_of(byte->load)->address_space != access_of(byte[-1].load)->address_space)
      return false;
  return true;
}

// The last of the loads, if the others could stand there too; else NULL.
static Instr *meeting_point(const Assembly *assembly) {
  Instr *first = assembly->bytes[0].load, *last = first;
  for (uint32_t i = 1; i < assembly->size; i++) {
    Instr *load = assembly->bytes[i].load;
    if (load->block != first->block)
      return NULL;
    first = instr_precedes(load, first) ? load : first;
    last = instr_precedes(last, load) ? load : last;
  }
  return load_can_sink(first, last, SINK_LIMIT + assembly->size - 2) ? last : NULL;
}

// A property of one byte's memory operand holds for the wide load only if every byte has it.
static MemoryOperand whole_access(const Assembly *assembly, const Instr *lowest, Type type) {
  MemoryOperand memory = access_resized(assembly->worklist->function, access_of(lowest), type);
  for (uint32_t i = 0; i < assembly->size; i++)
    memory.flags &=
        access_of(assembly->bytes[i].load)->flags | ~(MEMORY_INVARIANT | MEMORY_DEREFERENCEABLE);
  return memory;
}

bool native_load_or_combine(Worklist *worklist, Instr *root) {
  Function *function = worklist->function;
  Type type = instr_type(root, 0);
  if (!type_is_scalar(type) || type.bits % 16 || type.bits / 8 > MOST_BYTES)
    return native_decline(worklist, "the result is not a scalar of an even number of bytes");
  Assembly assembly;
  assembly.worklist = worklist;
  assembly.size = type.bits / 8;
  assembly.joins = 0;
  memset(assembly.bytes, 0, assembly.size * sizeof(Byte));
  if (!add_parts(&assembly, root))
    return false;
  if (assembly.joins + 1 < assembly.size)
    return native_decline(worklist, "some bytes are missing");
  bool descends = are_adjacent(&assembly, -1);
  if (!descends && !are_adjacent(&assembly, 1))
    return native_decline(worklist, "the bytes are not adjacent and in order");
  Instr *last = meeting_point(&assembly);
  if (!last)
    return native_decline(worklist, "the loads are far apart, or memory may change between them");
  const Instr *lowest = assembly.bytes[descends ? assembly.size - 1 : 0].load;
  MemoryOperand memory = whole_access(&assembly, lowest, type);
  bool swaps = descends != function_is_big_endian(function);
  if ((swaps && !is_allowed(worklist, G_BSWAP, type)) ||
      !load_is_allowed(worklist, lowest, G_LOAD, type, type) ||
      !answers_access_is_fast(worklist->answers, function, &memory, instr_type(lowest, 1)))
    return native_decline(worklist, "the wide load is illegal or slow");

  Builder builder = builder_before(worklist, last, BUILD_SHARED);
  Reg result = instr_reg(root, 0);
  Reg loaded = swaps ? function_new_vreg_like(function, result) : result;
  build_load(&builder, G_LOAD, into_reg(loaded), instr_reg(lowest, 1), &memory);
  if (swaps)
    build_unary(&builder, G_BSWAP, into_reg(result), loaded, 0);
  return finish(worklist);
}
