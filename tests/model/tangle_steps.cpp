// The step that submits a *tangle*: many dispatches, copies and clears in a row, in several passes,
// on short ranges of a few buffers, its *arenas*. Some ranges are apart, some touch, and some share
// just one word. So the library runs the commands in another order than the program's, and a
// dependency that it misses changes a result.

#include <algorithm>
#include "model/operands.h"
#include "model/steps.h"

namespace skua::test::model {
namespace {

const Case kInPieces("a tangle is in many small command buffers");
const Case kManyPieces("a tangle has many small copies in a row");

constexpr WGPUBufferUsage kCopies = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

// The last two cannot be written by a pass, which the library has a short cut for.
constexpr BufferShape kArenas[] = {
    {16 * kAlignment, kCopies | WGPUBufferUsage_Storage, false},
    {8 * kAlignment, kCopies | WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform, false},
    {4 * kAlignment, kCopies | WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect, true},
    {4 * kAlignment, kCopies | WGPUBufferUsage_Uniform, false},
    {kAlignment, kCopies | WGPUBufferUsage_Indirect, true},
};

// Most of them are independent, and enough for the workaround scatter_small_copies.
bool copyManyPieces(World& world) {
  EncoderModel& encoder = *world.encoder;
  const uint32_t first = world.random.below(2);
  for (uint32_t left = world.random.between(16, 30); left > 0; --left) {
    const uint32_t size = 4 * world.random.between(1, 4);
    const auto sliceOf = [&](const BufferPtr& arena) {
      return Slice{arena, {4 * world.random.below((arena->size - size) / 4 + 1), size}};
    };
    const Slice from = sliceOf(world.arenas[first]);
    const Slice to = sliceOf(world.arenas[1 - first]);
    encodeCopy(world, {{{from, Access::Read}, {to, Access::Write}}}, from, to);
  }
  encoder.countAtSubmit(kManyPieces);
  return true;
}

void takeStepOfTangle(World& world) {
  Random& random = world.random;
  const bool isTransfer = random.oneIn(3);
  if (world.encoder->computePass && (isTransfer || random.oneIn(4))) endComputePass(world);
  if (isTransfer) {
    (random.oneIn(4) ? clearBuffer : random.oneIn(8) ? copyManyPieces : copyBufferToBuffer)(world);
    return;
  }
  if (!world.encoder->computePass) beginComputePass(world);
  (random.oneIn(5) ? dispatchIndirect : dispatchOnce)(world);
}

// Leaves a finished command buffer with that many steps in World::encoder.
void encodePiece(World& world, uint32_t stepCount) {
  world.encoder = createEncoder(world);
  for (uint32_t i = 0; i < stepCount; ++i) takeStepOfTangle(world);
  if (world.encoder->computePass) endComputePass(world);
  finishEncoder(world);
}

bool submitTangle(World& world) {
  Random& random = world.random;
  for (const BufferShape& shape : kArenas) {
    const BufferPtr arena = world.arenas.emplace_back(createBuffer(world, shape));
    endMapping(world, arena);
    writeBuffer(world, {arena, {0, shape.size}});
  }
  std::vector<EncoderPtr> pieces(random.oneIn(4) ? 20 : 1);
  if (pieces.size() > 1) kInPieces.count();
  for (EncoderPtr& piece : pieces) {
    encodePiece(world, pieces.size() > 1 ? random.between(1, 2) : random.between(20, 50));
    piece = std::exchange(world.encoder, nullptr);
  }
  submitInOrder(world, pieces);
  for (const BufferPtr& arena : std::exchange(world.arenas, {})) takeSnapshot(world, arena);
  return true;
}

const Step kSteps[] = {{"a tangle", Place::Queue, 2, submitTangle}};

}  // namespace

Range chooseRangeInTangle(Random& random, uint32_t bufferSize, const SliceNeed& need) {
  const uint32_t wanted = random.among({4U, 16U, kAlignment, kAlignment + 4, 2 * kAlignment + 4});
  const uint32_t count = std::clamp(wanted, need.leastSize, std::min(need.mostSize, bufferSize));
  const uint32_t line = kAlignment * random.below(bufferSize / kAlignment);
  const uint32_t first =
      random.among({line, line, line + 4, line + 12, line - 4, line + 4 - count});
  return {std::min(first, bufferSize - count) / need.alignment * need.alignment, count};
}

std::span<const Step> tangleSteps() { return kSteps; }

}  // namespace skua::test::model
