// The interpreter. On concrete inputs it follows one path; on symbolic ones it follows all, and its
// results are formulas. docs/semantics.md states the model.
//
//   Domain d = {.arena = arena};
//   Environment env = {.d = &d, .function = function};
//   environment_set(&env, (Setting){"x0", "5"});
//   Interpreter m = interpreter_new(&d, &env, function, steps);
//   interpreter_run(&m);
//   vec_each (result, &m.results) ... interpreter_register(&m, *result) ...
//
// The function must have passed the verifier. For one opcode on given operands, meaning_apply in
// semantics/opcodes/meaning.h is enough.
#pragma once

#include "semantics/interpreter/memory.h"

typedef enum Stop {
  STOP_NONE,        // it ran to its end
  STOP_UNDEFINED,   // undefined behaviour, for certain
  STOP_STEPS,       // the step limit
  STOP_UNKNOWN,     // a branch or an address depends on bits that are not known
  STOP_UNSUPPORTED, // an instruction that can neither be executed nor passed over
} Stop;

// An observable event: a call, a trap, a volatile or atomic access, or an instruction with side
// effects that has no meaning here.
typedef struct InterpreterCall {
  const Instr *instr;
  uint64_t identity;  // equal for calls that do the same with the same arguments
  Term guard, number; // when it happens, and its place in the sequence, from 1
  VEC(Value) arguments;
  bool sees_memory;
  uint32_t memory_time, lifetime_count; // how many writes and marks came before it
  RegisterWrites reserved; // if is_wary, the writes so far to registers that any code may read
} InterpreterCall;

// A load, a store, or one end of a memory function.
typedef struct InterpreterAccess {
  Term guard, calls_before;
  Extent bytes;
  uint32_t space;
  bool may_be_tail_call;       // which says that it does not touch the stack
  const MemoryOperand *memory; // may be NULL
  const Operand *object;       // see access_base_object
  uint32_t memory_time, lifetime_count;
  Value loaded; // if it is a load
} InterpreterAccess;

typedef VEC(InterpreterAccess) InterpreterAccesses;

// A LIFETIME_START or LIFETIME_END.
typedef struct Lifetime {
  Term guard;
  uint32_t object;
  bool starts;
} Lifetime;

// A register that a return reads.
typedef struct Returned {
  Reg reg;
  Term guard;
} Returned;

typedef uint8_t FloatMode;
enum { FLUSHES_SINGLE = 1 << 0, FLUSHES_OTHERS = 1 << 1, ROUNDS_DYNAMICALLY = 1 << 2 };

// A condition under which the run has undefined behaviour.
typedef struct InterpreterHazard {
  Term condition, calls_before;
} InterpreterHazard;

// Overrides an instruction's result, to replay a nondeterministic choice.
typedef struct Pin {
  Reg reg;
  Term guard;
  Value value;
} Pin;

typedef VEC(Pin) Pins;

// One path through the function, or several that have merged.
typedef struct InterpreterPath {
  Term guard; // the condition under which it is taken
  Term call_count;
  Value *vregs;
} InterpreterPath;

typedef struct Pointer {
  Term bits;
  uint32_t space;
} Pointer;

// Takes the place of memory and of control flow, for a proof that executes one instruction at a
// time and follows those itself.
typedef struct Driver Driver;
struct Driver {
  Value (*use)(Driver *driver, const Operand *operand, Value value); // of a virtual register
  Lane (*use_again)(Driver *driver, Lane lane);    // what a second use of undef may see
  Term (*locate)(Driver *driver, Pointer pointer); // gives an equal address
  // These return false to leave it to the interpreter.
  bool (*load)(Driver *driver, Pointer pointer, Value bytes);
  bool (*store)(Driver *driver, Pointer pointer, Value *bytes);
  // As bytes_write_run.
  void (*write_run)(Driver *driver, Pointer to, Pointer from, Lane byte, Term size);
  void (*branch)(Driver *driver, const Block *from, const Block *to, Term guard);
};

typedef struct Interpreter Interpreter;
struct Interpreter {
  Domain *d;
  Environment *environment;
  const Function *function;
  uint64_t steps;         // that are left
  uint32_t unroll;        // how often to go round loops that depend on variables
  bool keeps_parts_apart; // see semantics/interpreter/packing.h
  Pins pins;              // each is used once, in order; the last for a register stays
  // Called after each instruction, with the values of its explicit defs.
  void (*trace)(void *context, const Instr *instr, const Value *defs, uint32_t count);
  void *trace_context;
  Driver *driver; // or NULL

  // What happened.
  Stop stop;
  const Instr *stopped_at;
  Term undefined;
  Term unfinished;     // the condition under which it needs more than `unroll`
  Term is_unreachable; // it ends in an empty block, which is what `unreachable` becomes
  Term ending;         // in a wary world, the identity of the return that it takes, or 0
  Term possible;       // false for inputs that cannot be, such as a pointer to its own stack
  Regs results;        // the physical registers that it wrote or returned
  Memory memory;
  VEC(InterpreterCall) calls;
  Term call_count;
  Pins choices;               // in CHOOSE_SYMBOLIC, the results that depend on a choice
  const Instr *saw_opaque;    // the first without semantics, whose result was taken as unknown
  bool forked;                // it followed more than one path
  bool has_ended;             // on some path
  const Instr *opaque_effect; // the first without semantics that was taken as a call
  bool approximate;   // one of the calls is an instruction whose meaning another could share
  bool has_frozen;    // it executed a G_FREEZE
  bool saw_invariant; // it loaded from memory that is said never to change
  InterpreterAccesses accesses;   // only if the environment has two versions
  VEC(InterpreterHazard) hazards; // only if it is symbolic
  VEC(Lifetime) lifetimes;

  // The rest is for semantics/ alone.
  InterpreterPath path;
  struct Schedule *schedule; // once it has forked
  Map pins_by_reg, shadows;
  bool *used;        // by virtual register: whether a use has taken its undef
  const Block *next; // on a single path
  bool is_fragment, big_endian;
  bool is_before; // these two are as the domain had them for the run
  ChooseMode mode;
  Flags float_flags; // that the function's attributes grant
  FloatMode float_mode;
  VEC(Returned) returned;
  Term
      falls_off; // the condition under which it ends without a return, so that any register is live
  RegisterWrites registers;
};

Interpreter interpreter_new(Domain *d, Environment *environment, const Function *function,
                            uint64_t steps);
void interpreter_run(Interpreter *m);
// Runs a straight line instead. Phis, and registers that it reads before defining, are inputs.
void interpreter_run_line(Interpreter *m, Instr *const *instrs, uint32_t count);

// For a Driver: executes an instruction; goes on from the end of a block; lists the results.
void interpreter_execute(Interpreter *m, const Instr *instr);
void interpreter_leave_block(Interpreter *m, const Block *block);
void interpreter_list_results(Interpreter *m);

// The value of any register after the run.
Value interpreter_register(Interpreter *m, Reg reg);
// By number, when each stack object is dead after so many lifetime marks. NULL if none ever is.
const Term *interpreter_dead_objects(const Interpreter *m, uint32_t mark_count);
// Takes a setting: "%5" pins a register, "choices" gives the bits that all other choices take, and
// the rest go to environment_set. Gives NULL, or what is wrong.
const char *interpreter_set(Interpreter *m, Setting setting);
// Why it stopped, as a phrase.
const char *interpreter_stop_reason(const Interpreter *m);
// "BL @puts", "volatile G_STORE".
const char *interpreter_call_name(const Interpreter *m, const InterpreterCall *call);
