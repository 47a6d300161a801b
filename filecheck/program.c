#include "filecheck/program.h"

#include "base/buf.h"
#include "filecheck/limits.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define COUNT_WORK "(?C1)"
#define RECORD_MATCH "(?C2)"

enum {
  RECORD_MATCH_NUMBER = 2,
  CALLOUT_CONTINUE = 0,
  CALLOUT_TRY_ANOTHER = 1,
  WORKSPACE_INTS = 256 * 1024,
  // Weights that make a step take about as long as one of the search's own.
  STEPS_PER_CALL = 16,
  STEPS_PER_CALLOUT = 4,
  CODE_BYTES_PER_STEP = 64,
};

struct Program {
  pcre2_code *code;
  size_t size;
  int64_t callout_steps;
};

typedef struct RegexEngineState {
  pcre2_match_context *context;
  pcre2_match_data *match_data;
  int *workspace;
} RegexEngineState;

typedef struct Attempt {
  RegexEngine *engine;
  const Program *program;
  size_t position; // at the previous callout
  Offsets *ends;
  const Offsets *allowed_ends;
  Span *groups;
  uint32_t group_count;
  bool found;
} Attempt;

static void write_byte(Buf *out, unsigned byte) {
  static const char DIGITS[] = "0123456789abcdef";
  buf_str(out, (Str){(char[]){'\\', 'x', DIGITS[byte / 16], DIGITS[byte % 16]}, 4});
}

static void write_set(Buf *out, const PosixNode *node) {
  if (node->is_literal && !char_is_letter(node->literal)) {
    write_byte(out, (unsigned char)node->literal);
    return;
  }
  buf_char(out, '[');
  size_t opened = out->size;
  for (unsigned byte = 0; byte < BYTE_VALUES; byte++) {
    if (!byte_set_has(&node->bytes, byte))
      continue;
    write_byte(out, byte);
    unsigned first = byte;
    while (byte + 1 < BYTE_VALUES && byte_set_has(&node->bytes, byte + 1))
      byte++;
    if (byte > first) {
      buf_char(out, '-');
      write_byte(out, byte);
    }
  }
  buf_text(out, out->size == opened ? "^\\x00-\\xff]" : "]");
}

static void write_node(Buf *out, const PosixNode *node, bool captures);

static void write_repeat(Buf *out, const PosixNode *node, bool captures) {
  bool bounded = node->most != POSIX_UNBOUNDED;
  if (node->child->kind != POSIX_BYTES) {
    buf_text(out, "(?:");
    write_node(out, node->child, captures);
    buf_format(out, COUNT_WORK "){%u,", node->least);
    if (bounded)
      buf_u64(out, node->most);
    buf_char(out, '}');
    return;
  }
  // Never x+ or x{n,}: the DFA matcher would keep a state for each number of repetitions.
  write_set(out, node->child);
  buf_format(out, "{%u,%u}", node->least, bounded ? node->most : node->least);
  if (!bounded) {
    write_set(out, node->child);
    buf_char(out, '*');
  }
  buf_text(out, COUNT_WORK);
}

static void write_node(Buf *out, const PosixNode *node, bool captures) {
  static const char ANCHORS[][10] = {[ANCHOR_LINE_START] = "^",
                                     [ANCHOR_LINE_END] = "$",
                                     [ANCHOR_WORD_START] = "\\b(?=\\w)",
                                     [ANCHOR_WORD_END] = "\\b(?!\\w)"};
  switch (node->kind) {
  case POSIX_BYTES: write_set(out, node); break;
  case POSIX_ANCHOR: buf_text(out, ANCHORS[node->anchor]); break;
  case POSIX_BACKREFERENCE: buf_format(out, "\\g{%u}", node->referenced_group->group_number); break;
  case POSIX_REPEAT: write_repeat(out, node, captures); break;
  case POSIX_SEQUENCE:
    for (const PosixNode *part = node->child; part; part = part->next)
      write_node(out, part, captures);
    break;
  case POSIX_GROUP:
    buf_text(out, captures ? "(" : "(?:");
    write_node(out, node->child, captures);
    buf_char(out, ')');
    break;
  case POSIX_CHOICE:
    buf_text(out, "(?:");
    for (const PosixNode *part = node->child; part; part = part->next) {
      write_node(out, part, captures);
      buf_text(out, part->next ? "|" : ")" COUNT_WORK);
    }
    break;
  }
}

