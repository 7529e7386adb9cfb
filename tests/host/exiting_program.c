/* For exit_test.py: takes the steps that its arguments name, and returns from main. A step that
 * begins with "later-" registers an exit handler, which prints what it finds. */

#include <pthread.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include "scene.h"

enum { kCount = 20000, kPipelines = 2 };

static Scene scene;
static WGPUBuffer result;
static WGPUFuture pipelines[kPipelines];
static int callbacks;

static int callbackCount(void) { return __atomic_load_n(&callbacks, __ATOMIC_SEQ_CST); }
static void countCallback(void) { __atomic_add_fetch(&callbacks, 1, __ATOMIC_SEQ_CST); }

/* ---- What is going on at the exit ---- */

static void start(void) { scene = createScene(); }
static void count(void) { result = startCounting(&scene, kCount); }

static void onCounted(WGPUQueueWorkDoneStatus status, WGPUStringView message, void* a, void* b) {
  countCallback();
}

static void notify(void) { callWhenDone(&scene, onCounted); }

static void countAgain(WGPUQueueWorkDoneStatus status, WGPUStringView message, void* a, void* b) {
  countCallback();
  wgpuBufferRelease(startCounting(&scene, kCount));
  callWhenDone(&scene, countAgain);
}

static void countForever(void) {
  count();
  callWhenDone(&scene, countAgain);
}

static void compile(void) {
  static int step = 1;
  for (int i = 0; i < kPipelines; ++i) {
    pipelines[i] = startCompiling(&scene, ++step, WGPUCallbackMode_WaitAnyOnly, NULL);
  }
}

static void warmUp(void) {
  compile();
  for (int i = 0; i < kPipelines; ++i) await(scene.instance, pipelines[i]);
  WGPUBuffer counted = startCounting(&scene, 1);
  mapForReading(scene.instance, counted);
  wgpuBufferRelease(counted);
}

static void compileMany(void) {
  for (int i = 0; i < 1000; ++i) startCompiling(&scene, 2 + i, WGPUCallbackMode_WaitAnyOnly, NULL);
}

static void writeBuffer(void) {
  result = createBuffer(scene.device, "written", 4, WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(scene.queue, result, 0, "word", 4);
}

static void* startAndCountForever(void* unused) {
  start();
  countForever();
  while (callbackCount() < 40) usleep(100);
  return NULL;
}

static void workOnThread(void) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, startAndCountForever, NULL) == 0, "no thread");
  pthread_join(thread, NULL);
}

/* ---- Ways to exit ---- */

static void* exitNow(void* unused) { exit(0); }

static void sleepForever(void) {
  for (;;) sleep(1000);
}

static void exitOnThread(void) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, exitNow, NULL) == 0, "no thread");
  sleepForever();
}

static void exitWhenDone(WGPUQueueWorkDoneStatus status, WGPUStringView message, void* a, void* b) {
  count();
  exit(0);
}

static void exitInQueueCallback(void) {
  callWhenDone(&scene, exitWhenDone);
  sleepForever();
}

static void exitWhenCompiled(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                             WGPUStringView message, void* a, void* b) {
  static int calls;
  if (__atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST) == 1) exit(0);
}

static void exitInPipelineCallback(void) {
  for (int i = 0; i < kPipelines; ++i) {
    startCompiling(&scene, 100 + i, WGPUCallbackMode_AllowSpontaneous, exitWhenCompiled);
  }
  sleepForever();
}

static void releaseWhenDone(WGPUQueueWorkDoneStatus status, WGPUStringView text, void* a, void* b) {
  releaseSceneDevice(&scene);
  countCallback();
}

static void spinForCallback(void) {
  while (callbackCount() == 0) usleep(100);
}

static void releaseInCallback(void) {
  wgpuBufferRelease(result);
  callWhenDone(&scene, releaseWhenDone);
  spinForCallback();
}

