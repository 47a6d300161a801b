// The proof by induction never holds where the interpreter sees a difference. One seed gives both
// versions of a function with loops, calls and memory: AFTER is written as a legalizer might, and
// has one instruction changed.
#include "equiv/refine.h"
#include "mirparse/reader.h"
#include "tests/support/test.h"
#include "verifier/verifier.h"

enum { FUNCTIONS = 400, MUTANTS = 4, MOST_VALUES = 512, NEAR_VALUES = 6, DEPTH = 2, PHIS = 2 };

typedef struct Writer {
  Buf text;
  Random shape, style;
  bool is_after;
  uint32_t choices, changed; // the choice with that number, from 1, is made differently
  uint32_t values[MOST_VALUES], value_count; // the registers that dominate this point
  uint32_t next_value, next_temporary, next_block, block;
} Writer;

static uint32_t below(Writer *w, uint32_t bound) { return random_below(&w->shape, bound); }

// A choice within one instruction.
static uint32_t choose(Writer *w, uint32_t bound) {
  uint32_t choice = below(w, bound);
  return ++w->choices == w->changed ? (choice + 1 + w->changed % MAX(bound - 1, 1U)) % bound
                                    : choice;
}

#define CHOOSE(w, ...)                                                                             \
  ((const char *[]){__VA_ARGS__})[choose(w, COUNT_OF(((const char *[]){__VA_ARGS__})))]
#define LINE(w, format, ...) buf_format(&(w)->text, "    " format "\n", ##__VA_ARGS__)

static bool legalizes(Writer *w) { return random_one_in(&w->style, 2) && w->is_after; }

static uint32_t any_value(Writer *w) {
  return w->values[w->value_count - 1 - choose(w, MIN(w->value_count, NEAR_VALUES))];
}

static uint32_t new_value(Writer *w) { return w->values[w->value_count++] = w->next_value++; }

// Gives the number of a new register %tN, and starts the line that defines it.
static uint32_t temporary(Writer *w, const char *type) {
  buf_format(&w->text, "    %%t%u:_(%s) = ", ++w->next_temporary, type);
  return w->next_temporary;
}

static uint32_t resized(Writer *w, const char *opcode, const char *type, uint32_t value) {
  uint32_t result = temporary(w, type);
  buf_format(&w->text, "%s %%%u\n", opcode, value);
  return result;
}

static uint32_t address(Writer *w, const char *base, uint32_t offset) {
  uint32_t constant = temporary(w, "s64");
  buf_format(&w->text, "G_CONSTANT i64 %u\n", offset);
  uint32_t sum = temporary(w, "p0");
  buf_format(&w->text, "G_PTR_ADD %%%s, %%t%u\n", base, constant);
  return sum;
}

static const char *any_base(Writer *w) { return CHOOSE(w, "p", "q", "p", "own", "shared"); }

// ---- Instructions ----

static void write_arithmetic(Writer *w) {
  const char *opcode = CHOOSE(w, "G_ADD", "G_SUB", "G_MUL", "G_AND", "G_XOR", "nsw G_ADD",
                              "nuw G_SUB", "G_LSHR", "G_UDIV");
  uint32_t a = any_value(w), b = any_value(w);
  if (!legalizes(w) || !strcmp(opcode, "G_LSHR") || !strcmp(opcode, "G_UDIV") || *opcode == 'n') {
    LINE(w, "%%%u:_(s32) = %s %%%u, %%%u", new_value(w), opcode, a, b);
    return;
  }
  a = resized(w, "G_ANYEXT", "s64", a);
  b = resized(w, "G_ANYEXT", "s64", b);
  uint32_t wide = temporary(w, "s64");
  buf_format(&w->text, "%s %%t%u, %%t%u\n", opcode, a, b);
  LINE(w, "%%%u:_(s32) = G_TRUNC %%t%u", new_value(w), wide);
}

