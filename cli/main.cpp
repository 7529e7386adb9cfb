// The skua command: reads the command line, runs a subcommand, and checks that its output arrived.
// The exit status is 0 for success, 1 if the subcommand fails, and 2 for a bad command line.

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "info_command.h"
#include "replay_command.h"
#include "trace_command.h"
#include "wgsl_command.h"

namespace {

CLI::App* addReplay(CLI::App& app, skua::cli::ReplayOptions& options) {
  CLI::App* replay =
      app.add_subcommand("replay", "Run a capture again, and compare what it reads back");
  replay->add_option("FILE", options.file, "What SKUA_CAPTURE wrote")->required();
  CLI::Option* list = replay->add_flag("--list", options.list, "Print the calls, and run nothing");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return replay->add_option(name, value, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->excludes(list);
  };
  add("--tolerance", options.tolerance, "T", "How far numbers may differ (default: not at all)")
      ->check([](const std::string& text) {
        const double value = std::strtod(text.c_str(), nullptr);
        return value >= 0 && std::isfinite(value) ? "" : "it must be a number that is not negative";
      });
  add("--type", options.type, "TYPE", "The numbers in buffers that no texture is copied to")
      ->check(CLI::IsMember(skua::cli::numberTypeNames()));
  add("--ignore", options.ignored, "LABEL", "Do not compare these buffers; may be repeated");
  add("--save-frames", options.framesDir, "DIR",
      "Save presented frames and textures read back as PNG");
  replay->add_flag("--time", options.time, "Print the library's time, in all and for frames")
      ->excludes(list);
  replay->add_flag("--full", options.full, "Cut nothing short in the list, and time every frame");
  add("--library", options.library, "PATH", "Run on this webgpu.h library, or on Dawn's dawn.node");
  add("--dawn-toggle", options.dawnToggles, "NAME", "Enable a toggle of Dawn's; may be repeated");
  replay->add_flag("--trust", options.trust, "Leave out the shader checks that the program did")
      ->excludes(list);
  return replay;
}

int run(int argc, char** argv) {
  CLI::App app("Skua: WebGPU on Vulkan", "skua");
  app.allow_windows_style_options(false);  // A path may begin with a slash there too.
  app.set_version_flag("--version", "skua " SKUA_VERSION);
  app.require_subcommand(0, 1);

  skua::cli::InfoOptions infoOptions;
  CLI::App* info = app.add_subcommand("info", "List the adapters, with their features and limits");
  info->add_flag("--json", infoOptions.json, "Print JSON");

  skua::cli::WgslOptions wgslOptions;
  CLI::App* wgsl = app.add_subcommand("wgsl", "Check WGSL shaders, and translate or describe them");
  wgsl->add_option("FILE", wgslOptions.files, "The shaders; - is standard input")->required();
  wgsl->add_option("--spirv", wgslOptions.spirvDir,
                   "Write DIR/<entry point>.spv for each entry point")
      ->type_name("DIR");
  wgsl->add_option("--set", wgslOptions.settings, "Give an override a value; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  wgsl->add_flag("--reflect", wgslOptions.reflect,
                 "Print entry points, bindings and layouts as JSON");

  skua::cli::TraceOptions traceOptions;
  CLI::App* trace =
      app.add_subcommand("trace", "Print where the time of a trace went, on the GPU and the CPU");
  trace->add_option("FILE", traceOptions.file, "What SKUA_TRACE wrote; - is standard input")
      ->required();
  trace->add_option("--top", traceOptions.top, "The most rows of each table (default: 10)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  trace->add_flag("--frames", traceOptions.listsFrames, "List every frame, in order");

  skua::cli::ReplayOptions replayOptions;
  const CLI::App* replay = addReplay(app, replayOptions);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (info->parsed()) return skua::cli::runInfo(infoOptions);
  if (wgsl->parsed()) return skua::cli::runWgsl(wgslOptions);
  if (trace->parsed()) return skua::cli::runTrace(traceOptions);
  if (replay->parsed()) return skua::cli::runReplay(replayOptions);
  std::fputs(app.help().c_str(), stderr);
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) == 0 && !std::ferror(stdout)) return status;
    std::perror("error: cannot write the output");
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
