// Instruction descriptors, named values and intrinsics.
#include "targets/generator/generator.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;
using std::string;
using std::to_string;

namespace {

constexpr std::pair<MCID::Flag, const char *> Properties[] = {
    {MCID::PreISelOpcode, "generic"},
    {MCID::Variadic, "variadic"},
    {MCID::VariadicOpsAreDefs, "variadic-defs"},
    {MCID::HasOptionalDef, "optional-def"},
    {MCID::Pseudo, "pseudo"},
    {MCID::Meta, "meta"},
    {MCID::Return, "return"},
    {MCID::EHScopeReturn, "eh-scope-return"},
    {MCID::Call, "call"},
    {MCID::Barrier, "barrier"},
    {MCID::Terminator, "terminator"},
    {MCID::Branch, "branch"},
    {MCID::IndirectBranch, "indirect-branch"},
    {MCID::Compare, "compare"},
    {MCID::MoveImm, "move-immediate"},
    {MCID::MoveReg, "move-reg"},
    {MCID::DelaySlot, "delay-slot"},
    {MCID::MayLoad, "load"},
    {MCID::MayStore, "store"},
    {MCID::MayRaiseFPException, "fp-exception"},
    {MCID::Predicable, "predicable"},
    {MCID::NotDuplicable, "not-duplicable"},
    {MCID::UnmodeledSideEffects, "side-effects"},
    {MCID::Commutable, "commutable"},
    {MCID::ExtraSrcRegAllocReq, "extra-source-allocation"},
    {MCID::ExtraDefRegAllocReq, "extra-def-allocation"},
    {MCID::Convergent, "convergent"},
    {MCID::Trap, "trap"},
};

string operandKind(const MCOperandInfo &operand) {
  if (operand.isGenericType())
    return "type" + to_string(operand.getGenericTypeIndex());
  if (operand.isGenericImm())
    return "untyped-imm";
  switch (operand.OperandType) {
  case MCOI::OPERAND_UNKNOWN: return "any";
  case MCOI::OPERAND_IMMEDIATE: return "imm";
  case MCOI::OPERAND_REGISTER: return "reg";
  case MCOI::OPERAND_MEMORY: return "mem";
  case MCOI::OPERAND_PCREL: return "pcrel";
  default: return "own";
  }
}

// RISC-V prints some immediates with a comment. Its kind shows in how it spells the value 3.
string operandComment(Sample &sample, const MCInstrDesc &desc, unsigned index) {
  if (!sample.machine->getTargetTriple().isRISCV() ||
      desc.operands()[index].OperandType < MCOI::OPERAND_FIRST_TARGET)
    return "";
  MachineInstrBuilder instr(*sample.plain, sample.plain->CreateMachineInstr(desc, {}, true));
  for (unsigned count = 0; count < desc.getNumOperands(); count++)
    instr.addImm(3);
  string comment = sample.instrs().createMIROperandComment(*instr, instr->getOperand(index), index,
                                                           &sample.regs());
  return comment == "e8"               ? ",element-width"
         : comment == "ta, ma"         ? ",vector-policy"
         : comment == "e8, m8, tu, mu" ? ",vector-type"
                                       : "";
}

class OperandWriter {
  std::vector<Mode> &modes;
  const Vocabulary &names;
  Numbering<Names> slots;

  string regClass(const MCInstrDesc &desc, unsigned index) {
    if (desc.operands()[index].RegClass < 0)
      return "";
    std::vector<const TargetRegisterClass *> classes;
    for (const Mode &mode : modes)
      classes.push_back(mode.sample->instrs().getRegClass(desc, index));
    if (all_equal(classes))
      return classes[0] ? "=" + item(classes[0]->getID(), names.classes) : "";
    Names byMode;
    for (const TargetRegisterClass *each : classes)
      byMode.push_back(each ? item(each->getID(), names.classes) : "");
    return "=@" + to_string(slots(byMode));
  }

public:
  OperandWriter(std::vector<Mode> &modes, const Vocabulary &names) : modes(modes), names(names) {}

  string operands(const MCInstrDesc &desc) {
    string text;
    for (auto [index, operand] : enumerate(desc.operands())) {
      int tie = desc.getOperandConstraint(index, MCOI::TIED_TO);
      text += " " + operandKind(operand) + regClass(desc, index);
      text += tie >= 0 ? ",tied" + to_string(tie) : "";
      text += desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0 ? ",early" : "";
      text += operand.isOptionalDef() ? ",optional" : "";
      text += operand.isPredicate() ? ",predicate" : "";
      text += operandComment(*modes[0].sample, desc, index);
    }
    return text;
  }

