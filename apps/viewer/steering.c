/* Overkill's cameras are steered in their own numbers, so that they stay with their parents. */
#include "viewer.h"

static steering *steering_in_use(viewer *self)
{
    return self->scene_camera ? find_steering(&self->world, self->scene_camera - 1) : NULL;
}

bool rotate_steered_camera(viewer *self, double right, double down)
{
    steering *steered = steering_in_use(self);
    if (!steered) {
        return false;
    }
    const double speed = kiln_runtime_of(self->world.scene)->environment.turn_speed;
    steered->degrees.y -= right * speed;
    steered->degrees.x -= down * speed;
    update_pose(&self->world);
    return true;
}

/* An orbital camera's position is taken before its rotation, so it is already in its own axes. */
bool move_steered_camera(viewer *self, kiln_vec3 direction, double seconds)
{
    steering *steered = steering_in_use(self);
    if (!steered) {
        return false;
    }
    const double speed = kiln_runtime_of(self->world.scene)->environment.travel_speed;
    const kiln_kinematics now = steered_kinematics(&self->world, self->scene_camera - 1);
    kiln_vec3 move = {direction.x, 0, -direction.z};
    if (now.kind != KILN_ORBIT_YXZ) {
        move = kiln_quat_rotate(kiln_quat_of(self->world.pose->local[now.node].rotation), move);
    }
    move.y += direction.y;
    steered->position = kiln_add(steered->position, kiln_scaled(move, seconds * speed));
    update_pose(&self->world);
    return true;
}

bool swap_steering_mode(viewer *self)
{
    steering *steered = steering_in_use(self);
    if (steered) {
        steered->swaps_mode = !steered->swaps_mode;
        update_pose(&self->world);
    }
    return steered != NULL;
}
