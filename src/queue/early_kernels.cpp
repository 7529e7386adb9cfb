#include "queue/early_kernels.h"

#include "commands/argument_kernel.h"
#include "commands/scatter.h"
#include "device/device.h"
#include "queue/patch.h"

namespace skua {
namespace {

class EarlyKernels final : public Job {
 public:
  explicit EarlyKernels(Device& device) : device_(device) {}

  // The kernel that most programs need comes first. The last release of the device, and exit(),
  // wait for this job, so it stops early for them.
  void run() noexcept override {
    for (OwnKernel& (*kernelOf)(Device&) : {Scatter::kernelOf, ArgumentKernel::kernelOf,
                                            Patch::kernelOf, ArgumentKernel::kernelOfOneDispatch}) {
      if (device_.isLost() || isExiting()) return;
      (void)catchingOutOfMemory([&] { return kernelOf(device_).prepare(); });
    }
  }

  void finish() noexcept override {}

 private:
  Device& device_;
};

}  // namespace

void compileKernelsEarly(Device& device) noexcept {
  (void)catchingOutOfMemory([&]() -> Result<> {
    device.workers().offer(std::make_unique<EarlyKernels>(device), 1);
    return {};
  });
}

}  // namespace skua
