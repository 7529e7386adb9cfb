// Makes the program of a seed, step by step, and runs it on the GPU and on the model as it goes.

#pragma once

#include <functional>

#include "model/shaders.h"

namespace skua::test::model {

constexpr Range kUsualSeeds{0, 40};

struct Options {
  std::function<void(const std::string&)> onLine;  // Gets each line of the listing.
  // Compares after every submit, to find the first that goes wrong. The program stays the same.
  bool checksOften = false;
};

// It stops once the running test has failed.
void runProgram(Pipelines& pipelines, uint32_t seed, const Options& options);

}  // namespace skua::test::model
