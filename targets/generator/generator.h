// What the parts of the generator share. Each `write` function prints sections of docs/targets.md's
// format to standard output.
#pragma once

#include "targets/generator/sample.h"
#include "targets/generator/text.h"

// Names by LLVM's numbers, which are the same in every mode.
struct Vocabulary {
  Names regs, classes, subregs, banks;
  explicit Vocabulary(const Sample &sample);
};

// What may differ between modes: for each keyword, a value for each subject (a class, a bank, ...).
struct Facts {
  const Names *subjects; // null for a keyword with one value and no subject
  Names values;
  bool operator==(const Facts &other) const { return values == other.values; }
};

struct Mode {
  std::string name;
  std::unique_ptr<Sample> sample;
  std::map<std::string, Facts> facts;
  unsigned hardwareModes;
};

Numbers setBits(const uint32_t *words, unsigned count);
Numbers setBits(const llvm::BitVector &bits);

void writeRegisters(const Sample &sample, const Vocabulary &names);
// Also gives each mode its "slot" facts: the operand classes that depend on the mode.
void writeInstructions(std::vector<Mode> &modes, const Vocabulary &names);
void writeValues(const Sample &sample, const Names &vregFlags);
void writeIntrinsics(Sample &sample);
Mode describeMode(std::string name, std::unique_ptr<Sample> sample, const Vocabulary &names);
void writeModes(const std::vector<Mode> &modes);

struct LegalityRequest {
  Names opcodes, variants;
  std::vector<unsigned> spaces; // of pointers, besides 0
  std::string condition;        // of every line; or empty
  bool listsFeatures;
};

// Lines of a combiner pass's answers, not of a description.
void writeLegality(const Sample &base, const LegalityRequest &request);
