// A *probe* is code that the compiler adds at one place of a shader, so that the place can report a
// fault or print. This header is what the emitter, which writes reports, and the runtime, which
// reads them, agree on. Memory here is an array of 32-bit words.
//
// A shader that has probes finds the address of a *context* in its push constants, which says where
// its memory is. A fault's probe has a *slot* there, which counts the faults and keeps the values
// of the first. A print adds a record to a log. Neither memory is ever read by the program.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wgsl/renderer.h"

namespace skua::wgsl {

struct Program;
struct Variable;

// Each offset counts words from the context's own address, and is positive.
struct ProbeContext {
  uint32_t firstSlots;     // The offset of the slots of the vertex or the compute stage.
  uint32_t fragmentSlots;  // The offset of those of the fragment stage.
  uint32_t number;         // What a report gives back to name the context. It is not 0.
  uint32_t log;            // The offset of the log: a count of prints, and then their records.
  uint32_t logCapacity;    // In records. The count goes on past it.
  uint32_t recordWords;
  std::array<uint32_t, 2> shadowAddress;  // See ShadowLayout.
};

// How a slot or a print's record starts. The components of the probe's values follow (see
// `recordedWords`): an f16 as an f32, and a bool as 0 or 1.
struct ReportHeader {
  union {
    uint32_t count;  // In a slot.
    uint32_t probe;  // In a record: the probe's index, with the bit kInFragmentStage.
  };
  uint32_t context;  // ProbeContext::number. It is 0 in a slot that has no report.
  // The global_invocation_id, or the vertex_index and the instance_index, or the pixel.
  std::array<uint32_t, 3> invocation;
};

inline constexpr uint32_t kInFragmentStage = 1U << 31;
inline constexpr uint32_t kHeaderWords = sizeof(ReportHeader) / sizeof(uint32_t);

// Memory with which workgroups look for races. Shaders whose shadows are of one size share it. It
// starts with a lock word for each *shadow*, which must be 0 before they run, and then has the
// shadows. A workgroup takes one for as long as it runs. One more shadow is for the workgroups that
// found none free.
struct ShadowLayout {
  // For shadows of at least `words`. A GPU may run thousands of small workgroups at once.
  static ShadowLayout holding(uint32_t words) {
    const uint32_t wordsEach = std::bit_ceil(std::max(words, 256U));
    return {std::clamp((8U << 20) / wordsEach, 1U, 4096U), wordsEach};
  }

  uint32_t count = 0;  // 0 if the shader does not look for races.
  uint32_t wordsEach = 0;

  uint32_t words() const { return count + (count + 1) * wordsEach; }
};

// What a shadow remembers of one access to workgroup memory. Of two such words, the greater is from
// a later interval between barriers, or else is a write.
struct ShadowWord {
  static constexpr uint32_t kMostAccesses = 1 << 11;
  static constexpr uint32_t kMostInvocations = 1 << 11;

  static constexpr uint32_t kInvocationUnit = kMostAccesses;
  static constexpr uint32_t kInvocationBits = (kMostInvocations - 1) * kInvocationUnit;
  static constexpr uint32_t kWriteBit = kMostInvocations * kInvocationUnit;
  static constexpr uint32_t kIntervalUnit = 2 * kWriteBit;
};

struct Probe {
  // With the values that each records.
  enum Kind : uint8_t {
    Index,     // The index and the length.
    Texel,     // The coordinates and the size.
    Layer,     // The array index and the number of layers.
    Level,     // The level and the number of levels.
    Sample,    // The sample index and the number of samples.
    View,      // The offset, the bytes that are needed from there, and the buffer's size.
    Matrix,    // The offset, the stride and the array's length.
    Division,  // The dividend and the divisor.
    Nan,       // The greatest magnitude in the result, and the operands unless one is a matrix.
    Read,      // For a race: the other access as a ShadowWord, and the offset in the variable.
    Write,     // The same.
    NoShadow,  // Nothing. A workgroup has run with no look for races.
    Print,     // The arguments.
  };

  Kind kind;
  Span span;
  Span subject = {};                   // What is indexed.
  const Variable* variable = nullptr;  // The workgroup variable that is read or written.
  const Expr* print = nullptr;
  bool isComponent = false;             // It writes one component of a vector.
  uint32_t access = 0;                  // Its number in a ShadowWord.
  std::vector<const Type*> types = {};  // Of its values.
  uint32_t slot = 0;                    // The offset of its first among the shader's slots.
  uint32_t slotWords = 0;

  bool isAccess() const { return kind == Read || kind == Write; }
  // An access has several slots, so that its races with different accesses are mostly told apart.
  uint32_t slotCount() const {
    if (kind == Print) return 0;
    return isAccess() ? 8 : 1;
  }
};

// The probes of one emitted shader. It points into the shader's module.
struct ProbeList {
  // For a race that has recorded `words`, the probe of the other access. Otherwise `probe` itself.
  const Probe& partnerOf(const Probe& probe, std::span<const uint32_t> words) const;

  std::vector<Probe> probes;
  uint32_t slotWords = 0;    // Of all the slots.
  uint32_t recordWords = 0;  // Of the longest record, or 0 if the shader does not print.
  ShadowLayout shadows;
  const Program* program = nullptr;
  Stage stage = Stage::Compute;
  std::array<uint32_t, 3> workgroupSize = {};
};

// The words in which a scalar, vector or matrix is recorded. A component of 64 bits takes two, with
// the low word first.
uint32_t recordedWords(const Type& type);

// What a slot or a record says.
struct Finding {
  // For a fault, "name:line:column: fault: ...", the source line with a caret, and then notes, each
  // ending with a line break. For a print, one line with no end.
  std::string text;
  Location location;
  Location other;  // For a race, the other access.
  std::vector<double> values;
};

// Turns the reports of one shader into text. A faulty shader that has no checks can overwrite them,
// so it accepts any words.
class ProbeReader {
 public:
  // `name` is what to call the source, and must outlast the reader.
  ProbeReader(const ProbeList& list, std::string_view name);

  // `words` follow the header, and are at least as many as the probe records.
  Finding read(const Probe& probe, const ReportHeader& header, std::span<const uint32_t> words);
  // "invocation (70, 0, 0)", "vertex 2 of instance 0" or "pixel (3, 4)".
  std::string nameOfInvocation(const ReportHeader& header) const;

 private:
  std::string headline(const Probe& probe, std::span<const std::string> values) const;
  void describeRace(const Probe& probe, const ReportHeader& header, std::span<const uint32_t> words,
                    Finding& finding);

  const ProbeList& list_;
  Renderer renderer_;
};

}  // namespace skua::wgsl
