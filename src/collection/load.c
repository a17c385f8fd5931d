/* Reads a plan's XML and brings each value into the form that the vendor's tools take. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "collection/rules.h"
#include "read/xml.h"

typedef struct {
    bl_collection *plan;
    bl_xml xml;
    const xmlNode *node; /* the element being read */
} loader;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static long line_of(const loader *self)
{
    return BL_MAX(xmlGetLineNo(self->node), 1);
}

static bl_status refuse(loader *self, const char *subject, const char *text, const char *wanted)
{
    return bl_add_remark(self->plan, BL_REMARK_ERROR, line_of(self),
                         "%s is \"%.200s\", but must be %s", subject, text, wanted);
}

static const char *find_word(const char *const *words, const char *text)
{
    while (*words && !bl_same_label(*words, text))
        words++;
    return *words;
}

/* A misspelt attribute would otherwise switch a check off unnoticed. */
static bl_status enter(loader *self, const xmlNode *node, const char *const *attributes)
{
    self->node = node;
    for (const xmlAttr *next = node->properties; next; next = next->next)
        if (!next->ns && !find_word(attributes, (const char *)next->name))
            BL_TRY(bl_add_remark(self->plan, BL_REMARK_ERROR, line_of(self),
                                 "<%s> has no attribute \"%s\"", (const char *)node->name,
                                 (const char *)next->name));
    return BL_OK;
}

