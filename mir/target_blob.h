// A compiled target description: one block of memory with no pointers, so that it can be in the
// program's read-only data. Private to mir/target*.c and targets/compile.c.
//
// A `Description` stands at the start. Everything else is a list, a 32-bit count followed by its
// items, and is referred to by its offset. Equal lists are stored once. Offset 0 is an empty list.
// Only target_build makes blobs, and it checks every number, so the accessors check nothing.
#pragma once

#include "mir/target.h"

typedef uint32_t ListRef;
typedef uint32_t TextRef; // a list of characters, followed by a NUL

typedef enum {
  NAMES_REG,
  NAMES_SUBREG,
  NAMES_CLASS,
  NAMES_BANK,
  NAMES_MASK,
  NAMES_OPCODE,
  NAMES_INTRINSIC,
  NAMES_KIND_COUNT
} NameKind;

typedef struct {
  ListRef names; // TextRef, by number
  ListRef slots; // a hash table with linear probing, a power of two long: uint32_t number + 1
} NameTable;

typedef struct {
  ListRef sub_indices;   // uint16_t
  ListRef sub_distances; // uint16_t from this register, one for each index
  ListRef super_distances;
  ListRef unit_distances; // uint16_t from first_unit
  ListRef classes;        // uint16_t, ascending
  uint16_t first_unit;
  bool constant;
  bool allocatable;
} RegRecord;

typedef struct {
  uint32_t low, high;
} Lanes;

typedef struct {
  uint32_t subreg;
  ListRef classes; // a bit set
} Wholes;

typedef struct {
  TextRef llvm_name;
  ListRef members;    // uint16_t, ascending
  ListRef subclasses; // a bit set that includes the class itself
  ListRef wholes;     // Wholes: the classes whose parts at an index are all in this one
  Lanes lanes;
  uint32_t allocatable;
} ClassRecord;

typedef struct {
  TextRef llvm_name;
  ListRef classes; // a bit set
} BankRecord;

typedef struct {
  uint32_t properties;
  ListRef implicit_defs, implicit_uses; // uint16_t
  uint32_t first_operand;               // in the mode's `operands`
  uint16_t operand_count, def_count;
  ListRef info; // one OpcodeInfo, for a generic opcode of the target's own
} ShapeRecord;

typedef struct {
  TextRef name;
  uint32_t value;
} ValueRecord;

typedef struct {
  TextRef name;
  ListRef reserved, released; // bit sets
} FeatureRecord;

typedef struct {
  ListRef architectures, systems; // TextRef
  uint32_t mode;
} TripleRecord;

typedef struct {
  uint32_t space, bits, index_bits;
} PointerRecord;

typedef struct {
  uint32_t element_bits; // 0 for "untyped"
  uint32_t lanes;
  uint32_t scalable;
} TypeRecord;

typedef struct {
  uint32_t empty_list[2]; // also the empty text
  TextRef name;
  uint32_t reg_count, unit_count, direct_flag_mask;
  uint32_t opcodes_hash; // of the name, and of those of the target's opcodes in order
  ValueRecord conventions[CONVENTION_COUNT]; // the names, and the number
  NameTable tables[NAMES_KIND_COUNT];
  ListRef regs;                            // RegRecord
  ListRef subreg_lanes;                    // Lanes
  ListRef classes;                         // ClassRecord
  ListRef banks;                           // BankRecord
  ListRef masks;                           // ListRef to a bit set
  ListRef shapes;                          // ShapeRecord
  ListRef opcode_shapes;                   // uint32_t
  ListRef intrinsic_properties;            // uint32_t
  ListRef values[TARGET_VALUE_KIND_COUNT]; // ValueRecord
  ListRef features;                        // FeatureRecord
  ListRef triples;                         // TripleRecord; the last that matches holds
  ListRef modes;                           // Target
} Description;

// What a mode says of each class, index, bank or slot. Where a class is "optional" it is stored
// plus one, so that 0 is none.
typedef enum {
  FACT_CLASS_BITS,
  FACT_CLASS_TYPES, // a list of TypeRecord
  FACT_LEGAL_SUPER, // optional
  FACT_WITH_SUBREG, // a list of uint16_t by index: optional, or CLASS_SELF
  FACT_SUBREG_BITS,
  FACT_SUBREG_OFFSET,
  FACT_BANK_BITS,
  FACT_SLOT, // optional: the class of the operands that name the slot
  FACT_COUNT
} Fact;

enum { CLASS_SELF = 0xffff };

struct Target {
  uint32_t offset; // of this record in the blob
  TextRef name, data_layout;
  uint32_t big_endian;
  ListRef pointers; // PointerRecord; the last for a space holds
  uint32_t stack_alignment, function_alignment;
  Reg stack_pointer, frame_pointer;
  uint32_t call_frame_setup, call_frame_destroy;
  ListRef callee_saved;                  // uint16_t
  ListRef to_dwarf;                      // uint16_t by register: the number plus one
  ListRef from_dwarf;                    // uint16_t by number
  ListRef reserved[RESERVED_KIND_COUNT]; // bit sets, each adding to those before it
  ListRef facts[FACT_COUNT];             // uint32_t
  ListRef operands;                      // OperandDesc
  ListRef features;                      // TextRef
  ListRef switches; // ValueRecord: a processor or feature, and the mode it leads to
};

// Turns the text into a blob in `blob`, which is empty. False after reporting an error. It starts
// with the conventions of the target that `namesake`, which may be NULL, finds by its name.
bool target_build(const Source *source, const Target *(*namesake)(Str), Buf *blob, Diags *diags);

static inline const Description *description_of(const Target *target) {
  return (const void *)((const char *)target - target->offset);
}
static inline uint32_t blob_count(const Description *blob, ListRef list) {
  return *(const uint32_t *)(const void *)((const char *)blob + list);
}
static inline const void *blob_items(const Description *blob, ListRef list) {
  return (const char *)blob + list + sizeof(uint32_t);
}
static inline const uint32_t *blob_words(const Description *blob, ListRef list) {
  return blob_items(blob, list);
}
static inline Str blob_text(const Description *blob, TextRef text) {
  return (Str){blob_items(blob, text), blob_count(blob, text)};
}
static inline RegList blob_regs(const Description *blob, ListRef list, uint32_t base) {
  return (RegList){blob_items(blob, list), blob_count(blob, list), (uint16_t)base};
}
static inline void blob_add_set(const Description *blob, ListRef more, uint32_t *set) {
  for (uint32_t i = 0; i < blob_count(blob, more); i++)
    set[i] |= blob_words(blob, more)[i];
}
static inline const Target *blob_mode(const Description *blob, uint32_t mode) {
  return (const Target *)blob_items(blob, blob->modes) + mode;
}

// The number of a name, or `absent`.
uint32_t target_look_up(const Target *target, NameKind kind, Str name, uint32_t absent);

static inline uint32_t target_name_count(const Target *target, NameKind kind) {
  const Description *blob = description_of(target);
  return blob_count(blob, blob->tables[kind].names);
}
static inline Str target_name_at(const Target *target, NameKind kind, uint32_t number) {
  const Description *blob = description_of(target);
  return blob_text(blob, blob_words(blob, blob->tables[kind].names)[number]);
}
