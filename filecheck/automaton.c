#include "filecheck/automaton.h"

#include "filecheck/limits.h"

// The sizes of LLVM's constructs in its own states, which decide whether a regex is small.
enum { WHOLE_STATES = 2, BRACKET_STATES = 2, OPTION_STATES = 4, MOST_SMALL_STATES = 64 };

enum { ACCEPTING_STATE = 0, STEPS_PER_STATE = 2 };

typedef struct State {
  const PosixNode *test; // bytes or an anchor; NULL to go both ways without a test
  uint32_t next, other;
  bool is_fresh;    // a start reaches it without passing a test
  uint32_t join;    // if these bytes end the last alternative, where the alternatives meet; else 0
  uint64_t reached; // at which move
} State;

struct Automaton {
  Arena *arena;
  VEC(State) states;
  uint32_t first;
  size_t work; // of building it
  bool small;
  uint32_t line_starts, line_ends; // how many ^ and $ the text holds
  uint64_t move;
  Offsets waiting, pending; // states at a test, and states yet to be followed to one
};

static uint32_t add_state(Automaton *automaton, const PosixNode *test, uint32_t next,
                          uint32_t other) {
  vec_push(automaton->arena, &automaton->states, (State){test, next, .other = other});
  return automaton->states.count - 1;
}

static uint32_t build(Automaton *automaton, const PosixNode *node, uint32_t next);

// States are added from the end. As in LLVM, x{2,4} is x x? x? x.
static uint32_t build_repeat(Automaton *automaton, const PosixNode *node, uint32_t next) {
  uint32_t first = next, required = node->least;
  if (node->most == POSIX_UNBOUNDED) {
    first = add_state(automaton, NULL, next, next);
    uint32_t body = build(automaton, node->child, first);
    automaton->states.items[first].other = body;
    if (required) {
      first = body;
      required--;
    }
  } else if (node->most) {
    first = build(automaton, node->child, next);
    for (uint32_t i = MAX(required, 1); i < node->most; i++)
      first = add_state(automaton, NULL, first, build(automaton, node->child, first));
    if (required)
      required--;
    else
      first = add_state(automaton, NULL, first, next);
  }
  while (required--)
    first = build(automaton, node->child, first);
  return first;
}

// The state of the bytes that end the node, if no operator of LLVM's stands after them; else 0.
// `first` is the first state that was added for the node.
static uint32_t final_bytes(const Automaton *automaton, const PosixNode *node, uint32_t first) {
  if (node->kind == POSIX_REPEAT && node->least && node->most != POSIX_UNBOUNDED)
    node = node->child;
  if (node->kind != POSIX_BYTES)
    return 0;
  return first < automaton->states.count ? first : 0;
}

// Each part leads to a state that is linked to the next part once that is built.
static uint32_t build_sequence(Automaton *automaton, const PosixNode *node, uint32_t next,
                               bool last_alternative) {
  uint32_t first = add_state(automaton, NULL, next, next), link = first, ending = 0;
  for (const PosixNode *part = node->child; part; part = part->next) {
    if (part->kind == POSIX_REPEAT && part->most == 0)
      continue;
    uint32_t following = add_state(automaton, NULL, next, next);
    uint32_t start = build(automaton, part, following);
    automaton->states.items[link] = (State){NULL, start, .other = start};
    link = following;
    ending = final_bytes(automaton, part, following + 1);
  }
  if (last_alternative && ending)
    automaton->states.items[ending].join = next;
  return first;
}

static uint32_t build_choice(Automaton *automaton, const PosixNode *node, uint32_t next) {
  uint32_t join = add_state(automaton, NULL, next, next);
  uint32_t first = build(automaton, node->child, join);
  for (const PosixNode *part = node->child->next; part; part = part->next)
    first = add_state(automaton, NULL, first, build_sequence(automaton, part, join, !part->next));
  return first;
}

// Returns the first state of the node, whose matches go on to `next`.
static uint32_t build(Automaton *automaton, const PosixNode *node, uint32_t next) {
  if (++automaton->work > LIMIT_REGEX_ELEMENTS)
    return next;
  switch (node->kind) {
  case POSIX_BYTES:
  case POSIX_ANCHOR: return add_state(automaton, node, next, next);
  case POSIX_BACKREFERENCE: return build(automaton, node->referenced_group, next);
  case POSIX_GROUP: return build(automaton, node->child, next);
  case POSIX_REPEAT: return build_repeat(automaton, node, next);
  case POSIX_SEQUENCE: return build_sequence(automaton, node, next, false);
  default: return build_choice(automaton, node, next);
  }
}

static size_t llvm_repeat_states(const PosixNode *node, size_t body) {
  size_t required = MAX(node->least, 1), optional = node->least ? 0 : OPTION_STATES;
  if (node->most != POSIX_UNBOUNDED)
    return node->most * body + (node->most - required) * OPTION_STATES + optional;
  return required * body + BRACKET_STATES + (node->counted ? optional : optional / 2);
}

