/* GLib's locks are bare futexes, which ThreadSanitizer cannot see, so it would take every buffer
 * that crosses a queue for a race. Preloaded, this tells it of the order that they give. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define CALL_GLIB(function, ...)                          \
  ({                                                      \
    static __typeof__(&function) real;                    \
    if (real == NULL) real = dlsym(RTLD_NEXT, #function); \
    real(__VA_ARGS__);                                    \
  })

void g_mutex_lock(GMutex* mutex) {
  CALL_GLIB(g_mutex_lock, mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  const gboolean locked = CALL_GLIB(g_mutex_trylock, mutex);
  if (locked) __tsan_acquire(mutex);
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  __tsan_release(mutex);
  CALL_GLIB(g_mutex_unlock, mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  __tsan_release(mutex);
  CALL_GLIB(g_cond_wait, cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = CALL_GLIB(g_cond_wait_until, cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

/* These take their lock inside GLib, where it cannot be replaced. GstHarness uses them. */
void g_async_queue_push(GAsyncQueue* queue, gpointer item) {
  __tsan_release(queue);
  CALL_GLIB(g_async_queue_push, queue, item);
}

gpointer g_async_queue_timeout_pop(GAsyncQueue* queue, guint64 timeout) {
  gpointer item = CALL_GLIB(g_async_queue_timeout_pop, queue, timeout);
  __tsan_acquire(queue);
  return item;
}

/* GstHarness drops what was never pulled. */
void g_async_queue_unref(GAsyncQueue* queue) {
  __tsan_acquire(queue);
  CALL_GLIB(g_async_queue_unref, queue);
}
