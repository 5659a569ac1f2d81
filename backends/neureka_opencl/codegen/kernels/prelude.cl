#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
// A merged program redefines these, to rename each kernel (ENTRY) and each other global name (PRIVATE).
#ifndef ENTRY
#define ENTRY(name) name
#define PRIVATE(name) name
#define ONE_ITEM_GROUPS __attribute__((vec_type_hint(float16), reqd_work_group_size(1, 1, 1)))
#endif