static void write_unary(Writer *w) {
  uint32_t a = any_value(w), kind = choose(w, 8);
  if (kind < 3) {
    const char *extension = kind == 2 ? "G_ANYEXT" : kind ? "G_SEXT" : "G_ZEXT";
    uint32_t narrow = resized(w, "G_TRUNC", "s8", a);
    LINE(w, "%%%u:_(s32) = %s %%t%u", new_value(w), extension, narrow);
  } else if (kind < 5) {
    LINE(w, "%%%u:_(s32) = %s %%%u", new_value(w), kind == 3 ? "G_FREEZE" : "COPY", a);
  } else if (kind == 5 && w->next_value % 3 == 0) {
    LINE(w, "%%%u:_(s32) = G_IMPLICIT_DEF", new_value(w));
  } else {
    LINE(w, "%%%u:_(s32) = G_CONSTANT i32 %u", new_value(w), kind - 5);
  }
}

static void write_load(Writer *w) {
  const char *base = any_base(w);
  uint32_t offset = 2 * choose(w, 3), kind = choose(w, 4), low = address(w, base, offset);
  if (legalizes(w) && kind >= 2) {
    uint32_t high = address(w, base, offset + 2), halves = temporary(w, "s16");
    buf_format(&w->text, "G_LOAD %%t%u :: (load (s16), align 1)\n", low);
    temporary(w, "s16");
    buf_format(&w->text, "G_LOAD %%t%u :: (load (s16), align 1)\n", high);
    LINE(w, "%%%u:_(s32) = G_MERGE_VALUES %%t%u, %%t%u", new_value(w), halves, halves + 1);
  } else {
    LINE(w, "%%%u:_(s32) = %s %%t%u :: (load (s%u), align 1)", new_value(w),
         kind >= 2 ? "G_LOAD"
         : kind    ? "G_SEXTLOAD"
                   : "G_ZEXTLOAD",
         low, kind >= 2 ? 32 : 8);
  }
}

static void write_store(Writer *w) {
  const char *base = any_base(w);
  uint32_t offset = 2 * choose(w, 3), value = any_value(w), kind = choose(w, 6);
  uint32_t low = address(w, base, offset);
  if (legalizes(w) && kind >= 2) {
    uint32_t high = address(w, base, offset + 2), halves = w->next_temporary += 2;
    LINE(w, "%%t%u:_(s16), %%t%u:_(s16) = G_UNMERGE_VALUES %%%u", halves - 1, halves, value);
    LINE(w, "G_STORE %%t%u, %%t%u :: (store (s16), align 1)", halves, high);
    LINE(w, "G_STORE %%t%u, %%t%u :: (store (s16), align 1)", halves - 1, low);
  } else if (kind) {
    LINE(w, "G_STORE %%%u, %%t%u :: (store (s%u), align 1)", value, low, kind >= 2 ? 32 : 8);
  }
}

static void write_copy(Writer *w) {
  const char *to = any_base(w), *from = any_base(w), *opcode = CHOOSE(w, "G_MEMCPY", "G_MEMMOVE");
  uint32_t offset = 4 * choose(w, 2);
  if (!legalizes(w) || (strcmp(opcode, "G_MEMCPY") != 0 && w->choices - 1 != w->changed)) {
    uint32_t target = address(w, to, offset);
    LINE(w, "%s %%t%u, %%%s, %%four, 0 :: (store (s8)), (load (s8))", opcode, target, from);
    return;
  }
  for (uint32_t done = 0; done < 4; done += 2) {
    uint32_t source = address(w, from, done), target = address(w, to, offset + done),
             part = temporary(w, "s16");
    buf_format(&w->text, "G_LOAD %%t%u :: (load (s16), align 1)\n", source);
    LINE(w, "G_STORE %%t%u, %%t%u :: (store (s16), align 1)", part, target);
  }
}

static void write_call(Writer *w) {
  LINE(w, "$w0 = COPY %%%u", any_value(w));
  LINE(w, "$x1 = COPY %%shared");
  LINE(w, "BL &%s, csr_aarch64_aapcs, implicit $w0, implicit $x1, implicit-def $w0",
       CHOOSE(w, "g", "h"));
  LINE(w, "%%%u:_(s32) = COPY $w0", new_value(w));
}

// ---- Control flow ----

