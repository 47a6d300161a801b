// The facts that depend on the triple, the processor and its features.
#include "targets/generator/generator.h"

#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetLowering.h"

#include <set>

using namespace llvm;
using std::string;
using std::to_string;

namespace {

// The types of a class, as MIR spells them.
string classTypes(const TargetRegisterInfo &info, const TargetRegisterClass &regClass) {
  std::set<string> types;
  for (auto each = info.legalclasstypes_begin(regClass); *each != MVT::Other; ++each) {
    MVT type(*each);
    if (type == MVT::Untyped) {
      types.insert("untyped");
    } else if (type.isVector() || type.isInteger() || type.isFloatingPoint() ||
               type == MVT::x86mmx || type == MVT::i64x8) {
      LLT low(type);
      string lanes = low.isVector() ? to_string(low.getElementCount().getKnownMinValue()) : "";
      types.insert((!low.isVector() ? "" : (low.isScalable() ? "nxv" : "v") + lanes) + "s" +
                   to_string(low.getScalarSizeInBits()));
    }
  }
  return join(types, " ");
}

// For each subregister index, the largest subclass that has it.
string subclassesWithSubregs(const TargetRegisterInfo &info, const TargetRegisterClass *regClass) {
  std::map<string, Numbers> indicesByResult;
  for (unsigned index = 1; index < info.getNumSubRegIndices(); index++)
    if (const TargetRegisterClass *result = info.getSubClassWithSubReg(regClass, index))
      indicesByResult[result == regClass ? "self" : to_string(result->getID())].push_back(index);
  string text;
  for (auto &[result, indices] : indicesByResult)
    text += (text.empty() ? "" : " : ") + result + list(indices);
  return text;
}

void describeClasses(Mode &mode, const Vocabulary &names) {
  const Sample &sample = *mode.sample;
  const TargetRegisterInfo &info = sample.regs();
  auto add = [&](const char *keyword, const Names &subjects, const string &value) {
    mode.facts[keyword].subjects = &subjects;
    mode.facts[keyword].values.push_back(value);
  };
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    const TargetRegisterClass *super = info.getLargestLegalSuperClass(regClass, *sample.plain);
    add("class-bits", names.classes, to_string(info.getRegSizeInBits(*regClass).getFixedValue()));
    add("class-types", names.classes, classTypes(info, *regClass));
    add("legal-super", names.classes,
        super && super != regClass ? item(super->getID(), names.classes) : "");
    add("with-subreg", names.classes, subclassesWithSubregs(info, regClass));
  }
  for (unsigned index = 0; index < names.subregs.size(); index++) {
    add("subreg-bits", names.subregs, index ? to_string(info.getSubRegIdxSize(index)) : "");
    add("subreg-offset", names.subregs, index ? to_string(info.getSubRegIdxOffset(index)) : "");
  }
  for (unsigned bank = 0; bank < names.banks.size(); bank++)
    add("bank-bits", names.banks,
        to_string(sample.subtarget().getRegBankInfo()->getMaximumSize(bank)));
}

void set(Mode &mode, const char *keyword, const string &value) {
  mode.facts[keyword] = {nullptr, {value}};
}

void describeDwarf(Mode &mode, const Vocabulary &names) {
  constexpr unsigned DwarfNumbers = 0xffff;
  const TargetRegisterInfo &info = mode.sample->regs();
  Numbers regs, numbers;
  for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
    int64_t number = info.getDwarfRegNum(reg, true);
    if (number >= 0 && number < DwarfNumbers)
      regs.push_back(reg), numbers.push_back(number);
  }
  set(mode, "to-dwarf", list(regs, names.regs) + " :" + list(numbers));
  regs.clear(), numbers.clear();
  for (unsigned number = 0; number < DwarfNumbers; number++)
    if (std::optional<MCRegister> reg = info.getLLVMRegNum(number, true))
      regs.push_back(reg->id()), numbers.push_back(number);
  set(mode, "from-dwarf", list(regs, names.regs) + " :" + list(numbers));
}

