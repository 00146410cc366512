// Preloaded into nginx, so that it reads the time from the file named by ORACLE_CLOCK.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

static int64_t now_ms(void) {
    static volatile int64_t *cell;
    if (!cell) cell = mmap(0, 8, PROT_READ, MAP_SHARED, open(getenv("ORACLE_CLOCK"), O_RDONLY), 0);
    return *cell;
}
int gettimeofday(struct timeval *tv, void *zone) {
    int64_t ms = now_ms();
    tv->tv_sec = ms / 1000; tv->tv_usec = ms % 1000 * 1000;
    return 0;
}
int clock_gettime(clockid_t id, struct timespec *ts) {
    int64_t ms = now_ms();
    ts->tv_sec = ms / 1000; ts->tv_nsec = ms % 1000 * 1000000;
    return 0;
}
