// Random instances of the rules' own patterns.
#include "fuzz/generate/guards.h"

enum { TYPING_ATTEMPTS = 8, SEARCH_CANDIDATES = 2 * (DRAFT_WIDTHS + 3) };

typedef struct RandomPicker {
  Picker picker;
  Draft *draft;
  bool is_float; // the root reads floats
} RandomPicker;

static Draft *draft_of(Picker *picker) { return ((RandomPicker *)picker)->draft; }

static Reg input(Picker *picker, Type type) {
  return grow_value(draft_of(picker), type, ((RandomPicker *)picker)->is_float, 1);
}

static Term constant(Picker *picker, uint32_t width, FloatFormat format) {
  Draft *draft = draft_of(picker);
  return term_from_int(format ? pick_float(draft, format) : pick_integer(draft, width));
}

static Term number(Picker *picker, Range range) {
  int64_t value = pick_between(draft_of(picker), range.least, range.most);
  return datum_number(value - value % range.step).term;
}

static Term flags(Picker *picker, Flags allowed) {
  return flags_term(pick_flags(draft_of(picker), allowed));
}

static bool exchanges(Picker *picker, Opcode opcode) {
  (void)opcode;
  return draft_one_in(draft_of(picker), 2);
}

static bool loosens(Picker *picker) { return draft_one_in(draft_of(picker), 4); }

// Line by line from the root, with no regard for the guards: another combiner may lack them.
static bool guess_typing(Draft *draft, const Pattern *pattern, Type *typing) {
  memcpy(typing, pattern->given, pattern->class_count * sizeof *typing);
  for (uint32_t line = pattern->form->lines.count; line-- > 0;) {
    const uint8_t *classes = pattern->line_classes[line];
    Type types[OPCODE_MAX_TYPES];
    pattern_line_types(pattern, typing, line, types);
    if (pattern->opcodes[line] == OP_COPY && !type_is_valid(types[0]))
      types[0] = pick_type(draft);
    if (!pick_types(draft, pattern->opcodes[line], types))
      return false;
    for (uint32_t i = 0; i < OPCODE_MAX_TYPES; i++)
      if (classes[i] != NO_VARIABLE && !type_is_valid(typing[classes[i]]))
        typing[classes[i]] = types[i];
  }
  return true;
}

typedef struct Found {
  Type *typing;
  uint32_t count;
  bool is_found;
} Found;

static bool take_typing(void *context, const Type *typing, uint64_t answers) {
  (void)answers;
  Found *found = context;
  memcpy(found->typing, typing, found->count * sizeof *typing);
  found->is_found = true;
  return false;
}

// Slower, but it meets the guards on types.
static bool search_typing(Draft *draft, const Pattern *pattern, Type *typing) {
  Type candidates[SEARCH_CANDIDATES] = {type_scalar(1),
                                        type_scalar(draft->vocabulary->lane_index_bits),
                                        function_pointer_type(draft->function, 0)};
  const uint32_t scalars = SEARCH_CANDIDATES / 2;
  for (uint32_t i = 0; i < DRAFT_WIDTHS; i++)
    candidates[scalars - 1 - i] = type_scalar(draft->widths[i]);
  candidates[scalars - 2] = type_scalar(2 * draft->widths[0]);
  for (uint32_t i = 0; i < scalars; i++)
    candidates[scalars + i] = type_vector(draft->lanes, candidates[i]);
  candidates[scalars + 1] = type_vector(2 * draft->lanes, candidates[scalars - 1]);
  Found found = {typing, pattern->class_count, false};
  pattern_search(pattern, &(TypeSearch){candidates, SEARCH_CANDIDATES, draft->random, take_typing,
                                        .context = &found});
  return found.is_found;
}

static bool choose_typing(Draft *draft, const Pattern *pattern, Type *typing,
                          Evaluation *evaluation) {
  if (draft_one_in(draft, 16) && search_typing(draft, pattern, typing))
    return true;
  for (uint32_t attempt = 0; attempt < TYPING_ATTEMPTS; attempt++)
    if (guess_typing(draft, pattern, typing) && pattern_bind(pattern, typing, evaluation))
      return true;
  return false;
}

bool draft_instance(Draft *draft, const Form *form) {
  Pattern pattern;
  Bindings bindings;
  Type typing[RULE_MAX_VARIABLES];
  Domain domain = {.arena = draft->scratch};
  Evaluation evaluation = {.domain = &domain, .bindings = &bindings};
  if (!pattern_init(&pattern, form, draft_below(draft, form_expansion_count(form)),
                    draft->function->target))
    return false;
  pattern.lane_index_bits = draft->vocabulary->lane_index_bits;
  for (uint32_t i = 0; i < pattern.class_count; i++) // LLVM 22 reads s32, but not i32
    pattern.given[i] = type_erased(pattern.given[i]);
  if (!choose_typing(draft, &pattern, typing, &evaluation))
    return false;
  const OpcodeInfo *root = opcode_info(pattern.opcodes[form->lines.count - 1]);
  RandomPicker picker = {{input, constant, number, flags, exchanges, loosens, NULL},
                         draft,
                         root->type_count &&
                             root->types[root->type_count - 1].elements == ELEMENT_FLOAT};
  Instance instance;
  Instr *before = draft->block->last;
  if (instance_build(&instance, &pattern, typing, draft->block, &picker.picker, &evaluation)) {
    if (!draft_one_in(draft, 3))
      meet_guards(draft, &instance, &evaluation);
    return true;
  }
  while (draft->block->last != before)
    instr_erase(draft->block->last);
  return false;
}
