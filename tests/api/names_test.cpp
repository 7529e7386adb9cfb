// The names that the library knows, held against the public headers: those of functions, for
// wgpuGetProcAddress, and those of enum values, for validation and messages.

#include <fstream>
#include <map>
#include <set>

#include "base/enums.h"
#include "observe.h"

namespace skua::test {
namespace {

std::vector<std::string> linesOf(const std::string& header) {
  std::ifstream file(SKUA_INCLUDE_DIR "/" + header);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::set<std::string> functionsIn(const std::string& header) {
  std::set<std::string> names;
  bool isExported = false;
  for (const std::string& line : linesOf(header)) {
    isExported |= line.starts_with("WGPU_EXPORT ");
    const size_t start = line.find("wgpu");
    if (isExported && start != line.npos) {
      names.insert(line.substr(start, line.find('(', start) - start));
      isExported = false;
    }
  }
  return names;
}

TEST(Names, TheProcTableHasEveryFunctionOfBothHeaders) {
  const std::pair<const char*, size_t> headers[] = {{"webgpu/webgpu.h", 202}, {"skua/skua.h", 17}};
  for (const auto& [header, released] : headers) {
    const std::set<std::string> names = functionsIn(header);
    EXPECT_GE(names.size(), released);
    for (const std::string& name : names)
      EXPECT_NE(wgpuGetProcAddress(view(name)), nullptr) << name;
  }
}

TEST(Names, AProcIsFoundByItsExactName) {
  const auto expected = reinterpret_cast<WGPUProc>(wgpuQueueSubmit);
  EXPECT_EQ(wgpuGetProcAddress({"wgpuQueueSubmit", WGPU_STRLEN}), expected);
  EXPECT_EQ(wgpuGetProcAddress({"wgpuQueueSubmitted", 15}), expected);
  for (const char* name : {"wgpuQueueSubmitted", "wgpuQueue", "WGPUQUEUESUBMIT", ""}) {
    EXPECT_EQ(wgpuGetProcAddress(view(name)), nullptr) << name;
  }
  EXPECT_EQ(wgpuGetProcAddress(WGPU_STRING_VIEW_INIT), nullptr);
}

template <typename Enum>
void expectValuesOfHeader(const std::string& type) {
  static const std::vector<std::string> kLines = linesOf("webgpu/webgpu.h");
  const std::string prefix = "  WGPU" + type + "_";
  std::map<uint32_t, std::string> declared;
  for (const std::string& line : kLines) {
    const size_t equals = line.find(" = ");
    if (line.starts_with(prefix) && equals != line.npos && !line.ends_with("INT32_MAX")) {
      declared[std::stoul(line.substr(equals + 3), nullptr, 0)] =
          line.substr(prefix.size(), equals - prefix.size());
    }
  }
  ASSERT_FALSE(declared.empty()) << type;
  for (uint32_t value = 0; value <= declared.rbegin()->first + 1; ++value) {
    const bool isDeclared = declared.contains(value);
    EXPECT_EQ(isKnown(static_cast<Enum>(value)), isDeclared) << type << " " << value;
    EXPECT_EQ(toText(static_cast<Enum>(value)), isDeclared ? declared[value] : "unknown") << type;
  }
}

TEST(Names, ExactlyTheDeclaredValuesOfEachEnumAreKnownAndNamed) {
#define CHECK(type) expectValuesOfHeader<WGPU##type>(#type)
  CHECK(AdapterType);
  CHECK(AddressMode);
  CHECK(BackendType);
  CHECK(BlendFactor);
  CHECK(BlendOperation);
  CHECK(BufferBindingType);
  CHECK(BufferMapState);
  CHECK(CallbackMode);
  CHECK(CompareFunction);
  CHECK(CompilationInfoRequestStatus);
  CHECK(CompilationMessageType);
  CHECK(ComponentSwizzle);
  CHECK(CompositeAlphaMode);
  CHECK(CreatePipelineAsyncStatus);
  CHECK(CullMode);
  CHECK(DeviceLostReason);
  CHECK(ErrorFilter);
  CHECK(ErrorType);
  CHECK(FeatureLevel);
  CHECK(FeatureName);
  CHECK(FilterMode);
  CHECK(FrontFace);
  CHECK(IndexFormat);
  CHECK(InstanceFeatureName);
  CHECK(LoadOp);
  CHECK(MapAsyncStatus);
  CHECK(MipmapFilterMode);
  CHECK(OptionalBool);
  CHECK(PopErrorScopeStatus);
  CHECK(PowerPreference);
  CHECK(PredefinedColorSpace);
  CHECK(PresentMode);
  CHECK(PrimitiveTopology);
  CHECK(QueryType);
  CHECK(QueueWorkDoneStatus);
  CHECK(RequestAdapterStatus);
  CHECK(RequestDeviceStatus);
  CHECK(SType);
  CHECK(SamplerBindingType);
  CHECK(Status);
  CHECK(StencilOperation);
  CHECK(StorageTextureAccess);
  CHECK(StoreOp);
  CHECK(SurfaceGetCurrentTextureStatus);
  CHECK(TextureAspect);
  CHECK(TextureDimension);
  CHECK(TextureFormat);
  CHECK(TextureSampleType);
  CHECK(TextureViewDimension);
  CHECK(ToneMappingMode);
  CHECK(VertexFormat);
  CHECK(VertexStepMode);
  CHECK(WaitStatus);
  CHECK(WGSLLanguageFeatureName);
#undef CHECK
}

}  // namespace
}  // namespace skua::test
