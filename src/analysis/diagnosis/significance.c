/* Which effects are more than chance. Each test is one-sided and corrected for the number of ranks.
 */
#include <gsl/gsl_cdf.h>

#include "algorithms/robust.h"
#include "analysis/diagnosis/effects.h"

#define FALSE_ALARMS 0.01 /* for a whole run */
#define DOUBTFUL_ALARMS 0.1
#define PRIOR_SPREAD 0.005 /* between healthy ranks; it counts as four observations */
#define UNSEEN_SPREAD 0.01 /* instead, where the run shows fewer than three itself */
#define WIDE_SPREAD 0.025  /* instead, on a machine of unequal nodes */
#define WIDE_ODDS 0.03     /* that the machine is one */
#define PRIOR_FREEDOM 4
#define TWO_STEP_SIZE 0.18

typedef struct {
    bl_effect *effect;
    double chance; /* of lying so far out, for a rank like the unsuspected */
} outlier;

typedef struct {
    const bl_jury *jury;
    bl_effect *effects;
    double *values;
    double *centres, *unsuspected; /* by panel */
    outlier *failing;
} trial;

double bl_required_size(const bl_jury *jury, const bl_effect *effect)
{
    return jury->least * fmax(1, sqrt(10 / (double)effect->affected));
}

static bl_certainty certainty_of(const bl_jury *jury, double chance)
{
    double alarms = chance * (double)jury->rank_count;
    return alarms < FALSE_ALARMS ? BL_CLEAR : alarms < DOUBTFUL_ALARMS ? BL_DOUBTFUL : BL_NOT_SHOWN;
}

bl_certainty bl_beyond_noise(const bl_jury *jury, const bl_effect *effect)
{
    if (effect->affected == 0 || !(effect->size >= bl_required_size(jury, effect)))
        return BL_NOT_SHOWN;
    if (effect->affected == 1 || (effect->affected == 2 && effect->size < TWO_STEP_SIZE))
        return BL_DOUBTFUL;
    return certainty_of(jury, gsl_cdf_tdist_Q(effect->size / effect->error, effect->freedom));
}

/* Adds a panel's squared deviations. They are clipped, so that one fast rank hides no slow one. */
static void pool_panel(const trial *self, size_t index, double *squares, double *freedom)
{
    const bl_panel *panel = &self->jury->panels[index];
    size_t count = 0;
    for (size_t m = 0; m < panel->count; m++) {
        const bl_effect *effect = &self->effects[panel->ranks[m]];
        if (effect->repetitions > 0 && !effect->suspect)
            self->values[count++] = effect->level;
    }
    self->unsuspected[index] = (double)count;
    self->centres[index] = bl_median(self->values, count);
    if (count < 2)
        return;
    double clip =
        3 * fmax(bl_robust_deviation(self->values, count, self->centres[index]), UNSEEN_SPREAD);
    for (size_t i = 0; i < count; i++)
        *squares += pow(fmin(self->values[i], clip), 2);
    *freedom += (double)count - 1;
}

/* The chance that a healthy rank lies `size` out, given the squared deviations of the others. The
 * two priors weigh by how well each explains those, so that a wide spread is believed at once. */
static double chance_by_spread(double size, double squares, double freedom)
{
    double narrow = PRIOR_FREEDOM * pow(freedom < 3 ? UNSEEN_SPREAD : PRIOR_SPREAD, 2);
    double wide = PRIOR_FREEDOM * pow(WIDE_SPREAD, 2), total = freedom + PRIOR_FREEDOM;
    double odds = WIDE_ODDS * pow(wide / narrow, PRIOR_FREEDOM / 2.0) *
                  pow((squares + narrow) / (squares + wide), total / 2);
    return (gsl_cdf_tdist_Q(size / sqrt((squares + narrow) / total), total) +
            odds * gsl_cdf_tdist_Q(size / sqrt((squares + wide) / total), total)) /
           (1 + odds);
}

