#include "llc/fault.h"

#include <signal.h>

enum { SHELL_SIGNAL_BASE = 128, FRAMES_IN_SIGNATURE = 2, LONGEST_DETAIL = 1 << 16 };

const char *fault_kind_name(FaultKind kind) {
  static const char NAMES[][16] = {"crash", "hang", "invalid-output", "wrong-code", "error"};
  return NAMES[kind];
}

Fault fault_copy(const Fault *fault, Arena *arena) {
  return (Fault){fault->kind, str_copy(arena, fault->function), str_copy(arena, fault->signature),
                 str_copy(arena, fault->detail)};
}

// What follows the marker on the first line that has it; its data is NULL if there is none.
static Str after(Str text, const char *marker) {
  Str rest = str_after(text, marker);
  return str_cut(&rest, '\n');
}

Str without_numbers(Arena *arena, Str message) {
  Buf out = {0};
  for (size_t i = 0; i < message.size;) {
    if (!char_is_digit(message.data[i]) || (i && char_is_word(message.data[i - 1]))) {
      buf_char(&out, message.data[i++]);
      continue;
    }
    while (i < message.size && char_is_word(message.data[i]))
      i++;
    buf_char(&out, 'N');
  }
  return buf_finish(&out, arena);
}

// "5  libLLVM.so 0x00007f01 llvm::f(int) + 12" and " #5 0x00007f01 llvm::f(int) file:1" give
// llvm::f.
static Str frame_function(Str line) {
  line = str_trim(line);
  str_consume(&line, "#");
  Str rest = line.size && char_is_digit(line.data[0]) ? after(line, " 0x") : (Str){0};
  str_cut(&rest, ' ');
  rest = str_trim(rest);
  str_consume(&rest, "(anonymous namespace)::");
  return str_trim(str_before(str_before(rest, "("), " + "));
}

static bool is_crash_machinery(Str line, Str function) {
  return str_contains(line, "libc.so") || str_starts_with(function, "llvm::sys::") ||
         str_contains(function, "SignalHandler") || str_is(function, "abort") ||
         str_starts_with(function, "llvm::report") || str_is(function, "raise") ||
         str_starts_with(function, "__");
}

static Str crash_signature(Arena *arena, Str errors, int signal_number) {
  Str assertion = after(errors, "Assertion `"), fatal = after(errors, "LLVM ERROR: ");
  if (assertion.size)
    return str_format(arena, "assertion `%.*s", STR_ARG(assertion));
  Buf text = {0};
  Str place = after(errors, "UNREACHABLE executed");
  if (fatal.size)
    buf_str(&text, without_numbers(arena, str_before(str_before(fatal, " (in function"), ". ")));
  else
    buf_text(&text, place.data ? "unreachable code" : strsignal(signal_number));
  buf_str(&text, place);
  // Without a message, one frame says too little: it is often a mere accessor.
  for (int frames = 0; errors.size && frames < (fatal.size ? 1 : FRAMES_IN_SIGNATURE);) {
    Str line = str_cut(&errors, '\n'), function = frame_function(line);
    if (function.size && !is_crash_machinery(line, function))
      buf_format(&text, "%s%.*s", frames++ ? ", from " : CRASH_PLACE_MARK, STR_ARG(function));
  }
  return buf_finish(&text, arena);
}

Str fault_witness(const Fault *fault, Arena *arena) {
  const char *report = str_find(fault->detail, STR("*** Bad machine code"));
  if (!report && fault->kind != FAULT_CRASH && !str_contains(fault->detail, "Stack dump:"))
    return fault->detail;
  Str rest = report ? str_before(str_between(report, str_end(fault->detail)), "LLVM ERROR")
                    : fault->detail;
  Buf text = {0};
  while (rest.size) {
    Str line = str_cut(&rest, '\n'),
        kept = report ? str_before(line, " (0x") : frame_function(line);
    if (!report && str_contains(kept, "FunctionPass::run")) // the rest is the same for every crash
      break;
    if (kept.size && (report || !is_crash_machinery(line, kept)))
      buf_format(&text, "%.*s\n", STR_ARG(kept));
  }
  return buf_finish(&text, arena);
}

Str fault_message(const Fault *fault) {
  Str error = after(fault->detail, "error: "), rest = str_trim(fault->detail);
  if (fault->kind != FAULT_REFUSED || !rest.size)
    return fault->signature;
  return error.size ? error : str_cut(&rest, '\n');
}

static Str without_file(Arena *arena, Str text, const char *file) {
  Buf out = {0};
  for (; str_contains(text, file); text = str_after(text, file))
    buf_format(&out, "%.*s" INPUT_NAME, STR_ARG(str_before(text, file)));
  buf_str(&out, text);
  return buf_finish(&out, arena);
}

static Str error_signature(Arena *arena, Str errors, int status) {
  Str message = after(errors, "error: ");
  if (str_starts_with(message, INPUT_NAME ":"))
    message = after(message, ": ");
  return message.size ? without_numbers(arena, message)
                      : str_format(arena, "exit status %d", status);
}

Fault fault_of_process(ProcessResult *result, const char *file, Arena *arena) {
  Str errors = without_file(arena, buf_view(&result->err), file);
  int signal_number = result->ending == PROCESS_SIGNALED ? result->code
                      : result->code > SHELL_SIGNAL_BASE ? result->code - SHELL_SIGNAL_BASE
                                                         : 0;
  Fault fault = {.function = str_before(after(errors, "on function '@"), "'"),
                 .detail = str_take(errors, LONGEST_DETAIL)};
  Str complaint = after(errors, "*** Bad machine code: ");
  if (complaint.size) {
    fault.kind = after(errors, "# After ").size ? FAULT_INVALID_OUTPUT : FAULT_REFUSED;
    fault.function = str_trim(after(errors, "- function: "));
    fault.signature = str_before(complaint, " ***");
  } else if (result->ending == PROCESS_TIMED_OUT || signal_number == SIGXCPU) {
    fault.kind = FAULT_HANG;
    fault.signature = STR("it does not finish");
  } else if (signal_number || after(errors, "LLVM ERROR: ").size ||
             after(errors, "Stack dump:").data || after(errors, "Sanitizer:").data) {
    fault.kind = FAULT_CRASH;
    fault.signature = crash_signature(arena, errors, signal_number ? signal_number : SIGABRT);
  } else {
    fault.kind = FAULT_REFUSED;
    fault.signature = error_signature(arena, errors, result->code);
  }
  return fault;
}
