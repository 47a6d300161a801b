// Convergence control tokens: who may use them, how their regions nest, and the hearts of cycles.
#include "mir/cfg.h"
#include "verifier/context.h"

// The tokens whose regions are open, innermost first.
typedef struct Region {
  const struct Region *outer;
  const Instr *token;
  uint32_t depth;
} Region;

typedef enum Style { STYLE_UNKNOWN, STYLE_TOKENS, STYLE_IMPLICIT } Style;

typedef struct Convergence {
  Verifier *v;
  const Instr **token_used; // by instruction id
  Style style;
  bool follows_convergent; // in this block
  bool *has_heart;         // by block number
  uint32_t *stretch;       // likewise; see find_stretches
} Convergence;

static bool is_convergent(const Verifier *v, const Instr *instr) {
  return !(instr->flags & FLAG_NOCONVERGENT) && (bundle_properties(v, instr) & DESC_CONVERGENT);
}

static const Instr *only_def(const Verifier *v, const Operand *operand) {
  if (!operand_is_vreg(operand))
    return NULL;
  const Operand *defs = function_vreg(v->function, operand->reg)->defs;
  return defs && defs->parent == defs->previous->parent ? defs->parent : NULL;
}

// LLVM reports these against the function, and then prints `shown`, if any, and the instruction.
static bool token_fault(Verifier *v, const Instr *instr, const Instr *shown, const char *llvm,
                        const char *plain) {
  Site site = at_instr(instr);
  fault(v, v->report ? at_function() : site, llvm, "%s", site_text(v, site, plain));
  if (shown) {
    llvm_instr_detail(v, "", shown);
    plain_note(v, at_instr(shown), "the token is defined here");
  }
  llvm_instr_detail(v, "", instr);
  return false;
}

static const Instr *find_token_used(Verifier *v, const Instr *instr) {
  const Instr *token = NULL;
  each_operand (operand, instr) {
    const Instr *def = operand_is_use(operand) ? only_def(v, operand) : NULL;
    if (!def || !instr_defines_token(def))
      continue;
    if (is_convergent(v, instr) && !token) {
      token = def;
      continue;
    }
    token_fault(v, instr, def,
                token ? "An operation can use at most one convergence control token."
                      : "Convergence control tokens can only be used by convergent operations.",
                token ? "{op} uses more than one convergence token"
                      : "{op} is not convergent, so it cannot use a convergence token");
    return NULL;
  }
  return token;
}

static bool check_token_source(const Convergence *state, const Instr *instr, bool uses_token) {
  Verifier *v = state->v;
  const char *not_first = "{op} must come before every other convergent instruction of its block";
  if (instr->opcode == OP_CONVERGENCECTRL_LOOP) {
    if (!uses_token)
      return token_fault(v, instr, NULL,
                         "Loop intrinsic must have a convergencectrl token operand.",
                         "{op} needs a convergence token as its operand");
    return !state->follows_convergent ||
           token_fault(v, instr, NULL,
                       "Loop intrinsic cannot be preceded by a convergent operation in the same "
                       "basic block.",
                       not_first);
  }
  if (instr->opcode == OP_CONVERGENCECTRL_ENTRY && instr->block != v->function->first)
    return token_fault(v, instr, NULL, "Entry intrinsic can occur only in the entry block.",
                       "{op} must be in the entry block");
  if (instr->opcode == OP_CONVERGENCECTRL_ENTRY && state->follows_convergent)
    return token_fault(v, instr, NULL,
                       "Entry intrinsic cannot be preceded by a convergent operation in the same "
                       "basic block.",
                       not_first);
  return !uses_token ||
         token_fault(v, instr, NULL,
                     "Entry or anchor intrinsic cannot have a convergencectrl token operand.",
                     "{op} cannot use a convergence token");
}

static void check_token_def(Verifier *v, const Instr *instr) {
  each_operand (operand, instr) {
    if (operand_is_def(operand) && operand_is_implicit(operand)) {
      token_fault(v, instr, NULL, "Convergence control tokens are defined explicitly.",
                  "{op} cannot have an implicit def");
      return;
    }
  }
  if (!instr->operand_count || !only_def(v, &instr->operands[0]))
    token_fault(v, instr, NULL, "Convergence control tokens must have unique definitions.",
                "a convergence token must be a virtual register with one def");
}

static void check_locally(Convergence *state, const Instr *instr) {
  Verifier *v = state->v;
  const Instr *token = state->token_used[instr->id] = find_token_used(v, instr);
  if (instr_defines_token(instr)) {
    if (!check_token_source(state, instr, token))
      return;
    check_token_def(v, instr);
  }
  bool has_tokens = token || instr_defines_token(instr);
  if (!has_tokens && !is_convergent(v, instr))
    return;
  state->follows_convergent = true;
  Style style = has_tokens ? STYLE_TOKENS : STYLE_IMPLICIT;
  if (state->style != STYLE_UNKNOWN && state->style != style)
    token_fault(v, instr, NULL,
                "Cannot mix controlled and uncontrolled convergence in the same function.",
                "either every convergent instruction of a function uses a token, or none does");
  else
    state->style = style;
}

// Cuts the order wherever no edge leads back across the cut, so that each cycle lies within one
// stretch, and a search for it need go no further. Unreachable blocks are in stretch 0.
static void find_stretches(const Convergence *state, const Blocks *order) {
  Verifier *v = state->v;
  uint32_t *place = arena_array(v->arena, uint32_t, v->function->block_number_count);
  for (uint32_t i = 0; i < order->count; i++)
    place[order->items[i]->number] = i;
  for (uint32_t i = order->count, lowest = i, stretch = 0; i-- > 0;) {
    stretch += lowest > i;
    state->stretch[order->items[i]->number] = stretch;
    vec_each (edge, &order->items[i]->successors)
      lowest = MIN(lowest, place[edge->block->number]);
  }
}

