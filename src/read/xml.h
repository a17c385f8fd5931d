/* Settings files in XML. Nothing but the named file is opened: no network, DTD or entity.
 * Names of elements and attributes match as bl_same_label does, so letter case is free. */
#ifndef BL_READ_XML_H
#define BL_READ_XML_H

#include <stdbool.h>
#include <stdint.h>

#include <libxml/tree.h>

#include "base/arena.h"
#include "base/error.h"

#define BL_XML_LIMIT ((size_t)4 << 20) /* bytes */

typedef struct {
    const char *path;
    bl_error *error;
    xmlDoc *document;
    xmlNode *root;
    bl_arena texts;
} bl_xml;

/* Parses a file whose root element must be `root`. `path` and `error` must outlive `xml`.
 * Close it after a failure too. */
BL_MUST_CHECK bl_status bl_xml_open(bl_xml *xml, const char *path, const char *root,
                                    bl_error *error);

/* Frees the document. Returns `status`, or BL_NO_MEMORY if some text could not be copied. */
BL_MUST_CHECK bl_status bl_xml_close(bl_xml *xml, bl_status status);

/* Loops with `child` at each element within `parent`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is a declarator. */
#define BL_XML_EACH(child, parent)                                                                 \
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = xmlNextElementSibling(child))
/* NOLINTEND(bugprone-macro-parentheses) */

bool bl_xml_is(const xmlNode *node, const char *name);

/* The first element called `name` within `parent`, or NULL. */
xmlNode *bl_xml_child(xmlNode *parent, const char *name);

/* Refuses an element within `parent` that is not among `names`, which end with NULL. A name that
 * begins with '*' may repeat; the others may not. */
BL_MUST_CHECK bl_status bl_xml_allow(bl_xml *xml, xmlNode *parent, const char *const *names);

/* The trimmed value of an attribute or, with `attribute` NULL, the element's own text. It lives
 * until bl_xml_close. NULL when `node` is NULL or lacks the attribute. */
const char *bl_xml_value(bl_xml *xml, const xmlNode *node, const char *attribute);

/* These read what bl_xml_value gives, leave *value alone when that is NULL, and refuse what is
 * malformed. A flag is yes, no, true, false, on, off, 1 or 0. */
BL_MUST_CHECK bl_status bl_xml_flag(bl_xml *xml, const xmlNode *node, const char *attribute,
                                    bool *value);
BL_MUST_CHECK bl_status bl_xml_real(bl_xml *xml, const xmlNode *node, const char *attribute,
                                    double *value);
BL_MUST_CHECK bl_status bl_xml_integer(bl_xml *xml, const xmlNode *node, const char *attribute,
                                       int64_t *value);

/* Sets the message "PATH:LINE: ..." and yields BL_BAD_INPUT. */
#define BL_XML_FAIL(xml, node, ...) (bl_xml_blame((xml), (node), __VA_ARGS__), BL_BAD_INPUT)
void bl_xml_blame(bl_xml *xml, const xmlNode *node, const char *format, ...) BL_PRINTF(3);

#endif
