// Rules as they were read (docs/rules.md has the language). Every `text` is the piece of the rule
// file that the node came from. Once read and compiled (language/compile.h), all of it is constant
// and may be shared by threads. scripts/rule_compiler.c prints every member, for the built-in
// rules.
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "mir/target.h"
#include "mir/type.h"

enum {
  RULE_FORMAT_VERSION = 1,
  RULE_MAX_VARIABLES = 64,
  RULE_MAX_LINES = 24, // above the arrow
  RULE_MAX_OPTIONAL_LINES = 4,
  RULE_MAX_PARTS = 16,
  RULE_MAX_LOOPS = 4,
  RULE_MAX_ROWS = 64, // of one loop
  RULE_MAX_ARGUMENTS = 6,
  RULE_MAX_EXPRESSION_SIZE = 2000,
  NO_VARIABLE = 0xff,
};

// What an expression or a variable stands for.
typedef enum Kind {
  KIND_TRUTH,
  KIND_NUMBER, // a whole number of any size, which never wraps
  KIND_BITS,   // an integer constant with a width; also a set of flags
  KIND_FLOAT,
  KIND_TYPE,
  KIND_VALUE, // a register
  KIND_OPCODE,
  KIND_PREDICATE,
  KIND_BANK,
  KIND_INTRINSIC,
} Kind;

typedef enum ExprOp {
  EXPR_LITERAL,
  EXPR_VARIABLE,
  EXPR_ELEMENT,     // of the list `variable`, at arguments[0]
  EXPR_COUNT,       // of the list `variable`
  EXPR_FLAGS,       // of the matched `line`
  EXPR_INDEX,       // of the innermost repetition
  EXPR_OUTER_INDEX, // of the repetition around that
  EXPR_LINE_INDEX,  // of the repetition of the whole line
  EXPR_ALL,         // whether arguments[0] holds at each index below arguments[1]
  EXPR_GREATEST,    // the greatest that arguments[0] is at those indices
  EXPR_TYPE_OF,
  EXPR_CALL,
  EXPR_CHOICE, // arguments[0] ? arguments[1] : arguments[2]
  EXPR_NOT,    // this and the rest are the operators
  EXPR_NEGATE,
  EXPR_COMPLEMENT,
  EXPR_AND,
  EXPR_OR,
  EXPR_EQUAL,
  EXPR_LESS,
  EXPR_ADD,
  EXPR_SUBTRACT,
  EXPR_MULTIPLY,
  EXPR_DIVIDE,
  EXPR_MODULO,
  EXPR_BIT_AND,
  EXPR_BIT_OR,
  EXPR_BIT_XOR,
  EXPR_SHIFT_LEFT,
  EXPR_SHIFT_RIGHT,
} ExprOp;

enum { EXPR_OP_COUNT = EXPR_SHIFT_RIGHT + 1 };

typedef struct Builtin Builtin;

typedef struct Expr Expr;
struct Expr {
  uint8_t op;   // ExprOp
  uint8_t kind; // Kind
  uint8_t argument_count;
  bool is_abbreviated; // `text` is the use of a definition
  bool names_list;     // `variable` is one
  uint8_t method;      // Method: the code that evaluates it
  uint16_t size;       // nodes, its own included
  Str text;
  union {
    Int integer; // a literal truth, signed number, set of flags, bank or intrinsic; a double's bits
    Type type;
    uint32_t opcode;
    Predicate predicate;
    uint8_t variable;
    uint8_t line;
    const Builtin *builtin;
  };
  const Expr *arguments[];
};

typedef struct Variable {
  Str name;     // with its '%'; empty for an operand that the rule does not name
  uint8_t kind; // Kind, of each element if it is a list
  bool is_list;
  bool is_new;    // defined below the arrow
  uint8_t loop;   // the `for` that binds it, or NO_VARIABLE
  uint8_t column; // in that loop's rows
  uint8_t line;   // the matched line that defines it, or NO_VARIABLE
} Variable;

// `for A B in (a1, b1) (a2, b2)`: `cells` holds the literals row by row.
typedef struct Loop {
  uint8_t first_variable, width;
  VEC(const Expr *) cells;
} Loop;

