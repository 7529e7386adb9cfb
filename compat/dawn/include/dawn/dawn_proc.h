/* In Dawn, a program may have to say where its calls go before it makes one. Here they always go to
 * Skua, so a program needs none of this.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SKUA_DAWN_DAWN_PROC_H_
#define SKUA_DAWN_DAWN_PROC_H_

#include <dawn/dawn_proc_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes NULL, or the table of dawn::native::GetProcs() or a copy of it, and changes nothing. Any
 * other table is logged as an error. */
WGPU_EXPORT void dawnProcSetProcs(const DawnProcTable* procs);

/* The 20 bytes that this library's table has as its version. */
WGPU_EXPORT const uint8_t* dawnProcGetVersion(void);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* SKUA_DAWN_DAWN_PROC_H_ */
