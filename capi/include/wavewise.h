/* The C interface of the wavewise SPIR-V optimizer. It needs C99.
 *
 * Threads: there is no global state. Any number of threads may call any function at once, and may share
 * one wavewise_prepared or wavewise_result until it is freed.
 *
 * Ownership: no argument is kept after a call. A function with a `result` argument stores a new result
 * there whether or not it succeeds, and the caller frees it with wavewise_result_free. If `result` itself
 * is null, the function does nothing and returns WAVEWISE_INVALID_ARGUMENT.
 *
 * Arrays: each may be null if its count is 0. Strings are UTF-8.
 *
 * Flags are those that the command lists under "Optimization", spirv-opt's, and "--remarks". Each is a
 * string of its own, and a value follows an `=` or is the next string. No flags mean "-O".
 */
#ifndef WAVEWISE_H
#define WAVEWISE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add values. Treat any but WAVEWISE_OK as a failure. */
typedef enum wavewise_status {
    WAVEWISE_OK = 0,
    /* A pointer is null or misaligned, a string is not UTF-8, or an entry lies beyond its data. */
    WAVEWISE_INVALID_ARGUMENT = 1,
    /* A flag is unknown, or a flag or a value does not suit the module. */
    WAVEWISE_INVALID_OPTION = 2,
    /* The words are not valid SPIR-V, or are too few. */
    WAVEWISE_MALFORMED = 3,
    /* The module is not understood, and could not be passed through. */
    WAVEWISE_UNSUPPORTED = 4,
    /* A fault in wavewise itself. */
    WAVEWISE_INTERNAL = 5,
    /* The modules to link are not the stages of one pipeline, or their varyings do not match. */
    WAVEWISE_MISMATCH = 6
} wavewise_status;

typedef enum wavewise_level { WAVEWISE_ERROR = 0, WAVEWISE_WARNING = 1, WAVEWISE_REMARK = 2 } wavewise_level;

/* The words and the messages of one call. After a failure it has no words, and one message. */
typedef struct wavewise_result wavewise_result;

/* A module that has been optimized as far as it can be without its constants' values. */
typedef struct wavewise_prepared wavewise_prepared;

/* It has the layout of VkSpecializationMapEntry. */
typedef struct wavewise_map_entry {
    uint32_t constant_id;
    uint32_t offset;
    size_t size;
} wavewise_map_entry;

typedef struct wavewise_module {
    const uint32_t *words;
    size_t word_count;
} wavewise_module;

/* Such as "0.1.0". The string is never freed. */
const char *wavewise_version(void);

/* Says whether the other functions would accept these flags. */
wavewise_status wavewise_check_flags(const char *const *flags, size_t flag_count, wavewise_result **result);

/* Gives the words that the command would write. A module that is not understood comes back unchanged,
 * with WAVEWISE_OK and a warning, unless "--no-pass-through" is among the flags. */
wavewise_status wavewise_optimize(const uint32_t *words, size_t word_count, const char *const *flags,
                                  size_t flag_count, wavewise_result **result);

/* Optimizes the stages of one pipeline together, as `wavewise link` does. They may be in any order, and
 * wavewise_result_module gives each output by the index of its input. Messages start with that index. */
wavewise_status wavewise_link(const wavewise_module *modules, size_t module_count, const char *const *flags,
                              size_t flag_count, wavewise_result **result);

/* Does the work that all variants share. The flags apply to each variant. The caller frees `*prepared`
 * with wavewise_prepared_free; after a failure it is null. */
wavewise_status wavewise_prepare(const uint32_t *words, size_t word_count, const char *const *flags,
                                 size_t flag_count, wavewise_prepared **prepared, wavewise_result **result);

/* Bakes in values such as "3=64" or "USE_FOG=false", and leaves the other constants open. A value that
 * names no constant gets a warning. */
wavewise_status wavewise_specialize(const wavewise_prepared *prepared, const char *const *values,
                                    size_t value_count, wavewise_result **result);

/* The same from the four members of a VkSpecializationInfo. As in Vulkan, an entry's size must be that of
 * its constant's type, a boolean has four bytes, and an entry that names no constant is ignored. */
wavewise_status wavewise_specialize_raw(const wavewise_prepared *prepared, const wavewise_map_entry *entries,
                                        size_t entry_count, const void *data, size_t data_size,
                                        wavewise_result **result);

/* The module, or null if there is none. It lives as long as the result. */
const uint32_t *wavewise_result_words(const wavewise_result *result, size_t *word_count);

/* The same for one of the modules that were linked. */
const uint32_t *wavewise_result_module(const wavewise_result *result, size_t index, size_t *word_count);

/* A message, or null after the last one. It lives as long as the result. `level` may be null. */
const char *wavewise_result_message(const wavewise_result *result, size_t index, wavewise_level *level);

/* Each does nothing with null. A result may outlive the prepared module that it came from. */
void wavewise_result_free(wavewise_result *result);
void wavewise_prepared_free(wavewise_prepared *prepared);

#ifdef __cplusplus
}
#endif

#endif
