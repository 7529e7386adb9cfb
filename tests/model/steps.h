// The kinds of step that programs are made of. To add one, write its function in the file of its
// subject, and give it a row in the table at the end of that file.

#pragma once

#include "model/world.h"

namespace skua::test::model {

// Where a step can be taken. For all but the first, World::encoder is in that state.
enum class Place { Queue, Encoder, ComputePass, RenderPass };

struct Step {
  Case name;
  Place place;
  uint32_t weight;  // Among the steps of its place.
  // Returns false if there was nothing to do.
  bool (*take)(World&);
};

std::span<const Step> transferSteps();
std::span<const Step> computeSteps();
std::span<const Step> tangleSteps();
std::span<const Step> renderSteps();
std::span<const Step> submitSteps();
std::span<const Step> lifetimeSteps();
std::span<const Step> mappingSteps();
std::span<const Step> checkSteps();

// What the steps of one file need from those of another.

// transfer_steps.cpp. These write random contents.
void writeBuffer(World& world, const Slice& slice);
void writeTexture(World& world, const Part& part);
void encodeCopy(World& world, const Scope& scope, const Slice& from, const Slice& to);
// These are steps.
bool copyBufferToBuffer(World& world);
bool clearBuffer(World& world);

// compute_steps.cpp and render_steps.cpp
bool beginComputePass(World& world);
bool dispatchOnce(World& world);
bool dispatchIndirect(World& world);
bool endComputePass(World& world);
bool endRenderPass(World& world);

// submit_steps.cpp
bool beginEncoder(World& world);
// These three are for encoders and command buffers that are in none of the world's lists.
EncoderPtr createEncoder(World& world);
void finishEncoder(World& world);
void submitInOrder(World& world, const std::vector<EncoderPtr>& commandBuffers);
// Ends, finishes and submits all that is left.
void submitEverything(World& world);

// lifetime_steps.cpp. Destroys and releases resources until few are left, so that steps often meet.
void makeRoom(World& world);

// mapping_steps.cpp. If the buffer is mapped or about to be, checks and writes it, and unmaps it.
void endMapping(World& world, const BufferPtr& buffer);
// Does that for the whole of a buffer with MapRead.
void checkByMapping(World& world, const BufferPtr& buffer);

// check_steps.cpp. A snapshot is submitted at once, and compared at the next check.
void takeSnapshot(World& world, const BufferPtr& buffer);
void takeSnapshot(World& world, const TexturePtr& texture);
void checkEverything(World& world);
// Checks what it can without changing the program, so it leaves all mappings alone.
void checkUnnoticed(World& world);
// Fails the test where `actual`, which has the size of `expected`, first differs from that.
void compare(std::string_view name, std::span<const uint8_t> expected, const void* actual,
             const std::function<std::string(size_t offset)>& describePlace);

}  // namespace skua::test::model