static void start_block(Writer *w, uint32_t block) {
  buf_format(&w->text, "  bb.%u:\n", w->block = block);
}

static void write_branch(Writer *w, uint32_t a, uint32_t b, uint32_t taken, uint32_t other) {
  static const char *const predicates[] = {"ult", "uge", "eq", "ne", "slt", "sge"};
  uint32_t which = choose(w, 2 * COUNT_OF(predicates)) % COUNT_OF(predicates) * (taken > w->block);
  bool inverts = legalizes(w);
  uint32_t condition = temporary(w, "s1");
  buf_format(&w->text, "G_ICMP intpred(%s), %%%u, %%%u\n", predicates[which ^ inverts], a, b);
  LINE(w, "G_BRCOND %%t%u, %%bb.%u", condition, inverts ? other : taken);
  LINE(w, "G_BR %%bb.%u", inverts ? taken : other);
}

static void write_statements(Writer *w, unsigned depth);

static void write_choice(Writer *w, unsigned depth) {
  uint32_t arm = w->next_block++, join = w->next_block++, from = w->block, count = w->value_count;
  uint32_t a = any_value(w), b = any_value(w), plain = any_value(w);
  write_branch(w, a, b, arm, join);
  start_block(w, arm);
  write_statements(w, depth);
  uint32_t changed = any_value(w), end = w->block;
  LINE(w, "G_BR %%bb.%u", join);
  start_block(w, join);
  w->value_count = count;
  LINE(w, "%%%u:_(s32) = G_PHI %%%u, %%bb.%u, %%%u, %%bb.%u", new_value(w), plain, from, changed,
       end);
}

// The values that come round are copied to registers that are numbered in advance.
static void write_loop(Writer *w, unsigned depth) {
  uint32_t head = w->next_block++, latch = w->next_block++, exit = w->next_block++, from = w->block;
  uint32_t counter = w->next_value, round = counter + 3;
  w->next_value += 3 + PHIS;
  bool is_wide = legalizes(w);
  uint32_t starts[PHIS], phis = w->next_temporary + 1;
  w->next_temporary += 2 * PHIS;
  LINE(w, "%%%u:_(s32) = G_AND %%%u, %%1", counter + 2, any_value(w));
  for (unsigned i = 0; i < PHIS; i++)
    starts[i] = resized(w, is_wide ? "G_ANYEXT" : "COPY", is_wide ? "s64" : "s32", any_value(w));
  LINE(w, "G_BR %%bb.%u", head);
  start_block(w, head);
  LINE(w, "%%%u:_(s32) = G_PHI %%0, %%bb.%u, %%%u, %%bb.%u", counter, from, counter + 1, latch);
  for (unsigned i = 0; i < PHIS; i++)
    LINE(w, "%%t%u:_(s%u) = G_PHI %%t%u, %%bb.%u, %%%u, %%bb.%u", phis + i, is_wide ? 64 : 32,
         starts[i], from, round + i, latch);
  for (unsigned i = 0; i < PHIS; i++)
    LINE(w, "%%%u:_(s32) = %s %%t%u", new_value(w), is_wide ? "G_TRUNC" : "COPY", phis + i);
  write_statements(w, depth);
  LINE(w, "G_BR %%bb.%u", latch);
  start_block(w, latch);
  for (unsigned i = 0; i < PHIS; i++)
    LINE(w, "%%%u:_(s%u) = %s %%%u", round + i, is_wide ? 64 : 32, is_wide ? "G_ANYEXT" : "COPY",
         any_value(w));
  LINE(w, "%%%u:_(s32) = G_ADD %%%u, %%2", counter + 1, counter);
  write_branch(w, counter, counter + 2, head, exit);
  start_block(w, exit);
}

static void write_statements(Writer *w, unsigned depth) {
  static void (*const plain[])(Writer *) = {
      write_arithmetic, write_arithmetic, write_unary, write_unary, write_load,
      write_load,       write_store,      write_store, write_copy,  write_call};
  for (uint32_t count = 2 + below(w, 3); count--;) {
    uint32_t kind = below(w, COUNT_OF(plain) + (depth ? 3 : 0));
    if (kind < COUNT_OF(plain))
      plain[kind](w);
    else
      (kind == COUNT_OF(plain) ? write_loop : write_choice)(w, depth - 1);
  }
}