/* Tests each suspect against the spread of the unsuspected, and lists those that it covers. */
static size_t test_spread(const trial *self)
{
    const bl_jury *jury = self->jury;
    double squares = 0, freedom = 0;
    for (size_t p = 0; p < jury->panel_count; p++)
        pool_panel(self, p, &squares, &freedom);
    size_t failing = 0;
    for (size_t p = 0; p < jury->panel_count; p++) {
        double widening = sqrt(1 + 1 / self->unsuspected[p]);
        for (size_t m = 0; m < jury->panels[p].count; m++) {
            bl_effect *effect = &self->effects[jury->panels[p].ranks[m]];
            if (!effect->suspect)
                continue;
            if (effect->pattern == BL_PERSISTENT && self->unsuspected[p] > 0)
                effect->size = effect->level - self->centres[p];
            double chance = chance_by_spread(effect->size / widening, squares, freedom);
            effect->certainty = certainty_of(jury, chance);
            if (effect->certainty != BL_CLEAR)
                self->failing[failing++] = (outlier){effect, chance};
        }
    }
    return failing;
}

static int likeliest_first(const void *a, const void *b)
{
    return BL_COMPARE(((const outlier *)b)->chance, ((const outlier *)a)->chance);
}

/* Were outliers to fall on ranks by chance, this rank's share of them would be binomial. */
static bl_certainty test_outliers(const trial *self, const bl_effect *effect, double outliers,
                                  double repetitions)
{
    if (effect->size < fmax(bl_required_size(self->jury, effect), 2 * self->jury->least))
        return BL_NOT_SHOWN; /* a little now and then costs next to nothing */
    double all = outliers + (double)effect->outliers, own = (double)effect->repetitions;
    return certainty_of(self->jury, gsl_cdf_binomial_Q((unsigned)effect->outliers - 1,
                                                       own / (own + repetitions), (unsigned)all));
}

static void test(const trial *self)
{
    /* Rosner's (1983) generalised extreme deviate test: all suspects start outside the spread and
     * the weakest rejoin it, so that slow ranks cannot hide each other. */
    for (size_t failing = 0; (failing = test_spread(self)) > 0;) {
        bl_sort(self->failing, failing, sizeof *self->failing, likeliest_first);
        for (size_t i = 0; i <= failing / 4; i++)
            self->failing[i].effect->suspect = false;
    }
    bl_effect *end = self->effects + self->jury->rank_count;
    double outliers = 0, repetitions = 0, habits = 0, compared = 0;
    for (const bl_effect *effect = self->effects; effect < end; effect++) {
        habits += effect->suspect;
        compared += effect->repetitions > 0;
    }
    for (const bl_effect *effect = self->effects; effect < end; effect++) {
        bool ordinary = !effect->suspect || (effect->scattered && 3 * habits > compared + 1);
        outliers += ordinary ? (double)effect->outliers : 0;
        repetitions += ordinary ? (double)effect->repetitions : 0;
    }
    for (bl_effect *effect = self->effects; effect < end; effect++) {
        bl_certainty noise = effect->scattered ? test_outliers(self, effect, outliers, repetitions)
                                               : bl_beyond_noise(self->jury, effect);
        effect->certainty = BL_MIN(effect->certainty, noise);
        if (effect->certainty == BL_NOT_SHOWN && effect->pattern == BL_PERSISTENT &&
            effect->affected > 0 && effect->size >= 3 * bl_required_size(self->jury, effect) &&
            effect->size > 2 * effect->error)
            effect->certainty = BL_DOUBTFUL;
    }
}

bl_status bl_test_effects(const bl_jury *jury, bl_effect *effects)
{
    bl_arena arena = {0};
    trial self = {jury,
                  effects,
                  BL_NEW(&arena, double, jury->rank_count),
                  BL_NEW(&arena, double, jury->panel_count),
                  BL_NEW(&arena, double, jury->panel_count),
                  BL_NEW(&arena, outlier, jury->rank_count)};
    bool fits = !arena.failed;
    if (fits)
        test(&self);
    bl_arena_free(&arena);
    return fits ? BL_OK : BL_NO_MEMORY;
}
