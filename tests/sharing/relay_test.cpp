// Two devices take turns to add one to every word of a buffer and of a texture. They know of each
// other only through a socket, and are in one process or in two.

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "sharing/descriptors.h"

namespace skua::test {
namespace {

constexpr int kSocketOfChild = 100;
constexpr uint32_t kSide = 16;
constexpr uint32_t kWordCount = kSide * kSide;
constexpr uint32_t kTurnsOfEach = 40;

constexpr std::string_view kAddOne = R"(
  @group(0) @binding(0) var<storage, read_write> words: array<u32>;
  @group(0) @binding(1) var texels: texture_storage_2d<r32uint, read_write>;
  @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
    words[16 * id.y + id.x] += 1;
    textureStore(texels, id.xy, textureLoad(texels, id.xy) + 1);
  })";

// Messages of a fixed size, each of which may bring a file descriptor.
class Socket {
 public:
  explicit Socket(int fd) : fd_(fd) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(fd_); }

  // It closes `fd`.
  template <typename Value>
  void send(Value value, int fd = -1) const {
    Message message(&value, sizeof value);
    cmsghdr* header = CMSG_FIRSTHDR(&message.header);
    header->cmsg_len = CMSG_LEN(sizeof fd);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
    if (fd < 0) message.header.msg_controllen = 0;
    EXPECT_EQ(sendmsg(fd_, &message.header, MSG_NOSIGNAL), ssize_t{sizeof value});
    if (fd >= 0) close(fd);
  }

  // Returns the file descriptor, or -1.
  template <typename Value>
  int receive(Value& value) const {
    Message message(&value, sizeof value);
    if (recvmsg(fd_, &message.header, 0) != ssize_t{sizeof value}) {
      throw std::runtime_error("the other side has gone");
    }
    int fd = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message.header)) {
      std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
    }
    return fd;
  }

 private:
  struct Message {
    Message(void* data, size_t size) : part{data, size} {
      header.msg_iov = &part;
      header.msg_iovlen = 1;
      header.msg_control = control;
      header.msg_controllen = sizeof control;
    }

    iovec part;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
    msghdr header{};
  };

  const int fd_;
};

// One of the two sides. With the type Local, which cannot be exported, it waits on the CPU instead.
class Runner : public Gpu {
 public:
  Runner(const Socket& socket, WGPUSkuaSharedFenceType type)
      : Gpu({.allFeatures = true}), socket_(socket), type_(type) {}

  void lead() {
    buffer_ = exportableBuffer(device, 4 * kWordCount);
    texture_ = exportableTexture(device, kTexture);
    Exported ofBuffer(buffer_);
    Exported ofTexture(texture_);
    for (Exported* handle : {&ofBuffer, &ofTexture}) {
      const int fd = std::exchange(handle->fd, -1);
      socket_.send<WGPUSkuaMemoryHandle>(*handle, fd);
    }
    prepare();

    beginAccess(buffer_);
    beginAccess(texture_);
    write(buffer_, 0, sequence(kWordCount));
    writeTexture(texture_, sequence(kWordCount, 1000).data());
    for (uint32_t turn = 1; turn <= kTurnsOfEach; ++turn) {
      addOneAndGive(turn);
      take(turn);
    }
    EXPECT_EQ(read(buffer_), sequence(kWordCount, 2 * kTurnsOfEach));
    EXPECT_EQ(as<uint32_t>(readTexture(texture_)), sequence(kWordCount, 1000 + 2 * kTurnsOfEach));
  }

  void follow() {
    Exported handles[2];
    for (WGPUSkuaMemoryHandle& handle : handles) {
      const int fd = socket_.receive(handle);
      handle.fd = fd;
    }
    buffer_ = importBuffer(device, handles[0], 4 * kWordCount);
    texture_ = importTexture(device, handles[1], kTexture);
    prepare();
    for (uint32_t turn = 1; turn <= kTurnsOfEach; ++turn) {
      take(turn);
      addOneAndGive(turn);
    }
    waitForQueue();
  }

 private:
  static inline const WGPUTextureDescriptor kTexture =
      textureDescriptor({kSide, kSide, 1}, kCopyable | WGPUTextureUsage_StorageBinding);

  static uint32_t layoutAt(uint32_t turn) {
    return turn % 2 == 0 ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  }