void describeReserved(Mode &mode, const Vocabulary &names) {
  const Sample &sample = *mode.sample;
  const TargetRegisterInfo &info = sample.regs();
  BitVector plain = info.getReservedRegs(*sample.plain);
  BitVector framed = info.getReservedRegs(*sample.framed);
  BitVector always = plain, ever = plain;
  for (const MachineFunction *each : {sample.framed, sample.realigned, sample.unlimited}) {
    BitVector reserved = info.getReservedRegs(*each);
    always &= reserved;
    ever |= reserved;
  }
  // Each kind is written as what it adds to the one before.
  framed |= plain;
  ever.reset(framed), framed.reset(plain), plain.reset(always);
  set(mode, "reserved-always", list(setBits(always), names.regs));
  set(mode, "reserved-plain", list(setBits(plain), names.regs));
  set(mode, "reserved-with-frame", list(setBits(framed), names.regs));
  set(mode, "reserved-ever", list(setBits(ever), names.regs));
}

void describeFrame(Mode &mode, const Vocabulary &names) {
  const Sample &sample = *mode.sample;
  const TargetInstrInfo &instrs = sample.instrs();
  const TargetLowering &lowering = *sample.subtarget().getTargetLowering();
  auto opcode = [&](unsigned number) {
    return number < instrs.getNumOpcodes() ? instrs.getName(number).str() : "";
  };
  set(mode, "call-frame-setup", opcode(instrs.getCallFrameSetupOpcode()));
  set(mode, "call-frame-destroy", opcode(instrs.getCallFrameDestroyOpcode()));
  set(mode, "stack-alignment",
      to_string(sample.subtarget().getFrameLowering()->getStackAlign().value()));
  set(mode, "function-alignment", to_string(lowering.getMinFunctionAlignment().value()));
  set(mode, "stack-pointer", names.regs[lowering.getStackPointerRegisterToSaveRestore().id()]);
  set(mode, "frame-pointer", names.regs[sample.regs().getFrameRegister(*sample.framed).id()]);
  Numbers saved;
  for (const MCPhysReg *reg = sample.regs().getCalleeSavedRegs(sample.plain); reg && *reg; reg++)
    saved.push_back(*reg);
  set(mode, "callee-saved", list(saved, names.regs));
}

// The statements that turn `base` (or nothing) into `mode`.
Names differences(const Mode &mode, const Mode *base) {
  Names statements;
  for (auto &[keyword, facts] : mode.facts) {
    Numbering<string> values;
    std::map<unsigned, Numbers> subjects;
    for (auto [subject, value] : enumerate(facts.values))
      if (value != (base ? base->facts.at(keyword).values[subject] : ""))
        subjects[values(value)].push_back(subject);
    for (auto &[value, members] : subjects)
      statements.push_back(keyword +
                           (facts.subjects ? list(members, *facts.subjects) + " : " : " ") +
                           values.values[value]);
  }
  return statements;
}

} // namespace

Mode describeMode(string name, std::unique_ptr<Sample> sample, const Vocabulary &names) {
  unsigned hardwareModes = sample->subtarget().getHwModeSet();
  Mode mode{std::move(name), std::move(sample), {}, hardwareModes};
  set(mode, "data-layout", mode.sample->module.getDataLayoutStr());
  describeClasses(mode, names);
  describeDwarf(mode, names);
  describeReserved(mode, names);
  describeFrame(mode, names);
  return mode;
}

void writeModes(const std::vector<Mode> &modes) {
  for (const Mode &mode : modes) {
    Names shortest = differences(mode, nullptr);
    string like;
    for (const Mode *base = modes.data(); base != &mode; base++) {
      Names statements = differences(mode, base);
      if (join(statements, "").size() < join(shortest, "").size())
        shortest = statements, like = " like " + base->name;
    }
    outs() << '\n';
    emit("mode " + mode.name + like);
    for (const string &statement : shortest)
      emit(statement);
  }
}