typedef struct Version {
  Source source;
  Module module;
  uint32_t choices;
} Version;

static const Function *write_function(Version *version, Arena *arena, uint64_t seed, bool is_after,
                                      uint32_t changed) {
  Writer w = {.shape = {seed},
              .style = {~seed},
              is_after,
              .changed = changed,
              .values = {2, 3, 4},
              3,
              .next_value = 5,
              .next_block = 1};
  buf_text(&w.text, "---\nname: f\ntracksRegLiveness: true\nstack: [{id: 0, size: 8}, {id: 1, "
                    "size: 8}]\nbody: |\n  bb.0:\n    liveins: $w0, $w1, $x2, $x3\n"
                    "    %0:_(s32) = G_CONSTANT i32 0\n    %1:_(s32) = G_CONSTANT i32 3\n    "
                    "%2:_(s32) = G_CONSTANT i32 1\n"
                    "    %3:_(s32) = COPY $w0\n    %4:_(s32) = COPY $w1\n    %p:_(p0) = COPY $x2\n "
                    "   %q:_(p0) = COPY $x3\n"
                    "    %four:_(s64) = G_CONSTANT i64 4\n    %own:_(p0) = G_FRAME_INDEX %stack.0\n"
                    "    %shared:_(p0) = G_FRAME_INDEX %stack.1\n    G_STORE %3, %own :: (store "
                    "(s32), align 1)\n");
  write_loop(&w, DEPTH - 1);
  write_statements(&w, DEPTH);
  write_call(&w);
  LINE(&w, "$w0 = COPY %%%u\n    RET_ReallyLR implicit $w0", any_value(&w));
  *version = (Version){{.name = "f.mir", .text = buf_finish(&w.text, arena)}, .choices = w.choices};
  Diags diags = {0};
  if (mir_read(&version->module, &version->source, &(ReadOptions){0}, &diags) ||
      !verify_function_has_meaning(version->module.functions.items[0], arena, &diags))
    fail_msg("%s\n%s", diags.list.items[0].message.data, version->source.text.data);
  diags_free(&diags);
  return version->module.functions.items[0];
}

TEST(no_proof_holds_where_a_run_differs) {
  Arena lasting = {0}, arena = {0};
  SolverSessions sessions = solver_sessions_new(&lasting);
  const char *more = getenv("MIRLAB_TEST_FUNCTIONS");
  uint32_t count = more ? strtoul(more, NULL, 0) : FUNCTIONS, right_proved = 0, changed_proved = 0,
           refuted = 0;
  for (uint64_t seed = 0; seed < count; seed++) {
    Version old, new;
    arena_clear(&arena);
    const Function *before = write_function(&old, &arena, seed, false, 0);
    for (uint32_t i = 0; i <= MUTANTS; i++) {
      uint32_t changed = i ? 1 + hash_pair(seed, i) % old.choices : 0;
      const Function *after = write_function(&new, &arena, seed, true, changed);
      Effort proof = {.milliseconds = 1000, .only_by_induction = true, .sessions = &sessions};
      bool is_proved = refine_function(&arena, before, after, proof).verdict == VERDICT_PROVED;
      Refinement tested = refine_function(&arena, before, after,
                                          (Effort){.tests = 40, .steps = 4000, .seed = seed});
      if (is_proved && tested.verdict == VERDICT_REFUTED)
        fail_msg("%s differs:\n%s%s", tested.counterexample.place, old.source.text.data,
                 new.source.text.data);
      *(changed ? &changed_proved : &right_proved) += is_proved;
      refuted += tested.verdict == VERDICT_REFUTED;
      module_free(&new.module);
    }
    module_free(&old.module);
  }
  assert_true(right_proved > count * 3 / 4);
  assert_true(changed_proved > count / 2);
  assert_true(refuted > count);
  solver_sessions_end(sessions);
  arena_free(&arena);
  arena_free(&lasting);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_proof_holds_where_a_run_differs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
