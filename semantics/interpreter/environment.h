// A function's inputs: registers, memory, the addresses of objects, and the results of calls. Each
// input gets its value when it is first read, so two runs in one Environment see the same values.
// `Environment e = {.d = d, .function = function}` gives zeros.
#pragma once

#include "semantics/interpreter/noundef.h"
#include "semantics/opcodes/sample.h"
#include "semantics/smt/solver.h"

// One input, as `mirlab run` takes it: "x0" and "0x5", "[0x1000]" and "11,22".
typedef struct Setting {
  const char *name, *value;
} Setting;

typedef VEC(Setting) Settings;

typedef enum EnvironmentKind {
  ENVIRONMENT_GIVEN,    // what environment_set gave, or else zero
  ENVIRONMENT_SAMPLED,  // boundary and random values
  ENVIRONMENT_SYMBOLIC, // variables
  ENVIRONMENT_SOLVED,   // what `model` says of the variables of `symbolic`
} EnvironmentKind;

// Where objects lie. Calls can neither read nor write the first. The last has the fixed stack
// objects.
typedef enum Region {
  REGION_PRIVATE,
  REGION_STACK,
  REGION_GLOBAL,
  REGION_ARGUMENTS,
  REGION_COUNT
} Region;

// Sets of regions.
enum {
  REGIONS_PRIVATE = 1 << REGION_PRIVATE,
  REGIONS_FRAME = REGIONS_PRIVATE | 1 << REGION_STACK,
  REGIONS_LOCAL = REGIONS_FRAME | 1 << REGION_ARGUMENTS,
};

enum { STACK_MOVE = 1 << 25 }; // within a region

// What a function does with the address of a stack object.
typedef enum StackUse { STACK_UNUSED, STACK_PRIVATE, STACK_ESCAPES } StackUse;

// A physical register's value. One without lanes is what call number `call` left: in `reg`, or
// else in all that `preserved` lacks.
typedef struct RegisterWrite {
  Term guard; // the condition under which it happened
  Reg reg;
  bool is_result; // an ordinary instruction wrote it
  Value value;
  const uint32_t *preserved;
  Term call;
  const Instr *caller;
  bool keeps_rest;  // of a wider register, as it only says what is there
  bool clears_rest; // as the target's instructions do
  bool is_before;   // the code to be refined wrote it
} RegisterWrite;

typedef VEC(RegisterWrite) RegisterWrites;

// Two byte ranges whose addresses differ by `distance` do not overlap, unless they are the same.
typedef struct Separation {
  Term distance;
  uint64_t size;
} Separation;

// A byte range. Its size has 64 bits.
typedef struct Extent {
  Term start, size;
  bool is_written;
} Extent;

// An object that has been given an address.
typedef struct Placement {
  Extent bytes;
  Region region;
  bool has_size; // or else its size is a guess
  bool is_constant, may_be_null;
  uint32_t space;
  const uint8_t *pool_bytes; // of a symbolic entry of the constant pool, if they are known
} Placement;

// In a test, what a move of BEFORE's stack pointer allocated. It exists from `first_call` until
// before `end_call`, and callees may know of it from `escape_call` on.
typedef struct Allocation {
  uint64_t start, size;
  uint64_t first_call, escape_call, end_call;
  uint32_t first_access, end_access; // the same span, in BEFORE's accesses
  uint32_t time;                     // its start, in BEFORE's memory
} Allocation;

typedef VEC(Allocation) Allocations;

typedef struct Environment Environment;
struct Environment {
  Domain *d;
  const Function *function; // names registers and describes objects
  const Function *other;    // a second version, which may align an object more; or NULL
  EnvironmentKind kind;
  Sampler sampler;
  Value (*supply)(void *context, Type type); // if it is set, it takes the place of the sampler
  void *supply_context;
  Environment *symbolic;
  Model *model;
  bool has_poison;         // an input may be poison, unless the IR says noundef
  bool counts_packing;     // as Effort says
  bool starts_midway;      // so a register need not hold an argument
  Regs definite;           // virtual registers that come in and are not poison
  bool calls_write_memory; // environment_set turns it on if a setting says so
  bool at_program_start;   // so variables, not only constants, hold their initializers
  // For symbolic environments. A wary one also models all that a run cannot replay: devices, other
  // threads and lanes, the float environment, address spaces and registers that seem dead. Its
  // objects lie anywhere, not in regions.
  bool is_wary;
  bool drops_flags_on_undef; // nuw and the like, from an operation on undef
  bool moves_stack; // the code sees its stack objects and stack pointer STACK_MOVE bytes higher
  bool records;     // keep what environment_settings needs

