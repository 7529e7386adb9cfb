// A fixture for what a trace says. The whole process is traced, and each test reads the file while
// it is still being written.

#pragma once

#include <fstream>
#include <nlohmann/json.hpp>

#include "api/observe.h"
#include "base/file.h"
#include "base/process.h"
#include "trace/trace.h"

namespace skua::test {

using Json = nlohmann::json;
using Events = std::vector<Json>;
using Names = std::vector<std::string>;

inline const struct TraceFile {
  TraceFile() { setenv("SKUA_TRACE", path.c_str(), 1); }
  ~TraceFile() {
    std::error_code ignored;
    std::filesystem::remove(toPath(path), ignored);
  }
  const std::string path =
      testing::TempDir() + "skua trace é水 " + std::to_string(processId()) + ".json";
} traceFile;

// Another thread may be in the middle of a write.
inline Events readEvents() {
  Json all;
  EXPECT_TRUE(eventually([&] {
    all = Json::parse(std::ifstream(toPath(traceFile.path)), nullptr, false);
    return all.is_array();
  }));
  return all.get<Events>();
}

inline double startOf(const Json& event) { return event.at("ts"); }
inline double durationOf(const Json& event) { return event.at("dur"); }
inline double endOf(const Json& event) { return startOf(event) + durationOf(event); }

inline bool encloses(const Json& slice, const Json& event) {
  return slice.at("tid") == event.at("tid") && startOf(slice) <= startOf(event) &&
         startOf(event) <= endOf(slice);
}

inline Names namesOf(const Events& events) {
  Names names;
  for (const Json& event : events) names.push_back(event.at("name"));
  return names;
}

// Whether one slice lies within another, to the nanosecond.
inline bool liesIn(const Json& inner, const Json& outer) {
  return encloses(outer, inner)
             ? endOf(inner) <= endOf(outer) + 0.0005
             : durationOf(inner) == 0 && std::abs(startOf(inner) - endOf(outer)) < 0.0005;
}

inline void expectToFollowEachOther(const Events& slices) {
  for (size_t i = 1; i < slices.size(); ++i) {
    ASSERT_LE(endOf(slices[i - 1]), startOf(slices[i]) + 0.0005);
  }
}

// "blur" for "blur #3".
inline std::string withoutNumber(const std::string& pipeline) {
  return pipeline.substr(0, pipeline.rfind(" #"));
}

using Uses = std::map<std::string, uint64_t>;

inline Uses usesIn(const Json& pass) {
  Uses uses;
  for (const auto& [name, count] : pass.at("args").at("pipelines").get<Uses>())
    uses[withoutNumber(name)] += count;
  return uses;
}

// Work that takes a while on any GPU.
inline constexpr std::string_view kBusy = R"(
  @group(0) @binding(0) var<storage, read_write> word: u32;
  @compute @workgroup_size(1) fn main() {
    var x = word;
    for (var i = 0; i < 20000; i++) { x = (x ^ (x >> 7)) * 2654435761 + 1; }
    word = x;
  })";

class Trace : public OwnDeviceTest {
 protected:
  Trace() : OwnDeviceTest({.allFeatures = true}) { forgetEarlierEvents(); }
  ~Trace() override { setDetails(0); }

  // A process reads SKUA_TRACE_DETAIL only once. file_test.py tests that.
  static void setDetails(uint8_t details) { trace::detail::details = details; }

  void forgetEarlierEvents() {
    waitForQueue();  // Its callback takes all earlier events to the file.
    first_ = readEvents().size();
  }

  // Finishes the work, and takes the events since the test began.
  void collect() {
    submit(createEncoder());
    waitForQueue();
    const Events all = readEvents();
    events.assign(all.begin() + static_cast<ptrdiff_t>(first_), all.end());
  }

  Events select(std::string_view category, std::string_view name = {}) const {
    Events found;
    for (const Json& event : events) {
      if (event.value("cat", "") == category &&
          (name.empty() || event.at("name").get<std::string>() == name)) {
        found.push_back(event);
      }
    }
    return found;
  }

  Json only(std::string_view category, std::string_view name) const {
    const Events found = select(category, name);
    EXPECT_EQ(found.size(), 1) << name;
    return found.at(0);
  }

  // The submit from which a flow leads to the slice.
  Json sourceOf(const Json& slice, std::string_view flowName) const {
    const Events flows = select("flow", flowName);
    for (const Json& end : flows) {
      for (const Json& start : end.at("ph") == "f" && encloses(slice, end) ? flows : Events()) {
        for (const Json& submit : select("submit")) {
          if (start.at("ph") == "s" && start.at("id") == end.at("id") && encloses(submit, start)) {
            return submit;
          }
        }
      }
    }
    return {};
  }

  void encodePass(WGPUCommandEncoder encoder, std::string_view label, uint32_t workgroups = 0,
                  const WGPUPassTimestampWrites* writes = nullptr) {
    const WGPUComputePassDescriptor desc{.label = view(label), .timestampWrites = writes};
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &desc);
    if (workgroups != 0) {
      const ComputePipeline pipeline = computePipeline(kBusy);
      wgpuComputePipelineSetLabel(pipeline, view("spin"));
      wgpuComputePassEncoderSetPipeline(pass, pipeline);
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {createBuffer(4)}), 0,
                                         nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
  }

  void submitPass(std::string_view label, uint32_t workgroups = 0) {
    const CommandEncoder encoder = createEncoder();
    encodePass(encoder, label, workgroups);
    submit(encoder);
  }

  void expectPassesToLieBetweenSubmitAndCallback() {
    for (const std::string_view label : {"one", "two", "three"}) {
      submitPass(label, 4);
      waitForQueue();
    }
    collect();
    const Events passes = select("gpu");
    ASSERT_EQ(namesOf(passes), (Names{"one", "two", "three"}));
    for (size_t i = 0; i < passes.size(); ++i) {
      const Json submit = sourceOf(select("gpu.copy").at(i), "runs");  // It clears the buffer.
      const Json callback = select("callback", "work done callback").at(i);
      EXPECT_EQ(submit.at("args").at("serial"), passes[i].at("args").at("serial"));
      EXPECT_EQ(sourceOf(callback, "completes"), submit);
      EXPECT_LE(startOf(submit), startOf(passes[i]));
      EXPECT_GT(durationOf(passes[i]), 0);
      EXPECT_LE(endOf(passes[i]), startOf(callback));
    }
  }

  Events events;

 private:
  size_t first_ = 0;
};

}  // namespace skua::test
