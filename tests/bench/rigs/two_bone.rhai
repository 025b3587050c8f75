// The library's two-bone IK. It takes the local transforms from the skeleton's root to the limb's end, and gives the
// new local rotations of the limb's first two joints.

fn reject(v, from) { v - from * (v.dot(from) / from.dot(from)) }

fn turn(axis, w) {
    let size = (axis.dot(axis) + w * w).sqrt();
    quat(axis.x / size, axis.y / size, axis.z / size, w / size)
}

fn two_bone(positions, rotations, target, pole) {
    let n = positions.len();
    for i in 1..n {
        positions[i] = positions[i - 1] + rotations[i - 1] * positions[i];
        rotations[i] = rotations[i - 1] * rotations[i];
    }
    let top = positions[n - 3];
    let upper = positions[n - 2] - top;
    let lower = positions[n - 1] - positions[n - 2];
    let a = upper.dot(upper);
    let b = lower.dot(lower);
    let line = (upper + lower).normalize();
    let side = reject(upper, line).normalize();

    let way = target - top;
    let longest = a.sqrt() + b.sqrt();
    let reach = min(max(way.length(), (a.sqrt() - b.sqrt()).abs() + 0.00005 * longest), longest);
    let along = (a - b + reach * reach) / (2.0 * reach);
    let new_upper = line * along + side * max(a - along * along, 0.0).sqrt();
    let new_lower = line * reach - new_upper;

    let to_line = way.normalize();
    let to_side = reject(pole - top, way).normalize();
    let normal = line.cross(side);
    let to_normal = to_line.cross(to_side);
    let swing = turn(
        line.cross(to_line) + side.cross(to_side) + normal.cross(to_normal),
        1.0 + line.dot(to_line) + side.dot(to_side) + normal.dot(to_normal)
    );
    let first = swing * turn(upper.cross(new_upper), a + upper.dot(new_upper)) * rotations[n - 3];
    let second = swing * turn(lower.cross(new_lower), b + lower.dot(new_lower)) * rotations[n - 2];
    [rotations[n - 4].inverse() * first, first.inverse() * second]
}
