#include "model/program.h"

#include <gtest/gtest.h>

#include "model/steps.h"

namespace skua::test::model {
namespace {

constexpr uint32_t kStepCount = 400;

const Case kInterleaved("two encoders take turns");

// The odds of each step in one program. They differ widely between seeds, so that some programs
// have long command buffers and others tiny ones, some hardly a texture and others little else.
class Odds {
 public:
  explicit Odds(Random& random) {
    for (const auto steps : {transferSteps(), computeSteps(), tangleSteps(), renderSteps(),
                             submitSteps(), lifetimeSteps(), mappingSteps(), checkSteps()}) {
      for (const Step& step : steps) {
        std::vector<const Step*>& lots = lots_[step.place];
        lots.insert(lots.end(), size_t{step.weight} * random.among({1, 4, 4, 12}), &step);
      }
    }
  }

  const Step& choose(Random& random, Place place) const { return *random.among(lots_.at(place)); }

 private:
  std::map<Place, std::vector<const Step*>> lots_;
};

Place placeOf(const EncoderModel& encoder) {
  if (encoder.computePass) return Place::ComputePass;
  return encoder.renderPass ? Place::RenderPass : Place::Encoder;
}

void takeQueueStep(World& world, const Odds& odds) {
  const Step& step = odds.choose(world.random, Place::Queue);
  if (step.take(world)) step.name.count();
}

// The step is most often in the same encoder as the one before.
void takeEncoderStep(World& world, const Odds& odds) {
  if (world.encoders.empty()) beginEncoder(world);
  if (world.encoders.size() > 1 && world.random.oneIn(6)) {
    kInterleaved.count();
    std::swap(world.encoders.front(), world.encoders.back());
  }
  world.encoder = world.encoders.back();
  const Step& step = odds.choose(world.random, placeOf(*world.encoder));
  if (step.take(world)) world.encoder->countAtSubmit(step.name);
  world.encoder.reset();
}

}  // namespace

void runProgram(Pipelines& pipelines, uint32_t seed, const Options& options) {
  World world(pipelines, seed, options);
  const Odds odds(world.random);
  for (uint32_t i = 0; i < kStepCount; ++i) {
    (world.random.oneIn(4) ? takeQueueStep : takeEncoderStep)(world, odds);
    makeRoom(world);
    if (testing::Test::HasFailure()) return;
  }
  submitEverything(world);
  checkEverything(world);
}

}  // namespace skua::test::model