Program *program_compile(const PosixNode *node, bool captures) {
  enum { PARENTHESES_PER_LEVEL = 4 };
  Buf text = {0};
  write_node(&text, node, captures);
  buf_text(&text, RECORD_MATCH);
  pcre2_compile_context *context = pcre2_compile_context_create(NULL);
  pcre2_set_newline(context, PCRE2_NEWLINE_LF);
  pcre2_set_parens_nest_limit(context, PARENTHESES_PER_LEVEL * LIMIT_NESTING);
  // With a back-reference, LLVM sees no line after the last newline.
  uint32_t last_line = posix_contains(node, POSIX_BACKREFERENCE) ? 0 : PCRE2_ALT_CIRCUMFLEX;
  int error = 0;
  size_t error_offset = 0, code_size = 0;
  pcre2_code *code = pcre2_compile((PCRE2_SPTR)text.data, text.size,
                                   PCRE2_ANCHORED | PCRE2_MULTILINE | last_line |
                                       PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE,
                                   &error, &error_offset, context);
  pcre2_compile_context_free(context);
  buf_free(&text);
  if (!code)
    return NULL;
  pcre2_pattern_info(code, PCRE2_INFO_SIZE, &code_size);
  Program *program = heap_resize(NULL, sizeof *program);
  *program = (Program){code, code_size, STEPS_PER_CALLOUT + code_size / CODE_BYTES_PER_STEP};
  return program;
}

size_t program_size(const Program *program) { return program->size; }

void program_free(Program *program) {
  if (program)
    pcre2_code_free(program->code);
  free(program);
}

void engine_free(RegexEngine *engine) {
  if (!engine->state)
    return;
  pcre2_match_context_free(engine->state->context);
  pcre2_match_data_free(engine->state->match_data);
  free(engine->state->workspace);
}

static void record_groups(Attempt *attempt, const pcre2_callout_block *block) {
  attempt->found = true;
  attempt->groups[0] = (Span){block->start_match, block->current_position};
  for (size_t group = 1; group <= attempt->group_count; group++) {
    const size_t *offsets = block->offset_vector + 2 * group;
    bool is_set = group < block->capture_top && offsets[0] != PCRE2_UNSET;
    attempt->groups[group] = is_set ? (Span){offsets[0], offsets[1]} : (Span){0, 0};
  }
}

static int compare_offsets(const void *first, const void *second) {
  uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
  return COMPARE(a, b);
}

static int consider_match(Attempt *attempt, const pcre2_callout_block *block) {
  const Offsets *allowed = attempt->allowed_ends;
  uint32_t end = block->current_position;
  if ((!attempt->found || end > attempt->groups[0].end) &&
      bsearch(&end, allowed->items, allowed->count, sizeof end, compare_offsets))
    record_groups(attempt, block);
  return end == vec_last(allowed) ? PCRE2_ERROR_NOMATCH : CALLOUT_TRY_ANOTHER;
}

static int on_callout(pcre2_callout_block *block, void *data) {
  Attempt *attempt = data;
  size_t position = block->current_position;
  size_t scanned = position > attempt->position ? position - attempt->position : 0;
  attempt->position = position;
  attempt->engine->steps_left -= attempt->program->callout_steps + (int64_t)scanned;
  if (attempt->engine->steps_left < 0)
    return PCRE2_ERROR_CALLOUT;
  if (block->callout_number != RECORD_MATCH_NUMBER)
    return CALLOUT_CONTINUE;
  if (!attempt->ends)
    return consider_match(attempt, block);
  vec_push(attempt->engine->arena, attempt->ends, position);
  return CALLOUT_TRY_ANOTHER;
}

static RegexEngineState *begin_attempt(Attempt *attempt) {
  RegexEngine *engine = attempt->engine;
  if (!engine->state) {
    engine->state = arena_new(engine->arena, RegexEngineState);
    *engine->state =
        (RegexEngineState){pcre2_match_context_create(NULL), pcre2_match_data_create(1, NULL),
                           heap_resize(NULL, WORKSPACE_INTS * sizeof(int))};
    pcre2_set_heap_limit(engine->state->context, LIMIT_REGEX_BACKTRACK_KIB);
    pcre2_set_match_limit(engine->state->context, UINT32_MAX);
  }
  pcre2_set_callout(engine->state->context, on_callout, attempt);
  engine->steps_left -= STEPS_PER_CALL + attempt->program->callout_steps;
  return engine->state;
}

// Every match is refused by the callout, so any other result means that a limit was exceeded.
static void end_attempt(RegexEngine *engine, int result) {
  if (result != PCRE2_ERROR_NOMATCH)
    engine->steps_left = -1;
}

void program_ends(RegexEngine *engine, const Program *program, Str subject, size_t start,
                  Offsets *ends) {
  Attempt attempt = {engine, program, .position = start, .ends = ends};
  RegexEngineState *state = begin_attempt(&attempt);
  end_attempt(engine,
              pcre2_dfa_match(program->code, (PCRE2_SPTR)subject.data, subject.size, start, 0,
                              state->match_data, state->context, state->workspace, WORKSPACE_INTS));
}

bool program_longest(RegexEngine *engine, const Program *program, Str subject, size_t start,
                     const Offsets *ends, Span *groups, uint32_t group_count) {
  Attempt attempt = {
      engine, program, start, .allowed_ends = ends, .groups = groups, .group_count = group_count};
  RegexEngineState *state = begin_attempt(&attempt);
  end_attempt(engine, pcre2_match(program->code, (PCRE2_SPTR)subject.data, subject.size, start, 0,
                                  state->match_data, state->context));
  return attempt.found;
}
