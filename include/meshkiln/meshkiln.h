/* The whole public API. The library has no mutable globals: separate scenes can be used from
 * separate threads, and any number of threads may read one scene. */
#ifndef MESHKILN_MESHKILN_H
#define MESHKILN_MESHKILN_H

#include <meshkiln/build.h>
#include <meshkiln/common.h>
#include <meshkiln/draw.h>
#include <meshkiln/edit.h>
#include <meshkiln/humanoid.h>
#include <meshkiln/image.h>
#include <meshkiln/info.h>
#include <meshkiln/io.h>
#include <meshkiln/merge.h>
#include <meshkiln/optimize.h>
#include <meshkiln/pose.h>
#include <meshkiln/scene.h>
#include <meshkiln/sizes.h>

#endif
