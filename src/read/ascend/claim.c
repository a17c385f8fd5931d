/* Sorts the input's files into captures. */
#include <string.h>

#include "base/hash.h"
#include "base/index.h"
#include "base/text.h"
#include "read/ascend/layout.h"
#include "read/ascend/side/side.h"

typedef struct {
    bl_file *file;
    bl_ascend_file described;
    size_t root;       /* the length of the capture's folder within the path */
    bool of_mindspore; /* its PROF folder lies among MindSpore's own files */
    bool in_export;    /* the profiler made the folder, so all that it holds is the capture's */
} member;

typedef struct {
    BL_VECTOR(member) members;
    bl_index framework_roots; /* folders of torch_npu and its like, which may hold a PROF folder */
    bl_index mindspore_roots; /* MindSpore's older folders, which have a reader of their own */
    bl_sources *sources;
} claiming;

typedef struct {
    const char *name;
    size_t length, parent;
} folder;

static folder folder_ending_at(const char *path, size_t end)
{
    size_t parent = bl_ascend_parent_length(path, end);
    size_t start = parent + (end > 0 && path[parent] == '/');
    return (folder){path + start, end - start, parent};
}

static bool ends_in(folder place, const char *suffix)
{
    size_t length = strlen(suffix);
    return place.length >= length &&
           memcmp(place.name + place.length - length, suffix, length) == 0;
}

static bool is_called(folder place, const char *name)
{
    return place.length == strlen(name) && ends_in(place, name);
}

static bool is_prof_folder(folder place)
{
    return bl_starts_with(place.name, "PROF_") && strspn(place.name + 5, "0123456789") > 0;
}

static bool is_framework_folder(folder place)
{
    return ends_in(place, "_ascend_pt") || ends_in(place, "_ascend_ms");
}

static bool is_output_folder(folder place)
{
    return is_called(place, "ASCEND_PROFILER_OUTPUT") ||
           is_called(place, "mindstudio_profiler_output");
}

static bool is_unit_folder(folder place)
{
    return is_called(place, "host") || bl_ascend_folder_device(place.name, place.length) != BL_NONE;
}

static bool is_part_of_unit(folder place)
{
    return is_called(place, "timeline") || is_called(place, "summary") ||
           is_called(place, "data") || is_called(place, "sqlite") || is_called(place, "log");
}

static void find_root(member *self)
{
    const char *path = self->file->path;
    self->root = bl_ascend_parent_length(path, strlen(path));
    folder inner = folder_ending_at(path, self->root), outer = folder_ending_at(path, inner.parent);
    bool is_subfolder = !is_prof_folder(inner) && !is_framework_folder(inner) &&
                        (is_prof_folder(outer) || is_framework_folder(outer)) &&
                        !bl_starts_with(bl_base_name(path), "profiler_");
    if (is_output_folder(inner) || is_unit_folder(inner) || is_subfolder)
        self->root = inner.parent;
    else if (is_part_of_unit(inner) && is_unit_folder(outer))
        self->root = outer.parent;
    folder root = folder_ending_at(path, self->root);
    self->in_export = is_output_folder(inner) || is_prof_folder(root) || is_framework_folder(root);
}

static bl_status add_member(claiming *self, bl_file *file)
{
    member next = {.file = file, .described = bl_ascend_describe(file)};
    find_root(&next);
    const char *name = bl_base_name(file->path);
    uint64_t root = bl_hash_bytes(file->path, next.root);
    uint32_t unused = 0;
    if (bl_starts_with(name, "profiler_info") ||
        bl_starts_with(file->path + next.root + (next.root > 0), "ASCEND_PROFILER_OUTPUT/"))
        BL_NEED(bl_index_add(&self->framework_roots, root, &unused));
    if (bl_starts_with(name, "step_trace_raw_"))
        BL_NEED(bl_index_add(&self->mindspore_roots, root, &unused));
    return BL_PUSH(self->members, next) ? BL_OK : BL_NO_MEMORY;
}

