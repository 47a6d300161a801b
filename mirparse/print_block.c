// Blocks, indented as they stand under `body:`.
#include "mirparse/print.h"

#include "mirparse/spellings.h"
#include "mirparse/successors.h"

typedef struct BodyPrinter {
  Buf *out;
  const Function *function;
  const PrintOptions *options;
  Arena scratch;
  bool *marks; // for guess_successors
} BodyPrinter;

// ---- Labels ----

static void start_attribute(Buf *out, bool *is_open, const char *word) {
  buf_text(out, *is_open ? ", " : " (");
  buf_text(out, word);
  *is_open = true;
}

static void print_text_attribute(Buf *out, bool *is_open, const char *word, Str text) {
  if (!text.size)
    return;
  start_attribute(out, is_open, word);
  buf_str(out, text);
}

static void print_attributes(Buf *out, const Block *block, Str ir_block) {
  bool is_open = false, is_plain = block->function->dialect & DIALECT_PLAIN_ADDRESS_TAKEN;
  print_text_attribute(out, &is_open, "", ir_block);
  if (block->has_address_taken)
    start_attribute(out, &is_open, is_plain ? "address-taken" : "machine-block-address-taken");
  print_text_attribute(out, &is_open, "ir-block-address-taken ", block->ir_address_taken);
  for (size_t i = 0; i < COUNT_OF(BLOCK_FLAGS); i++)
    if (*flag_at(block, &BLOCK_FLAGS[i]))
      start_attribute(out, &is_open, BLOCK_FLAGS[i].word);
  if (block->alignment > 1) {
    start_attribute(out, &is_open, "align ");
    buf_u64(out, block->alignment);
  }
  if (!str_is(block->section, "0"))
    print_text_attribute(out, &is_open, "bbsections ", block->section);
  print_text_attribute(out, &is_open, "bb_id ", block->id);
  if (block->call_frame_size) {
    start_attribute(out, &is_open, "call-frame-size ");
    buf_u64(out, block->call_frame_size);
  }
  if (is_open)
    buf_char(out, ')');
}

void mir_print_block_label(Buf *out, const Block *block, PrintStyle style) {
  print_number(out, "bb.", printed_block_number(block, style));
  Arena scratch = {0};
  Str name = block->name, ir_block = block->ir_block;
  if (name.size && block->function->dialect & DIALECT_QUOTED_BLOCKS) {
    print_between(out, ".", ir_quote(&scratch, name), "");
  } else if (!prints_bare(name, style)) {
    name = ir_quote(&scratch, name);
    ir_block = str_format(&scratch, "%%ir-block.%.*s", STR_ARG(name));
  } else if (name.size) {
    print_between(out, ".", name, "");
  }
  print_attributes(out, block, ir_block);
  arena_free(&scratch);
}

// ---- Successors and live-ins ----

static Successor *normalized_successors(BodyPrinter *printer, const Block *block, bool as_unknown) {
  uint32_t count = block->successors.count;
  Successor *copy = arena_copy(&printer->scratch, block->successors.items, count * sizeof *copy);
  for (uint32_t i = 0; as_unknown && i < count; i++)
    copy[i].probability = PROBABILITY_UNKNOWN;
  normalize_probabilities(copy, count);
  return copy;
}

static bool has_even_probabilities(BodyPrinter *printer, const Block *block) {
  if (block->successors.count <= 1)
    return true;
  const Successor *actual = normalized_successors(printer, block, false);
  const Successor *even = normalized_successors(printer, block, true);
  for (uint32_t i = 0; i < block->successors.count; i++)
    if (actual[i].probability != even[i].probability)
      return false;
  return true;
}

static bool has_obvious_successors(BodyPrinter *printer, const Block *block) {
  Blocks guessed = {0};
  guess_successors(block, &printer->scratch, printer->marks, &guessed);
  if (guessed.count != block->successors.count)
    return false;
  for (uint32_t i = 0; i < guessed.count; i++)
    if (guessed.items[i] != block->successors.items[i].block)
      return false;
  return true;
}

// Whether it printed a line.
static bool print_successors(BodyPrinter *printer, const Block *block) {
  Buf *out = printer->out;
  bool is_brief = printer->options->simplify && has_even_probabilities(printer, block);
  if ((is_brief || !block->successors.count) && has_obvious_successors(printer, block))
    return false;
  const Successor *successors = block->successors.items;
  vec_each (successor, &block->successors)
    if (successor->probability == PROBABILITY_UNKNOWN && successors == block->successors.items)
      successors = normalized_successors(printer, block, false);
  buf_text(out, "    successors:");
  for (uint32_t i = 0; i < block->successors.count; i++) {
    buf_text(out, i ? ", " : " ");
    print_block_reference(out, successors[i].block, printer->options->style);
    if (is_brief)
      continue;
    buf_char(out, '(');
    print_probability(out, successors[i].probability);
    buf_char(out, ')');
  }
  buf_char(out, '\n');
  return true;
}

static void print_live_ins(const BodyPrinter *printer, const Block *block) {
  Buf *out = printer->out;
  vec_each (live_in, &block->live_ins) {
    buf_text(out, live_in == block->live_ins.items ? "    liveins: " : ", ");
    mir_print_reg(out, printer->function, live_in->reg, printer->options->style);
    if (live_in->lanes != ALL_LANES) {
      buf_char(out, ':');
      print_lane_mask(out, live_in->lanes);
    }
  }
  if (block->live_ins.count)
    buf_char(out, '\n');
}

// ---- Blocks ----

static void print_instrs(const BodyPrinter *printer, const Block *block) {
  Buf *out = printer->out;
  each_instr (instr, block) {
    bool is_inside = instr->bundled_with_previous && instr->previous;
    bool continues = instr->next && instr->next->bundled_with_previous;
    buf_text(out, "    ");
    if (is_inside)
      buf_text(out, "  ");
    mir_print_instr(out, printer->function, instr, printer->options->style);
    if (is_inside != continues)
      buf_text(out, continues ? " {" : "\n    }");
    buf_char(out, '\n');
  }
}

void mir_print_body(Buf *out, const Function *function, const PrintOptions *options) {
  BodyPrinter printer = {.out = out, .function = function, .options = options};
  printer.marks = arena_array(&printer.scratch, bool, function->block_number_count);
  each_block (block, function) {
    buf_text(out, block->previous ? "  \n  " : "  ");
    mir_print_block_label(out, block, options->style);
    buf_text(out, ":\n");
    bool has_successors = print_successors(&printer, block);
    print_live_ins(&printer, block);
    if ((has_successors || block->live_ins.count) && block->first)
      buf_text(out, "  \n");
    print_instrs(&printer, block);
  }
  arena_free(&printer.scratch);
}
