// The pipeline cache on disk. A new device stands for a new process.

#include "pipelines/disk_cache.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/process.h"
#include "base/system.h"
#include "pipelines/pipeline_layout.h"
#include "pipelines/render_state.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class OnDisk : public GpuTest {
 protected:
  OnDisk() { EXPECT_TRUE(fs::create_directory(toPath(root))); }
  ~OnDisk() override { fs::remove_all(toPath(root)); }

  // Runs a pipeline on a new device that has a cache in `directory`.
  void run(const std::string& directory) const {
    WGPUSkuaPipelineCacheOptions options = WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT;
    options.directory = view(directory);
    Gpu gpu = *this;
    gpu.device = requestDevice(requestAdapter(instance), {.nextInChain = &options.chain});
    gpu.queue = wgpuDeviceGetQueue(gpu.device);
    const Buffer out = gpu.createBuffer(4);
    gpu.runCompute(R"(
      @group(0) @binding(0) var<storage, read_write> out: u32;
      @compute @workgroup_size(1) fn main() { out = 7; })",
                   {out});
    EXPECT_EQ(gpu.read(out), Words{7});
  }

  static std::vector<fs::path> files(const std::string& directory) {
    return {fs::directory_iterator(toPath(directory)), {}};
  }

  const std::string root = format("{}skua é水 {}-{}", testing::TempDir(), processId(), now());
};

TEST_F(OnDisk, ASoundFileIsKeptAndADamagedOneReplaced) {
  const std::string directory = root + "/made/on/demand";
  run(directory);
  ASSERT_EQ(files(directory).size(), 1U);
  const fs::path file = files(directory)[0];
  const std::string sound = contents(file);

  // A file is replaced by renaming, which would part it from a link.
  fs::create_hard_link(file, toPath(root + "/link"));
  run(directory);
  EXPECT_TRUE(fs::equivalent(file, toPath(root + "/link")));

  for (const std::string& damaged :
       {sound.substr(0, sound.size() - 1), "x" + sound.substr(1), std::string()}) {
    std::ofstream(file, std::ios::binary) << damaged;
    run(directory);
    EXPECT_EQ(contents(file).size(), sound.size());
    EXPECT_NE(contents(file), damaged);
  }
  EXPECT_EQ(files(directory).size(), 1U);
}

// A change to these bytes hides every pipeline that an earlier version has stored.
TEST_F(OnDisk, ALayoutWithoutArraysKeepsItsPartOfTheKey) {
  const WGPUBindGroupLayoutEntry entry{.binding = 3,
                                       .visibility = WGPUShaderStage_Compute,
                                       .buffer = {.type = WGPUBufferBindingType_Storage}};
  const WGPUBindGroupLayoutDescriptor groupDesc{.entryCount = 1, .entries = &entry};
  const BindGroupLayout group = wgpuDeviceCreateBindGroupLayout(device, &groupDesc);
  const WGPUBindGroupLayout handle = group;
  const WGPUPipelineLayoutDescriptor desc{.bindGroupLayoutCount = 1, .bindGroupLayouts = &handle};
  const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &desc);
  std::string key;
  fromApi(layout.get())->appendShape(key);

  std::string stored;
  appendToKey(stored, uint32_t{1});  // The mask of groups.
  appendToKey(stored, size_t{1});    // The count of bindings.
  appendToKey(stored, entry.binding);
  appendToKey(stored, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  appendToKey(stored, entry.visibility);
  EXPECT_EQ(key, stored);
}

TEST(StoredKey, ARenderStateAddsItsLaterMembersOnlyIfOneIsSet) {
  const auto keyOf = [](const std::optional<skua::RenderState>& state) {
    std::string key;
    appendStateToKey(key, state);
    return key;
  };
  EXPECT_EQ(keyOf(std::nullopt), std::string(1, '\0'));
  const std::string plain = keyOf(skua::RenderState{});
  EXPECT_EQ(plain.front(), 1);
  EXPECT_EQ(plain.size(), 1U + 1128);
  EXPECT_FALSE(keyOf(skua::RenderState{.viewMask = 1}).starts_with(plain));
  EXPECT_NE(keyOf(skua::RenderState{.viewMask = 1}), keyOf(skua::RenderState{.viewMask = 2}));
  EXPECT_NE(keyOf(skua::RenderState{.viewMask = 1}),
            keyOf(skua::RenderState{.conservative = VK_TRUE}));
}

