#include "read/xml.h"

#include <string.h>

#include <libxml/parser.h>

#include "base/number.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/vector.h"

#if LIBXML_VERSION >= 21200
typedef const xmlError parser_error;
#else
typedef xmlError parser_error;
#endif

typedef struct {
    bl_xml *xml;
    bl_status status;
} first_fault;

/* Later errors mostly follow from the first. */
static void keep_first_fault(void *context, parser_error *error)
{
    first_fault *fault = context;
    if (fault->status != BL_OK || error->level < XML_ERR_ERROR)
        return;
    const char *reason = error->message ? error->message : "";
    fault->status = error->code == XML_ERR_NO_MEMORY ? BL_NO_MEMORY : BL_BAD_INPUT;
    bl_error_set(fault->xml->error, "%s:%d: not well-formed XML: %.*s", fault->xml->path,
                 BL_MAX(error->line, 1), (int)strcspn(reason, "\n"), reason);
}

static bl_status read_all(const bl_xml *xml, bl_stream *stream, bl_text *text)
{
    for (;;) {
        char *bytes = NULL;
        size_t length = 0;
        BL_TRY(bl_stream_chunk(stream, &bytes, &length));
        if (length == 0)
            break;
        if (text->count + length > BL_XML_LIMIT)
            return BL_FAIL(xml->error, BL_BAD_INPUT, "%s: over %zu MiB, so it is no settings file",
                           xml->path, BL_XML_LIMIT >> 20);
        bl_text_append(text, bytes, length);
        BL_NEED(!text->failed);
    }
    return text->count ? BL_OK : BL_FAIL(xml->error, BL_BAD_INPUT, "%s: it is empty", xml->path);
}

static bl_status parse(bl_xml *xml, const bl_text *text)
{
    first_fault fault = {xml, BL_OK};
    xmlInitParser();
    xmlSetStructuredErrorFunc(&fault, keep_first_fault);
    xml->document = xmlReadMemory(text->at, (int)text->count, NULL, NULL,
                                  XML_PARSE_NONET | XML_PARSE_BIG_LINES);
    xmlSetStructuredErrorFunc(NULL, NULL);
    BL_TRY(fault.status);
    BL_NEED(xml->document && (xml->root = xmlDocGetRootElement(xml->document)));
    const xmlDtd *types = xml->document->intSubset;
    if (types && (types->entities || types->pentities))
        return BL_FAIL(xml->error, BL_BAD_INPUT,
                       "%s: XML entities are not supported; write their text in place", xml->path);
    return BL_OK;
}

bl_status bl_xml_open(bl_xml *xml, const char *path, const char *root, bl_error *error)
{
    *xml = (bl_xml){.path = path, .error = error};
    bl_stream *stream = NULL;
    bl_text text = {0};
    BL_TRY(bl_stream_open(path, &stream, error));
    bl_status status = read_all(xml, stream, &text);
    bl_stream_close(stream);
    if (status == BL_OK)
        status = parse(xml, &text);
    free(text.at);
    BL_TRY(status == BL_DAMAGED ? BL_BAD_INPUT : status);
    if (!bl_xml_is(xml->root, root))
        return BL_XML_FAIL(xml, xml->root, "the root element is <%s>, but must be <%s>",
                           (const char *)xml->root->name, root);
    return BL_OK;
}

bl_status bl_xml_close(bl_xml *xml, bl_status status)
{
    bool failed = xml->texts.failed;
    xmlFreeDoc(xml->document);
    bl_arena_free(&xml->texts);
    *xml = (bl_xml){0};
    return failed ? BL_NO_MEMORY : status;
}

void bl_xml_blame(bl_xml *xml, const xmlNode *node, const char *format, ...)
{
    bl_error reason;
    va_list arguments;
    va_start(arguments, format);
    bl_error_vset(&reason, format, arguments);
    va_end(arguments);
    bl_error_set(xml->error, "%s:%ld: %s", xml->path, xmlGetLineNo(node), reason.message);
}

bool bl_xml_is(const xmlNode *node, const char *name)
{
    return bl_same_label((const char *)node->name, name);
}

xmlNode *bl_xml_child(xmlNode *parent, const char *name)
{
    BL_XML_EACH(child, parent)
        if (bl_xml_is(child, name))
            return child;
    return NULL;
}

bl_status bl_xml_allow(bl_xml *xml, xmlNode *parent, const char *const *names)
{
    BL_XML_EACH(child, parent) {
        const char *const *name = names;
        while (*name && !bl_xml_is(child, *name + (**name == '*')))
            name++;
        if (!*name)
            return BL_XML_FAIL(xml, child, "<%s> is unknown within <%s>", (const char *)child->name,
                               (const char *)parent->name);
        if (**name != '*' && bl_xml_child(parent, *name) != child)
            return BL_XML_FAIL(xml, child, "<%s> is given twice", *name);
    }
    return BL_OK;
}

static bool is_text(const xmlNode *node)
{
    return (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) && node->content;
}

static const char *join_texts(bl_xml *xml, const xmlNode *first)
{
    size_t length = 0;
    for (const xmlNode *node = first; node; node = node->next)
        length += is_text(node) ? strlen((const char *)node->content) : 0;
    char *text = BL_NEW(&xml->texts, char, length + 1), *end = text;
    if (!text)
        return "";
    for (const xmlNode *node = first; node; node = node->next)
        end = is_text(node) ? stpcpy(end, (const char *)node->content) : end;
    return bl_trim(text);
}

const char *bl_xml_value(bl_xml *xml, const xmlNode *node, const char *attribute)
{
    if (!node || !attribute)
        return node ? join_texts(xml, node->children) : NULL;
    for (const xmlAttr *next = node->properties; next; next = next->next)
        if (bl_same_label((const char *)next->name, attribute))
            return join_texts(xml, next->children);
    return NULL;
}

static bl_status refuse_value(bl_xml *xml, const xmlNode *node, const char *attribute,
                              const char *wanted)
{
    return BL_XML_FAIL(xml, node, "%s is \"%s\", but must be %s",
                       attribute ? attribute : (const char *)node->name,
                       bl_xml_value(xml, node, attribute), wanted);
}

bl_status bl_xml_flag(bl_xml *xml, const xmlNode *node, const char *attribute, bool *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    const char *text = bl_xml_value(xml, node, attribute);
    for (size_t i = 0; text && i < BL_COUNT_OF(words); i++) {
        if (bl_same_label(text, words[i])) {
            *value = i % 2;
            return BL_OK;
        }
    }
    return text ? refuse_value(xml, node, attribute, "yes or no") : BL_OK;
}

bl_status bl_xml_real(bl_xml *xml, const xmlNode *node, const char *attribute, double *value)
{
    const char *text = bl_xml_value(xml, node, attribute);
    if (!text || bl_parse_real(text, value))
        return BL_OK;
    return refuse_value(xml, node, attribute,
                        strchr(text, ',') ? "a number with a decimal point and no comma"
                                          : "a number");
}

bl_status bl_xml_integer(bl_xml *xml, const xmlNode *node, const char *attribute, int64_t *value)
{
    const char *text = bl_xml_value(xml, node, attribute);
    if (!text || bl_parse_integer(text, value))
        return BL_OK;
    return refuse_value(xml, node, attribute, "a whole number");
}
