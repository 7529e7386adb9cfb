// The probes for races on workgroup memory: two invocations access one scalar or vector, one of
// them writes it, and no workgroupBarrier() lies between.
//
// Workgroup memory may have no room to spare, so a workgroup borrows a shadow in the GPU's memory
// (ShadowLayout). It divides each variable into *cells*, none of which holds the start of two
// scalars or vectors, and has two ShadowWords for each. An access raises both by an atomic maximum,
// the second with its invocation's bits inverted. So they keep the highest and the lowest
// invocation that has written the cell since the last barrier or, if none has, that has read it. If
// an access races with any earlier one, it races with one of those two, in whatever order the
// invocations run.

#pragma once

#include <unordered_map>

#include "wgsl/spirv/probes.h"

namespace skua::wgsl::spirv {

class RaceProbes {
 public:
  RaceProbes(Code& code, Memory& memory, Probes& probes, const Shader& shader);

  // Whether the shader has memory to race on, and races are looked for.
  bool isWanted() const { return cellCount_ != 0; }
  // Whether some of that look has been given up, for a limit.
  bool isIncomplete() const { return isIncomplete_; }

  // For the start and the end of the function that Vulkan enters, if that is wanted. They take
  // local_invocation_index and workgroup_id.
  void begin(Value invocation, Value workgroup);
  void end();

  // Each does nothing unless it is about workgroup memory. The filters at `at` apply.
  void probe(Probe::Kind kind, const Expr& at, const Place* place);
  void passBarrier();
  bool watches(const Expr& at, const Place* place) const;

 private:
  struct Cells {
    const Variable* variable;
    uint32_t first;
    uint32_t count;
    uint32_t bytesEach;
  };

  uint32_t cellSizeOf(const Type& type) const;
  Value takeShadow(Value workgroup);
  void clearShadow();
  void probeCell(const Probe& probe, const Cells& cells, Value cell);
  Id pointerTo(Value word);
  Id pointerInShadow(Value word);

  Code& code_;
  Memory& memory_;
  Probes& probes_;
  const Shader& shader_;
  ShadowLayout layout_;
  const uint32_t invocationCount_;
  std::vector<Cells> variables_;
  std::unordered_map<Id, const Cells*> cellsByRoot_;
  uint32_t cellCount_ = 0;
  uint32_t accessCount_ = 0;
  bool isIncomplete_ = false;

  // Private variables. They are null if the shader does not look for races.
  const Place* address_ = nullptr;
  const Place* shadow_ = nullptr;  // Its number.
  const Place* invocation_ = nullptr;
  const Place* interval_ = nullptr;  // As in a ShadowWord. It is never 0.
};

}  // namespace skua::wgsl::spirv
