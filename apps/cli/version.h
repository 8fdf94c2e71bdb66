#ifndef MESHKILN_APP_VERSION_H
#define MESHKILN_APP_VERSION_H

/* Prints "meshkiln VERSION" on a line of its own, and then what was built in. */
void print_version(void);

#endif
