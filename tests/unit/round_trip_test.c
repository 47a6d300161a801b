// Seeded properties of the reader and the printer together.
#include "base/random.h"
#include "mirparse/printer.h"
#include "mirparse/reader.h"
#include "tests/support/print_module.h"
#include "tests/support/test.h"

enum { ROUNDS = 300, MUTATIONS_OF_EACH = 20, BLOCKS = 4, MOST_INSTRS = 5, MOST_OPERANDS = 5 };

static const char HEADER[] = "--- |\n"
                             "  @g = global i32 0\n"
                             "  define void @f(ptr %p) {\n"
                             "    ret void\n"
                             "  }\n"
                             "  !0 = !{i32 0, i32 9}\n"
                             "...\n"
                             "---\n"
                             "name: f\n"
                             "fixedStack: [ { id: 0, size: 4 } ]\n"
                             "stack: [ { id: 0, size: 4 }, { id: 1, size: 8 } ]\n"
                             "constants: [ { id: 0, value: 'i32 1' } ]\n"
                             "jumpTable: { kind: inline, entries: [ { id: 0, blocks: [] } ] }\n"
                             "body: |\n";

// Choices stand between bars, in canonical spelling. Each `#` becomes a random number.
static const char LABELS[] = "| (align 16)| (landing-pad)| (machine-block-address-taken, align 4)|"
                             " (call-frame-size #)";
static const char TYPES[] = "s1|s#|p0|p#|<2 x s#>|<vscale x 4 x p0>|i#|f32|<8 x bf16>";
static const char FLAGS[] = "||frame-setup |nnan ninf |nuw nsw |exact ";
static const char OPERANDS[] =
    "$w0|$noreg|killed $x1|undef renamable $q2|#|-#|i64 -#|i128 #|i1 true|double 1.500000e+00|"
    "half 0xH7C00|@g|@g + #|target-flags(aarch64-page, aarch64-got) @g - #|&sym|&\"a b\\22\"|"
    "%stack.1|%fixed-stack.0|%const.0 + #|%jump-table.0|intpred(sle)|floatpred(une)|!0|"
    "shufflemask(#, undef)|intrinsic(@llvm.trap)|csr_aarch64_aapcs|CustomRegMask($lr,$x0)|"
    "<mcsymbol .L#>|!DIExpression(DW_OP_plus_uconst, #)|dbg-instr-ref(#, #)|offset $w30, -#";
static const char ENDINGS[] =
    "|||, implicit-def dead $nzcv|, debug-instr-number #|, cfi-type #, debug-instr-number #|"
    " :: (load (s8) from %ir.p + #, !range !0)| :: (volatile store seq_cst (s64), addrspace #)|"
    " :: (load unknown-size from @g, align 2), (store (<2 x s8>) into %stack.0, align 1)";

static void write_choice(Buf *out, Random *random, const char *choices) {
  Str rest = str_from(choices), chosen = {0};
  for (uint32_t seen = 1; rest.size; seen++) {
    Str choice = str_cut(&rest, '|');
    if (random_one_in(random, seen))
      chosen = choice;
  }
  for (size_t i = 0; i < chosen.size; i++)
    if (chosen.data[i] == '#')
      buf_u64(out, 1 + random_below(random, UINT16_MAX));
    else
      buf_char(out, chosen.data[i]);
}

// STACKMAP takes any operands.
static void write_instr(Buf *out, Random *random, uint32_t reg) {
  buf_format(out, random_one_in(random, 2) ? "    %%%u:_(" : "    %%v%u:gpr(", reg);
  write_choice(out, random, TYPES);
  buf_text(out, ") = ");
  write_choice(out, random, FLAGS);
  buf_text(out, "STACKMAP 0");
  for (uint32_t left = random_below(random, MOST_OPERANDS); left; left--) {
    buf_text(out, ", ");
    write_choice(out, random, OPERANDS);
  }
  write_choice(out, random, ENDINGS);
  buf_char(out, '\n');
}

