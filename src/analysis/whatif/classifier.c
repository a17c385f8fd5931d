#include "analysis/whatif/classifier.h"

#include "base/hash.h"

bl_status bl_classify(bl_classifier *self, uint64_t kind, int64_t round, uint32_t *class)
{
    uint32_t number = 0, known = self->kinds.count;
    BL_NEED(bl_index_add(&self->kinds, kind, &number) && BL_RESERVE(self->seen, number + 1U));
    if (number == known || self->seen.at[number].round != round)
        self->seen.at[number].count = 0;
    self->seen.at[number].round = round;
    BL_NEED(bl_index_add(&self->classes, bl_hash_add(kind, self->seen.at[number].count++), class));
    return BL_OK;
}

void bl_classifier_free(bl_classifier *self)
{
    bl_index_free(&self->kinds);
    bl_index_free(&self->classes);
    free(self->seen.at);
}