static void exitInChild(void) {
#ifdef _WIN32
  require(0, "there is no fork");
#else
  const pid_t child = fork();
  if (child == 0) exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  printf("child %d\n", status);
#endif
}

/* ---- Exit handlers ---- */

static void linger(void) {
  const int before = callbackCount();
  usleep(100 * 1000);
  printf("%d callbacks\n", callbackCount() - before);
}

/* For longer than the library waits to see whether a handler needs its threads. */
static void dawdle(void) {
  sleep(4);
  puts("dawdled");
}

static void awaitQueue(void) {
  const WGPUQueueWorkDoneCallbackInfo info = {.mode = WGPUCallbackMode_WaitAnyOnly};
  await(scene.instance, wgpuQueueOnSubmittedWorkDone(scene.queue, info));
  puts("idle");
}

static void release(void) {
  if (result) wgpuBufferRelease(result);
  releaseSceneDevice(&scene);
  wgpuInstanceRelease(scene.instance);
  puts("released");
}

/* Long work, of so many commands that their pool is reset when they are recycled. */
static void submitMany(void) {
  WGPUBuffer buffer = createBuffer(scene.device, "cleared", 1 << 18, WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(scene.device, NULL);
  for (int i = 0; i < 2000; ++i) wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 1 << 18);
  submit(scene.queue, encoder);
  wgpuBufferRelease(buffer);
}

/* The second time, the layout and a descriptor set are there already. */
static void bind(void) {
  static WGPUBindGroupLayout layout;
  static WGPUBuffer buffer;
  if (!layout) {
    const WGPUBindGroupLayoutEntry entry = {.visibility = WGPUShaderStage_Compute,
                                            .buffer.type = WGPUBufferBindingType_Storage};
    layout = wgpuDeviceCreateBindGroupLayout(
        scene.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &entry});
    buffer = createBuffer(scene.device, "bound", 4, WGPUBufferUsage_Storage);
  }
  const WGPUBindGroupEntry entry = {.buffer = buffer, .size = 4};
  wgpuBindGroupRelease(wgpuDeviceCreateBindGroup(
      scene.device,
      &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry}));
  puts("bound");
}

static void readResult(void) {
  printf("counted %u\n", *(const uint32_t*)mapForReading(scene.instance, result));
  wgpuBufferUnmap(result);
}

static void awaitPipelines(void) {
  for (int i = 0; i < kPipelines; ++i) await(scene.instance, pipelines[i]);
  puts("compiled");
}

static void spin(void) {
  spinForCallback();
  puts("called back");
}

static const struct {
  const char* name;
  void (*take)(void);
} kSteps[] = {{"start", start},
              {"warm-up", warmUp},
              {"count", count},
              {"notify", notify},
              {"count-forever", countForever},
              {"compile", compile},
              {"exit-on-thread", exitOnThread},
              {"exit-in-queue-callback", exitInQueueCallback},
              {"exit-in-pipeline-callback", exitInPipelineCallback},
              {"release-in-callback", releaseInCallback},
              {"exit-in-child", exitInChild},
              {"compile-many", compileMany},
              {"write", writeBuffer},
              {"work-on-thread", workOnThread},
              {"submit-many", submitMany},
              {"bind", bind},
              {"linger", linger},
              {"dawdle", dawdle},
              {"await-queue", awaitQueue},
              {"release", release},
              {"read", readResult},
              {"await-pipelines", awaitPipelines},
              {"spin", spin}};

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int i = 1; i < argc; ++i) {
    const size_t prefix = strncmp(argv[i], "later-", 6) == 0 ? 6 : 0;
    size_t step = 0;
    while (strcmp(kSteps[step].name, argv[i] + prefix) != 0) {
      require(++step < sizeof kSteps / sizeof *kSteps, "no such step");
    }
    if (prefix != 0) {
      atexit(kSteps[step].take);
    } else {
      kSteps[step].take();
    }
  }
  return 0;
}
