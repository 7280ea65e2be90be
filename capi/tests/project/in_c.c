/* in_c INPUT OUTPUT [FLAG...] optimizes a module. Without flags it also tries the rest of the interface,
 * for which INPUT must have the boolean constant USE_BLOOM, with id 0. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavewise.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define FAILS(call, status, words) CHECK((call) == (status) && says(result, WAVEWISE_ERROR, words))

static uint32_t words[1 << 22];

/* Each of these frees its results. */
static int says(wavewise_result *result, wavewise_level wanted, const char *part) {
    wavewise_level level;
    const char *text = wavewise_result_message(result, 0, &level);
    int found = text && level == wanted && strstr(text, part) && !wavewise_result_message(result, 1, NULL);
    found = found && (wavewise_result_words(result, NULL) == NULL) == (wanted == WAVEWISE_ERROR);
    wavewise_result_free(result);
    return found;
}

static int are_equal(wavewise_result *a, wavewise_result *b) {
    size_t a_count, b_count;
    const uint32_t *a_words = wavewise_result_words(a, &a_count), *b_words = wavewise_result_words(b, &b_count);
    int equal = a_count == b_count && memcmp(a_words, b_words, a_count * 4) == 0;
    CHECK(!wavewise_result_message(a, 0, NULL) && !wavewise_result_message(b, 0, NULL));
    wavewise_result_free(a);
    wavewise_result_free(b);
    return equal;
}

static void try_wrong_arguments(size_t count) {
    const char *flags[] = {"--graphics-robust-access", NULL, "\xff", "--specialize=FOG=1", "--no-pass-through"};
    wavewise_result *result;
    wavewise_prepared *prepared;
    CHECK(wavewise_optimize(words, count, NULL, 0, NULL) == WAVEWISE_INVALID_ARGUMENT);
    FAILS(wavewise_optimize(NULL, count, NULL, 0, &result), WAVEWISE_INVALID_ARGUMENT, "words is null");
    FAILS(wavewise_optimize(words, (size_t)-1, NULL, 0, &result), WAVEWISE_INVALID_ARGUMENT, "too long");
    FAILS(wavewise_optimize(words, count, NULL, 1, &result), WAVEWISE_INVALID_ARGUMENT, "flags is null");
    FAILS(wavewise_optimize(words, count, flags + 1, 1, &result), WAVEWISE_INVALID_ARGUMENT, "flags[0] is null");
    FAILS(wavewise_optimize(words, count, flags + 2, 1, &result), WAVEWISE_INVALID_ARGUMENT, "UTF-8");
    FAILS(wavewise_optimize(words, count, flags + 3, 1, &result), WAVEWISE_INVALID_OPTION, "FOG=1");
    FAILS(wavewise_check_flags(flags, 1, &result), WAVEWISE_INVALID_OPTION, "out of range");
    FAILS(wavewise_optimize(words, 3, NULL, 0, &result), WAVEWISE_MALFORMED, "header");
    FAILS(wavewise_optimize(words, count - 1, NULL, 0, &result), WAVEWISE_MALFORMED, "ends");
    FAILS(wavewise_prepare(words, count, NULL, 0, NULL, &result), WAVEWISE_INVALID_ARGUMENT, "prepared");
    FAILS(wavewise_prepare(NULL, 0, NULL, 0, &prepared, &result), WAVEWISE_MALFORMED, "empty");
    FAILS(wavewise_specialize(prepared, NULL, 0, &result), WAVEWISE_INVALID_ARGUMENT, "prepared");
    words[count] = 1 << 16 | 60000;
    FAILS(wavewise_optimize(words, count + 1, flags + 4, 1, &result), WAVEWISE_UNSUPPORTED, "60000");
    CHECK(wavewise_optimize(words, count + 1, NULL, 0, &result) == WAVEWISE_OK && says(result, WAVEWISE_WARNING, "copied"));
    CHECK(!wavewise_result_words(NULL, &count) && count == 0 && !wavewise_result_message(NULL, 0, NULL));
    wavewise_result_free(NULL);
    wavewise_prepared_free(NULL);
}

static void try_specializing(size_t count) {
    const char *values[] = {"USE_BLOOM=false", "FOG=1"};
    const uint32_t data[] = {1, 0};
    const wavewise_map_entry entries[] = {{0, 0, 4}, {0, 4, 4}, {77, 0, 8}, {0, 6, 4}, {0, 0, 1}};
    wavewise_result *result, *other;
    wavewise_prepared *prepared;
    CHECK(wavewise_prepare(words, count, NULL, 0, &prepared, &result) == WAVEWISE_OK);
    wavewise_result_free(result);
    for (size_t first = 0; first < 2; first++) {
        CHECK(wavewise_specialize(prepared, values, 1, &result) == WAVEWISE_OK);
        CHECK(wavewise_specialize_raw(prepared, entries + first, 1 + first, data, sizeof data, &other) == WAVEWISE_OK);
        CHECK(are_equal(result, other) == (first == 1));
    }
    FAILS(wavewise_specialize_raw(prepared, entries + 3, 1, data, sizeof data, &result), WAVEWISE_INVALID_ARGUMENT, "beyond");
    FAILS(wavewise_specialize_raw(prepared, entries + 4, 1, data, sizeof data, &result), WAVEWISE_INVALID_OPTION, "boolean");
    CHECK(wavewise_specialize(prepared, values, 2, &result) == WAVEWISE_OK);
    wavewise_prepared_free(prepared);
    CHECK(says(result, WAVEWISE_WARNING, "FOG=1"));
}

static void try_linking(size_t count) {
    const wavewise_module modules[] = {{words, count}, {words, count}, {NULL, 9}};
    wavewise_result *result, *alone;
    FAILS(wavewise_link(modules, 2, NULL, 0, &result), WAVEWISE_MISMATCH, "module 1: the pipeline has two Fragment");
    FAILS(wavewise_link(modules + 1, 2, NULL, 0, &result), WAVEWISE_INVALID_ARGUMENT, "null");
    CHECK(wavewise_link(modules, 1, NULL, 0, &result) == WAVEWISE_OK);
    CHECK(wavewise_result_module(result, 0, NULL) && !wavewise_result_module(result, 1, NULL));
    CHECK(wavewise_optimize(words, count, NULL, 0, &alone) == WAVEWISE_OK);
    CHECK(are_equal(result, alone));
}

int main(int argc, const char **argv) {
    wavewise_result *result;
    FILE *file = fopen(argv[1], "rb");
    size_t count = fread(words, 4, sizeof words / 4 - 1, file);
    fclose(file);
    if (argc == 3) {
        try_wrong_arguments(count);
        try_specializing(count);
        try_linking(count);
        puts(wavewise_version());
    }
    CHECK(wavewise_optimize(words, count, argv + 3, (size_t)argc - 3, &result) == WAVEWISE_OK);
    const uint32_t *output = wavewise_result_words(result, &count);
    file = fopen(argv[2], "wb");
    CHECK(fwrite(output, 4, count, file) == count && fclose(file) == 0);
    wavewise_result_free(result);
    return 0;
}