  // A counter is exchanged once, and after that neither side waits for the other on the CPU.
  bool hasCounters() const { return type_ == WGPUSkuaSharedFenceType_TimelineFD; }

  void prepare() {
    pipeline_ = computePipeline(kAddOne);
    group_ = bindGroup(pipeline_, {buffer_, viewOf(texture_)});
    if (hasCounters()) {
      own_ = createFence(device, type_);
      sendFence();
      receiveFence();
    }
  }

  void sendFence() const {
    int fd = -1;
    if (type_ == WGPUSkuaSharedFenceType_Local) {
      waitForQueue();
    } else {
      EXPECT_EQ(wgpuSkuaSharedFenceExportFD(own_, &fd), kSuccess);
    }
    socket_.send('f', fd);
  }

  void receiveFence() {
    char note = 0;
    const int fd = socket_.receive(note);
    if (type_ != WGPUSkuaSharedFenceType_Local) theirs_ = importFence(device, type_, fd);
    if (fd >= 0) close(fd);
  }

  void take(uint32_t turn) {
    if (!hasCounters()) receiveFence();
    beginAccess(buffer_, {.fence = theirs_, .value = hasCounters() ? turn : 1});
    beginAccess(texture_, {.layout = layoutAt(turn)});
  }

  void addOneAndGive(uint32_t turn) {
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline_, group_, {1, kSide, 1});
    submit(encoder);
    if (!hasCounters()) own_ = createFence(device, type_);
    endAccess(buffer_);
    endAccess(texture_, {nullptr, own_, hasCounters() ? turn : 1, layoutAt(turn)});
    if (!hasCounters()) sendFence();
  }

  const ImportedImages importedImages_;
  const Socket& socket_;
  const WGPUSkuaSharedFenceType type_;
  Buffer buffer_;
  Texture texture_;
  ComputePipeline pipeline_;
  BindGroup group_;
  SharedFence own_, theirs_;
};

class Relay : public AllFeaturesTest, public testing::WithParamInterface<WGPUSkuaSharedFenceType> {
 protected:
  void SetUp() override {
    NEED_FEATURE(SkuaSharedMemoryOpaqueFD);
    if (GetParam() == WGPUSkuaSharedFenceType_SyncFD) {
      NEED_FEATURE(SkuaSharedFenceSyncFD);
    } else if (GetParam() != WGPUSkuaSharedFenceType_Local) {
      NEED_FEATURE(SkuaSharedFenceOpaqueFD);
    }
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
  }

  void lead() {
    const Socket socket(ends[0]);
    socket.send(GetParam());
    Runner(socket, GetParam()).lead();
  }

  int ends[2] = {-1, -1};
};

void follow(int fd) {
  const Socket socket(fd);
  WGPUSkuaSharedFenceType type{};
  socket.receive(type);
  Runner(socket, type).follow();
}

constexpr const char* kFenceNames[] = {"NoFence", "TimelineFD", "BinaryFD", "SyncFD"};

INSTANTIATE_TEST_SUITE_P(With, Relay,
                         testing::Values(WGPUSkuaSharedFenceType_Local,
                                         WGPUSkuaSharedFenceType_TimelineFD,
                                         WGPUSkuaSharedFenceType_BinaryFD,
                                         WGPUSkuaSharedFenceType_SyncFD),
                         [](const auto& info) { return kFenceNames[info.index]; });

TEST_P(Relay, BetweenTwoDevices) {
  const Task follower([&] { EXPECT_NO_THROW(follow(ends[1])); });
  lead();
}

// This is the body of the process that the next test starts. It needs that test's socket, so it is
// marked as disabled to keep it from running by itself.
TEST(DISABLED_TheOtherProcess, Follows) { follow(kSocketOfChild); }

TEST_P(Relay, BetweenTwoProcesses) {
  const char* arguments[] = {"sharing_test", "--gtest_filter=DISABLED_TheOtherProcess.*",
                             "--gtest_also_run_disabled_tests", "--gtest_brief=1", nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kSocketOfChild);
  pid_t child = 0;
  ASSERT_EQ(posix_spawn(&child, "/proc/self/exe", &actions, nullptr, const_cast<char**>(arguments),
                        environ),
            0);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  lead();
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace skua::test
