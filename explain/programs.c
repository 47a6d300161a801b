#include "explain/programs.h"

#include "explain/execution.h"
#include "mirparse/reader.h"

enum { MOST_STEPS = 100 };

typedef struct Program {
  const char *names; // prefixes of the opcodes that it shows; the first program that fits is taken
  const char *lines; // in which `@` stands for the opcode
} Program;

#define SLOT "%p:_(p0) = G_FRAME_INDEX %stack.0\n"
#define BYTE SLOT "%a:_(s8) = G_CONSTANT i8 -13\nG_STORE %a, %p :: (store (s8))\n"
#define BOTH_WAYS " :: (load store monotonic "
#define COPY_OF(tail)                                                                              \
  BYTE "%q:_(p0) = G_FRAME_INDEX %stack.1\n%n:_(s64) = G_CONSTANT i64 1\n@ " tail "\n"             \
       "%r:_(s8) = G_LOAD %q :: (load (s8))"

static const Program PROGRAMS[] = {
    {"G_LOAD G_STORE G_FRAME_INDEX", BYTE "%r:_(s8) = G_LOAD %p :: (load (s8))"},
    {"G_SEXTLOAD G_ZEXTLOAD", BYTE "%r:_(s32) = @ %p :: (load (s8))"},
    {"G_ATOMIC_CMPXCHG_WITH",
     BYTE "%b:_(s8) = G_CONSTANT i8 3\n%old:_(s8), %done:_(s1) = @ %p, %a, %b" BOTH_WAYS
          "(s8))\n%new:_(s8) = G_LOAD %p :: (load (s8))"},
    {"G_ATOMIC_CMPXCHG", BYTE "%b:_(s8) = G_CONSTANT i8 3\n%old:_(s8) = @ %p, %a, %b" BOTH_WAYS
                              "(s8))\n%new:_(s8) = G_LOAD %p :: (load (s8))"},
    {"G_ATOMICRMW_F", SLOT "%a:_(s32) = G_FCONSTANT float 2.5\nG_STORE %a, %p :: (store (s32))\n"
                           "%b:_(s32) = G_FCONSTANT float 4.0\n%old:_(s32) = @ %p, %b" BOTH_WAYS
                           "(s32))\n%new:_(s32) = G_LOAD %p :: (load (s32))"},
    {"G_ATOMICRMW_", BYTE "%b:_(s8) = G_CONSTANT i8 3\n%old:_(s8) = @ %p, %b" BOTH_WAYS
                          "(s8))\n%new:_(s8) = G_LOAD %p :: (load (s8))"},
    {"G_MEMCPY_INLINE", COPY_OF("%q, %p, %n :: (store (s8)), (load (s8))")},
    {"G_MEMCPY G_MEMMOVE", COPY_OF("%q, %p, %n, 0 :: (store (s8)), (load (s8))")},
    {"G_MEMSET_INLINE", COPY_OF("%q, %a, %n :: (store (s8))")},
    {"G_MEMSET", COPY_OF("%q, %a, %n, 0 :: (store (s8))")},
    {"G_BZERO", COPY_OF("%q, %n, 0 :: (store (s8))")},
    {"G_BRINDIRECT G_BRJT", NULL},
    {"G_PHI G_BR", "%a:_(s8) = G_CONSTANT i8 1\n%b:_(s8) = G_CONSTANT i8 2\n"
                   "%c:_(s1) = G_CONSTANT i1 false\nG_BRCOND %c, %bb.2\nG_BR %bb.1\n"
                   "bb.1:\nG_BR %bb.2\nbb.2:\n%r:_(s8) = G_PHI %a, %bb.0, %b, %bb.1"},
};

static const char *program_for(Opcode opcode) {
  for (const Program *program = PROGRAMS; program < PROGRAMS + COUNT_OF(PROGRAMS); program++)
    for (Str names = str_from(program->names); names.size;) {
      Str prefix = str_next_word(&names);
      if (str_equal(str_take(str_from(opcode_name(opcode)), prefix.size), prefix))
        return program->lines;
    }
  return NULL;
}

static Str file_of(Arena *arena, const char *lines, Opcode opcode) {
  Buf text = {0};
  buf_text(&text, "---\nname: f\nstack: [{id: 0, size: 4, alignment: 4}, {id: 1, size: 4}]\n"
                  "body: |\n  bb.0:\n  ");
  for (const char *c = lines; *c; c++)
    buf_str(&text, *c == '@'    ? str_from(opcode_name(opcode))
                   : *c == '\n' ? STR("\n  ")
                                : (Str){c, 1});
  return buf_finish(&text, arena);
}

void opcode_print_program(Buf *out, Opcode opcode) {
  const char *lines = program_for(opcode);
  if (!lines)
    return;
  Arena arena = {0};
  Source source = {.name = "example", .text = file_of(&arena, lines, opcode)};
  Module module = {0};
  Diags diags = {0};
  if (mir_read(&module, &source, &(ReadOptions){0}, &diags) == STATUS_OK) {
    Domain domain = {.arena = &arena};
    Environment environment = {
        .d = &domain, .function = module.functions.items[0], .at_program_start = true};
    Interpreter machine = interpreter_new(&domain, &environment, environment.function, MOST_STEPS);
    machine.trace = execution_print_step;
    machine.trace_context = out;
    buf_text(out, "example     an execution:\n");
    interpreter_run(&machine);
  }
  diags_free(&diags);
  module_free(&module);
  arena_free(&arena);
}
