// The one table of instruction sets, which drives dispatch, tests and benchmarks.
#pragma once

#include <string>
#include <vector>

namespace halfbox {

struct VectorLoops;

// Each is defined in the file named for it, and only when compiling for its architecture.
extern const VectorLoops kAvx2Loops;
extern const VectorLoops kAvx512Loops;
extern const VectorLoops kNeonLoops;
// The same for a processor that also has the integer dot products of VNNI.
extern const VectorLoops kAvx2VnniLoops;
extern const VectorLoops kAvx512VnniLoops;

struct InstructionSet {
  const char* name;
  bool supported;
  // Null for "scalar", which runs each kernel's reference.
  const VectorLoops* loops;
  // Whether this processor multiplies 16-bit integers faster than floats with it.
  bool has_fast_int16 = false;
};

// Every instruction set of every platform, fastest first.
const std::vector<InstructionSet>& instruction_sets();

// The forced one, else the one that HALFBOX_INSTRUCTION_SET names, else the fastest supported.
const InstructionSet& active_instruction_set();

// Applies to the whole process, from the next kernel call on.
void force_instruction_set(const std::string& name);

}  // namespace halfbox
