/* The options of Ascend's aclprofConfigType: what each takes, where it exists, how msprof spells
 * it and how sample.json records it. */
#ifndef BL_COLLECTION_OPTIONS_H
#define BL_COLLECTION_OPTIONS_H

#include <stdint.h>

#define BL_OPTION_PREFIX "ACL_PROF_"

/* The vendor's numbers. */
typedef enum {
    BL_OPTION_STORAGE_LIMIT = 1,
    BL_OPTION_SYS_HARDWARE_MEM_FREQ = 3,
    BL_OPTION_LLC_MODE,
    BL_OPTION_SYS_IO_FREQ,
    BL_OPTION_SYS_INTERCONNECTION_FREQ,
    BL_OPTION_DVPP_FREQ,
    BL_OPTION_HOST_SYS,
    BL_OPTION_HOST_SYS_USAGE,
    BL_OPTION_HOST_SYS_USAGE_FREQ,
    BL_OPTION_LOW_POWER_FREQ,
    BL_OPTION_SYS_MEM_SERVICEFLOW,
    BL_OPTION_SYS_CPU_FREQ,
    BL_OPTION_SCALE,
    BL_OPTION_END
} bl_option_number;

typedef enum {
    BL_ATLAS_TRAINING = 1,
    BL_ATLAS_INFERENCE = 2,
    BL_ATLAS_200I_500_A2 = 4,
    BL_ATLAS_A2 = 8,
    BL_ATLAS_A3 = 16,
    BL_ATLAS_350 = 32
} bl_product;

typedef enum {
    BL_TAKES_MEGABYTES,
    BL_TAKES_HERTZ,
    BL_TAKES_DIRECTION, /* read or write */
    BL_TAKES_RESOURCES, /* cpu, mem or both */
    BL_TAKES_TEXT
} bl_option_kind;

/* One way in which sample.json records an option. Collectors differ, so an option has several. */
typedef struct {
    const char *key;    /* holds "on", "off", or the option's value */
    const char *period; /* the key of its sampling period, or NULL */
    const char *means;  /* the resource that "on" stands for, or NULL */
} bl_option_record;

typedef struct {
    const char *name; /* with BL_OPTION_PREFIX; NULL for an unused number */
    bl_option_kind kind;
    unsigned missing_on;         /* bl_product bits */
    int64_t least, most;         /* of a number; `most` is 0 where no range is published */
    const char *switch_flag;     /* the msprof flag that must be "on" with it, or NULL */
    const char *value_flag;      /* the msprof flag that takes its value, or NULL */
    bl_option_record records[9]; /* the most reliable first, up to a NULL key */
} bl_option;

/* Indexed by number. */
extern const bl_option bl_options[BL_OPTION_END];

#endif
