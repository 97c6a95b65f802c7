/* Preloaded, this moves the wall clock by as many days as the link $WALL_CLOCK_DAYS points to, and no other clock. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    char days[16] = "";
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && readlink(getenv("WALL_CLOCK_DAYS"), days, sizeof days - 1) > 0)
        now->tv_sec += 86400L * atoi(days);
    return result;
}
