//! Vector and quaternion arithmetic, spelled out in the IR. A lane that a value does not use may
//! hold anything.

use super::{Binary, Builder, Op, Unary, Val};

const ONE: u32 = 1f32.to_bits();
pub const ZERO: Val = Val::Vector([0; 4]);
pub const NO_ROTATION: Val = Val::Vector([0, 0, 0, ONE]);
pub const NO_SCALE: Val = Val::Vector([ONE; 4]);

/// A scale, then a rotation, then a move: the position, rotation and scale of a `transform`.
pub type Trs = [Val; 3];

pub const IDENTITY: Trs = [ZERO, NO_ROTATION, NO_SCALE];

pub fn is_no_scale(scale: Val) -> bool {
    matches!(scale, Val::Vector([ONE, ONE, ONE, _]))
}

impl Builder {
    pub fn add(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Add, a, b)
    }

    pub fn subtract(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Multiply, a, b)
    }

    pub fn divide(&mut self, a: Val, b: Val) -> Val {
        self.binary(Binary::Divide, a, b)
    }

    pub fn clamp(&mut self, value: Val, low: Val, high: Val) -> Val {
        let raised = self.binary(Binary::Max, value, low);
        self.binary(Binary::Min, raised, high)
    }

    pub fn splat(&mut self, float: Val) -> Val {
        self.unary(Unary::Splat, float)
    }

    pub fn lane(&mut self, vector: Val, lane: u8) -> Val {
        self.op(Op::Lane(vector, lane))
    }

    pub fn swizzle(&mut self, vector: Val, lanes: [u8; 4]) -> Val {
        self.op(Op::Shuffle(vector, vector, lanes))
    }

    /// A vector of up to four floats.
    pub fn gather(&mut self, floats: &[Val]) -> Val {
        let mut known = [0; 4];
        for (lane, float) in known.iter_mut().zip(floats) {
            if let Val::Float(bits) = float {
                *lane = *bits;
            }
        }
        let mut unknown = (0..).zip(floats).filter(|(_, float)| !float.is_constant());
        let mut vector = Val::Vector(known);
        if floats.iter().all(|float| !float.is_constant())
            && let Some((_, &first)) = unknown.next()
        {
            vector = self.splat(first);
        }
        unknown.fold(vector, |vector, (lane, &float)| self.op(Op::Insert(vector, lane, float)))
    }

    pub fn scale(&mut self, vector: Val, factor: Val) -> Val {
        let factor = self.splat(factor);
        self.multiply(vector, factor)
    }

    pub fn dot(&mut self, a: Val, b: Val, lanes: u8) -> Val {
        let product = self.multiply(a, b);
        let mut pair = |first: u8| {
            let [a, b] = [first, first + 1]
                .map(|lane| if lane < lanes { self.lane(product, lane) } else { Val::Float(0) });
            self.add(a, b)
        };
        let (low, high) = (pair(0), pair(2));
        self.add(low, high)
    }

    fn swizzled_product(&mut self, a: Val, from_a: [u8; 4], b: Val, from_b: [u8; 4]) -> Val {
        let (a, b) = (self.swizzle(a, from_a), self.swizzle(b, from_b));
        self.multiply(a, b)
    }

    pub fn cross(&mut self, a: Val, b: Val) -> Val {
        let first = self.swizzled_product(a, [1, 2, 0, 3], b, [2, 0, 1, 3]);
        let second = self.swizzled_product(a, [2, 0, 1, 3], b, [1, 2, 0, 3]);
        self.subtract(first, second)
    }

    pub fn conjugate(&mut self, rotation: Val) -> Val {
        if rotation == NO_ROTATION {
            return rotation;
        }
        self.multiply(rotation, Val::vector([-1.0, -1.0, -1.0, 1.0]))
    }

    /// The rotation `b`, then `a`.
    pub fn compose(&mut self, a: Val, b: Val) -> Val {
        if a == NO_ROTATION || b == NO_ROTATION {
            return if a == NO_ROTATION { b } else { a };
        }
        let first = self.swizzled_product(a, [3; 4], b, [0, 1, 2, 3]);
        let second = self.swizzled_product(a, [2, 0, 1, 2], b, [1, 2, 0, 2]);
        let third = self.swizzled_product(a, [0, 1, 2, 0], b, [3, 3, 3, 0]);
        let fourth = self.swizzled_product(a, [1, 2, 0, 1], b, [2, 0, 1, 1]);
        let (low, high) = (self.subtract(first, second), self.add(third, fourth));
        let high = self.multiply(high, Val::vector([1.0, 1.0, 1.0, -1.0]));
        self.add(low, high)
    }

    pub fn rotate(&mut self, rotation: Val, vector: Val) -> Val {
        if rotation == NO_ROTATION || vector == ZERO {
            return vector;
        }
        let doubled = self.add(vector, vector);
        let twist = self.cross(rotation, doubled);
        let along = self.swizzled_product(rotation, [3; 4], twist, [0, 1, 2, 3]);
        let across = self.cross(rotation, twist);
        let moved = self.add(vector, along);
        self.add(moved, across)
    }

    /// A quaternion at unit length, given its squared length.
    pub fn unit(&mut self, rotation: Val, squared: Val) -> Val {
        let length = self.unary(Unary::Sqrt, squared);
        let length = self.splat(length);
        self.divide(rotation, length)
    }

    pub fn lerp(&mut self, from: Val, to: Val, t: Val) -> Val {
        let way = self.subtract(to, from);
        let part = if way.ty() == t.ty() { self.multiply(way, t) } else { self.scale(way, t) };
        self.add(from, part)
    }

    /// The short way round.
    pub fn nlerp(&mut self, from: Val, to: Val, t: Val) -> Val {
        let alignment = self.dot(from, to, 4);
        let opposed = self.compare(super::Compare::Less, alignment, Val::Float(0));
        let negated = self.unary(Unary::Negate, to);
        let to = self.select(opposed, negated, to);
        let between = self.lerp(from, to, t);
        let squared = self.dot(between, between, 4);
        self.unit(between, squared)
    }

    pub fn transform_point(&mut self, [position, rotation, scale]: Trs, point: Val) -> Val {
        let scaled = if is_no_scale(scale) { point } else { self.multiply(scale, point) };
        let turned = self.rotate(rotation, scaled);
        self.add(position, turned)
    }

    /// A child's rotation as it looks under a parent's scale, which turns it the other way about
    /// any axis that the scale mirrors. Doing this twice gives the rotation back.
    pub fn mirror(&mut self, scale: Val, rotation: Val) -> Val {
        if is_no_scale(scale) {
            return rotation;
        }
        // Clamping a huge multiple gives each sign, with zero counted as positive.
        let huge = self.multiply(scale, Val::vector([1e30; 4]));
        let huge = self.add(huge, NO_SCALE);
        let signs = self.clamp(huge, Val::vector([-1.0; 4]), NO_SCALE);
        let flips = self.swizzled_product(signs, [1, 2, 0, 0], signs, [2, 0, 1, 0]);
        self.multiply(rotation, flips)
    }

    /// The transform `child`, then `parent`. It is exact unless the two make a shear.
    pub fn chain(&mut self, parent: Trs, child: Trs) -> Trs {
        let rotation = self.mirror(parent[2], child[1]);
        [
            self.transform_point(parent, child[0]),
            self.compose(parent[1], rotation),
            self.multiply(parent[2], child[2]),
        ]
    }
}
