// The inference workload, as the WebGPU and bare Vulkan programs share it: a stack of layers over a
// small vector, each a chain of dispatches in which every one reads what the last one wrote.
//
// The arithmetic is on wrapping 32-bit integers, so the CPU can predict each step's output exactly.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

struct Model {
  static constexpr uint32_t kWidth = 128;  // The shaders have this number too.
  static constexpr uint32_t kWorkgroups = kWidth / 64;
  static constexpr uint32_t kState = 0;  // The tensor that takes the input and ends as the output.
  using Vector = std::array<uint32_t, kWidth>;

  enum Kernel { Normalize, Project, Activate, Add };
  struct Operation {
    Kernel kernel;
    uint32_t input, operand, output;  // Tensors, at bindings 0, 1 and 2.
  };

  Model();

  std::vector<std::vector<uint32_t>> tensors;  // As they are before the first step.
  std::vector<Operation> operations;
};

// The three parts of a step, in their order.
struct InferenceStep {
  std::function<void(const Model::Vector&)> upload;
  std::function<void()> submit;              // Runs the model.
  std::function<void(Model::Vector&)> read;  // Waits for the output.
};

// Reports the time of a step, and in the row CASE-submit that of its submit. Each input is made
// from the output before it, and every output is checked afterwards.
void measureInference(const Model& model, const InferenceStep& step);

}  // namespace bench