  void giveSlotsToModes() {
    static const Names unnamed;
    for (auto [number, mode] : enumerate(modes)) {
      Facts &facts = mode.facts["slot"] = {&unnamed, {}};
      for (const Names &slot : slots.values)
        facts.values.push_back(slot[number]);
    }
  }
};

string instructionHead(const MCInstrDesc &desc, const Vocabulary &names) {
  string text;
  for (auto [flag, spelling] : Properties)
    if ((desc.getFlags() >> flag) & 1)
      text += string(" ") + spelling;
  ArrayRef<MCPhysReg> defs = desc.implicit_defs(), uses = desc.implicit_uses();
  return text + " :" + list({defs.begin(), defs.end()}, names.regs) + " :" +
         list({uses.begin(), uses.end()}, names.regs);
}

} // namespace

void writeInstructions(std::vector<Mode> &modes, const Vocabulary &names) {
  const TargetInstrInfo &info = modes[0].sample->instrs();
  OperandWriter writer(modes, names);
  Numbering<string> operandLists, behaviours;
  std::map<std::tuple<bool, unsigned, unsigned>, Names> groups;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++) {
    const MCInstrDesc &desc = info.get(opcode);
    unsigned operands = operandLists(to_string(desc.getNumDefs()) + " :" + writer.operands(desc));
    groups[{isTargetSpecificOpcode(opcode), operands, behaviours(instructionHead(desc, names))}]
        .push_back(info.getName(opcode).str());
  }
  writer.giveSlotsToModes();
  heading("behaviour NUMBER PROPERTY... : IMPLICIT-DEF... : IMPLICIT-USE...");
  for (auto [number, text] : enumerate(behaviours.values))
    emit("behaviour " + to_string(number) + text);
  heading("operands DEFS : OPERAND...    then, with those: (common | instrs) BEHAVIOUR NAME...");
  std::pair<bool, unsigned> current{false, ~0U};
  for (auto &[key, members] : groups) {
    auto [own, operands, behaviour] = key;
    if (current != std::pair(own, operands))
      emit("operands " + operandLists.values[operands]);
    current = {own, operands};
    emit((own ? "instrs " : "common ") + to_string(behaviour) + grouped(members));
  }
}

void writeValues(const Sample &sample, const Names &vregFlags) {
  const TargetInstrInfo &info = sample.instrs();
  auto write = [](const char *kind, const string &name, unsigned value) {
    emit(string("value ") + kind + " " + name + " " + to_string(value));
  };
  heading("value KIND NAME NUMBER");
  emit("direct-flag-mask " + to_string(info.decomposeMachineOperandsTargetFlags(~0U).first));
  for (auto [value, name] : info.getSerializableDirectMachineOperandTargetFlags())
    write("direct-flag", name, value);
  for (auto [value, name] : info.getSerializableBitmaskMachineOperandTargetFlags())
    write("bitmask-flag", name, value);
  for (auto [value, name] : info.getSerializableMachineMemOperandTargetFlags())
    write("memory-flag", name, unsigned(value) / MachineMemOperand::MOTargetFlag1);
  for (auto [value, name] : info.getSerializableTargetIndices())
    write("index", name, value);
  for (const string &name : vregFlags)
    if (std::optional<uint8_t> value = sample.regs().getVRegFlagValue(name))
      write("vreg-flag", name, *value);
}

void writeIntrinsics(Sample &sample) {
  Triple::ArchType arch = sample.machine->getTargetTriple().getArch();
  string own = "llvm." + Triple::getArchTypePrefix(arch).str() + ".";
  std::map<string, Names> groups;
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; id++) {
    StringRef name = Intrinsic::getBaseName(id);
    if (Intrinsic::isTargetIntrinsic(id) && !name.starts_with(own))
      continue;
    AttributeSet attributes = Intrinsic::getFnAttributes(sample.context, id);
    ModRefInfo access = attributes.getMemoryEffects().getModRef();
    string text = isRefSet(access) ? " reads" : "";
    text += isModSet(access) ? " writes" : "";
    text += attributes.hasAttribute(Attribute::Convergent) ? " convergent" : "";
    text += attributes.hasAttribute(Attribute::Speculatable) ? " speculatable" : "";
    text += attributes.hasAttribute(Attribute::WillReturn) ? " will-return" : "";
    text += attributes.hasAttribute(Attribute::NoReturn) ? " no-return" : "";
    text += Intrinsic::isOverloaded(id) ? " overloaded" : "";
    groups[text].push_back(name.str());
  }
  heading("intrinsics PROPERTY... : NAME...");
  for (auto &[properties, members] : groups)
    emit("intrinsics" + properties + " :" + grouped(members));
}
