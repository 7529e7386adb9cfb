// On Windows, each fibre has its own copy of what Skua keeps for a thread.

#include <gtest/gtest.h>

#include "base/system.h"
#include "base/windows/win32.h"

namespace skua::test {
namespace {

struct Counted {
  static inline int closed = 0;
  static void close() { ++closed; }
};

void WINAPI openAndSwitchBack(void* caller) {
  PerThread<Counted>::open();
  SwitchToFiber(caller);
}

TEST(Fibres, DeletingOneLeavesItsCallersDataAlone) {
  void* self = ConvertThreadToFiber(nullptr);
  ASSERT_NE(self, nullptr);
  const Counted* own = PerThread<Counted>::open();
  ASSERT_NE(own, nullptr);

  void* other = CreateFiber(0, openAndSwitchBack, self);
  SwitchToFiber(other);
  DeleteFiber(other);
  EXPECT_EQ(Counted::closed, 1);
  EXPECT_EQ(PerThread<Counted>::find(), own);
  ConvertFiberToThread();
}

}  // namespace
}  // namespace skua::test
