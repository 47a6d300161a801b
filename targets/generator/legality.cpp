// Prints what a back end's legalizer accepts, as lines of a target's answers (docs/combiner.md).
#include "targets/generator/generator.h"

#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"

#include <set>

using namespace llvm;
using std::string;

namespace {

struct Case {
  unsigned opcode;
  std::vector<LLT> types; // for a load, the last is the type in memory
};

// The word for each case.
using Verdicts = Names;

string spell(LLT type) {
  if (type.isVector())
    return "v" + std::to_string(type.getNumElements()) + spell(type.getElementType());
  return type.isPointer() ? "p" + std::to_string(type.getAddressSpace())
                          : "s" + std::to_string(type.getSizeInBits().getFixedValue());
}

std::vector<LLT> commonTypes(const Sample &sample, ArrayRef<unsigned> spaces) {
  const DataLayout &layout = sample.module.getDataLayout();
  LLT pointer = LLT::pointer(0, layout.getPointerSizeInBits());
  std::vector<LLT> types{LLT::scalar(1), LLT::scalar(128), pointer};
  for (unsigned space : spaces)
    types.push_back(LLT::pointer(space, layout.getPointerSizeInBits(space)));
  for (unsigned bits : {8, 16, 32, 64}) {
    types.push_back(LLT::scalar(bits));
    for (unsigned lanes = 2; lanes * bits <= 128; lanes *= 2)
      types.push_back(LLT::fixed_vector(lanes, bits));
  }
  types.push_back(LLT::fixed_vector(2, pointer));
  return types;
}

unsigned typeCount(const MCInstrDesc &desc) {
  unsigned count = 1;
  for (const MCOperandInfo &operand : desc.operands())
    if (operand.isGenericType())
      count = std::max(count, operand.getGenericTypeIndex() + 1);
  return count + desc.mayLoad();
}

std::vector<Case> allCases(const Sample &sample, const Names &opcodes, ArrayRef<unsigned> spaces) {
  std::vector<Case> all;
  for (unsigned opcode = 0; opcode <= TargetOpcode::GENERIC_OP_END; opcode++) {
    if (!is_contained(opcodes, sample.instrs().getName(opcode)))
      continue;
    const MCInstrDesc &desc = sample.instrs().get(opcode);
    std::vector<Case> cases{{opcode, {}}};
    for (unsigned index = 0; index < typeCount(desc); index++) {
      std::vector<Case> longer;
      for (const Case &shorter : cases)
        for (LLT type : commonTypes(sample, spaces)) {
          if (desc.mayLoad() && index == 1 && !type.isPointer())
            continue;
          longer.push_back(shorter);
          longer.back().types.push_back(type);
        }
      cases = longer;
    }
    append_range(all, cases);
  }
  return all;
}

string verdict(const Sample &sample, const Case &asked) {
  ArrayRef<LLT> types = asked.types;
  std::vector<LegalityQuery::MemDesc> memory;
  if (sample.instrs().get(asked.opcode).mayLoad()) {
    memory.emplace_back(types.back(), types.back().getSizeInBits().getFixedValue(),
                        AtomicOrdering::NotAtomic, AtomicOrdering::NotAtomic);
    types = types.drop_back();
  }
  LegalizeAction action = LegalizeActions::Unsupported;
  // Some rules take the types to be well-formed, and crash on others.
  CrashRecoveryContext().RunSafely([&] {
    action = sample.subtarget().getLegalizerInfo()->getAction({asked.opcode, types, memory}).Action;
  });
  if (action == LegalizeActions::WidenScalar && asked.opcode == TargetOpcode::G_MUL)
    return "widened";
  return action == LegalizeActions::Legal    ? "legal"
         : action == LegalizeActions::Custom ? "custom"
                                             : "illegal";
}

// Merges rows that differ in one column, from the last column to the first.
std::set<Names> factored(std::set<Names> rows, size_t firstColumn) {
  for (size_t fromEnd = 1, width = 0; fromEnd == 1 || fromEnd + firstColumn <= width; fromEnd++) {
    std::map<Names, string> merged;
    for (Names row : rows) {
      width = std::max(width, row.size());
      string cell = std::exchange(row[row.size() - fromEnd], "");
      merged[row] += (merged[row].empty() ? "" : " ") + cell;
    }
    rows.clear();
    for (auto &[key, cells] : merged) {
      Names row = key;
      row[row.size() - fromEnd] = cells;
      rows.insert(row);
    }
  }
  return rows;
}

// Rows are a verdict, an opcode and types, so they are factored by their number of types.
void writeChanges(const Sample &sample, const std::vector<Case> &cases, const Verdicts &changes,
                  const string &condition) {
  std::map<size_t, std::set<Names>> byWidth;
  for (auto [asked, change] : zip(cases, changes)) {
    Names row{change, sample.instrs().getName(asked.opcode).str()};
    for (LLT type : asked.types)
      row.push_back(spell(type));
    if (!change.empty())
      byWidth[row.size()].insert(row);
  }
  for (auto &[width, rows] : byWidth)
    for (const Names &row : factored(rows, 1))
      emit(row[0] + " " + row[1] + condition + " : " + join(drop_begin(row, 2), ", "));
}

// Lists the processors and the other features that imply a feature.
void writeFeature(const Sample &base, const string &feature) {
  const Target &target = base.machine->getTarget();
  auto implies = [&](StringRef cpu, const string &features) {
    std::unique_ptr<MCSubtargetInfo> info(
        target.createMCSubtargetInfo(base.machine->getTargetTriple(), cpu, features));
    return info->checkFeatures("+" + feature);
  };
  string sources;
  for (auto &cpu : base.subtarget().getAllProcessorDescriptions())
    if (implies(cpu.Key, ""))
      sources += string(" ") + cpu.Key;
  for (auto &other : base.subtarget().getAllProcessorFeatures())
    if (other.Key != feature && !implies("", "") && implies("", string("+") + other.Key))
      sources += string(" +") + other.Key;
  emit("feature " + feature + " :" + sources);
}

} // namespace

void writeLegality(const Sample &base, const LegalityRequest &request) {
  std::vector<Case> cases = allCases(base, request.opcodes, request.spaces);
  std::vector<std::pair<string, Verdicts>> written;
  auto writeVariant = [&](const Sample &sample, const string &feature) {
    Verdicts changes;
    for (auto [index, asked] : enumerate(cases)) {
      string implied = "illegal", actual = verdict(sample, asked);
      for (auto &[earlier, said] : written)
        if (!said[index].empty() &&
            (earlier.empty() || sample.subtarget().checkFeatures("+" + earlier)))
          implied = said[index];
      changes.push_back(actual == implied ? "" : actual);
    }
    string condition = StringRef(request.condition + " " + feature).trim().str();
    writeChanges(sample, cases, changes, condition.empty() ? "" : " if " + condition);
    written.emplace_back(feature, changes);
  };
  writeVariant(base, "");
  for (StringRef variant : request.variants) {
    auto [feature, cpu] = variant.split('=');
    outs() << '\n';
    if (request.listsFeatures)
      writeFeature(base, feature.str());
    auto sample = Sample::make(base.triple, cpu.str(), "+" + feature.str());
    if (sample && variant.contains('='))
      writeVariant(*sample, feature.str());
  }
}
