// The part of the shell's language that the runner executes itself: words with quotes, pipes,
// redirections, `&&`, `||` and `;`.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef VEC(const char *) Words;

typedef enum RedirectKind {
  REDIRECT_READ,
  REDIRECT_WRITE,
  REDIRECT_APPEND,
  REDIRECT_DUPLICATE, // to the other one of standard output and standard error
} RedirectKind;

typedef struct Redirect {
  RedirectKind kind;
  int descriptor;
  const char *path;
} Redirect;

// What follows a command.
typedef enum Joint { JOINT_SEQUENCE, JOINT_PIPE, JOINT_AND, JOINT_OR } Joint;

typedef struct SimpleCommand {
  Words words;
  VEC(Redirect) redirects;
  Joint joint;
} SimpleCommand;

typedef VEC(SimpleCommand) SimpleCommands;

// False if the line needs a real shell: variables, globs, keywords, or a mistake to report.
bool shell_parse(Str line, Arena *arena, SimpleCommands *commands);

// NAME=VALUE
bool shell_is_assignment(const char *word);
// Whether the word holds a path such as /dev/stdout, which means something to a real process only.
bool shell_names_own_stream(const char *word);
