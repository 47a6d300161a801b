// The combiner of the plugin, which serves every target.

include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
include "Combines.td"

def AnyInstrInfo : InstrInfo;
def AnyTarget : Target { let InstructionSet = AnyInstrInfo; }

def ExportedCombiner : GICombiner<"ExportedCombinerImpl", [exported_combines]>;
