// A run of BEFORE, as a graph of which value came from which, back to the inputs. It shows which
// input to change for a branch to go the other way. Private to this folder.
#pragma once

#include "semantics/interpreter/interpreter.h"

enum { EVENT_SOURCES = 3 };

// One execution of an instruction.
typedef struct Event {
  const Instr *instr;
  uint64_t value;                  // the low bits of its first result
  uint32_t sources[EVENT_SOURCES]; // the events that gave its first operands; 0 for none
  uint32_t reading;                // if it read an input: how many it had read before, plus 1
  bool depends_on_input;
} Event;

enum { EVERY_READING = 0 };

// An input is named by the instruction that first reads it, so it keeps its value if the path to it
// changes.
typedef struct Change {
  const Instr *reader;
  uint32_t reading; // as in an Event, or EVERY_READING
  uint64_t value;
  bool is_poison;
} Change;

typedef VEC(Change) Changes;

typedef struct Trail {
  Arena *arena;
  Interpreter *m;
  uint64_t seed; // of the inputs that have not been changed
  const Changes *changes;
  VEC(Event) events; // from 1
  uint32_t *latest;  // by register: the event that defined it
  Map holders;       // from an address to the event whose value is there
  Map readings, changed;
  uint32_t reading; // of the current instruction
  bool is_over;     // BEFORE has run, so what is read now is read by AFTER
} Trail;

// Makes the interpreter record the trail, and the environment take its inputs from it.
void trail_start(Trail *trail, Environment *environment);
void trail_record(void *context, const Instr *instr, const Value *defs, uint32_t count);
// A change of one input that may give that event the value. Its reader is NULL if there is none.
Change trail_wish(const Trail *t, uint32_t number, uint64_t value, Random *random);
