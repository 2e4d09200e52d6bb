#include <stdbool.h>

#define TARGET_TENTHS 205
#define SLACK_TENTHS 8

struct reading {
    int tenths; // of a degree
    long taken_at;
};

/* The sensor reports in sixteenths
 * of a degree. */
int to_tenths(int raw)
{
    return raw * 10 / 16;
}

bool is_stale(struct reading r, long now) {
    return now - r.taken_at > 300;
}

bool should_heat(int tenths, bool heating) {
    if (heating) {
        return tenths < TARGET_TENTHS + SLACK_TENTHS;
    } else {
        return tenths < TARGET_TENTHS - SLACK_TENTHS;
    }
}
