// Registers, subregister indices, classes, banks and masks.
#include "targets/generator/generator.h"

#include "llvm/CodeGen/RegisterBankInfo.h"

using namespace llvm;
using std::string;
using std::to_string;

Vocabulary::Vocabulary(const Sample &sample) : regs{"noreg"}, subregs{""} {
  const TargetRegisterInfo &info = sample.regs();
  for (unsigned reg = 1; reg < info.getNumRegs(); reg++)
    regs.push_back(StringRef(info.getName(reg)).lower());
  for (const TargetRegisterClass *regClass : info.regclasses())
    classes.push_back(StringRef(info.getRegClassName(regClass)).lower());
  for (unsigned index = 1; index < info.getNumSubRegIndices(); index++)
    subregs.push_back(info.getSubRegIndexName(index));
  const RegisterBankInfo *bankInfo = sample.subtarget().getRegBankInfo();
  for (unsigned bank = 0; bankInfo && bank < bankInfo->getNumRegBanks(); bank++)
    banks.push_back(StringRef(bankInfo->getRegBank(bank).getName()).lower());
}

Numbers setBits(const uint32_t *words, unsigned count) {
  Numbers numbers;
  for (unsigned bit = 0; bit < count; bit++)
    if ((words[bit / 32] >> (bit % 32)) & 1)
      numbers.push_back(bit);
  return numbers;
}

Numbers setBits(const BitVector &bits) { return {bits.set_bits_begin(), bits.set_bits_end()}; }

namespace {

struct Register {
  string name;
  unsigned parts;
  bool constant;
  Numbers units;
};

// Adds `step` to the first `count` numbers in `name`, and puts `mark` before each of them.
string renumber(StringRef name, unsigned count, unsigned step, const char *mark) {
  string result;
  for (; count != 0 && !name.empty(); count--) {
    result += name.take_until(isDigit);
    name = name.drop_until(isDigit);
    unsigned number;
    if (!name.consumeInteger(10, number))
      result += mark + to_string(number + step);
  }
  return result + name.str();
}

// How many registers from the first differ only by counting up `numbers` numbers and their units.
unsigned runLength(ArrayRef<Register> regs, unsigned numbers, int stride) {
  unsigned length = 0;
  for (const Register &reg : regs) {
    Numbers units = regs[0].units;
    for (unsigned &unit : units)
      unit += length * stride;
    if (reg.parts != regs[0].parts || reg.constant != regs[0].constant || reg.units != units ||
        reg.name != renumber(regs[0].name, numbers, length, ""))
      break;
    length++;
  }
  return length;
}

void writeRuns(ArrayRef<Register> regs) {
  while (!regs.empty()) {
    const Register &first = regs[0];
    bool more = regs.size() > 1 && !first.units.empty() && !regs[1].units.empty();
    int stride = more ? std::max(0, int(regs[1].units[0] - first.units[0])) : 0;
    unsigned numbers = runLength(regs, 1, stride) > 1 ? 1 : ~0U;
    unsigned length = std::max(1U, runLength(regs, numbers, stride));
    string head = length == 1 ? "reg " + first.name
                              : "regs " + renumber(first.name, numbers, 0, "#") + " " +
                                    to_string(length) + " " + to_string(stride);
    emit(head + " " + to_string(first.parts) + (first.constant ? " constant :" : " :") +
         list(first.units));
    regs = regs.drop_front(length);
  }
}

void writePhysical(const TargetRegisterInfo &info, const Vocabulary &names) {
  Numbering<string> parts;
  std::vector<Register> regs;
  for (unsigned reg = 1; reg < info.getNumRegs(); reg++) {
    Numbers indices;
    string distances;
    for (MCSubRegIndexIterator sub(reg, &info); sub.isValid(); ++sub) {
      indices.push_back(sub.getSubRegIndex());
      distances += " " + to_string(int(sub.getSubReg().id() - reg));
    }
    Numbers units;
    for (MCRegUnit unit : info.regunits(reg))
      units.push_back(static_cast<unsigned>(unit));
    std::sort(units.begin(), units.end());
    regs.push_back({names.regs[reg], parts(list(indices) + " :" + distances),
                    info.isConstantPhysReg(reg), units});
  }
  heading("parts NUMBER SUBREG... : DISTANCE...");
  for (auto [number, text] : enumerate(parts.values))
    emit("parts " + to_string(number) + text);
  heading("reg NAME PARTS [constant] : UNIT...    regs PATTERN COUNT STRIDE PARTS ...");
  writeRuns(regs);
}

void writeClasses(const TargetRegisterInfo &info, const Vocabulary &names) {
  heading("class NAME LANES [allocatable] : MEMBER...");
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    Numbers members(regClass->begin(), regClass->end());
    std::sort(members.begin(), members.end());
    emit(string("class ") + info.getRegClassName(regClass) + " 0x" +
         utohexstr(regClass->getLaneMask().getAsInteger(), true) +
         (regClass->isAllocatable() ? " allocatable :" : " :") + list(members, names.regs));
  }
}

