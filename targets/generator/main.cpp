// Prints the description of one LLVM back end (docs/targets.md).
#include "targets/generator/generator.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using std::string;

namespace {

cl::list<string> Architectures(cl::Positional, cl::OneOrMore, cl::desc("ARCH[,ALIAS...]..."));
cl::list<string> Systems("system", cl::value_desc("NAME[,ALIAS...]"),
                         cl::desc("An operating system or environment with rules of its own"));
cl::list<string> Switches("switch", cl::value_desc("+FEATURE"),
                          cl::desc("A feature that changes classes or descriptors"));
cl::list<string> VregFlags("vreg-flag", cl::value_desc("NAME"),
                           cl::desc("A flag of virtual registers (LLVM cannot list them)"));
cl::list<string> Legality("legality", cl::CommaSeparated, cl::value_desc("OPCODE,..."),
                          cl::desc("Print the legal types of these opcodes, not a description"));
cl::list<string> Variants("variant", cl::CommaSeparated, cl::value_desc("FEATURE[=[CPU]]"),
                          cl::desc("With --legality: what implies it; with =, what it changes"));
cl::list<unsigned> Spaces("spaces", cl::CommaSeparated, cl::value_desc("N,..."),
                          cl::desc("With --legality: the address spaces besides 0"));
cl::opt<string> Condition("if", cl::value_desc("CONDITION"),
                          cl::desc("With --legality: a condition for every line"));
cl::opt<bool> Addition("addition", cl::desc("With --legality: an earlier file lists the features"));

string firstName(StringRef names) { return names.split(',').first.str(); }
string spaced(StringRef names) { return join(split(names, ','), " "); }

// Finds the distinct modes, and the statements that choose among them.
class Survey {
  const Vocabulary &names;

  // Modes of different triples are kept apart, since each has switches of its own.
  size_t add(const string &name, std::unique_ptr<Sample> sample, size_t firstOfTriple) {
    Mode mode = describeMode(name, std::move(sample), names);
    string features;
    for (const string &feature : Switches)
      if (mode.sample->subtarget().checkFeatures(feature))
        features += " " + feature.substr(1);
    mode.facts["has"] = {nullptr, {features}};
    for (size_t index = firstOfTriple; index < modes.size(); index++)
      if (modes[index].hardwareModes == mode.hardwareModes && modes[index].facts == mode.facts)
        return index;
    modes.push_back(std::move(mode));
    return modes.size() - 1;
  }

  void addSwitches(size_t base) {
    string triple = modes[base].sample->triple, name = modes[base].name;
    std::map<std::pair<size_t, size_t>, string> edges;
    for (auto &cpu : modes[base].sample->subtarget().getAllProcessorDescriptions())
      if (auto sample = Sample::make(triple, cpu.Key))
        edges[{base, add(name + ":" + cpu.Key, std::move(sample), base)}] += string(" ") + cpu.Key;
    for (size_t from = base, end = modes.size(); from < end; from++)
      for (const string &feature : Switches)
        if (auto sample = Sample::make(triple, modes[from].sample->cpu, feature))
          edges[{from, add(modes[from].name + feature, std::move(sample), base)}] += " " + feature;
    for (auto &[edge, words] : edges)
      if (edge.first != edge.second)
        choices.push_back("switch " + modes[edge.first].name + " " + modes[edge.second].name +
                          " :" + words);
  }

public:
  std::vector<Mode> modes;
  Names choices;

  explicit Survey(const Vocabulary &names) : names(names) {}

  bool addTriple(const string &architecture, const string &system) {
    string name = firstName(architecture) + (system.empty() ? "" : "-" + firstName(system));
    auto sample = Sample::make(name);
    if (!sample)
      return false;
    size_t base = add(name, std::move(sample), modes.size());
    choices.push_back("triple " + name + " : " + spaced(architecture) + " : " + spaced(system));
    addSwitches(base);
    return true;
  }
};

// What each feature does to the reserved registers of the first mode.
void writeFeatures(const Sample &base, const Vocabulary &names) {
  heading("feature NAME : RESERVED... : RELEASED...");
  BitVector before = base.regs().getReservedRegs(*base.unlimited);
  for (const SubtargetFeatureKV &feature : base.subtarget().getAllProcessorFeatures()) {
    string name = string("+") + feature.Key;
    auto sample = Sample::make(base.triple, "", name);
    if (!sample || is_contained(Switches, name))
      continue;
    BitVector reserved = sample->regs().getReservedRegs(*sample->unlimited), released = before;
    released.reset(reserved), reserved.reset(before);
    if (reserved.any() || released.any())
      emit("feature " + name + " :" + list(setBits(reserved), names.regs) + " :" +
           list(setBits(released), names.regs));
  }
}

} // namespace

int main(int argc, char **argv) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  cl::ParseCommandLineOptions(argc, argv, "Describes an LLVM back end for mirlab\n");
  // Many processors do not suit a triple; Sample::make passes over them without a word.
  CrashRecoveryContext::Enable();
  install_fatal_error_handler([](void *, const char *, bool) { sys::Process::Exit(1); });

  auto first = Sample::make(firstName(Architectures[0]));
  if (!first) {
    errs() << "error: LLVM has no back end for '" << Architectures[0] << "'\n";
    return 1;
  }
  if (!Legality.empty()) {
    outs() << "# Generated from LLVM " LLVM_VERSION_STRING " by targets/generate.sh.\n";
    writeLegality(*first, {{Legality.begin(), Legality.end()},
                           {Variants.begin(), Variants.end()},
                           {Spaces.begin(), Spaces.end()},
                           Condition,
                           !Addition});
    return 0;
  }
  Vocabulary names(*first);
  Survey survey(names);
  for (const string &architecture : Architectures) {
    auto sample = Sample::make(firstName(architecture));
    if (!sample || StringRef(sample->machine->getTarget().getBackendName()) !=
                       first->machine->getTarget().getBackendName()) {
      errs() << "error: '" << architecture << "' is not of the same back end\n";
      return 1;
    }
    survey.addTriple(architecture, "");
    for (const string &system : Systems)
      if (!survey.addTriple(architecture, system))
        errs() << "note: LLVM refuses " << architecture << " with " << system << '\n';
  }

  emit("mirlab-target 1");
  outs() << "# Generated from LLVM " LLVM_VERSION_STRING " by targets/generate.sh.\n";
  emit(string("name ") + first->machine->getTarget().getBackendName());
  writeRegisters(*first, names);
  writeInstructions(survey.modes, names);
  writeValues(*first, {VregFlags.begin(), VregFlags.end()});
  writeIntrinsics(*first);
  writeFeatures(*first, names);
  writeModes(survey.modes);
  heading("triple MODE : ARCH... : SYSTEM...    switch FROM TO : CPU-OR-FEATURE...");
  for (const string &choice : survey.choices)
    emit(choice);
  emit("end");
}