static const char *attribute(loader *self, const char *name)
{
    return bl_xml_value(&self->xml, self->node, name);
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* Digits, with or without the unit. */
static bool parse_amount(const char *text, const char *unit, int64_t *amount)
{
    size_t digits = strspn(text, "0123456789");
    return (!text[digits] || bl_same_label(text + digits, unit)) &&
           bl_parse_scaled(text, digits, 0, amount);
}

static bl_status set_amount(loader *self, const char *subject, const char *text,
                            bl_option_kind kind, bl_setting *setting)
{
    bool is_size = kind == BL_TAKES_MEGABYTES;
    if (!parse_amount(text, is_size ? "MB" : "Hz", &setting->number))
        return refuse(self, subject, text,
                      is_size ? "a whole number of MB" : "a whole number of Hz");
    BL_NEED(setting->value = bl_intern_format(self->plan->names, "%" PRId64 "%s", setting->number,
                                              is_size ? "MB" : ""));
    return BL_OK;
}

static bl_status set_word(loader *self, const char *subject, const char *text,
                          const char *const *words, bl_setting *setting)
{
    const char *word = find_word(words, text);
    if (word)
        return (setting->value = bl_intern_text(self->plan->names, word)) ? BL_OK : BL_NO_MEMORY;
    bl_text wanted = {0};
    for (size_t i = 0; words[i]; i++)
        bl_text_add(&wanted, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    bl_status status = wanted.failed ? BL_NO_MEMORY : refuse(self, subject, text, wanted.at);
    free(wanted.at);
    return status;
}

static bl_status set_option(loader *self, const bl_option *option, const char *text,
                            bl_setting *setting)
{
    switch (option->kind) {
    case BL_TAKES_DIRECTION:
        return set_word(self, option->name, text, WORDS("read", "write"), setting);
    case BL_TAKES_RESOURCES:
        return set_word(self, option->name, bl_same_label(text, "mem,cpu") ? "cpu,mem" : text,
                        WORDS("cpu", "mem", "cpu,mem"), setting);
    case BL_TAKES_TEXT:
        if (!*text)
            return refuse(self, option->name, text, "some text");
        return (setting->value = bl_intern_text(self->plan->names, text)) ? BL_OK : BL_NO_MEMORY;
    default:
        return set_amount(self, option->name, text, option->kind, setting);
    }
}

/* By the vendor's number or name, with or without its prefix. 0 for none. */
static int find_option(const char *name)
{
    int64_t wanted = 0;
    bool by_number = bl_parse_integer(name, &wanted);
    for (int number = 0; number < BL_OPTION_END; number++) {
        const char *known = bl_options[number].name;
        if (known && (by_number ? wanted == number
                                : bl_same_label(name, known) ||
                                      bl_same_label(name, known + strlen(BL_OPTION_PREFIX))))
            return number;
    }
    return 0;
}

static bl_status read_previous(loader *self, int number)
{
    const char *text = attribute(self, "previous");
    int64_t *hertz = &self->plan->previous_memory_hertz;
    if (text && number != BL_OPTION_SYS_HARDWARE_MEM_FREQ)
        return bl_add_remark(self->plan, BL_REMARK_ERROR, line_of(self),
                             "only %s takes a previous rate",
                             bl_options[BL_OPTION_SYS_HARDWARE_MEM_FREQ].name);
    if (text && !(parse_amount(text, "Hz", hertz) && *hertz > 0))
        return refuse(self, "previous", text, "a whole number of Hz, 1 or more");
    return BL_OK;
}

static bl_status read_option(loader *self, const xmlNode *node)
{
    BL_TRY(enter(self, node, WORDS("name", "value", "previous")));
    const char *name = attribute(self, "name"), *value = attribute(self, "value");
    const char *content = attribute(self, NULL);
    int number = name ? find_option(name) : 0;
    if (number == 0)
        return refuse(self, "the option's name", name ? name : "",
                      "a name or number of aclprofConfigType (1, or 3 to 14)");
    bl_setting *setting = &self->plan->options[number];
    if (setting->line || (value && *content))
        return bl_add_remark(self->plan, BL_REMARK_ERROR, line_of(self), "%s is given twice",
                             bl_options[number].name);
    setting->line = line_of(self);
    BL_TRY(read_previous(self, number));
    return set_option(self, &bl_options[number], value ? value : content, setting);
}

static bl_status read_switch(loader *self, bl_setting *setting)
{
    const char *text = attribute(self, NULL);
    setting->line = line_of(self);
    return set_word(self, (const char *)self->node->name, *text ? text : "on", WORDS("on", "off"),
                    setting);
}

static bl_status read_ai_core(loader *self, const xmlNode *node)
{
    bl_collection *plan = self->plan;
    BL_TRY(enter(self, node, WORDS("mode", "metrics", "freq")));
    BL_TRY(read_switch(self, &plan->ai_core));
    const char *mode = attribute(self, "mode"), *metrics = attribute(self, "metrics");
    const char *rate = attribute(self, "freq");
    if (mode) {
        plan->ai_core_mode.line = line_of(self);
        BL_TRY(
            set_word(self, "mode", mode, WORDS("task-based", "sample-based"), &plan->ai_core_mode));
    }
    if (metrics) {
        plan->ai_core_metrics.line = line_of(self);
        BL_TRY(set_word(self, "metrics", metrics,
                        WORDS("PipeUtilization", "ArithmeticUtilization", "Memory", "MemoryL0",
                              "MemoryUB", "ResourceConflictRatio", "L2Cache"),
                        &plan->ai_core_metrics));
    }
    if (!rate)
        return BL_OK;
    plan->ai_core_hertz.line = line_of(self);
    return set_amount(self, "freq", rate, BL_TAKES_HERTZ, &plan->ai_core_hertz);
}

static bl_status read_product(loader *self, const char *text)
{
    for (unsigned product = BL_ATLAS_TRAINING; product <= BL_ATLAS_350; product *= 2)
        if (bl_same_label(after_prefix(text, "Atlas"),
                          after_prefix(bl_product_name(product), "Atlas")))
            self->plan->product = product;
    return self->plan->product ? BL_OK
                               : refuse(self, "product", text,
                                        "Atlas training, inference, 200I/500 A2, A2, A3 or 350");
}

/* Versions count by parts: 2.9 is before 2.34. */
static bl_status read_glibc(loader *self, const char *text)
{
    int64_t major = 0, minor = 0;
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits + (text[digits] == '.');
    if (!bl_parse_scaled(text, digits, 0, &major) || major < 1 || major > 999 ||
        !bl_parse_scaled(rest, strspn(rest, "0123456789"), 0, &minor) || minor > 999)
        return refuse(self, "glibc", text, "a version such as 2.34");
    self->plan->glibc = 1000 * major + minor;
    return BL_OK;
}

static bl_status read_plan(loader *self)
{
    xmlNode *root = self->xml.root;
    BL_TRY(bl_xml_allow(&self->xml, root, WORDS("*option", "ai-core", "ai-cpu")));
    BL_TRY(enter(self, root, WORDS("product", "glibc")));
    const char *product = attribute(self, "product"), *glibc = attribute(self, "glibc");
    if (product)
        BL_TRY(read_product(self, product));
    if (glibc)
        BL_TRY(read_glibc(self, glibc));
    if (!xmlFirstElementChild(root))
        return bl_add_remark(self->plan, BL_REMARK_WARNING, line_of(self), "the plan sets nothing");
    BL_XML_EACH(child, root) {
        BL_TRY(bl_xml_allow(&self->xml, child, WORDS(NULL)));
        if (bl_xml_is(child, "option")) {
            BL_TRY(read_option(self, child));
        } else if (bl_xml_is(child, "ai-core")) {
            BL_TRY(read_ai_core(self, child));
        } else {
            BL_TRY(enter(self, child, WORDS(NULL)));
            BL_TRY(read_switch(self, &self->plan->ai_cpu));
        }
    }
    return bl_check_rules(self->plan);
}

static int by_line_then_gravity(const void *left, const void *right)
{
    const bl_remark *a = left, *b = right;
    if (a->line != b->line)
        return BL_COMPARE(a->line, b->line);
    return a->level != b->level ? BL_COMPARE(b->level, a->level) : strcmp(a->text, b->text);
}

bl_status bl_collection_load(const char *path, bl_collection *plan, bl_error *error)
{
    *plan = (bl_collection){.names = bl_names_new()};
    BL_NEED(plan->names && (plan->path = bl_intern_text(plan->names, path)));
    loader self = {.plan = plan};
    bl_status status = bl_xml_open(&self.xml, path, "collection", error);
    if (status == BL_OK)
        status = read_plan(&self);
    BL_SORT(plan->remarks, by_line_then_gravity);
    return bl_xml_close(&self.xml, status);
}

void bl_collection_free(bl_collection *plan)
{
    bl_names_free(plan->names);
    free(plan->remarks.at);
    *plan = (bl_collection){0};
}
