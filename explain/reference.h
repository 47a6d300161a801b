// The entries of `mirlab explain NAME`, drawn from the tables that the tool runs on.
#pragma once

#include "combiner/pass.h"
#include "meanings/set.h"

// Prints the entry of an opcode, rule, group, function or term; else false, with a diagnostic.
bool reference_print(Buf *out, const RuleSet *set, Str name, Diags *diags);
bool reference_is_term(const RuleSet *set, Str name); // unless the user has a function of that name
void opcode_print_entry(Buf *out, const RuleSet *set, Opcode opcode);
void opcode_print_form(Buf *out, const OpcodeInfo *info); // as an instruction, on a line
// For a target's own opcode or intrinsic; else false. With no `target`, it asks each built-in one.
bool meanings_print_entry(Buf *out, const MeaningSet *set, const Target *target, Str name);

// One line for each generic opcode; term; rule; function of the rule language.
void reference_list_opcodes(Buf *out);
void reference_list_terms(Buf *out);
void reference_list_rules(Buf *out, const RuleSet *set);
void reference_list_functions(Buf *out, const RuleSet *set);

// The rule as it was written, with its comment, each line after the prefix.
void rule_print_text(Buf *out, const Rule *rule, const char *prefix);
// "label: words", wrapped, with the label in a column of its own. Nothing if there are no words.
void print_field(Buf *out, const char *label, Str words);
void flush_field(Buf *out, const char *label, Buf *words); // and frees them
