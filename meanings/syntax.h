// Meaning files as they were read. Private to this folder.
#pragma once

#include "base/map.h"
#include "meanings/set.h"
#include "mir/instr.h"

enum {
  MEANING_FORMAT_VERSION = 1,
  MOST_NAMES = 64, // of one meaning or definition
  MOST_LOOPS = 6,
  MOST_COMBINATIONS = 4096, // of the rows of one meaning's loops
  MOST_FLAGS = 64,          // of one target, derived ones included
  NO_SLOT = 0xff,
};

typedef __int128 Number;
typedef unsigned __int128 UnsignedNumber;

typedef struct Definition Definition;
typedef struct Primitive Primitive;

typedef enum ThingKind {
  THING_NONE,
  THING_NUMBER, // also a truth value
  THING_REGISTER,
  THING_TYPE,
  THING_OPCODE,
  THING_PREDICATE,
  THING_OPERAND, // a block or a symbol of the matched instruction
  THING_DEFINITION,
  THING_PRIMITIVE,
  THING_WORD,
} ThingKind;

// What an expression stands for while an instruction is expanded.
typedef struct Thing {
  ThingKind kind;
  union {
    Number number __attribute__((packed, aligned(ARENA_ALIGNMENT)));
    Reg reg;
    Type type;
    Opcode opcode;
    Predicate predicate;
    const Operand *operand;
    const Definition *definition;
    const Primitive *primitive;
    Str word;
  };
} Thing;

static inline Thing thing_number(Number number) { return (Thing){THING_NUMBER, .number = number}; }
static inline Thing thing_register(Reg reg) { return (Thing){THING_REGISTER, .reg = reg}; }
static inline Thing thing_type(Type type) { return (Thing){THING_TYPE, .type = type}; }

typedef enum Operator {
  OPERATOR_OR,
  OPERATOR_AND,
  OPERATOR_EQUAL,
  OPERATOR_UNEQUAL,
  OPERATOR_LESS,
  OPERATOR_AT_MOST,
  OPERATOR_GREATER,
  OPERATOR_AT_LEAST,
  OPERATOR_BIT_OR,
  OPERATOR_BIT_XOR,
  OPERATOR_BIT_AND,
  OPERATOR_LEFT,
  OPERATOR_RIGHT,
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
  OPERATOR_MODULO,
  OPERATOR_COUNT
} Operator;

typedef enum NodeKind {
  NODE_LITERAL,
  NODE_VARIABLE,
  NODE_FLAG,     // $z
  NODE_PHYSICAL, // $eax; `literal` has its name
  NODE_INDEX,    // of the innermost `each`
  NODE_EACH,     // children[1] at each index below children[0], as so many arguments
  NODE_LANE,     // children[0][children[1]]
  NODE_CALL,     // children[0] is what is called
  NODE_CHOICE,
  NODE_NOT,
  NODE_BINARY,
  NODE_UNKNOWN, // the instruction has no meaning with these operands
} NodeKind;

typedef struct MeaningNode MeaningNode;
typedef VEC(const MeaningNode *) MeaningNodes;
struct MeaningNode {
  NodeKind kind;
  uint8_t number; // a variable's slot, a flag's place in the set, or an Operator
  uint16_t depth;
  Location location;
  Thing literal;
  MeaningNodes children;
};

// %x, as against N.
static inline bool node_names_register(const MeaningNode *node) {
  return node->kind == NODE_VARIABLE &&
         node->location.source->text.data[node->location.offset] == '%';
}

// What a line assigns to, or an operand of a matched line.
typedef struct Place {
  const MeaningNode *node; // a variable, a flag, a physical register, or a literal to match
  const MeaningNode *type; // or NULL
} Place;

typedef VEC(Place) Places;

typedef enum StatementKind { STATEMENT_ASSIGN, STATEMENT_GUARD, STATEMENT_RETURN } StatementKind;

typedef struct Statement {
  StatementKind kind;
  Places places; // none if it is only done for its effect
  const MeaningNode *value;
} Statement;

typedef VEC(Statement) Statements;

struct Definition {
  Str name;
  MeaningText text;
  uint8_t parameter_count, slot_count;
  Statements body;
};

typedef struct Cell {
  Str text; // what {NAME} stands for in the name of an opcode
  const MeaningNode *value;
} Cell;

typedef struct Table {
  uint32_t width;
  VEC(Cell) cells; // row by row
} Table;

typedef struct MeaningLoop {
  uint8_t first_slot;
  const Table *table;
} MeaningLoop;

typedef struct MatchedLine {
  Str opcode, intrinsic; // with {NAME} for a loop's cell
  Places operands;       // the explicit ones, defs first, without the intrinsic
  uint32_t def_count;
} MatchedLine;

typedef struct MeaningForm {
  Location location;
  VEC(Str) names; // by slot
  VEC(MeaningLoop) loops;
  VEC(MatchedLine) lines; // the last is the root
  Statements body;        // the guards too
} MeaningForm;

typedef struct ConditionFlag {
  Str name, reg;
  uint32_t bit;
  const Definition *derived; // how it follows from other flags, if it is no bit of the register
} ConditionFlag;

typedef struct Subregister {
  uint32_t offset;
  bool is_zeroing; // an instruction that writes it clears the rest of the register
} Subregister;

// One target's meanings. It starts as a view of `base`, and hides what it defines anew.
struct MeaningSet {
  Str target;
  const MeaningSet *base;
  const MeaningSet *earlier; // the user's file that was read before this one
  Map entries, definitions, tables, subregisters;
  MeaningNames names;
  VEC(ConditionFlag) flags; // those of `base` too
};

// The set that serves a target. Never NULL.
const MeaningSet *meanings_for(const MeaningSet *users, Str target);
// Looks through the set and its bases, in the map that is `offset` bytes into each.
const void *meanings_look_up(const MeaningSet *set, size_t offset, Str name);
#define meanings_get(set, map, name) meanings_look_up(set, offsetof(MeaningSet, map), name)

// Reads a file into a set. `target` is NULL for a built-in file, whose names are not checked.
bool meanings_parse(Arena *arena, MeaningSet *set, const Source *source, const Target *target,
                    Diags *diags);
// The name on its `target` line; false after an error.
bool meanings_parse_header(const Source *source, Str *target, Diags *diags);

// The name with each {NAME} replaced by its cell; no `data` if a NAME is not a loop's.
Str form_spell(Arena *arena, const MeaningForm *form, const uint16_t *rows, Str name);

static inline const Cell *loop_row(const MeaningLoop *loop, uint32_t row) {
  return &loop->table->cells.items[(size_t)row * loop->table->width];
}

struct Expander;

// A function that is written in C.
struct Primitive {
  const char *name;
  uint8_t least, most; // arguments
  Thing (*call)(struct Expander *x, const Thing *arguments, uint32_t count);
};

extern const Primitive PRIMITIVES[]; // ends with a zeroed one
