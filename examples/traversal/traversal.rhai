// An obstacle course: two fences at a walk and two at a run, then four terraces, and last a wall that is too high.
//
//     posec render traversal.pose --script traversal.rhai --frames 1680 -o traversal.gif

// Each ledge's Z, yaw, top and depth, and the speed at which the player comes to it.
let course = [
    [3.0, 0.0, 0.5, 0.3, 1.4], [7.0, 0.0, 0.9, 0.3, 1.4], [15.0, 0.0, 0.6, 0.3, 3.5], [23.0, 0.0, 1.1, 0.4, 3.5],
    [31.0, 0.0, 0.6, 20.0, 3.5], [34.0, 0.3, 1.6, 17.0, 1.4], [37.0, 0.0, 3.1, 14.0, 1.4], [42.0, 0.0, 5.1, 9.0, 3.5],
    [45.0, 0.0, 8.0, 6.0, 1.0],
];
for ledge in course { add_ledge(vec3(0, 0, ledge[0]), ledge[1], ledge[2], ledge[3]); }

let next = 0;

fn update(hero, time, dt) {
    if next == course.len() || hero.traversal != "NoTraversal" { return; }
    let ledge = course[next];
    let gap = ledge[0] - hero.root().position.z;
    if gap < 0.0 {
        next += 1;
        return;
    }
    // The player holds the button from a little way off, and gives up at the last wall.
    hero.stick = vec3(0, 0, if next == course.len() - 1 && gap < 1.0 { 0.0 } else { ledge[4] });
    if gap < 1.0 + 0.8 * ledge[4] { hero.fire("cross"); }
}
