// Preloaded into a run, this makes its Nth change to the disk go wrong, where N is FAULT_AT. With FAULT=kill the
// process gets SIGKILL there, in the middle of a write; with FAULT=full that change and all later writes
// find the disk full.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static atomic_long changes;

static int is_due(int is_write) {
  long number = ++changes, at = atol(getenv("FAULT_AT"));
  if (number == at) REAL(write)(2, "FAULT\n", 6);
  return number == at || (number > at && is_write);
}

static int fail(void) {
  if (strcmp(getenv("FAULT"), "kill") == 0) kill(getpid(), SIGKILL);
  errno = ENOSPC;
  return -1;
}

ssize_t write(int file, const void *bytes, size_t count) {
  if (file <= 2 || !is_due(1)) return REAL(write)(file, bytes, count);
  REAL(write)(file, bytes, count / 2);
  return fail();
}

int rename(const char *from, const char *to);
int rename(const char *from, const char *to) { return is_due(1) ? fail() : REAL(rename)(from, to); }
int mkdir(const char *path, mode_t mode) { return is_due(0) ? fail() : REAL(mkdir)(path, mode); }
int unlink(const char *path) { return is_due(0) ? fail() : REAL(unlink)(path); }
int rmdir(const char *path) { return is_due(0) ? fail() : REAL(rmdir)(path); }
