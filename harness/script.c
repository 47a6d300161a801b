#include "harness/script.h"

enum { MOST_RETRIES = 100 };

typedef enum Keyword {
  KEYWORD_RUN,
  KEYWORD_REDEFINE, // before DEFINE, which it ends with
  KEYWORD_DEFINE,
  KEYWORD_REQUIRES,
  KEYWORD_UNSUPPORTED,
  KEYWORD_XFAIL,
  KEYWORD_ALLOW_RETRIES,
  KEYWORD_COUNT,
} Keyword;

static const char *const KEYWORDS[KEYWORD_COUNT] = {
    "RUN:", "REDEFINE:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "ALLOW_RETRIES:"};

typedef struct Directive {
  Keyword keyword;
  Location location;
  uint32_t line;
  Str text;
} Directive;

typedef struct Reader {
  const Source *source;
  Str rest;
  Position position;
  Substitutions substitutions;
  Arena *arena;
  Script *script;
  Diags *diags;
} Reader;

// Every keyword ends with a colon, and colons are quicker to look for than seven words.
static const char *find_keyword(Str text, Keyword *keyword) {
  for (Str rest = text; rest.size;) {
    const char *colon = memchr(rest.data, ':', rest.size);
    if (!colon)
      break;
    rest = str_between(colon + 1, str_end(text));
    if (colon == text.data || !strchr("NESDL", colon[-1]))
      continue;
    for (*keyword = 0; *keyword < KEYWORD_COUNT; ++*keyword)
      if (str_ends_with(str_between(text.data, colon + 1), KEYWORDS[*keyword]))
        return colon + 1 - strlen(KEYWORDS[*keyword]);
  }
  return NULL;
}

static bool next_line(Reader *reader, Directive *directive) {
  const char *start = find_keyword(reader->rest, &directive->keyword);
  if (!start)
    return false;
  reader->rest = str_between(start + strlen(KEYWORDS[directive->keyword]), str_end(reader->rest));
  directive->location = location_of(reader->source, start);
  directive->text = str_trim(str_cut(&reader->rest, '\n'));
  source_seek(reader->source, &reader->position, directive->location.offset);
  directive->line = (uint32_t)reader->position.line;
  return true;
}

static bool join_continuations(Reader *reader, Directive *directive) {
  Buf joined = {0};
  bool complete = true;
  for (Directive part = *directive; complete;) {
    substitute_line_number(part.text, part.line, &joined);
    if (!str_ends_with(part.text, "\\"))
      break;
    joined.size = str_trim_right((Str){joined.data, joined.size - 1}).size;
    buf_char(&joined, ' ');
    complete = next_line(reader, &part) && part.keyword == directive->keyword;
  }
  directive->text = buf_finish(&joined, reader->arena);
  return complete ||
         diag_error(reader->diags, directive->location, "no %s line continues this one after '\\'",
                    KEYWORDS[directive->keyword]);
}

static bool read_run(Reader *reader, Directive *directive) {
  const char *fault = substitute(&reader->substitutions, reader->arena, &directive->text);
  if (fault)
    return diag_error(reader->diags, directive->location, "%s", fault);
  vec_push(reader->arena, &reader->script->runs, (RunLine){directive->text, directive->line});
  return true;
}

static bool read_definition(Reader *reader, const Directive *directive) {
  Str value = directive->text;
  Str name = str_trim(str_cut(&value, '='));
  if (!str_contains(directive->text, "=") || !str_starts_with(name, "%{") ||
      !str_ends_with(name, "}"))
    return diag_error(reader->diags, directive->location, "expected %%{name} = value");
  Definition definition = {name, str_trim(value)}, *earlier = NULL;
  vec_each (other, &reader->substitutions.definitions) {
    if (str_equal(other->name, name))
      earlier = other;
  }
  if ((earlier != NULL) != (directive->keyword == KEYWORD_REDEFINE))
    return diag_error(reader->diags, directive->location, "%.*s is %s", STR_ARG(name),
                      earlier ? "already defined; use REDEFINE:" : "not defined; use DEFINE:");
  if (earlier)
    *earlier = definition;
  else
    vec_push(reader->arena, &reader->substitutions.definitions, definition);
  return true;
}

static bool read_conditions(Reader *reader, const Directive *directive) {
  Keyword keyword = directive->keyword;
  for (Str rest = directive->text; rest.size;) {
    Str condition = str_trim(str_cut(&rest, ','));
    if (!condition.size)
      continue;
    bool holds = keyword == KEYWORD_XFAIL && str_is(condition, "*");
    if (!holds && !condition_evaluate(condition, reader->substitutions.features, &holds))
      return diag_error(reader->diags, directive->location, "malformed condition '%.*s'",
                        STR_ARG(condition));
    if (keyword == KEYWORD_XFAIL)
      reader->script->expects_failure |= holds;
    else if (holds == (keyword == KEYWORD_UNSUPPORTED))
      reader->script->skip_reason =
          str_format(reader->arena, "%s %.*s", KEYWORDS[keyword], STR_ARG(condition));
  }
  return true;
}

static bool read_retries(Reader *reader, const Directive *directive) {
  uint64_t count;
  if (!str_to_u64(directive->text, &count) || count > MOST_RETRIES)
    return diag_error(reader->diags, directive->location, "expected a number up to %d",
                      MOST_RETRIES);
  reader->script->retries = (uint32_t)count;
  return true;
}

static bool read_directive(Reader *reader, Directive *directive) {
  switch (directive->keyword) {
  case KEYWORD_RUN: return read_run(reader, directive);
  case KEYWORD_DEFINE:
  case KEYWORD_REDEFINE: return read_definition(reader, directive);
  case KEYWORD_ALLOW_RETRIES: return read_retries(reader, directive);
  default: return read_conditions(reader, directive);
  }
}

static Str before_end_marker(Str text) {
  const Str marker = STR("END.");
  Str rest = text;
  for (const char *found; (found = str_find(rest, marker));) {
    rest = str_between(found + marker.size, str_end(text));
    if (!str_trim(str_cut(&rest, '\n')).size)
      return str_between(text.data, found);
  }
  return text;
}

bool script_read(const Source *source, Substitutions substitutions, Arena *arena, Script *script,
                 Diags *diags) {
  *script = (Script){0};
  Reader reader = {source, before_end_marker(source->text), {0}, substitutions, arena, script,
                   diags};
  for (Directive directive; next_line(&reader, &directive);)
    if (!join_continuations(&reader, &directive) || !read_directive(&reader, &directive))
      return false;
  return script->runs.count ||
         diag_error(diags, (Location){source, NO_OFFSET}, "the test has no RUN: line");
}
