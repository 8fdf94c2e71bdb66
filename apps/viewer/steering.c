/* Overkill's cameras are steered in their own numbers, so that they stay with their parents. */
#include "viewer.h"

typedef struct helm {
    actor *owner;
    uint32_t camera;
    steering *steering;
    const kiln_environment *environment;
} helm;

static bool take_helm(viewer *self, helm *out)
{
    out->owner = find_camera(self, &out->camera);
    out->steering = out->owner ? find_steering(out->owner, out->camera) : NULL;
    out->environment = out->steering ? &kiln_runtime_of(out->owner->scene)->environment : NULL;
    return out->steering != NULL;
}

static bool follow(viewer *self, const helm *at)
{
    pose_actor(at->owner);
    self->world.revision++;
    return true;
}

bool turn_overkill_camera(viewer *self, double right, double down)
{
    helm at;
    if (!take_helm(self, &at)) {
        return false;
    }
    at.steering->degrees.y -= right * at.environment->turn_speed;
    at.steering->degrees.x -= down * at.environment->turn_speed;
    return follow(self, &at);
}

/* An orbital camera's position is taken before its turn, so it is already in its own axes. */
bool move_overkill_camera(viewer *self, kiln_vec3 way, double seconds)
{
    helm at;
    if (!take_helm(self, &at)) {
        return false;
    }
    kiln_mover mover = steered_mover(at.owner, at.camera);
    kiln_quat turn = kiln_quat_of(at.owner->pose->local[mover.node].rotation);
    kiln_vec3 move = {way.x, 0, -way.z};
    move = mover.kind == KILN_ORBIT_YXZ ? move : kiln_quat_rotate(turn, move);
    move.y += way.y;
    at.steering->position =
        kiln_add(at.steering->position, kiln_scaled(move, seconds * at.environment->travel_speed));
    return follow(self, &at);
}

bool swap_overkill_mode(viewer *self)
{
    helm at;
    if (!take_helm(self, &at)) {
        return false;
    }
    at.steering->swaps_mode = !at.steering->swaps_mode;
    return follow(self, &at);
}
