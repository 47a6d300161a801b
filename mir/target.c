// Modes, names, instructions, named values and intrinsics of a compiled target description.
#include "mir/target_blob.h"

#define ABSENT UINT32_MAX

uint32_t target_look_up(const Target *target, NameKind kind, Str name, uint32_t absent) {
  const Description *blob = description_of(target);
  const uint32_t *slots = blob_words(blob, blob->tables[kind].slots);
  uint32_t last = blob_count(blob, blob->tables[kind].slots) - 1;
  for (uint32_t slot = str_hash(name) & last; slots[slot]; slot = (slot + 1) & last)
    if (str_equal(target_name_at(target, kind, slots[slot] - 1), name))
      return slots[slot] - 1;
  return absent;
}

static bool find_value(const Description *blob, ListRef list, Str name, uint32_t *value) {
  const ValueRecord *records = blob_items(blob, list);
  for (uint32_t i = 0; i < blob_count(blob, list); i++) {
    if (str_equal(blob_text(blob, records[i].name), name)) {
      *value = records[i].value;
      return true;
    }
  }
  return false;
}

static bool has_text(const Description *blob, ListRef texts, Str name) {
  for (uint32_t i = 0; i < blob_count(blob, texts); i++)
    if (str_equal(blob_text(blob, blob_words(blob, texts)[i]), name))
      return true;
  return false;
}

// A system may stand in any later part of a triple, and be followed by a version.
static bool has_system(const Description *blob, const TripleRecord *row, Str parts) {
  uint32_t count = blob_count(blob, row->systems);
  while (count && parts.size) {
    Str part = str_cut(&parts, '-');
    for (uint32_t i = 0; i < count; i++)
      if (str_starts_with(part, blob_text(blob, blob_words(blob, row->systems)[i]).data))
        return true;
  }
  return count == 0;
}

const Target *target_for_triple(const Target *target, Str triple) {
  const Description *blob = description_of(target);
  const TripleRecord *rows = blob_items(blob, blob->triples);
  Str rest = triple, architecture = str_cut(&rest, '-');
  for (uint32_t i = blob_count(blob, blob->triples); i-- > 0;)
    if (blob_count(blob, rows[i].systems) == 0 && has_text(blob, rows[i].architectures, triple))
      return blob_mode(blob, rows[i].mode); // a -march name may have a dash
  for (uint32_t i = blob_count(blob, blob->triples); i-- > 0;)
    if (has_text(blob, rows[i].architectures, architecture) && has_system(blob, &rows[i], rest))
      return blob_mode(blob, rows[i].mode);
  return NULL;
}

static const Target *follow_switch(const Target *target, Str name) {
  const Description *blob = description_of(target);
  uint32_t mode;
  return find_value(blob, target->switches, name, &mode) ? blob_mode(blob, mode) : target;
}

const Target *target_for_cpu(const Target *target, Str cpu, Str features) {
  target = follow_switch(target, cpu);
  while (features.size) {
    Str feature = str_cut(&features, ',');
    if (str_starts_with(feature, "+") || str_starts_with(feature, "-"))
      target = follow_switch(target, feature);
  }
  return target;
}

bool target_has_feature(const Target *target, const char *name) {
  return has_text(description_of(target), target->features, str_from(name));
}

Str target_name(const Target *target) {
  return blob_text(description_of(target), description_of(target)->name);
}
Str target_mode_name(const Target *target) {
  return blob_text(description_of(target), target->name);
}

uint32_t target_convention(const Target *target, Convention convention) {
  return description_of(target)->conventions[convention].value;
}
Str target_convention_names(const Target *target, Convention convention) {
  return blob_text(description_of(target), description_of(target)->conventions[convention].name);
}
bool target_lists(const Target *target, Convention convention, Str name) {
  for (Str rest = target_convention_names(target, convention); rest.size;) {
    Str word = str_cut(&rest, ' '), part = name;
    if (str_consume(&word, "*"))
      part = str_drop(name, name.size - MIN(name.size, word.size));
    else if (str_ends_with(word, "*"))
      part = str_take(name, --word.size);
    if (str_equal(part, word))
      return true;
  }
  return false;
}

Str target_data_layout(const Target *target) {
  return blob_text(description_of(target), target->data_layout);
}
bool target_is_big_endian(const Target *target) { return target->big_endian; }
unsigned target_stack_alignment(const Target *target) { return target->stack_alignment; }
unsigned target_function_alignment(const Target *target) { return target->function_alignment; }

