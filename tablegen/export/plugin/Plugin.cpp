// The pass exported-combiner, which runs the rules of Combines.td in llc.

#include "CombineHelpers.h"
#include "llvm/CodeGen/GlobalISel/CSEInfo.h"
#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerInfo.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/InitializePasses.h"

#define GET_GICOMBINER_DEPS
#include "Combines.inc"
#undef GET_GICOMBINER_DEPS

#define DEBUG_TYPE "exported-combiner"

using namespace llvm;

namespace {

using AnyTargetSubtarget = TargetSubtargetInfo;

#define GET_GICOMBINER_TYPES
#include "Combines.inc"
#undef GET_GICOMBINER_TYPES

class ExportedCombinerImpl : public Combiner {
  const CombinerHelper Helper;
  const ExportedCombinerImplRuleConfig &RuleConfig;
  const TargetSubtargetInfo &STI;

public:
  ExportedCombinerImpl(MachineFunction &MF, CombinerInfo &CInfo,
                       const TargetPassConfig *TPC, GISelValueTracking &VT,
                       GISelCSEInfo &CSEInfo,
                       const ExportedCombinerImplRuleConfig &RuleConfig);

  static const char *getName() { return "ExportedCombiner"; }
  bool tryCombineAll(MachineInstr &I) const override;

private:
#define GET_GICOMBINER_CLASS_MEMBERS
#include "Combines.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "Combines.inc"
#undef GET_GICOMBINER_IMPL

ExportedCombinerImpl::ExportedCombinerImpl(
    MachineFunction &MF, CombinerInfo &CInfo, const TargetPassConfig *TPC,
    GISelValueTracking &VT, GISelCSEInfo &CSEInfo,
    const ExportedCombinerImplRuleConfig &RuleConfig)
    : Combiner(MF, CInfo, TPC, &VT, &CSEInfo),
      Helper(Observer, B, !MF.getProperties().hasLegalized(), &VT, nullptr,
             MF.getSubtarget().getLegalizerInfo()),
      RuleConfig(RuleConfig), STI(MF.getSubtarget()),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "Combines.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

class ExportedCombiner : public MachineFunctionPass {
  ExportedCombinerImplRuleConfig RuleConfig;

public:
  static char ID;

  ExportedCombiner() : MachineFunctionPass(ID) {
    if (!RuleConfig.parseCommandLineOption())
      reportFatalUsageError("Invalid rule identifier");
  }

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<TargetPassConfig>();
    AU.addRequired<GISelValueTrackingAnalysisLegacy>();
    AU.addRequired<GISelCSEAnalysisWrapperPass>();
    AU.setPreservesCFG();
    getSelectionDAGFallbackAnalysisUsage(AU);
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    // The rules give their new registers no bank.
    if (MF.getProperties().hasFailedISel() ||
        MF.getProperties().hasRegBankSelected())
      return false;
    auto &TPC = getAnalysis<TargetPassConfig>();
    auto &VT = getAnalysis<GISelValueTrackingAnalysisLegacy>().get(MF);
    GISelCSEInfo &CSEInfo =
        getAnalysis<GISelCSEAnalysisWrapperPass>().getCSEWrapper().get(
            TPC.getCSEConfig());
    const Function &F = MF.getFunction();
    CombinerInfo CInfo(/*AllowIllegalOps=*/true,
                       /*ShouldLegalizeIllegal=*/false, /*LInfo=*/nullptr,
                       /*OptEnabled=*/true, F.hasOptSize(), F.hasMinSize());
    CInfo.MaxIterations = 1;
    CInfo.ObserverLvl = CombinerInfo::ObserverLevel::SinglePass;
    return ExportedCombinerImpl(MF, CInfo, &TPC, VT, CSEInfo, RuleConfig)
        .combineMachineInstrs();
  }
};

char ExportedCombiner::ID = 0;
RegisterPass<ExportedCombiner> Registration(DEBUG_TYPE,
                                            "Run the exported combines");

} // namespace
