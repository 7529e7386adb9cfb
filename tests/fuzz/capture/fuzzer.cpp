// Reads, lists and replays any bytes as a capture, on a library that checks all that it is given.
//
// A change to a file nearly always breaks a checksum. So each input is tried as it is, and then
// with its records in one new chunk, which is what somebody who forges a file would do.

#include <random>

#include "replay/listing.h"
#include "replay/player.h"
#include "strict_library.h"

using namespace skua;
using namespace skua::replay;

namespace {

std::string recordsOf(std::string_view input) {
  std::string records;
  input.remove_prefix(std::min(input.size(), kFileHeaderSize));
  while (input.size() > sizeof(ChunkHeader)) {
    const std::string_view chunk = input.substr(sizeof(ChunkHeader), load<uint64_t>(input.data()));
    records += chunk;
    input.remove_prefix(sizeof(ChunkHeader) + chunk.size());
  }
  return records;
}

std::string fileOf(std::string_view records) {
  std::string file(kSignature);
  file.resize(kFileHeaderSize + sizeof(ChunkHeader));
  store(file.data(), kSignature.size(), kFormatVersion);
  store(file.data(), kFileHeaderSize, ChunkHeader::of({&records, 1}, kFileHeaderSize));
  return file.append(records);
}

// Changes a field of one short record, or puts a copy of it before another. Either leaves the file
// readable, so that the replayer gets wrong handles, counts and offsets, and calls out of order.
void changeRecord(std::string& records, std::minstd_rand& random) {
  std::vector<size_t> starts;
  for (size_t at = 0; at + 2 < records.size();) {
    const size_t low = uint8_t(records[at]), high = uint8_t(records[at + 1]);
    const bool isShort = low < 0x80;
    if (isShort && low > 2 && at + low < records.size() && high != size_t(RecordType::Definition)) {
      starts.push_back(at);
    }
    at += isShort ? 1 + low : 2 + (low & 0x7F) + (high << 7);
  }
  if (starts.empty()) return;
  const size_t at = starts[random() % starts.size()], size = uint8_t(records[at]);
  if (random() % 4 == 0) {
    records.insert(starts[random() % starts.size()], records.substr(at, 1 + size));
  } else {
    char& byte = records[at + 3 + random() % (size - 2)];
    byte = static_cast<char>((byte & 0x80) |
                             ((random() % 2 ? random() : byte + random() % 9 - 4) & 0x7F));
  }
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

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 8 == 0) return LLVMFuzzerMutate(data, size, maxSize);
  std::string records = recordsOf({reinterpret_cast<const char*>(data), size});
  changeRecord(records, random);
  return fileOf(records).copy(reinterpret_cast<char*>(data), maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  attempt([&] { Survey::of(input); });

  // In a block of its own size, so that a read past its end is seen.
  const std::string text = fileOf(recordsOf(input));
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
