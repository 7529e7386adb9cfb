#include "common/model.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "common/harness.h"

namespace bench {
namespace {

constexpr uint32_t kWidth = Model::kWidth;
constexpr uint32_t kLayers = 64;
static_assert(kLayers % 2 == 0, "layers alternate between two tensors, and must end on the first");

using Tensor = std::vector<uint32_t>;

void apply(Model::Kernel kernel, const Tensor& input, const Tensor& operand, Tensor& output) {
  const uint32_t mean = std::accumulate(input.begin(), input.end(), 0u) / kWidth;
  for (uint32_t i = 0; i < kWidth; ++i) {
    const uint32_t sum = input[i] + operand[i];
    switch (kernel) {
      case Model::Normalize: output[i] = (input[i] - mean) * operand[i]; break;
      case Model::Activate: output[i] = sum ^ sum >> 15; break;
      case Model::Add: output[i] = sum; break;
      case Model::Project:
        // A matrix is stored in strips of four columns, so that neighbouring rows are read
        // together.
        output[i] = 0;
        for (size_t k = 0; k < kWidth; k += 4) {
          const uint32_t* weights = &operand[k * kWidth + size_t{i} * 4];
          output[i] = std::inner_product(weights, weights + 4, &input[k], output[i]);
        }
        break;
    }
  }
}

Model::Vector embedding(uint32_t token) {
  Model::Vector vector;
  std::generate(vector.begin(), vector.end(), std::minstd_rand(token));
  return vector;
}

void checkSteps(const Model& model, const std::vector<Model::Vector>& outputs) {
  std::vector<Tensor> tensors = model.tensors;
  Tensor& state = tensors[Model::kState];
  for (const Model::Vector& output : outputs) {
    const Model::Vector input = embedding(state[0]);
    state.assign(input.begin(), input.end());
    for (const Model::Operation& operation : model.operations) {
      apply(operation.kernel, tensors[operation.input], tensors[operation.operand],
            tensors[operation.output]);
    }
    check(std::equal(output.begin(), output.end(), state.begin()), "a step's output is wrong");
  }
}

}  // namespace

Model::Model() {
  enum : uint32_t { kOtherState = kState + 1, kNormalized, kHidden, kActivated, kDelta, kCount };
  tensors.assign(kCount, Tensor(kWidth));
  std::mt19937 random;
  const auto weights = [&](uint32_t count) {
    Tensor& tensor = tensors.emplace_back(count);
    std::generate(tensor.begin(), tensor.end(), std::ref(random));
    return static_cast<uint32_t>(tensors.size() - 1);
  };
  uint32_t from = kState;
  uint32_t to = kOtherState;
  for (uint32_t layer = 0; layer < kLayers; ++layer) {
    operations.push_back({Normalize, from, weights(kWidth), kNormalized});
    operations.push_back({Project, kNormalized, weights(kWidth * kWidth), kHidden});
    operations.push_back({Activate, kHidden, weights(kWidth), kActivated});
    operations.push_back({Project, kActivated, weights(kWidth * kWidth), kDelta});
    operations.push_back({Add, kDelta, from, to});
    std::swap(from, to);
  }
}

void measureInference(const Model& model, const InferenceStep& step) {
  std::vector<double> submitTimes;
  std::vector<Model::Vector> outputs;
  const double seconds = medianOf([&] {
    Model::Vector& vector =
        outputs.emplace_back(embedding(outputs.empty() ? 0 : outputs.back()[0]));
    return timed([&] {
      step.upload(vector);
      submitTimes.push_back(timed(step.submit));
      step.read(vector);
    });
  });
  checkSteps(model, outputs);
  report(seconds * kMicro);
  report(runningCase() + "-submit", percentile(submitTimes, 0.5) * kMicro);
}

}  // namespace bench
