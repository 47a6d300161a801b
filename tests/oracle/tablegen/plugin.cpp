// A combiner pass, `probes`, around what llvm-tblgen generates. It is set up as AArch64's
// pre-legalizer combiner is.
#include "llvm/CodeGen/GlobalISel/CSEInfo.h"
#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/CombinerInfo.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/GlobalISel/GISelValueTracking.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/MIPatternMatch.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/Support/CommandLine.h"

#define DEBUG_TYPE "probes"
#define GET_GICOMBINER_DEPS
#include "probes.inc"
#undef GET_GICOMBINER_DEPS

using namespace llvm;
using namespace MIPatternMatch;

namespace {
using ProbeSubtarget = TargetSubtargetInfo;

#define GET_GICOMBINER_TYPES
#include "probes.inc"
#undef GET_GICOMBINER_TYPES

struct Probes : Combiner {
  const CombinerHelper Helper;
  const ProbesRuleConfig &RuleConfig;
  const ProbeSubtarget &STI;

  Probes(MachineFunction &MF, CombinerInfo &Info, GISelValueTracking &Tracking, GISelCSEInfo &CSE,
         const ProbesRuleConfig &RuleConfig);
  static const char *getName() { return "probes"; }
  bool tryCombineAll(MachineInstr &I) const override;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "probes.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "probes.inc"
#undef GET_GICOMBINER_IMPL

Probes::Probes(MachineFunction &MF, CombinerInfo &Info, GISelValueTracking &Tracking,
               GISelCSEInfo &CSE, const ProbesRuleConfig &RuleConfig)
    : Combiner(MF, Info, nullptr, &Tracking, &CSE),
      Helper(Observer, B, true, &Tracking, nullptr, MF.getSubtarget().getLegalizerInfo()),
      RuleConfig(RuleConfig), STI(MF.getSubtarget()),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "probes.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

struct ProbesPass : MachineFunctionPass {
  static inline char ID;
  ProbesPass() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    ProbesRuleConfig Rules;
    if (!Rules.parseCommandLineOption())
      report_fatal_error("no such rule");
    CombinerInfo Info(true, false, nullptr, true, false, false);
    Info.MaxIterations = 1;
    Info.ObserverLvl = CombinerInfo::ObserverLevel::SinglePass;
    Info.EnableFullDCE = true;
    GISelValueTracking Tracking(MF);
    GISelCSEInfo CSE;
    CSE.setCSEConfig(std::make_unique<CSEConfigFull>());
    CSE.analyze(MF);
    return Probes(MF, Info, Tracking, CSE, Rules).combineMachineInstrs();
  }
};

RegisterPass<ProbesPass> Registration("probes", "Rules that each use one function");
} // namespace