  const char *error;       // the first setting that could not be read
  const char *wariness;    // if is_wary affects the runs, why; it is the reason for "undecided"
  bool saw_flags_on_undef; // in the code to be refined
  bool saw_rest;           // that code read what its write of a subregister left in the rest
  bool saw_stack_move;     // in either
  bool saw_inbounds;       // in the new code
  Regs defaulted;          // in ENVIRONMENT_GIVEN, the registers that were read but not given

  // The rest is for semantics/ alone.
  RegisterWrites registers;
  struct {
    uint64_t address;
    Type type;
  } loading; // the last load, so that `supply` gives a whole value
  Map supplied_bytes;
  IrLines ir_lines;
  Map values, given, bytes, objects, recorded;
  Settings named;
  VEC(struct InputByte) bytes_read;
  VEC(struct Image *) images;
  VEC(Separation) separations; // without which the code to be refined is undefined
  VEC(const Placement *) placements;
  Term layout_is_possible;   // if it has a width
  Map starts;                // from the id of a symbolic address to the Placement that starts there
  Map escapes;               // from a Placement to the first call that may know of it
  uint64_t arguments_escape; // the same for all fixed stack objects, or 0
  Allocations allocations;
  bool knows_stack, has_dynamic_stack;
  Map space_offsets;
  uint32_t *reserved;
  const StackUse *stack_uses[2]; // of `function` and `other`
  uint64_t region_used[REGION_COUNT];
};

// Sets one input. Gives NULL, or what is wrong with the setting.
const char *environment_set(Environment *w, Setting setting);
// False for a setting of an address or of a call's result that nothing has asked for.
bool environment_was_read(const Environment *w, const char *name);
// The inputs that were asked for, in the form that environment_set takes. Needs `records`.
Settings environment_settings(Environment *w);

// ---- For the interpreter ----

static inline void environment_beware(Environment *w, const char *reason) {
  w->wariness = w->wariness ? w->wariness : reason;
}

// Whether it compares two whole functions on concrete inputs.
static inline bool environment_is_test(const Environment *w) {
  return w->kind != ENVIRONMENT_SYMBOLIC && w->other && !w->starts_midway;
}

static inline IrLines *environment_ir_lines(Environment *w) {
  w->ir_lines.arena = w->d->arena;
  return w->kind == ENVIRONMENT_SYMBOLIC ? &w->ir_lines : NULL;
}

Value environment_register(Environment *w, Reg reg, Type wanted);
// What call `number`, counted from 1, leaves in a physical register, or gives as its def number
// reg_virtual_index(reg). With REG_NONE, whether it throws. Without a `caller` it is not poison.
Value environment_call_result(Environment *w, const Instr *caller, Term number, Reg reg, Type type);
// The byte at a 64-bit address after call `number`, or on entry if that is 0. False if the call
// left it alone.
bool environment_byte(Environment *w, Term number, Term address, Lane *byte);
// The value of vscale.
Term environment_vscale(Environment *w);
// What an operand names: a stack object, global, symbol, constant pool entry or jump table.
Operand environment_object(const Function *function, const Operand *operand);
// The address of an environment_object.
Term environment_address(Environment *w, const Operand *operand, uint32_t width);
// Where an environment_object lies. With a width of 0, NULL unless it has an address already.
const Placement *environment_placement(Environment *w, const Operand *operand, uint32_t width);
static inline const Placement *environment_stack_object(Environment *w, uint32_t number) {
  return environment_placement(w, &(Operand){OPERAND_FRAME_INDEX, .index = (int32_t)number}, 0);
}
// What is added to a pointer into the address space to give an address of the one memory.
Term environment_space_offset(Environment *w, uint32_t space);
// Whether a 64-bit address lies in one of the regions.
Term environment_is_in(const Environment *w, Term address, unsigned regions);
// The same, given that only a stack object's own address leads to it.
Term environment_is_local(const Environment *w, Term address, unsigned regions);
// The condition that the call with that number cannot know of the address. A proof goes by whether
// an object ever escapes, and a test by whether BEFORE has passed or stored its address so far.
Term environment_is_unknown_to(const Environment *w, Term call, Term address);
void environment_note_escape(Environment *w, Term call, Value value);
void environment_note_arguments_escape(Environment *w, Term call);
// True only if the address is clearly outside the range, as in another object.
bool environment_are_apart(Term start, Term size, Term address);

enum { CALL_NUMBER_BITS = 32, ADDRESS_BITS = 64 };