// Where a register's constant may be found: one reach, and any of the shapes.
enum {
  SEARCH_DIRECT = 1 << 0, // its own def
  SEARCH_COPIES = 1 << 1, // also through copies
  SEARCH_CASTS = 1 << 2,  // also through extensions and truncations
  SEARCH_ANYEXT = 1 << 3, // G_ANYEXT too, taken as G_SEXT
  SEARCH_SCALAR = 1 << 4,
  SEARCH_SPLAT = 1 << 5,  // the same in all lanes of a vector
  SEARCH_UNDEF = 1 << 6,  // ... but for lanes that are undefined
  SEARCH_LANES = 1 << 7,  // one for each lane, as a list
  SEARCH_NARROW = 1 << 8, // of at most 64 bits
  SEARCH_RAW = 1 << 9,    // the bits of a float constant too
};

typedef struct PatternOperand {
  Str text;
  uint8_t slot;     // SlotKind
  uint8_t value;    // the register's variable, or NO_VARIABLE if it is not a register
  bool is_spread;   // `value` is a list, of this operand and those after it
  uint16_t search;  // SEARCH_*, for a register that must hold a constant
  const Expr *type; // a variable or a literal; or NULL
  // The register's constant, or what stands in any other slot: a variable or a literal; or NULL.
  const Expr *content;
} PatternOperand;

typedef struct PatternLine {
  Str text;
  const Expr *opcode; // a literal, or a variable of a loop
  VEC(PatternOperand) operands;
  uint8_t def_count; // of `operands`
  uint8_t anchor;    // the def through which the line is reached from a later one
  uint8_t memory;    // the variable of a load's or store's type in memory, or NO_VARIABLE
  Flags flags;       // those that it must carry
  bool one_use, either, via_copies;
  bool once;     // with `either`: an order that reached the guards is the last to be tried
  bool is_plain; // no list, `each` or `via_copies`
  bool each;     // matches once for each element of the list that it defines
} PatternLine;

// `let` binds `variable`; `if` has NO_VARIABLE. `if a and b` is two clauses.
typedef struct Clause {
  uint8_t variable;
  const Expr *expr;
} Clause;

typedef VEC(Clause) Clauses;

// A register, or a constant that is built where a register is needed, or what another slot holds.
typedef struct ResultOperand {
  const Expr *expr;
  const Expr *type;  // or NULL
  const Expr *bank;  // or NULL
  const Expr *count; // it stands once for each index below this; or NULL
} ResultOperand;

typedef enum ActionKind { ACTION_BUILD, ACTION_REPLACE, ACTION_LET, ACTION_ERASE } ActionKind;

typedef struct Action {
  Str text;
  ActionKind kind;
  const Expr *count; // it is done once for each index below this; or NULL
  // To build: defs, then uses. To replace: the old and the new. To let: the name and its value.
  VEC(ResultOperand) operands;
  uint8_t def_count;
  const Expr *opcode;
  const Expr *flags;  // NULL for the style's default
  const Expr *memory; // the type in memory of a load or store; NULL for that of the matched one
  bool is_private;    // built as in STYLE_PRIVATE, whatever the style of the arm
  bool is_on_demand;  // built just before the first instruction that uses it
  bool resize;        // the types decide which cast of the opcode's family it is
} Action;

// How the result is built; see docs/rules.md.
typedef enum Style { STYLE_SHARED, STYLE_PATTERN, STYLE_PRIVATE, STYLE_IN_PLACE } Style;

// One arrow and what stands below it.
typedef struct Arm {
  Str text;
  Style style;
  Clauses condition;
  VEC(Action) actions;
} Arm;

typedef struct Rule Rule;

typedef uint16_t PartSet; // of one rule, a bit each; a rule that is not split is its first part
#define ALL_PARTS UINT16_MAX

typedef struct FormPlace {
  uint32_t offset;  // in its source
  uint16_t present; // the optional lines that it has, a bit each
  PartSet part;
} FormPlace;

// Of a form that was translated from C++, and may match more than that does.
typedef struct Caveat {
  const char *reason;  // why a counterexample leaves it undecided; or NULL
  bool must_not_match; // any match does
} Caveat;

// A pattern with its guards. The first arm whose condition holds is applied.
typedef struct Form {
  const Rule *rule;
  FormPlace place;
  uint32_t target_opcode;     // one of the target's own that it names, or G_INTRINSIC, or 0
  bool matches_target_opcode; // its pattern names one
  uint8_t access_line;        // its only load or store, or NO_VARIABLE
  uint32_t one_use_lines;     // a bit each, but for `each` lines
  VEC(Variable) variables;
  VEC(Loop) loops;
  VEC(PatternLine) lines; // the last is the root
  Clauses clauses;
  VEC(Arm) arms;
  VEC(uint32_t) roots;  // the opcodes that its root may have
  VEC(uint32_t) trails; // see combiner/trail.h
  const Caveat *caveat; // of each form of a TableGen rule, and NULL for others
} Form;

