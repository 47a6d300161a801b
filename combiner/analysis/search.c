#include "combiner/analysis/search.h"

#include "mir/module.h"

enum { DEPTH_LIMIT = 6, UNOPTIMIZED_DEPTH_LIMIT = 2, STEP_LIMIT = 8192 };

BitSearch search_begin(Worklist *worklist) {
  return (BitSearch){worklist, worklist->function, &worklist->scratch,
                     worklist->options.unoptimized ? UNOPTIMIZED_DEPTH_LIMIT : DEPTH_LIMIT,
                     STEP_LIMIT};
}

static bool shuffled_lanes(Arena *arena, const Instr *shuffle, uint32_t index, Int lanes,
                           Int *source) {
  uint32_t count = type_lane_count(instr_type(shuffle, 1));
  uint64_t *words = arena_array(arena, uint64_t, int_limb_count(count));
  const Operand *mask = &shuffle->operands[3];
  for (uint32_t i = 0; i < mask->mask.count; i++) {
    int32_t from = mask->mask.lanes[i];
    if (!int_bit(lanes, i))
      continue;
    if (from < 0)
      return false;
    uint32_t lane = (uint32_t)from % count;
    if ((uint32_t)from / count == index - 1)
      words[lane / INT_WORD_BITS] |= UINT64_C(1) << lane % INT_WORD_BITS;
  }
  *source = int_from_limbs(arena, count, words, int_limb_count(count));
  return true;
}

bool probe_source(BitSearch *search, const Instr *def, uint32_t index, Probe probe, Probe *source) {
  source->depth = probe.depth + 1;
  if (def->opcode == G_SHUFFLE_VECTOR)
    return shuffled_lanes(search->arena, def, index, probe.lanes, &source->lanes);
  uint32_t count = type_lane_count(instr_type(def, index));
  source->lanes = count == 1 ? int_small(1, int_bit(probe.lanes, index - 1))
                             : int_extract(search->arena, probe.lanes, (index - 1) * count, count);
  return true;
}

// Takes `i8 -3` and the comma after it.
static bool take_bound(Arena *arena, Str *text, uint32_t width, Int *bound) {
  Str type = ir_next(text);
  uint64_t bits;
  if (!str_consume(&type, "i") || !str_to_u64(type, &bits) || bits != width)
    return false;
  Str number = str_trim(str_cut(text, ','));
  if (str_is(number, "true") || str_is(number, "false"))
    number = str_is(number, "true") ? STR("1") : STR("0");
  return int_parse(arena, number.data, number.size, 10, width, bound, NULL);
}

// Of the values from `first` up to `last`, wrapping if need be.
static LoadRange interval(Arena *arena, Int first, Int last) {
  uint32_t width = first.width;
  LoadRange range = {bits_unknown(arena, width), 1};
  if (int_ule(first, last)) {
    Int common = int_high_bits(arena, width, int_leading_zeros(int_xor(arena, first, last)));
    range.bits = bits_either(arena, bits_constant(arena, first), (KnownBits){common, common});
  }
  if (int_sle(first, last))
    range.sign_bits = MIN(int_sign_bits(first), int_sign_bits(last));
  return range;
}

LoadRange load_range(BitSearch *search, const Instr *load) {
  Arena *arena = search->arena;
  const MemoryOperand *memory = load->memory[0];
  uint32_t width = memory->type.bits;
  LoadRange all = {bits_unknown(arena, width), 1}, range = all;
  if (!memory->metadata || !memory->metadata->range.size)
    return all;
  Str text = function_metadata(search->worklist->function, memory->metadata->range);
  str_cut(&text, '{');
  text = str_cut(&text, '}');
  for (bool is_first = true; text.size; is_first = false) {
    Int low, end;
    if (!take_bound(arena, &text, width, &low) || !take_bound(arena, &text, width, &end))
      return all;
    LoadRange part = interval(arena, low, int_sub(arena, end, int_from_u64(arena, width, 1)));
    range.bits = is_first ? part.bits : bits_either(arena, range.bits, part.bits);
    range.sign_bits = is_first ? part.sign_bits : MIN(range.sign_bits, part.sign_bits);
  }
  return range;
}
