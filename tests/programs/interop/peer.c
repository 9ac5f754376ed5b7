// The native side of this folder's programs, built as libpeer.so.
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

// The last text that a function made, for the program to print.
static char report[512];
#define REPORT(...) ((void)snprintf(report, sizeof report, __VA_ARGS__))

char *last_report(void) {
    return strdup(report);
}

// ---- The calling convention

// clang-format off
typedef struct { int8_t a; int16_t b; } Tiny;
typedef struct { float a, b; } Floats2;
typedef struct { float a, b, c; } Floats3;
typedef struct { double a, b; } Doubles;
typedef struct { int64_t a, b; } Longs;
typedef struct { int32_t a; float b; } IntFloat;
typedef struct { double a; int32_t b; } DoubleInt;
typedef struct { int8_t a; double b; } ByteDouble;
typedef struct { int64_t a; double b; int32_t c; } Large;
typedef struct __attribute__((packed)) { int8_t a; int32_t b; } Packed;
typedef union { float a; int32_t b; } Overlaid;
typedef struct { Floats2 a; IntFloat b; } Nested;
typedef struct { float a[4]; } FloatArray;
typedef struct { IntFloat a[2]; } PairArray;
typedef struct { uint8_t a[11]; } Bytes;
typedef struct { Doubles a; double b, c; } Doubles4;
typedef struct { float a[5]; } Floats5;
typedef struct { float a; double b; } FloatDouble;
typedef union { Floats2 a; float b; } FloatUnion;
typedef struct { const char *name; int64_t a, b; } Named;
// clang-format on

// Each changes its struct, hands it to the callback, and changes what comes back.
#define ROUND_TRIP(Type, first, last)                           \
    Type trip_##Type(Type value, Type (*callback)(Type, int)) { \
        value.first += 1;                                       \
        value = callback(value, 10);                            \
        value.last += 100;                                      \
        return value;                                           \
    }
ROUND_TRIP(Tiny, a, b)
ROUND_TRIP(Floats2, a, b)
ROUND_TRIP(Floats3, a, c)
ROUND_TRIP(Doubles, a, b)
ROUND_TRIP(Longs, a, b)
ROUND_TRIP(IntFloat, a, b)
ROUND_TRIP(DoubleInt, a, b)
ROUND_TRIP(ByteDouble, a, b)
ROUND_TRIP(Large, a, c)
ROUND_TRIP(Packed, a, b)
ROUND_TRIP(Overlaid, b, b)
ROUND_TRIP(Nested, a.a, b.b)
ROUND_TRIP(FloatArray, a[0], a[3])
ROUND_TRIP(PairArray, a[0].a, a[1].b)
ROUND_TRIP(Bytes, a[0], a[10])
ROUND_TRIP(Doubles4, a.a, c)
ROUND_TRIP(Floats5, a[0], a[4])
ROUND_TRIP(FloatDouble, a, b)
ROUND_TRIP(FloatUnion, b, a.b)

// These change their own copies, which on Arm64 lie in the caller's frame.
Large spoil(volatile Large value) {
    value.a = -1;
    return value;
}

int64_t skip_name(volatile Named value) {
    value.name += 1;
    return *value.name + value.b;
}

// On Arm64 the pair of longs and the three floats find too few registers left, and so close them to what follows.
#define THRONG                                                                                              \
    int i2, int i3, int i4, int i5, int i6, int i7, Longs longs, int8_t i8, Doubles4 doubles, Floats2 pair, \
        Floats3 three, float f8, Large large, Tiny tiny

Large relay_throng(Large (*callback)(void *, THRONG), THRONG) {
    REPORT("%d %ld %d %g %g %g %g %g %d %d", i7, longs.b, i8, doubles.c, pair.b, three.a, three.c, f8, large.c, tiny.b);
    return callback(NULL, i2, i3, i4, i5, i6, i7, longs, i8, doubles, pair, three, f8, large, tiny);
}

// On x64 the pair of longs finds one integer register left, and the pair of doubles one vector register. Both go on the
// stack, and the scalars after them still take those registers.
#define CROWD                                                                                                 \
    int8_t i1, uint8_t i2, int16_t i3, uint16_t i4, int32_t i5, Longs longs, int64_t i6, int8_t i7, float f1, \
        double f2, float f3, double f4, float f5, double f6, float f7, Doubles doubles, double f8, float f9,  \
        Large large, double f10

void crowd(CROWD) {
    REPORT("%d %d %d %d %d %ld %ld %ld %d %g %g %g %g %g %g %g %g %g %g %g %ld %g %d %g", i1, i2, i3, i4, i5, longs.a,
           longs.b, i6, i7, f1, f2, f3, f4, f5, f6, f7, doubles.a, doubles.b, f8, f9, large.a, large.b, large.c, f10);
}

