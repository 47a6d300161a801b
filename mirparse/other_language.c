#include "mirparse/other_language.h"

#include "llc/command_line.h"

static Language language_of_line(Str line) {
  Str rest = line, word = str_next_word(&rest);
  if (word.data != line.data)
    return LANGUAGE_MIR;
  if (str_is_among(word, "define declare source_filename target") || str_starts_with(word, "@") ||
      str_starts_with(line, "; ModuleID"))
    return LANGUAGE_IR;
  bool is_c =
      str_is_among(word, "#include #define typedef struct static extern void int unsigned") ||
      str_starts_with(word, "//") || str_starts_with(word, "/*");
  return is_c ? LANGUAGE_C : LANGUAGE_MIR;
}

Language language_of_name(const char *name) {
  const char *dot = strrchr(name, '.');
  Str extension = str_from(dot ? dot : "");
  return str_is(extension, ".ll")                                ? LANGUAGE_IR
         : str_is_among(extension, ".c .h .i .cc .cpp .cxx .ii") ? LANGUAGE_C
                                                                 : LANGUAGE_MIR;
}

// Whatever has a YAML document is MIR, however damaged, so a MIR file is read only that far.
Language language_of(const Source *source) {
  Str text = source->text;
  if (str_starts_with(text, "BC\xC0\xDE") || str_starts_with(text, "\xDE\xC0\x17\x0B"))
    return LANGUAGE_BITCODE;
  Language language = LANGUAGE_MIR;
  while (text.size) {
    Str line = str_cut(&text, '\n'), key = str_trim_left(line);
    if (str_starts_with(line, "---") || str_starts_with(key, "name: ") ||
        (str_starts_with(key, "body:") && str_contains(key, "|")))
      return LANGUAGE_MIR;
    language = language ? language : language_of_line(line);
  }
  return language ? language : language_of_name(source->name);
}

// Rules, or the inside of a body. YAML would take a line that begins with '%' for a directive.
static bool refuse_fragment(const Source *source, Diags *diags) {
  Str text = source->text, line = {0};
  while (text.size && (!line.size || *line.data == '#'))
    line = str_trim(str_cut(&text, '\n'));
  Str rest = line, word = str_next_word(&rest);
  if (str_is_among(word, "rule group format"))
    return !diag_error(diags, location_of(source, line.data), "these are rules, not MIR");
  bool is_code = str_starts_with(word, "bb.") || str_starts_with(word, "G_") ||
                 (word.size && strchr("%$", *word.data) && !str_is_among(word, "%YAML %TAG"));
  if (is_code) {
    diag_error(diags, location_of(source, line.data), "these instructions are in no function");
    diag_note(diags, (Location){source, NO_OFFSET},
              "indent them under the lines 'name: f', 'body: |' and '  bb.0:'");
  }
  return is_code;
}

bool refuse_other_language(const Source *source, Diags *diags) {
  Language language = language_of(source);
  if (language == LANGUAGE_MIR)
    return refuse_fragment(source, diags);
  static const char NAMES[][16] = {
      [LANGUAGE_IR] = "LLVM IR", [LANGUAGE_BITCODE] = "LLVM bitcode", [LANGUAGE_C] = "C"};
  Location file = {source, NO_OFFSET};
  diag_error(diags, file, "this is %s, not MIR", NAMES[language]);
  diag_note(diags, file, "to get MIR: %sllc " MIR_FROM_IR_FLAGS "%s -o FILE.mir",
            language == LANGUAGE_C ? "clang -O2 -S -emit-llvm FILE.c -o - | " : "",
            language == LANGUAGE_C    ? ""
            : language == LANGUAGE_IR ? " FILE.ll"
                                      : " FILE.bc");
  return true;
}
