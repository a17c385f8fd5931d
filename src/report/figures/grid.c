/* A grid goes out as boxes, one for each run of equal cells, or where those would be many as an
 * image. */
#include <math.h>

#include "base/vector.h"
#include "report/figures/script.h"

enum {
    WIDEST = 800,
    HIGHEST = 256,
    MOST_BOXES = 3500,
    MOST_PIXELS = 60000
};

typedef struct {
    float value, weight;
} cell;

typedef struct {
    cell at[HIGHEST][WIDEST];
    int width, height;
} grid;

static const cell empty = {NAN, -INFINITY};

static void fill(bl_store *store, sqlite3_stmt *query, grid *self)
{
    for (int y = 0; y < HIGHEST; y++)
        for (int x = 0; x < WIDEST; x++)
            self->at[y][x] = empty;
    while (bl_next_row(store, &query)) {
        int first = sqlite3_column_int(query, 0), y = sqlite3_column_int(query, 2);
        int last = BL_MIN(BL_MAX(sqlite3_column_int(query, 1), first), WIDEST - 1);
        cell own = {(float)bl_cell_real(query, 3), (float)bl_cell_real(query, 4)};
        if (first < 0 || first >= WIDEST || y < 0 || y >= HIGHEST)
            continue;
        for (int x = first; x <= last; x++)
            self->at[y][x] = own.weight > self->at[y][x].weight ? own : self->at[y][x];
        self->width = BL_MAX(self->width, last + 1);
        self->height = BL_MAX(self->height, y + 1);
    }
}

/* Returns how many there are. `out` may be NULL. */
static size_t add_boxes(const grid *self, bl_text *out)
{
    size_t count = 0;
    for (int y = 0; y < self->height; y++) {
        for (int first = 0, end = 1; first < self->width; first = end++) {
            float value = self->at[y][first].value;
            while (end < self->width && self->at[y][end].value == value)
                end++;
            count += !isnan(value);
            if (isnan(value) || !out)
                continue;
            bl_text_add(out, "%d\t%d\t%d\t", first, end - 1, y);
            bl_add_plot_number(out, round(1e4 * value) / 1e4);
            bl_text_add(out, "\n");
        }
    }
    return count;
}

/* An image needs two rows and two columns. Pixels join until there are few enough. */
static void add_pixels(const grid *self, bl_text *out)
{
    int join = 1;
    while (self->width / join * self->height > MOST_PIXELS)
        join++;
    for (int y = 0; y < BL_MAX(self->height, 2); y++) {
        for (int first = 0; first < BL_MAX(self->width, 2); first += join) {
            cell heaviest = empty;
            for (int x = first; x < BL_MIN(first + join, WIDEST); x++)
                heaviest = self->at[y][x].weight > heaviest.weight ? self->at[y][x] : heaviest;
            bl_add_plot_number(out, first + (join - 1) / 2.0);
            bl_text_add(out, "\t%d\t", y);
            bl_add_plot_number(out, round(100.0 * heaviest.value) / 100);
            bl_text_add(out, "\n");
        }
    }
}

bl_status bl_add_grid(bl_store *store, sqlite3_stmt *query, const char *name,
                      bl_figure_texts *texts)
{
    grid *self = calloc(1, sizeof *self);
    if (!self) {
        sqlite3_finalize(query);
        return BL_NO_MEMORY;
    }
    fill(store, query, self);
    bool as_boxes = add_boxes(self, NULL) <= MOST_BOXES;
    if (as_boxes)
        add_boxes(self, &texts->data);
    else
        add_pixels(self, &texts->data);
    bl_text_add(&texts->script, "%s_width = %d; %s_height = %d; %s_boxes = %d\n", name, self->width,
                name, self->height, name, as_boxes);
    free(self);
    return BL_OK;
}
