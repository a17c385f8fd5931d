#include "store/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAF = 0x0d,
    INTERIOR = 0x05,
    LEAF_HEADER = 8,
    INTERIOR_HEADER = 12,
    MOST_LOCAL = BL_PAGE_SIZE - 35, /* bytes of a record that stay on its leaf */
    LEAST_LOCAL = (BL_PAGE_SIZE - 12) * 32 / 255 - 23,
    OVERFLOW_ROOM = BL_PAGE_SIZE - 4,
    FAN_OUT = (BL_PAGE_SIZE - INTERIOR_HEADER) / (2 + 4 + 8),
    LOCK_PAGE = (1 << 30) / BL_PAGE_SIZE + 1, /* holds the file locks, and never data */
    FLUSHED_PAGES = (8 << 20) / BL_PAGE_SIZE,
    SIZE_FIELD = 28
};

static void put_big_endian(unsigned char *out, size_t length, size_t value)
{
    for (size_t i = 0; i < length; i++)
        out[i] = (unsigned char)(value >> (8 * (length - 1 - i)));
}

static void write_at(bl_pages *self, const unsigned char *bytes, size_t length, off_t place)
{
    while (length > 0 && !self->fault) {
        ssize_t written = pwrite(self->file, bytes, length, place);
        if (written < 0) {
            self->fault = errno == EINTR ? 0 : errno;
            continue;
        }
        bytes += written;
        place += written;
        length -= (size_t)written;
    }
}

static uint32_t new_page(bl_pages *self)
{
    self->page_count += 1 + (self->page_count + 1 == LOCK_PAGE);
    return self->page_count;
}

/* Writes the page at hand, and starts an empty one. */
static void write_page(bl_pages *self, unsigned char type, uint32_t number)
{
    size_t pointers_end = (type == LEAF ? LEAF_HEADER : INTERIOR_HEADER) + 2 * self->cell_count;
    self->page[0] = type;
    put_big_endian(self->page + 3, 2, self->cell_count);
    put_big_endian(self->page + 5, 2, self->content_start);
    memset(self->page + pointers_end, 0, self->content_start - pointers_end);
    write_at(self, self->page, BL_PAGE_SIZE, (off_t)(number - 1) * BL_PAGE_SIZE);
    /* Linux then starts to write them out, so that the last fsync is short. */
    if (number % FLUSHED_PAGES == 0)
        posix_fadvise(self->file, (off_t)(number - FLUSHED_PAGES) * BL_PAGE_SIZE,
                      (off_t)FLUSHED_PAGES * BL_PAGE_SIZE, POSIX_FADV_DONTNEED);
    self->cell_count = 0;
    self->content_start = BL_PAGE_SIZE;
}

static unsigned char *add_cell(bl_pages *self, size_t header, size_t size)
{
    self->content_start -= size;
    put_big_endian(self->page + header + 2 * self->cell_count++, 2, self->content_start);
    return self->page + self->content_start;
}

static void end_leaf(bl_pages *self)
{
    uint32_t number = new_page(self);
    write_page(self, LEAF, number);
    if (!BL_PUSH(self->children, (bl_child_page){number, self->rows}))
        self->fault = ENOMEM;
}

/* Returns the first page of the chain. */
static uint32_t write_overflow(bl_pages *self, const unsigned char *bytes, size_t length)
{
    uint32_t first = new_page(self);
    for (uint32_t number = first; length > 0;) {
        unsigned char page[BL_PAGE_SIZE] = {0};
        size_t taken = BL_MIN(length, OVERFLOW_ROOM);
        uint32_t next = taken < length ? new_page(self) : 0;
        put_big_endian(page, 4, next);
        memcpy(page + 4, bytes, taken);
        write_at(self, page, BL_PAGE_SIZE, (off_t)(number - 1) * BL_PAGE_SIZE);
        bytes += taken;
        length -= taken;
        number = next;
    }
    return first;
}

void bl_pages_add(bl_pages *pages, const unsigned char *record, size_t size)
{
    size_t local = size <= MOST_LOCAL ? size : LEAST_LOCAL + (size - LEAST_LOCAL) % OVERFLOW_ROOM;
    local = local <= MOST_LOCAL ? local : LEAST_LOCAL;
    unsigned char head[16];
    size_t head_size = bl_put_varint(head, size);
    head_size += bl_put_varint(head + head_size, (uint64_t)pages->rows + 1);
    size_t cell_size = head_size + local + (local < size ? 4 : 0);
    if (pages->rows == 0)
        pages->content_start = BL_PAGE_SIZE;
    if (LEAF_HEADER + 2 * (pages->cell_count + 1) + cell_size > pages->content_start)
        end_leaf(pages);
    unsigned char *cell = add_cell(pages, LEAF_HEADER, cell_size);
    memcpy(cell, head, head_size);
    memcpy(cell + head_size, record, local);
    if (local < size)
        put_big_endian(cell + head_size + local, 4,
                       write_overflow(pages, record + local, size - local));
    pages->rows++;
}

static void write_interior(bl_pages *self, const bl_child_page *children, size_t count,
                           uint32_t number)
{
    for (size_t i = 0; i + 1 < count; i++) {
        unsigned char cell[12];
        put_big_endian(cell, 4, children[i].page);
        size_t size = 4 + bl_put_varint(cell + 4, (uint64_t)children[i].last_row);
        memcpy(add_cell(self, INTERIOR_HEADER, size), cell, size);
    }
    put_big_endian(self->page + 8, 4, children[count - 1].page);
    write_page(self, INTERIOR, number);
}

void bl_pages_end_table(bl_pages *pages, uint32_t root)
{
    if (pages->children.count > 0)
        end_leaf(pages);
    else if (pages->rows > 0)
        write_page(pages, LEAF, root);
    /* Children are shared out evenly, since a page with only one would have no cell. */
    bl_child_page *children = pages->children.at;
    for (size_t count = pages->children.count; count > 1;) {
        size_t parents = (count + FAN_OUT - 1) / FAN_OUT;
        for (size_t i = 0; i < parents; i++) {
            size_t first = i * count / parents, end = (i + 1) * count / parents;
            uint32_t number = parents == 1 ? root : new_page(pages);
            write_interior(pages, children + first, end - first, number);
            children[i] = (bl_child_page){number, children[end - 1].last_row};
        }
        count = parents;
    }
    pages->children.count = 0;
    pages->rows = 0;
}

int bl_pages_finish(bl_pages *pages)
{
    unsigned char size[4];
    put_big_endian(size, sizeof size, pages->page_count);
    write_at(pages, size, sizeof size, SIZE_FIELD);
    BL_RELEASE(pages->children);
    return pages->fault;
}
