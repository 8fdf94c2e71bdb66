/* KILN_API marks the functions that the libraries export. All others are hidden. */
#ifndef MESHKILN_EXPORT_H
#define MESHKILN_EXPORT_H

#if defined(_WIN32) && defined(KILN_BUILDING_DLL)
#define KILN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

#endif