typedef struct Native Native;

struct Rule {
  Str name;
  Str text;
  const Source *source;
  const Target *target; // the only one that it is for, whose opcodes it may name; or NULL
  uint32_t number;      // its place in RuleSet.rules
  PartSet parts;        // ALL_PARTS, unless this is a view of one part: see rule_parts
  bool is_built_in;
  bool joins_every_pass; // a user's, unless it stands for a built-in rule of every target
  bool has_siblings;     // its text defines other rules too
  VEC(Form *) forms;     // tried in order
  const Native *native;  // instead of forms, for a rule that is written in C
  VEC(uint32_t) roots;   // the opcodes that it is tried on
};

typedef VEC(const Rule *) Rules;

typedef struct Group {
  Str name;
  const Source *source;
  VEC(Str) members; // rules and groups
} Group;

typedef struct Definition Definition;

// A zeroed RuleSet is empty.
typedef struct RuleSet {
  Arena arena;
  VEC(Rule *) rules; // in the order read
  VEC(Group *) groups;
  VEC(Definition *) definitions;
  Map rule_by_name, group_by_name;
  Map built_in_definitions, users_definitions; // the former never see the latter
  Map builtin_by_name;
  const Target *description; // a user's, which files may name as their target; or NULL
  uint32_t last_root;        // the greatest opcode that a rule is tried on
} RuleSet;

// Adds a file's rules. A rule of a user's file takes the place of a built-in one of the same name.
// The source must outlive the set. False after reporting the first error.
bool rules_read(RuleSet *set, const Source *source, bool is_built_in, Diags *diags);
// Fills in the maps of a set whose definitions are all built in.
void rules_index_functions(RuleSet *set);
const Rule *rules_find(const RuleSet *set, Str name);        // or NULL
const Group *rules_find_group(const RuleSet *set, Str name); // or NULL
// Each `part` as a rule named RULE.PART, under the number of the whole. None if it is not split.
Rules rule_parts(const Rule *rule, Arena *arena);
// The rule or the part of that name, or NULL.
const Rule *rules_find_part(const RuleSet *set, Str name, Arena *arena);
// The run of comment lines that ends just above a rule, part or definition.
Str comment_above(const Source *source, const char *line_start);
void rules_free(RuleSet *set);

// How many literals an expression may be, or 0 if only evaluation can tell; and each of them.
uint32_t choice_count(const Form *form, const Expr *expr);
const Expr *choice_at(const Form *form, const Expr *expr, uint32_t index);
static inline Opcode opcode_choice(const Form *form, const Expr *opcode, uint32_t index) {
  return choice_at(form, opcode, index)->opcode;
}
// Whether the opcode is among those choices; false if `expr` is NULL.
bool opcode_may_be(const Form *form, const Expr *expr, uint32_t opcode);
bool form_has_root(const Form *form, uint32_t opcode);

// Whether it only computes registers from registers and constants.
bool opcode_suits_rules(const OpcodeInfo *info);
static inline bool opcode_is_access(uint32_t opcode) {
  return opcode == G_LOAD || opcode == G_SEXTLOAD || opcode == G_ZEXTLOAD || opcode == G_STORE;
}
enum { MEMORY_TYPE_INDEX = 2 }; // of a load or store, after the types of the value and the address
// The opcode's row as rules see it, or NULL if they can neither match nor build it. They see a
// G_INTRINSIC with one result, whose last slot stands for any number of arguments.
const OpcodeInfo *rule_opcode_info(const Target *target, uint32_t opcode);
// The slot of operand `index` of `count` in such a row, with all lanes of a mask in one.
const Slot *rule_opcode_slot(const OpcodeInfo *info, uint32_t index, uint32_t count);
bool opcode_takes_operands(const OpcodeInfo *info, uint32_t def_count, uint32_t operand_count);
bool kind_fills_slot(Kind kind, SlotKind slot);

static inline bool rule_is_for(const Rule *rule, const Target *target) {
  return !rule->target || target_shares_opcodes(rule->target, target);
}
static inline bool rule_has_root(const Rule *rule, uint32_t opcode) {
  return vec_any(root, &rule->roots, *root == opcode);
}

static inline const PatternLine *form_root(const Form *form) { return &vec_last(&form->lines); }
static inline uint32_t loop_row_count(const Loop *loop) { return loop->cells.count / loop->width; }
static inline const Expr *loop_cell(const Loop *loop, uint32_t row, uint32_t column) {
  return loop->cells.items[row * loop->width + column];
}
