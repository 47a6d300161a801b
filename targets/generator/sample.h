// Empty functions of one subtarget, through which LLVM answers questions about it.
#pragma once

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>
#include <string>

struct Sample {
  std::string triple, cpu, features;
  bool refused = false;
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::LLVMContext context;
  llvm::Module module{"sample", context};
  std::unique_ptr<llvm::MachineModuleInfo> info;
  // A leaf; one with a frame pointer; one with a base pointer too; one with every register.
  llvm::MachineFunction *plain, *framed, *realigned, *unlimited;

  const llvm::TargetSubtargetInfo &subtarget() const { return plain->getSubtarget(); }
  const llvm::TargetRegisterInfo &regs() const { return *subtarget().getRegisterInfo(); }
  const llvm::TargetInstrInfo &instrs() const { return *subtarget().getInstrInfo(); }

  // Null if LLVM refuses the combination, by a diagnostic or by a fatal error.
  static std::unique_ptr<Sample> make(const std::string &triple, const std::string &cpu = "",
                                      const std::string &features = "") {
    auto *sample = new Sample{triple, cpu, features};
    bool made = false;
    llvm::CrashRecoveryContext().RunSafely([&] { made = sample->build(); });
    return std::unique_ptr<Sample>(made ? sample : nullptr); // a half-built one cannot be freed
  }

  bool build() {
    context.setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo *diagnostic, void *sample) {
          static_cast<Sample *>(sample)->refused |= diagnostic->getSeverity() == llvm::DS_Error;
        },
        this);
    std::string error;
    llvm::Triple parsed(llvm::Triple::normalize(triple));
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(parsed, error);
    if (!target)
      return false;
    machine.reset(target->createTargetMachine(parsed, cpu, features, {}, std::nullopt));
    module.setTargetTriple(parsed);
    module.setDataLayout(machine->createDataLayout());
    info = std::make_unique<llvm::MachineModuleInfo>(machine.get());
    plain = lower(declare());

    llvm::Function *function = declare();
    function->addFnAttr("frame-pointer", "all");
    framed = lower(function);
    framed->getFrameInfo().setFrameAddressIsTaken(true);

    function = declare();
    function->addFnAttr("stackrealign");
    function->addFnAttr(llvm::Attribute::SpeculativeLoadHardening);
    realigned = lower(function);
    llvm::MachineFrameInfo &frame = realigned->getFrameInfo();
    frame.CreateVariableSizedObject(llvm::Align(256), nullptr);
    frame.CreateFixedObject(8, 0, true);

    function = declare();
    if (parsed.isAMDGCN()) {
      function->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
      function->addFnAttr("amdgpu-flat-work-group-size", "1,32");
    }
    unlimited = lower(function);
    for (llvm::MachineFunction *each : {plain, framed, realigned, unlimited})
      regs().getReservedRegs(*each); // fails here, if at all
    return !refused;
  }

  llvm::Function *declare() {
    auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), false);
    return llvm::Function::Create(type, llvm::Function::ExternalLinkage, "f", module);
  }

  llvm::MachineFunction *lower(llvm::Function *function) {
    llvm::MachineFunction &lowered = info->getOrCreateMachineFunction(*function);
    lowered.getFrameInfo().setMaxCallFrameSize(0);
    return &lowered;
  }
};