/* A framework repeats what the PROF folder inside its own folder holds. */
static void join_nested(const claiming *self, member *nested)
{
    const char *path = nested->file->path;
    folder root = folder_ending_at(path, nested->root);
    if (!is_prof_folder(root))
        return;
    uint64_t parent = bl_hash_bytes(path, root.parent);
    nested->of_mindspore = bl_index_find(&self->mindspore_roots, parent) != BL_ABSENT;
    if (!nested->of_mindspore && bl_index_find(&self->framework_roots, parent) != BL_ABSENT)
        nested->root = root.parent;
}

static int by_root(const member *a, const member *b)
{
    int order = memcmp(a->file->path, b->file->path, BL_MIN(a->root, b->root));
    return order ? order : BL_COMPARE(a->root, b->root);
}

static int by_root_then_path(const void *left, const void *right)
{
    const member *a = left, *b = right;
    int order = by_root(a, b);
    return order ? order : strcmp(a->file->path, b->file->path);
}

/* Names as common as communication.json or info.json prove nothing outside an export. */
static bool proves_capture(const member *self)
{
    const char *head = self->file->head;
    if (self->of_mindspore) /* MindSpore's own files have the steps and the queues */
        return false;
    if (!bl_ascend_is_named(&self->described))
        return bl_ascend_is_side_file(self->file) &&
               (self->in_export || strstr(head, "\"DeviceInfo\"") || strstr(head, "\"jobInfo\""));
    if (self->in_export)
        return true;
    switch (self->described.kind) {
    case BL_ASCEND_COMMUNICATION:
    case BL_ASCEND_MATRIX:
        return strstr(head, "Transit Time(ms)");
    case BL_ASCEND_TRACE_VIEW:
        return head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '[';
    default:
        return self->described.kind < BL_ASCEND_ANALYSIS_DATABASE;
    }
}

static bool belongs(const member *self)
{
    return !self->file->claimed &&
           (self->in_export || self->described.device != BL_NONE ||
            bl_ascend_is_named(&self->described) || bl_ascend_is_side_file(self->file));
}

/* Databases of several ranks may have been copied into one folder. */
static bool is_of_another_rank(const member *self, const member **first_database)
{
    const bl_ascend_file *file = &self->described;
    if (!bl_ascend_is_profile_database(file->kind) || file->number == BL_NONE)
        return false;
    if (!*first_database)
        *first_database = self;
    return file->number != (*first_database)->described.number;
}

/* A table under another name is a capture by itself. */
static bl_status claim_renamed(claiming *self, const member *members, size_t count)
{
    for (const member *next = members; next < members + count; next++) {
        if (next->of_mindspore)
            next->file->claimed = true;
        else if (next->described.kind != BL_ASCEND_OTHER && !bl_ascend_is_named(&next->described))
            BL_TRY(bl_source_start(self->sources, next->file));
    }
    return BL_OK;
}

static bl_status claim_folder(claiming *self, const member *members, size_t count)
{
    size_t proof = 0, source = self->sources->count;
    while (proof < count && !proves_capture(&members[proof]))
        proof++;
    if (proof == count)
        return claim_renamed(self, members, count);
    const member *first_database = NULL;
    is_of_another_rank(&members[proof], &first_database);
    BL_TRY(bl_source_start(self->sources, members[proof].file));
    for (const member *next = members; next < members + count; next++)
        if (belongs(next))
            BL_TRY(is_of_another_rank(next, &first_database)
                       ? bl_source_start(self->sources, next->file)
                       : bl_source_add(&self->sources->at[source], next->file));
    return BL_OK;
}

static bl_status claim(claiming *self, bl_files *files)
{
    BL_EACH(bl_file, file, *files)
        if (!file->claimed)
            BL_TRY(add_member(self, file));
    BL_EACH(member, nested, self->members)
        join_nested(self, nested);
    BL_SORT(self->members, by_root_then_path);
    const member *members = self->members.at;
    for (size_t first = 0, end = 0; first < self->members.count; first = end) {
        while (end < self->members.count && by_root(&members[first], &members[end]) == 0)
            end++;
        BL_TRY(claim_folder(self, members + first, end - first));
    }
    return BL_OK;
}

bl_status bl_ascend_claim(bl_files *files, bl_sources *sources, bl_error *error)
{
    (void)error;
    claiming self = {.sources = sources};
    bl_status status = claim(&self, files);
    free(self.members.at);
    bl_index_free(&self.framework_roots);
    bl_index_free(&self.mindspore_roots);
    return status;
}
