// Shaders in which a compiler that copies large values gives the driver far more code than it must.
// The time runs from the source to the first result, because some drivers compile only then.

#include <array>
#include <random>
#include <thread>

#include "gpu.h"

namespace bench {
namespace {

using Table = std::array<uint32_t, 256>;

constexpr const char* kBindings = R"(
struct Data { table: array<u32, 256> }
@group(0) @binding(0) var<storage> data: Data;
@group(0) @binding(1) var<storage, read_write> result: u32;
)";

// A table that is new each time, in any run, keeps the code out of the driver's caches too.
// `shaderFor` puts some of it into the shader, which must walk the table from entry to entry.
void measureCompile(std::string (*shaderFor)(const Table&, uint32_t steps)) {
  const Gpu& gpu = Gpu::open();
  const uint32_t steps = options().quick ? 2 : 32;
  std::mt19937 random(std::random_device{}());
  // No sample starts after the first second, so one that has not ended after three has taken two.
  const std::jthread watchdog([](const std::stop_token& stop) {
    for (const double end = now() + 3; !stop.stop_requested(); sleepFor(0.02)) {
      if (!options().quick && now() > end) giveUp(2 * kMilli);
    }
  });
  FewSamples samples;
  while (samples.wantsMore()) {
    Table table;
    for (uint32_t& entry : table) entry = random();
    const std::string source = shaderFor(table, steps);
    const Buffer data = gpu.filled(WGPUBufferUsage_Storage, table);
    const Buffer result = gpu.storage(sizeof(uint32_t));
    gpu.flush();
    samples.add(timed([&] {
      const ComputePipeline pipeline = gpu.computePipeline(source);
      const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
      const BindGroup group = gpu.bindGroup(layout, {data, result});
      gpu.submit(gpu.record(
          [&](WGPUCommandEncoder encoder) { ComputePass(encoder, pipeline).dispatch(group); }));
      gpu.waitIdle();
    }));
    uint32_t x = table[0];
    for (uint32_t i = 0; i < steps; ++i) x = table[(x + table[i]) % table.size()];
    check(gpu.read(result, 1)[0] == x, "the walk through the table ends at the wrong entry");
  }
  report(samples.median() * kMilli);
}

// A `main` that starts with `prologue`, and then has one call for each step, as an unrolled cipher
// has. `call` is the call up to its last argument, which is the index.
std::string walk(const Table& table, uint32_t steps, const std::string& prologue,
                 const std::string& call) {
  std::string code = "@compute @workgroup_size(1) fn main() { var x = data.table[0];" + prologue;
  for (uint32_t i = 0; i < steps; ++i) {
    code += "x = " + call + "x + " + std::to_string(table[i]) + "u);\n";
  }
  return kBindings + code + "result = x; }\n";
}

std::string constTableShader(const Table& table, uint32_t steps) {
  std::string code = "const TABLE = array<u32, 256>(";
  for (const uint32_t entry : table) code += std::to_string(entry) + "u, ";
  return code + ");\nfn lookUp(i: u32) -> u32 { return TABLE[i % 256u]; }" +
         walk(table, steps, "", "lookUp(");
}

std::string passedValueShader(const Table& table, uint32_t steps) {
  constexpr const char* kHelpers = R"(
fn entry(table: array<u32, 256>, i: u32) -> u32 { return table[i % 256u]; }
fn lookUp(whole: Data, i: u32) -> u32 {
  let table = whole.table;
  return entry(table, i);
}
)";
  return kHelpers + walk(table, steps, "let whole = data;", "lookUp(whole, ");
}

const Case constTable("const-table", [] { measureCompile(constTableShader); });
const Case passedValue("passed-value", [] { measureCompile(passedValueShader); });

}  // namespace
}  // namespace bench
