// Replays the records of a capture on a library, on one thread and in the order of the file.
//
// Where the program got a callback, the player waits for that future. So it waits where the program
// had to, and needs none of the program's own waits. Most calls take no code of their own here. The
// rest are in player_*.cpp, by their subject.

#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <set>

#include "replay/arguments.h"

namespace skua::replay {

// What a first pass over the file finds, which also tests all of its checksums.
struct Survey {
  // Throws a Failure.
  static Survey of(std::string_view file);

  uint64_t callCount = 0;
  bool isWhole = false;
  bool reusesCommandBuffers = false;
  bool hasSpirv = false;
  std::set<uint64_t> callsWithErrors;
  // The calls that may have been under way at the cut, so that their errors are not in the file.
  std::set<uint64_t> callsAtCut;
};

struct Settings {
  Tolerance tolerance;
  std::vector<std::string> ignoredLabels;
  std::vector<std::string> dawnToggles;
  bool isTrusted = false;
  // If there is one, it gets each presented frame and each texture that is read back.
  std::function<void(std::string_view kind, const Picture& picture)> save;
  // Rewrites WGSL that needs Skua's leniences, for a library that has none.
  std::function<std::string(std::string_view source)> makePortable;
};

// Throws a Failure if the replay cannot go on.
void play(std::string_view file, const Survey& survey, const Library& library,
          const Settings& settings, Report& report);

class Player {
 public:
  Player(const Survey& survey, const Library& library, const Settings& settings, Report& report);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  void play(const Record& record);
  void finish();

  // What a callback has said.
  struct Outcome {
    ShapeId callback = kNoShape;
    std::atomic<bool> isDone{false};
    uint32_t status = 0;
    uint16_t objectType = kNoObjectType;
    void* handle = nullptr;
    std::string message;

    bool succeeded() const { return status == WGPUStatus_Success; }
  };

 private:
  // A call whose callback is still to come.
  struct Pending {
    ShapeId call;
    ObjectPointer self;
    std::string label;
    WGPUFuture future = {};
    std::unique_ptr<Outcome> outcome;
    bool isOwn = false;  // It is a wait for the queue that the replayer has added.
    WGPURequestAdapterOptions options = {};     // For an adapter.
    const std::atomic<bool>* isLost = nullptr;  // For a device.
    BufferState::Mapping mapping;               // For a map, with the buffer's count of unmaps.
    uint64_t unmapCount = 0;
  };

  struct DeviceWatch {
    Player* player;
    std::atomic<bool> isLost{false};
  };

  // ---- player.cpp ----
  void playCall(const Record& record);
  void countReference(const Record& record);
  void makeCall(const Arguments& arguments, const ObjectPointer& self);
  void makeSourcePortable(const Arguments& arguments);
  void passOn(const Arguments& arguments, const ObjectPointer& self);
  ObjectPointer callPlainly(const Arguments& arguments, const ObjectPointer& self);
  void playReturn(const Record& record);
  void playEvent(const Record& record);
  void numberObjects(const Record& record, ObjectPointer made);
  void skip(std::string_view call, std::string_view reason);
  ObjectPointer makeObject(uint16_t type, void* handle, const ObjectPointer& parent) const;
  void noteError(std::string message);
  void reportErrors();

  // ---- player_futures.cpp ----
  Pending start(ShapeId call, Word* words, const ObjectPointer& self);
  void wait(Pending& pending, size_t activity);
  ObjectPointer settle(Pending& pending);
  void playCallback(const Record& record);
  void waitForQueue(const ObjectPointer& device);

  // ---- player_devices.cpp ----
  void createInstance(const Arguments& arguments);
  void requestAdapter(WGPURequestAdapterOptions options, const ObjectPointer& instance);
  Pending startAdapter(const WGPURequestAdapterOptions& options, const ObjectPointer& instance,
                       bool forMatrices);
  void requestDevice(const Arguments& arguments, ObjectPointer adapter);
  std::vector<WGPUFeatureName> chooseFeatures(const WGPUDeviceDescriptor& desc,
                                              WGPUAdapter adapter);
  WGPULimits chooseLimits(const WGPULimits& required, WGPUAdapter adapter);
  void watch(WGPUDeviceDescriptor& desc);

  // ---- player_commands.cpp ----
  void encode(const Arguments& arguments, const ObjectPointer& self);
  void encodeWrite(const Arguments& arguments, const ObjectPointer& encoder);
  void addToScript(const PreparedCall& call, const std::vector<ObjectPointer>& used,
                   Commands& commands);
  void flushCommands();
  void submit(const Arguments& arguments, const ObjectPointer& queue);
  ObjectPointer encodeAgain(const Object& commandBuffer);

  // ---- player_buffers.cpp ----
  void mapBuffer(const Arguments& arguments, const ObjectPointer& buffer);
  char* mappedBytes(const ObjectPointer& buffer, WGPUMapMode mode, uint64_t offset, uint64_t size);
  void playWritten(const Record& record);
  void playReadBack(const Record& record);

  // ---- player_surfaces.cpp ----
  void configure(const Arguments& arguments, Object& surface);
  ObjectPointer nextFrame(Object& surface);
  void present(Object& surface);
  void saveFrame(const ObjectPointer& frame, const SurfaceState& surface);

  const Survey& survey_;
  const Library& library_;
  const Settings& settings_;
  Report& report_;
  Stopwatch& stopwatch_;
  const bool keepsScripts_;  // Whether commands are kept, to be encoded again.

  // The library's callbacks use these, perhaps on its own threads and until the last release.
  std::deque<DeviceWatch> watches_;
  std::mutex errorsMutex_;
  std::vector<std::pair<PreparedCall, std::string>> errors_;
  std::atomic<bool> hasErrors_{false};
  std::atomic<uint64_t> callNumber_{0};
  std::atomic<ShapeId> callShape_{id::kCreateInstance};
  std::vector<std::unique_ptr<Outcome>> undelivered_;

  ObjectTable objects_;
  const Arguments::Context context_;
  std::map<uint64_t, ObjectPointer> results_;  // By call, until its return gives it a number.
  std::map<uint64_t, Pending> pending_;        // By call.
  // What a drop-in library has added to requests for devices that are still to come.
  std::multiset<uint64_t> implicitFeatures_;

  // Commands wait here, so that they are timed together and with no reading between them.
  std::vector<PreparedCall> batch_;
  std::optional<Arena> arena_;
  bool hasSubmitted_ = false;  // Since the last read-back.
};

}  // namespace skua::replay