static size_t llvm_states(const PosixNode *node) {
  if (node->kind == POSIX_REPEAT && node->most == 0)
    return 0;
  size_t parts = 0;
  for (const PosixNode *part = node->child; part; part = part->next)
    parts += llvm_states(part) + (node->kind == POSIX_CHOICE ? BRACKET_STATES : 0);
  switch (node->kind) {
  case POSIX_BYTES:
  case POSIX_ANCHOR: return 1;
  case POSIX_BACKREFERENCE: return llvm_states(node->referenced_group);
  case POSIX_GROUP: return parts + BRACKET_STATES;
  case POSIX_REPEAT: return llvm_repeat_states(node, parts);
  default: return parts;
  }
}

static void count_anchors(Automaton *automaton, const PosixNode *node) {
  automaton->line_starts += node->kind == POSIX_ANCHOR && node->anchor == ANCHOR_LINE_START;
  automaton->line_ends += node->kind == POSIX_ANCHOR && node->anchor == ANCHOR_LINE_END;
  for (const PosixNode *part = node->child; part; part = part->next)
    count_anchors(automaton, part);
}

static void follow_pending(RegexEngine *engine, Automaton *automaton) {
  while (automaton->pending.count) {
    uint32_t index = vec_pop(&automaton->pending);
    State *state = &automaton->states.items[index];
    if (state->reached == automaton->move)
      continue;
    state->reached = automaton->move;
    engine->steps_left -= STEPS_PER_STATE;
    if (state->test) {
      vec_push(automaton->arena, &automaton->waiting, index);
    } else {
      vec_push(automaton->arena, &automaton->pending, state->next);
      vec_push(automaton->arena, &automaton->pending, state->other);
    }
  }
}

// Each round takes the waiting states over one anchor of the given sort.
static void pass_anchors(RegexEngine *engine, Automaton *automaton, Str subject, size_t at,
                         bool of_words, uint32_t rounds) {
  uint32_t done = 0;
  for (; done < automaton->waiting.count && (!automaton->small || rounds); rounds--) {
    for (; done < automaton->waiting.count; done++) {
      const State *state = &automaton->states.items[automaton->waiting.items[done]];
      const PosixNode *test = state->test;
      if (test->kind == POSIX_ANCHOR && (test->anchor >= ANCHOR_WORD_START) == of_words &&
          anchor_holds(test->anchor, subject, at))
        vec_push(automaton->arena, &automaton->pending, state->next);
    }
    follow_pending(engine, automaton);
  }
}

static void begin(Automaton *automaton) {
  automaton->pending.count = 0;
  vec_push(automaton->arena, &automaton->pending, automaton->first);
}

// Follows the pending states as far as they go at this place. Returns whether a match ends here.
static bool settle(RegexEngine *engine, Automaton *automaton, Str subject, size_t at) {
  automaton->move++;
  automaton->waiting.count = 0;
  follow_pending(engine, automaton);
  pass_anchors(engine, automaton, subject, at, false,
               automaton->line_starts * anchor_holds(ANCHOR_LINE_START, subject, at) +
                   automaton->line_ends * anchor_holds(ANCHOR_LINE_END, subject, at));
  pass_anchors(engine, automaton, subject, at, true, 1);
  return automaton->states.items[ACCEPTING_STATE].reached == automaton->move;
}

// Returns whether that leaves LLVM's automaton with no state that a fresh start lacks.
static bool pass_byte(Automaton *automaton, char byte) {
  bool fresh = true;
  vec_each (index, &automaton->waiting) {
    const State *state = &automaton->states.items[*index];
    if (!byte_set_has(&state->test->bytes, byte))
      continue;
    vec_push(automaton->arena, &automaton->pending, state->next);
    fresh &= state->join && automaton->states.items[state->join].is_fresh;
  }
  return fresh;
}

Automaton *automaton_build(Arena *arena, const PosixNode *root) {
  Automaton *automaton = arena_new(arena, Automaton);
  automaton->arena = arena;
  add_state(automaton, NULL, ACCEPTING_STATE, ACCEPTING_STATE);
  automaton->first = build(automaton, root, ACCEPTING_STATE);
  if (automaton->work > LIMIT_REGEX_ELEMENTS)
    return NULL;
  automaton->small = WHOLE_STATES + llvm_states(root) <= MOST_SMALL_STATES;
  count_anchors(automaton, root);
  begin(automaton);
  automaton->move++;
  follow_pending(&(RegexEngine){0}, automaton);
  vec_each (state, &automaton->states)
    state->is_fresh = state->reached != 0;
  return automaton;
}

bool automaton_skip(RegexEngine *engine, Automaton *automaton, Str subject, size_t *start) {
  begin(automaton);
  for (size_t at = *start; engine->steps_left >= 0; at++) {
    if (settle(engine, automaton, subject, at))
      return true;
    if (at == subject.size)
      break;
    if (pass_byte(automaton, subject.data[at]))
      *start = at + 1;
    vec_push(automaton->arena, &automaton->pending, automaton->first);
  }
  return false;
}

void automaton_ends(RegexEngine *engine, Automaton *automaton, Str subject, size_t start,
                    Offsets *ends) {
  begin(automaton);
  for (size_t at = start; automaton->pending.count && engine->steps_left >= 0; at++) {
    if (settle(engine, automaton, subject, at))
      vec_push(engine->arena, ends, at);
    if (at < subject.size)
      pass_byte(automaton, subject.data[at]);
  }
}