// An address space that the layout does not mention is like space 0.
static PointerRecord pointer_layout(const Target *target, unsigned address_space) {
  enum { DEFAULT_POINTER_BITS = 64 };
  const Description *blob = description_of(target);
  const PointerRecord *records = blob_items(blob, target->pointers);
  for (uint32_t i = blob_count(blob, target->pointers); i-- > 0;)
    if (records[i].space == address_space)
      return records[i];
  return address_space ? pointer_layout(target, 0)
                       : (PointerRecord){0, DEFAULT_POINTER_BITS, DEFAULT_POINTER_BITS};
}
unsigned target_pointer_bits(const Target *target, unsigned address_space) {
  return pointer_layout(target, address_space).bits;
}
unsigned target_index_bits(const Target *target, unsigned address_space) {
  return pointer_layout(target, address_space).index_bits;
}
unsigned target_vector_index_bits(const Target *target) {
  unsigned stated = target_convention(target, CONVENTION_VECTOR_INDEX_BITS);
  return stated ? stated : target_pointer_bits(target, 0);
}

bool target_find_opcode(const Target *target, Str name, uint32_t *opcode) {
  uint32_t number = target_look_up(target, NAMES_OPCODE, name, ABSENT);
  Opcode renamed;
  if (number == ABSENT && !opcode_find(name.data, name.size, &renamed))
    return false;
  *opcode = number == ABSENT ? renamed : number;
  return true;
}
uint32_t target_opcode_count(const Target *target) {
  return target_name_count(target, NAMES_OPCODE);
}
Str target_opcode_name(const Target *target, uint32_t opcode) {
  return target_name_at(target, NAMES_OPCODE, opcode);
}

static const ShapeRecord *shape_of(const Description *blob, uint32_t opcode) {
  const ShapeRecord *shapes = blob_items(blob, blob->shapes);
  return &shapes[blob_words(blob, blob->opcode_shapes)[opcode]];
}

InstrDesc target_instr(const Target *target, uint32_t opcode) {
  const Description *blob = description_of(target);
  const ShapeRecord *shape = shape_of(blob, opcode);
  const OperandDesc *operands = blob_items(blob, target->operands);
  return (InstrDesc){.properties = shape->properties,
                     .operand_count = shape->operand_count,
                     .def_count = shape->def_count,
                     .operands = operands + shape->first_operand,
                     .implicit_defs = blob_regs(blob, shape->implicit_defs, 0),
                     .implicit_uses = blob_regs(blob, shape->implicit_uses, 0)};
}
uint32_t target_instr_properties(const Target *target, uint32_t opcode) {
  return shape_of(description_of(target), opcode)->properties;
}
bool target_shares_opcodes(const Target *a, const Target *b) {
  return description_of(a)->opcodes_hash == description_of(b)->opcodes_hash;
}
const OpcodeInfo *target_own_opcode_info(const Target *target, uint32_t opcode) {
  static const OpcodeInfo NONE;
  ListRef info = shape_of(description_of(target), opcode)->info;
  return info ? blob_items(description_of(target), info) : &NONE;
}
uint32_t target_call_frame_setup(const Target *target) { return target->call_frame_setup; }
uint32_t target_call_frame_destroy(const Target *target) { return target->call_frame_destroy; }

bool target_find_value(const Target *target, TargetValueKind kind, Str name, uint32_t *value) {
  const Description *blob = description_of(target);
  return find_value(blob, blob->values[kind], name, value);
}
uint32_t target_value_count(const Target *target, TargetValueKind kind) {
  return blob_count(description_of(target), description_of(target)->values[kind]);
}
TargetValue target_value_at(const Target *target, TargetValueKind kind, uint32_t index) {
  const Description *blob = description_of(target);
  const ValueRecord *records = blob_items(blob, blob->values[kind]);
  return (TargetValue){blob_text(blob, records[index].name), records[index].value};
}
Str target_value_name(const Target *target, TargetValueKind kind, uint32_t value) {
  for (uint32_t i = 0; i < target_value_count(target, kind); i++)
    if (target_value_at(target, kind, i).value == value)
      return target_value_at(target, kind, i).name;
  return STR("");
}
uint32_t target_direct_flag_mask(const Target *target) {
  return description_of(target)->direct_flag_mask;
}

Intrinsic target_find_intrinsic(const Target *target, Str name) {
  enum { LONGEST_BASE_NAME = 256 }; // keeps a name of many dots from taking quadratic time
  Intrinsic found = target_look_up(target, NAMES_INTRINSIC, name, INTRINSIC_NONE);
  if (found)
    return found;
  for (size_t size = MIN(name.size, LONGEST_BASE_NAME); !found && size-- > 0;)
    if (name.data[size] == '.')
      found = target_look_up(target, NAMES_INTRINSIC, str_take(name, size), INTRINSIC_NONE);
  return target_intrinsic_properties(target, found) & INTRINSIC_OVERLOADED ? found : INTRINSIC_NONE;
}
Str target_intrinsic_name(const Target *target, Intrinsic intrinsic) {
  return target_name_at(target, NAMES_INTRINSIC, intrinsic);
}
uint32_t target_intrinsic_properties(const Target *target, Intrinsic intrinsic) {
  const Description *blob = description_of(target);
  return blob_words(blob, blob->intrinsic_properties)[intrinsic];
}