// Marks the blocks of its stretch from which a path leads to `block` without passing `avoided`.
static uint32_t mark_leading_to(const Convergence *state, const Block *block,
                                const Block *avoided) {
  Verifier *v = state->v;
  uint32_t mark = verifier_new_mark(v);
  VEC(const Block *) work = {0};
  vec_push(v->arena, &work, block);
  while (work.count) {
    const Block *next = vec_pop(&work);
    vec_each (each, &next->predecessors) {
      if (*each == avoided || v->block_marks[(*each)->number] == mark ||
          state->stretch[(*each)->number] != state->stretch[block->number])
        continue;
      v->block_marks[(*each)->number] = mark;
      vec_push(v->arena, &work, *each);
    }
  }
  return mark;
}

// Of the blocks that carry `mark`, those that `block` leads to form its cycle.
static bool dominates_cycle(Verifier *v, const Block *block, uint32_t mark) {
  VEC(const Block *) work = {0};
  vec_push(v->arena, &work, block);
  while (work.count) {
    const Block *next = vec_pop(&work);
    vec_each (edge, &next->successors) {
      if (v->block_marks[edge->block->number] != mark)
        continue;
      if (!block_dominates(&v->dominators, block, edge->block))
        return false;
      v->block_marks[edge->block->number] = 0;
      vec_push(v->arena, &work, edge->block);
    }
  }
  return true;
}

// A token enters a cycle only through one CONVERGENCECTRL_LOOP, in the cycle's header.
static void check_cycle(const Convergence *state, const Instr *user, const Instr *token) {
  Verifier *v = state->v;
  const Block *block = user->block;
  if (block == token->block)
    return;
  ArenaMark start = arena_mark(v->arena);
  uint32_t mark = mark_leading_to(state, block, token->block);
  bool in_cycle = v->block_marks[block->number] == mark;
  bool is_header = in_cycle && dominates_cycle(v, block, mark);
  arena_rewind(v->arena, start);
  if (!in_cycle)
    return;
  if (user->opcode != OP_CONVERGENCECTRL_LOOP)
    token_fault(v, user, NULL,
                "Convergence token used by an instruction other than "
                "llvm.experimental.convergence.loop in a cycle that does not contain the token's "
                "definition.",
                "{op} uses a token from outside its cycle, which only CONVERGENCECTRL_LOOP may do");
  else if (!is_header)
    token_fault(v, user, NULL, "Cycle heart must dominate all blocks in the cycle.",
                "{op} must be in a block that dominates its whole cycle");
  else if (state->has_heart[block->number])
    token_fault(v, user, NULL,
                "Two static convergence token uses in a cycle that does not contain either token's "
                "definition.",
                "this is the second use in the cycle of a token from outside it");
  else
    state->has_heart[block->number] = true;
}

// Using a token closes the regions of the tokens defined since.
static const Region *check_use(const Convergence *state, const Region *open, const Instr *user) {
  const Instr *token = state->token_used[user->id];
  const Region *region = open;
  while (region && region->token != token)
    region = region->outer;
  if (!block_dominates(&state->v->dominators, token->block, user->block))
    token_fault(state->v, user, token, "Convergence control token must dominate all its uses.",
                "{op} uses a convergence token whose def does not dominate it");
  else if (!region)
    token_fault(state->v, user, token, "Convergence region is not well-nested.",
                "{op} uses a convergence token outside that token's region");
  else
    check_cycle(state, user, token);
  return region ? region : open;
}

static const Region *common_regions(const Region *a, const Region *b) {
  while (a && b && a != b) {
    if (a->depth < b->depth)
      SWAP(a, b);
    a = a->outer;
  }
  return a == b ? a : NULL;
}

static void check_regions(const Convergence *state) {
  Verifier *v = state->v;
  const Dominators *tree = verifier_dominators(v);
  const Region **at_entry = arena_array(v->arena, const Region *, v->function->block_number_count);
  bool *is_entered = arena_array(v->arena, bool, v->function->block_number_count);
  Blocks order = cfg_reverse_post_order(v->arena, v->function);
  find_stretches(state, &order);
  vec_each (block, &order) {
    const Region *open = at_entry[(*block)->number];
    each_instr (instr, *block) {
      if (state->token_used[instr->id] && !instr->bundled_with_previous)
        open = check_use(state, open, instr);
      if (instr_defines_token(instr))
        open =
            arena_copy(v->arena, &(Region){open, instr, open ? open->depth + 1 : 0}, sizeof *open);
    }
    vec_each (edge, &(*block)->successors) {
      const Region *passed = open;
      while (passed && !block_dominates(tree, passed->token->block, edge->block))
        passed = passed->outer;
      uint32_t number = edge->block->number;
      at_entry[number] = is_entered[number] ? common_regions(at_entry[number], passed) : passed;
      is_entered[number] = true;
    }
  }
}

void check_convergence(Verifier *v) {
  Convergence state = {.v = v,
                       .token_used =
                           arena_array(v->arena, const Instr *, v->function->instr_id_count),
                       .has_heart = arena_array(v->arena, bool, v->function->block_number_count),
                       .stretch = arena_array(v->arena, uint32_t, v->function->block_number_count)};
  each_block (block, v->function) {
    state.follows_convergent = false;
    each_instr (instr, block)
      check_locally(&state, instr);
  }
  if (state.style == STYLE_TOKENS)
    check_regions(&state);
}
