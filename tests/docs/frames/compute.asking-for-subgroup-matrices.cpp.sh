# shellcheck shell=bash
cat >frame.cpp <<'END'
#include <cstdio>
#include <skua/skua.hpp>
#include <span>

skua::co::Task<int> ask(wgpu::Instance instance) {
  const wgpu::Adapter adapter = (co_await skua::co::requestAdapter(instance)).value;
#include "sample"
  const wgpu::Device device = (co_await skua::co::requestDevice(adapter, &descriptor)).value;
  co_return device.HasFeature(feature) == (list.configCount != 0) ? 0 : 1;
}

int main() {
  const wgpu::Instance instance = wgpu::CreateInstance();
  return skua::co::run(instance, ask(instance));
}
END
c++ -std=c++20 -Wall -Werror frame.cpp -lskua -o program
./program