static void write_file(Buf *out, Random *random) {
  buf_text(out, HEADER);
  for (uint32_t block = 0, reg = 0; block < BLOCKS; block++) {
    buf_format(out, "%s  bb.%u", block ? "  \n" : "", block);
    write_choice(out, random, LABELS);
    buf_format(out, ":\n    successors: %%bb.%u(0x80000000)\n  \n", random_below(random, BLOCKS));
    for (uint32_t left = 1 + random_below(random, MOST_INSTRS); left; left--)
      write_instr(out, random, reg += 1 + random_below(random, UINT8_MAX));
  }
  buf_text(out, "...\n");
}

// False if the text is refused, which must be with a message.
static bool reprint(Str text, const PrintOptions *options, Buf *out) {
  Source source;
  Module module = {0};
  Diags diags = {0};
  source_from_text(&source, "test.mir", text);
  bool is_read = mir_read(&module, &source, &(ReadOptions){0}, &diags) == STATUS_OK;
  assert_int_equal(diags.error_count, !is_read);
  out->size = 0;
  if (is_read)
    print_module(out, &module, options);
  else
    diags_render(&diags, out);
  diags_free(&diags);
  module_free(&module);
  source_free(&source);
  return is_read;
}

static const char *body_of(Buf *file) {
  const char *body = strstr(buf_view(file).data, "  bb.0");
  return body ? body : file->data;
}

TEST(canonical_bodies_print_as_they_were_read) {
  Random random = {1};
  Buf file = {0}, printed = {0}, brief = {0};
  for (int round = 0; round < ROUNDS; round++) {
    file.size = 0;
    write_file(&file, &random);
    reprint(buf_view(&file), &(PrintOptions){0}, &printed);
    assert_string_equal(body_of(&printed), body_of(&file));
    assert_true(reprint(buf_view(&file), &(PrintOptions){.simplify = true}, &brief));
    reprint(buf_view(&brief), &(PrintOptions){0}, &printed);
    assert_string_equal(body_of(&printed), body_of(&file));
  }
  buf_free(&file);
  buf_free(&printed);
  buf_free(&brief);
}

// Replaces a short stretch of the text with one from elsewhere in it.
static void write_damaged(Buf *out, Random *random, Str text) {
  enum { LONGEST_STRETCH = 6 };
  size_t place = random_below(random, (uint32_t)text.size);
  Str patch = str_drop(text, random_below(random, (uint32_t)text.size));
  out->size = 0;
  buf_str(out, str_take(text, place));
  buf_str(out, str_take(patch, random_below(random, LONGEST_STRETCH)));
  buf_str(out, str_drop(text, place + random_below(random, LONGEST_STRETCH)));
}

TEST(a_damaged_file_is_refused_or_prints_stably) {
  Random random = {2};
  Buf file = {0}, damaged = {0}, once = {0}, twice = {0};
  int accepted = 0;
  for (int round = 0; round < ROUNDS * MUTATIONS_OF_EACH; round++) {
    if (round % MUTATIONS_OF_EACH == 0) {
      file.size = 0;
      write_file(&file, &random);
    }
    write_damaged(&damaged, &random, buf_view(&file));
    if (!reprint(buf_view(&damaged), &(PrintOptions){0}, &once))
      continue;
    accepted++;
    reprint(buf_view(&once), &(PrintOptions){0}, &twice);
    assert_string_equal(buf_view(&twice).data, buf_view(&once).data);
  }
  assert_in_range(accepted, ROUNDS, ROUNDS * MUTATIONS_OF_EACH / 2);
  buf_free(&file);
  buf_free(&damaged);
  buf_free(&once);
  buf_free(&twice);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(canonical_bodies_print_as_they_were_read),
      cmocka_unit_test(a_damaged_file_is_refused_or_prints_stably),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