int64_t call_crowd(Large (*callback)(CROWD)) {
    return callback(-1, 255, -3, 65535, -5, (Longs){6, 7}, 8, -9, 1.5F, 2.5, 3.5F, 4.5, 5.5F, 6.5, 7.5F,
                    (Doubles){8.5, 9.5}, 10.5, 11.5F, (Large){12, 13.5, 14}, 15.5)
        .c;
}

int64_t identity(int64_t value) {
    return value;
}

// ---- Conversions

void show_bytes(const uint8_t *bytes, int count) {
    REPORT("%s", bytes ? "" : "null");
    for (int i = 0; bytes && i < count; i++)
        (void)snprintf(report + 2 * i, 3, "%02x", bytes[i]);
}

void fill_bytes(uint8_t *bytes, int count, int first) {
    for (int i = 0; i < count; i++)
        bytes[i] = (uint8_t)(first + i);
}

void copy_bytes(void *target, const void *source, int count) {
    memcpy(target, source, (size_t)count);
}

char *greet(const char *name) {
    REPORT("hello %s", name ? name : "nobody");
    return last_report();
}

void replace_text(char **text) {
    char *old = *text;
    *text = greet(old);
    free(old);
}

char16_t *wide_tail(const char16_t *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return memcpy(malloc(2 * length + 2), text + 1, 2 * length);
}

void rotate_texts(char **texts, int count) {
    char *first = texts[0];
    memmove((void *)texts, (void *)(texts + 1), (size_t)(count - 1) * sizeof *texts);
    texts[count - 1] = first;
}

void make_squares(int **squares, int *count) {
    *count = 4;
    *squares = malloc(4 * sizeof **squares);
    for (int i = 0; i < 4; i++)
        (*squares)[i] = i * i;
}

typedef struct {
    int32_t is_open;
    bool is_small;
    char grade;
    char *name;
    char code[6];
    int16_t scores[3];
    Floats2 place;
} Record;

void show_record(Record record) {
    REPORT("%d %d %c %s %s %d %d %d %g %g", record.is_open, record.is_small, record.grade,
           record.name ? record.name : "-", record.code, record.scores[0], record.scores[1], record.scores[2],
           record.place.a, record.place.b);
}

void change_record(Record *record) {
    record->is_open = !record->is_open;
    record->grade = 'Z';
    replace_text(&record->name);
    memcpy(record->code, "full!!", 6);
    record->scores[2] += 5;
    record->place.b += 0.5F;
}

void change_records(Record *records, int count) {
    for (int i = 0; i < count; i++)
        change_record(&records[i]);
}

void replace_record(Record **record) {
    if (!*record)
        *record = calloc(1, sizeof **record);
    change_record(*record);
}

typedef struct {
    char *name;
    int32_t is_set;
    float weight;
} Label;

Label relabel(Label label) {
    return (Label){greet(label.name), !label.is_set, label.weight * 2};
}

int fail_with(int error) {
    errno = error;
    return -1;
}

int32_t halve(int32_t number, int32_t *half) {
    *half = number / 2;
    return number % 2 ? (int32_t)0x80070057 : 0;
}

void next_handle(intptr_t *handle) {
    *handle += 1;
}

// ---- Callbacks

char *call_with_texts(char *(*callback)(const char *, const char16_t *, int32_t, char **)) {
    char *changed = strdup("before"), *result = callback("narrow \xC3\xA9", u"wide", 7, &changed);
    REPORT("%s, %s", result, changed);
    free(changed);
    free(result);
    return last_report();
}

int call_with_array(void (*callback)(int32_t *, int16_t)) {
    int32_t flags[] = {0, 5, 0};
    callback(flags, 3);
    return flags[0] * 100 + flags[1] * 10 + flags[2];
}

void call_with_record(void (*callback)(Record *)) {
    Record record = {1, true, 'B', strdup("native"), "abc", {1, 2, 3}, {4, 5}};
    callback(&record);
    show_record(record);
    free(record.name);
}

typedef struct {
    int (*operation)(int);
    int operand;
} Task;

int run_task(const Task *task) {
    return task->operation(task->operand);
}

static void *run_many_times(void *task) {
    intptr_t sum = 0;
    for (int i = 0; i < 2000; i++)
        sum += run_task(task);
    return (void *)sum;
}

int64_t run_on_threads(int (*operation)(int)) {
    pthread_t threads[4];
    Task tasks[4];
    int64_t sum = 0;
    for (int i = 0; i < 4; i++) {
        tasks[i] = (Task){operation, i + 1};
        pthread_create(&threads[i], NULL, run_many_times, &tasks[i]);
    }
    for (int i = 0; i < 4; i++) {
        void *part = NULL;
        pthread_join(threads[i], &part);
        sum += (intptr_t)part;
    }
    return sum;
}