TEST_F(OnDisk, TheFolderMayHaveALongPath) {
  const std::string name(150, 'n');
  std::vector<std::string> folders = {format("{}/{}/./{}/", root, name, name)};
  if (kSystem == System::Windows) {
    folders.push_back(format(R"(\\?\{}\prefixed\)", root));
  }
  for (const std::string& folder : folders) {
    DiskCache cache(folder, 20'000);
    cache.store({1, 2}, "bytes");
    EXPECT_EQ(cache.load({1, 2}), "bytes") << folder;
    const std::vector<FolderEntry> stored = listFiles(folder);
    ASSERT_EQ(stored.size(), 1U) << folder;
    removeFile(folder + stored[0].name);
    EXPECT_EQ(cache.load({1, 2}), "") << folder;
  }
  // MinGW's remove_all() cannot follow so long a path.
  fs::rename(toPath(root + "/" + name), toPath(root + "/short"));
}

#ifdef _WIN32
// Wine opens a long path in any form, so this looks at the form itself.
TEST(WindowsPaths, OnlyLongOnesGetThePrefix) {
  const std::string name(250, 'n');
  const auto formOf = [](const std::string& path) { return toPath(path).string(); };
  EXPECT_EQ(formOf("C:/a/b"), R"(C:\a\b)");
  EXPECT_EQ(formOf("NUL"), R"(\\.\NUL)");
  EXPECT_EQ(formOf("C:/a/../" + name), R"(\\?\C:\)" + name);
  EXPECT_EQ(formOf("//host/share/" + name), R"(\\?\UNC\host\share\)" + name);
  EXPECT_EQ(formOf(R"(\\.\C:\)" + name), R"(\\?\C:\)" + name);
  EXPECT_EQ(formOf(R"(\\?\C:\a\/)" + name), R"(\\?\C:\a\)" + name);
  EXPECT_EQ(formOf(std::string(5000, 'n')), "");
}
#endif

TEST_F(OnDisk, AFolderThatCannotBeMadeIsNoError) {
  std::ofstream(toPath(root + "/file")) << "in the way";
  run(root + "/file/cache");
  EXPECT_EQ(contents(toPath(root + "/file")), "in the way");
}

TEST_F(OnDisk, TheLeastRecentlyUsedGoAndOtherFilesStay) {
  std::ofstream(toPath(root + "/notes.txt")) << "mine";
  DiskCache cache(root, 20'000);
  const std::string bytes(1000, 'x');
  for (uint64_t i = 0; i < 60; ++i) {
    cache.store({i, 0}, bytes);
    ASSERT_EQ(cache.load({0, 0}), bytes);
    uint64_t total = 0;
    for (const fs::path& file : files(root)) total += fs::file_size(file);
    ASSERT_LE(total, 20'000U);
  }
  EXPECT_EQ(cache.load({1, 0}), "");
  EXPECT_EQ(contents(toPath(root + "/notes.txt")), "mine");
}

TEST_F(OnDisk, ReadersNeverSeePartOfAWrite) {
  DiskCache(root, 1 << 30).store({1, 2}, std::string(100'000, 'a'));
  std::vector<std::jthread> threads;
  for (const char letter : {'b', 'c', 'd'}) {
    threads.emplace_back([this, letter] {
      DiskCache cache(root, 1 << 30);
      for (int i = 0; i < 50; ++i) {
        cache.store({1, 2}, std::string(100'000, letter));
        const std::string seen = cache.load({1, 2});
        ASSERT_EQ(seen.size(), 100'000U);
        EXPECT_EQ(seen.find_first_not_of(seen[0]), std::string::npos);
      }
    });
  }
}

}  // namespace
}  // namespace skua::test
