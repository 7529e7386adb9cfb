#include "wgsl_command.h"

#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <system_error>

#include "base/file.h"
#include "base/result.h"
#include "wgsl/limits.h"
#include "wgsl/spirv/spirv.h"
#include "wgsl/types.h"
#include "wgsl/wgsl.h"
#include "wgsl_reflection.h"

namespace skua::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string lastSystemError() { return std::generic_category().message(errno); }

// Stops a little past the compiler's limit, which then reports it.
Result<std::string> readSource(const std::string& path) {
  std::error_code ignored;
  REQUIRE(path == "-" || !std::filesystem::is_directory(toPath(path), ignored),
          "cannot read {}: Is a directory", path);
  const File opened = path == "-" ? nullptr : openFile(path, "rb");
  std::FILE* file = path == "-" ? stdin : opened.get();
  REQUIRE(file, "cannot read {}: {}", path, lastSystemError());
  std::string text;
  std::array<char, 16384> block = {};
  while (std::feof(file) == 0 && text.size() <= wgsl::kMaxSourceBytes + kByteOrderMark.size()) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    REQUIRE(std::ferror(file) == 0, "cannot read {}: {}", path, lastSystemError());
  }
  // WGSL has no byte-order mark, but editors write one.
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

Result<> writeWords(const std::string& folder, const std::string& path,
                    const std::vector<uint32_t>& words) {
  const std::error_code error = createFolders(folder);
  REQUIRE(!error, "cannot create {}: {}", folder, error.message());
  const File file = openFile(path, "wb");
  REQUIRE(
      file &&
          std::fwrite(words.data(), sizeof(uint32_t), words.size(), file.get()) == words.size() &&
          std::fflush(file.get()) == 0,
      "cannot write {}: {}", path, lastSystemError());
  return {};
}

// One --set.
struct Setting {
  std::string name;
  std::string text;
  double value = 0;
  bool isUsed = false;
};

Result<Setting> parseSetting(const std::string& argument) {
  const size_t equals = argument.find('=');
  REQUIRE(equals != std::string::npos && equals != 0, "--set {}: expected NAME=VALUE", argument);
  Setting setting = {argument.substr(0, equals), argument.substr(equals + 1)};
  if (setting.text == "true" || setting.text == "false") {
    setting.value = setting.text == "true" ? 1 : 0;
    return setting;
  }
  std::string_view digits = setting.text;
  const bool isHex = digits.starts_with("0x");
  if (isHex || digits.starts_with('+')) digits.remove_prefix(isHex ? 2 : 1);
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), setting.value,
                      isHex ? std::chars_format::hex : std::chars_format::general);
  const std::string_view suffix = digits.substr(static_cast<size_t>(end - digits.data()));
  REQUIRE(error == std::errc() && std::isfinite(setting.value) && suffix.size() <= 1 &&
              suffix.find_first_not_of("iufh") == std::string_view::npos,
          "--set {}: the value must be a number such as 4 or 0.5, true or false", argument);
  return setting;
}

class Command {
 public:
  explicit Command(const WgslOptions& options) : options_(options) {}

  int run() {
    for (const std::string& argument : options_.settings) {
      Result<Setting> setting = parseSetting(argument);
      if (!succeeded(setting)) return 2;
      settings_.push_back(std::move(*setting));
    }
    for (const std::string& path : options_.files) succeeded(process(path));
    for (const Setting& setting : settings_) {
      if (modules_ == options_.files.size()) succeeded(requireUsed(setting));
    }
    return failed_ ? 1 : 0;
  }

 private:
  template <typename T>
  bool succeeded(const Result<T>& result) {
    if (!result) showFailure(format("error: {}\n", result.error().message()));
    return static_cast<bool>(result);
  }

  void showFailure(const std::string& text) {
    std::fputs(text.c_str(), stderr);
    failed_ = true;
  }

  Result<> requireUsed(const Setting& setting) const {
    REQUIRE(setting.isUsed, "--set {}: there is no such override; {}", setting.name,
            overrideNames_.empty() ? "the source has none" : "the source has " + overrideNames_);
    return {};
  }

  Result<> process(const std::string& path) {
    const std::string name = path == "-" ? "<stdin>" : path;
    TRY_ASSIGN(const std::string source, readSource(path));
    const std::unique_ptr<const wgsl::Module> module = wgsl::compile(source, {.name = name});
    for (const wgsl::Diagnostic& diagnostic : module->diagnostics)
      std::fputs(diagnostic.text.c_str(), stderr);
    failed_ |= !module->valid();
    if (!module->valid()) return {};

    TRY_ASSIGN(const std::vector<wgsl::Shader> shaders, specializeAll(*module));
    ++modules_;
    if (options_.reflect) std::puts(reflectionJson(*module, shaders).c_str());
    // Without these options, nothing says that the defaults are the values that will be used.
    if (options_.spirvDir.empty() && settings_.empty()) return {};
    for (const wgsl::Shader& shader : shaders) {
      if (!shader.error.empty()) {
        showFailure(shader.error + "  note: --set NAME=VALUE gives an override its value\n");
      } else if (!options_.spirvDir.empty()) {
        succeeded(writeSpirv(shader, name));
      }
    }
    return {};
  }

  // A setting names an override by its name or its @id. The last one for an override wins.
  Result<std::vector<wgsl::Shader>> specializeAll(const wgsl::Module& module) {
    std::map<std::string, double> byKey;
    for (const wgsl::Override& constant : module.overrides) {
      overrideNames_ += format("{}{}", overrideNames_.empty() ? "" : ", ", constant.name);
      for (Setting& setting : settings_) {
        if (setting.name != constant.name && setting.name != constant.key()) continue;
        REQUIRE(wgsl::isFloat(constant.type) || setting.value == std::trunc(setting.value),
                "--set {}={}: the override is '{}'", setting.name, setting.text, constant.type);
        setting.isUsed = true;
        byKey[constant.key()] = setting.value;
      }
    }
    std::vector<wgsl::OverrideValue> values;
    values.reserve(byKey.size());
    for (const auto& [key, value] : byKey) values.push_back({key, value});
    std::vector<wgsl::Shader> shaders;
    if (options_.spirvDir.empty() && settings_.empty() && !options_.reflect) return shaders;
    for (const wgsl::EntryPoint& entry : module.entryPoints)
      shaders.push_back(wgsl::specialize(module, entry, values));
    return shaders;
  }

  Result<> writeSpirv(const wgsl::Shader& shader, const std::string& sourceName) {
    const std::string_view entry = shader.entryPoint->name;
    const std::string& folder = options_.spirvDir;
    const std::string path = format("{}{}{}.spv", folder, folder.ends_with('/') ? "" : "/", entry);
    const auto [writer, isNew] = writers_.emplace(entry, sourceName);
    REQUIRE(isNew, "{} and {} both have an entry point '{}', and only the first is in {}",
            writer->second, sourceName, entry, path);
    const wgsl::spirv::Binary binary = wgsl::spirv::emit(shader);
    std::fputs(binary.warning.c_str(), stderr);
    if (binary.error.empty()) return writeWords(folder, path, binary.words);
    showFailure(binary.error);
    return {};
  }

  const WgslOptions& options_;
  std::vector<Setting> settings_;
  std::string overrideNames_;
  std::map<std::string, std::string> writers_;  // From an entry point's name to its file.
  size_t modules_ = 0;  // The files whose overrides have been matched with the settings.
  bool failed_ = false;
};

}  // namespace

int runWgsl(const WgslOptions& options) { return Command(options).run(); }

}  // namespace skua::cli
