// All that a function may find outside itself: registers, memory, the addresses of objects, and what
// calls give back. Each input is settled when it is first asked for, so two runs in one World see
// the same. `World w = {.d = d, .function = function}` gives zeros.
#pragma once

#include "base/random.h"
#include "mir/function.h"
#include "semantics/solver.h"

// One input, as `mirlab run` takes it: "x0" and "0x5", "[0x1000]" and "11,22".
typedef struct Setting {
  const char *name, *value;
} Setting;

typedef VEC(Setting) Settings;

typedef enum WorldKind {
  WORLD_GIVEN,    // what world_set gave, or else zero
  WORLD_SAMPLED,  // boundary and random values
  WORLD_SYMBOLIC, // variables
  WORLD_SOLVED,   // what `model` says of the variables of `symbolic`
} WorldKind;

// Where objects lie. Calls can neither read nor write the first.
typedef enum Region { REGION_PRIVATE, REGION_STACK, REGION_GLOBAL, REGION_COUNT } Region;

typedef VEC(Int) Ints;

typedef struct Sampler {
  Random random;
  uint32_t number; // of the test: the first ones take the plainest values
  Ints constants;  // of the code, near which its boundaries lie
} Sampler;

// A physical register's value, or a call's clobbering of all that `preserved` lacks.
typedef struct RegisterWrite {
  Term guard; // the condition under which it happened
  Reg reg;
  bool is_result; // an ordinary instruction wrote it
  Value value;
  const uint32_t *preserved;
  Term call; // its number, if `preserved` is set
} RegisterWrite;

typedef VEC(RegisterWrite) RegisterWrites;

typedef struct World World;
struct World {
  Domain *d;
  const Function *function; // names registers and describes objects
  const Function *other;    // a second version, which may align an object more; or NULL
  WorldKind kind;
  Sampler sampler;
  World *symbolic;
  Model *model;
  bool poison_inputs;     // a register may be poison
  bool calls_keep_memory; // no call writes to it
  bool at_program_start;  // so variables, not only constants, hold their initializers
  bool records;           // keep what world_settings needs

  const char *error; // the first setting that could not be read
  Regs defaulted;    // in WORLD_GIVEN, the registers that were read but not given

  // The rest is for semantics/ alone.
  RegisterWrites registers;
  Map values, given, bytes, objects;
  Settings named;
  VEC(struct InputByte) bytes_read;
  VEC(struct Image) images;
  uint64_t region_used[REGION_COUNT];
};

// Sets one input. Gives NULL, or what is wrong with the setting.
const char *world_set(World *w, Setting setting);
// The inputs that were asked for, in the form that world_set takes. Needs `records`.
Settings world_settings(World *w);

// ---- For the interpreter ----

Value world_register(World *w, Reg reg, Type wanted);
// What call `number`, counted from 1, leaves in a physical register, or gives as its def number
// reg_virtual_index(reg). With REG_NONE, whether it throws.
Value world_call_result(World *w, Term number, Reg reg, Type type);
// The byte at a 64-bit address after call `number`, or on entry if that is 0.
Lane world_byte(World *w, Term number, Term address);
// The address of a stack object, global, symbol, constant pool entry or jump table.
Term world_address(World *w, const Operand *operand, uint32_t width);
// Whether a 64-bit address lies in the region.
Term world_is_in(Domain *d, Term address, Region region);

enum { CALL_NUMBER_BITS = 32, ADDRESS_BITS = 64 };
