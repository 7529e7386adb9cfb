// The skua command: reads the command line and hands over to a subcommand.
// The exit status is 0 for success, 1 if the subcommand fails, and 2 for a bad command line.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "info_command.h"

namespace {

int run(int argc, char** argv) {
  CLI::App app("Skua: WebGPU on Vulkan", "skua");
  app.set_version_flag("--version", "skua " SKUA_VERSION);
  app.require_subcommand(0, 1);

  skua::cli::InfoOptions infoOptions;
  CLI::App* info = app.add_subcommand("info", "List the adapters, with their features and limits");
  info->add_flag("--json", infoOptions.json, "Print JSON");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (info->parsed()) return skua::cli::runInfo(infoOptions);
  std::fputs(app.help().c_str(), stderr);
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