// Those of the classes that are not subclasses of others among them, which LLVM numbers first.
Numbers largest(const TargetRegisterInfo &info, const uint32_t *classes) {
  Numbers result;
  for (unsigned number : setBits(classes, info.getNumRegClasses()))
    if (none_of(result, [&](unsigned earlier) {
          return info.getRegClass(earlier)->hasSubClass(info.getRegClass(number));
        }))
      result.push_back(number);
  return result;
}

void writeRelations(const TargetRegisterInfo &info, const Vocabulary &names) {
  heading("subclasses CLASS : CLASS...");
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    Numbers subclasses = setBits(regClass->getSubClassMask(), info.getNumRegClasses());
    llvm::erase(subclasses, regClass->getID());
    if (!subclasses.empty())
      emit("subclasses " + item(regClass->getID(), names.classes) + " :" +
           list(subclasses, names.classes));
  }
  heading("part-of CLASS {: SUBREG... : CLASS...}");
  for (const TargetRegisterClass *regClass : info.regclasses()) {
    std::map<Numbers, Numbers> indicesByWholes;
    for (SuperRegClassIterator whole(regClass, &info); whole.isValid(); ++whole)
      indicesByWholes[largest(info, whole.getMask())].push_back(whole.getSubReg());
    string groups;
    for (auto &[wholes, indices] : indicesByWholes)
      groups += " :" + list(indices) + " :" + list(wholes);
    if (!groups.empty())
      emit("part-of " + item(regClass->getID(), names.classes) + groups);
  }
}

void writeBanks(const Sample &sample, const Vocabulary &names) {
  heading("bank NAME : CLASS...");
  for (unsigned number = 0; number < names.banks.size(); number++) {
    const RegisterBank &bank = sample.subtarget().getRegBankInfo()->getRegBank(number);
    Numbers covered;
    for (const TargetRegisterClass *regClass : sample.regs().regclasses())
      if (bank.covers(*regClass))
        covered.push_back(regClass->getID());
    emit(string("bank ") + bank.getName() + " :" + list(covered, names.classes));
  }
}

} // namespace

void writeRegisters(const Sample &sample, const Vocabulary &names) {
  const TargetRegisterInfo &info = sample.regs();
  emit("counts regs " + to_string(names.regs.size()) + " units " +
       to_string(info.getNumRegUnits()) + " subregs " + to_string(names.subregs.size()) +
       " classes " + to_string(names.classes.size()));
  heading("subreg NAME LANES");
  for (unsigned index = 1; index < names.subregs.size(); index++)
    emit("subreg " + names.subregs[index] + " 0x" +
         utohexstr(info.getSubRegIndexLaneMask(index).getAsInteger(), true));
  writePhysical(info, names);
  writeClasses(info, names);
  writeRelations(info, names);
  writeBanks(sample, names);
  heading("mask NAME : PRESERVED...");
  for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks()))
    emit("mask " + StringRef(name).lower() + " :" +
         list(setBits(mask, info.getNumRegs()), names.regs));
}
