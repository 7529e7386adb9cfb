// Reads, lists and replays any bytes as a capture, on a library that checks all that it is given.
//
// A change to a file nearly always breaks a checksum. So each input is tried as it is, and then
// with its records in one new chunk, which is what somebody who forges a file would do.

#include "replay/listing.h"
#include "replay/player.h"
#include "strict_library.h"

using namespace skua;
using namespace skua::replay;

namespace {

std::string forged(std::string_view input) {
  std::string records;
  input.remove_prefix(std::min(input.size(), kFileHeaderSize));
  while (input.size() > sizeof(ChunkHeader)) {
    const std::string_view chunk = input.substr(sizeof(ChunkHeader), load<uint64_t>(input.data()));
    records += chunk;
    input.remove_prefix(sizeof(ChunkHeader) + chunk.size());
  }
  std::string file(kSignature);
  file.resize(kFileHeaderSize + sizeof(ChunkHeader));
  const std::string_view all = records;
  store(file.data(), kSignature.size(), kFormatVersion);
  store(file.data(), kFileHeaderSize, ChunkHeader::of({&all, 1}, kFileHeaderSize));
  return file + records;
}

template <typename Function>
void attempt(Function function) {
  try {
    function();
  } catch (const Failure&) {
    // That is the answer to a bad file.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  attempt([&] { Survey::of(input); });

  // In a block of its own size, so that a read past its end is seen.
  const std::string text = forged(input);
  const std::vector<char> block(text.begin(), text.end());
  const std::string_view file(block.data(), block.size());
  attempt([&] {
    Reader reader(file, true);
    Listing listing(true);
    for (Record record; reader.next(record);) listing.textOf(record);
  });

  // The command would stop at damage before any call. This goes as far as the damage.
  Survey survey{.reusesCommandBuffers = true};
  attempt([&] { survey = Survey::of(file); });
  for (const Dialect dialect : {Dialect::Skua, Dialect::Dawn}) {
    const Settings settings{.tolerance = {0.01}, .save = [](std::string_view, const Picture&) {}};
    Report report([](const std::string&) {});
    attempt([&] { play(file, survey, fuzz::strictLibrary(dialect), settings, report); });
    fuzz::requireAllReleased();
  }
  return 0;
}
