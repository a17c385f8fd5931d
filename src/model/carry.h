/* The model in parcels. */
#ifndef BL_MODEL_CARRY_H
#define BL_MODEL_CARRY_H

#include "base/parcel.h"
#include "model/rank.h"

/* Unpacking fills an empty rank, which can be freed after a failure too. */
void bl_carry_rank(bl_parcel *parcel, bl_rank *rank);

/* The names in elements whose vector has just been carried. */
void bl_carry_call_names(bl_parcel *parcel, bl_call *calls, size_t count);
void bl_carry_fact_names(bl_parcel *parcel, bl_fact *facts, size_t count);

#endif
