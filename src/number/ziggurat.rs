//! Normal draws by the ziggurat method (Marsaglia and Tsang 2000), in `f32`.
//!
//! The bell curve is covered by 256 layers of equal area. Nearly every draw falls in the part of
//! its layer that lies wholly under the curve, and costs one word of randomness and a product.

use super::{Random, Real};

#[inline(always)]
pub(super) fn normal(random: &mut Random) -> f32 {
    let point = Point::draw(random);
    if point.x.abs() < point.inner {
        return point.x;
    }
    // The state goes by value, so that the common path can keep it in a register.
    let (x, state) = beyond_the_core(point.x, point.layer, random.state());
    *random = Random::from_state(state);
    x
}

struct Point {
    x: f32,
    layer: u8,
    inner: f32,
}

impl Point {
    #[inline(always)]
    fn draw(random: &mut Random) -> Self {
        let bits = random.bits();
        let layer = bits as u8;
        let across = (bits as i32 >> 8) as f32 / (1 << 23) as f32;
        let [outer, inner] = edges(layer);
        Self { x: across * outer, layer, inner }
    }
}

#[inline(always)]
fn edges(layer: u8) -> [f32; 2] {
    [EDGES[usize::from(layer)], EDGES[usize::from(layer) + 1]]
}

#[cold]
#[inline(never)]
fn beyond_the_core(mut x: f32, mut layer: u8, state: u64) -> (f32, u64) {
    let random = &mut Random::from_state(state);
    loop {
        if layer == 0 {
            return (tail(random).copysign(x), random.state());
        }
        let [low, high] = edges(layer).map(bell);
        if low + (high - low) * random.uniform() < bell(x) {
            return (x, random.state());
        }
        let point = Point::draw(random);
        (x, layer) = (point.x, point.layer);
        if x.abs() < point.inner {
            return (x, random.state());
        }
    }
}

fn tail(random: &mut Random) -> f32 {
    loop {
        let [x, y] = [(); 2].map(|()| -Real::ln(1.0 - random.uniform()));
        let x = x / EDGES[1];
        if y + y >= x * x {
            return EDGES[1] + x;
        }
    }
}

fn bell(x: f32) -> f32 {
    Real::exp(-0.5 * x * x)
}

/// The half-width of each layer, from the base up. The base is widened to stand for the tail too.
#[rustfmt::skip]
static EDGES: [f32; 257] = [
    3.910758, 3.6541529, 3.4492784, 3.3202448, 3.224575, 3.1478894, 3.0835261, 3.0278378,
    2.9786034, 2.934367, 2.8941212, 2.8571386, 2.8228774, 2.7909212, 2.760944, 2.7326853,
    2.7059336, 2.6805146, 2.6562831, 2.6331165, 2.6109104, 2.589576, 2.5690355, 2.5492215,
    2.5300753, 2.5115445, 2.493583, 2.47615, 2.4592085, 2.4427254, 2.426671, 2.4110184,
    2.3957431, 2.380823, 2.3662372, 2.3519673, 2.3379962, 2.324308, 2.3108883, 2.2977233,
    2.2848008, 2.272109, 2.259637, 2.247375, 2.2353134, 2.2234433, 2.2117567, 2.2002456,
    2.1889029, 2.1777215, 2.166695, 2.1558177, 2.1450837, 2.1344872, 2.1240232, 2.113687,
    2.1034741, 2.0933797, 2.0833998, 2.0735302, 2.0637674, 2.054108, 2.044548, 2.0350842,
    2.025714, 2.0164337, 2.0072408, 1.9981325, 1.989106, 1.9801589, 1.9712887, 1.9624931,
    1.9537697, 1.9451165, 1.9365314, 1.9280124, 1.9195573, 1.9111645, 1.9028322, 1.8945585,
    1.8863418, 1.8781805, 1.870073, 1.8620176, 1.8540131, 1.8460579, 1.8381506, 1.83029,
    1.8224746, 1.8147032, 1.8069746, 1.7992876, 1.791641, 1.7840337, 1.7764645, 1.7689325,
    1.7614363, 1.7539753, 1.7465483, 1.7391542, 1.7317923, 1.7244616, 1.7171609, 1.7098897,
    1.7026469, 1.6954317, 1.6882432, 1.6810807, 1.6739433, 1.6668303, 1.6597408, 1.6526742,
    1.6456295, 1.6386062, 1.6316035, 1.6246206, 1.6176568, 1.6107116, 1.6037842, 1.5968738,
    1.5899799, 1.5831017, 1.5762388, 1.5693902, 1.5625554, 1.555734, 1.548925, 1.5421282,
    1.5353426, 1.5285677, 1.521803, 1.5150478, 1.5083016, 1.5015637, 1.4948335, 1.4881105,
    1.481394, 1.4746835, 1.4679785, 1.4612782, 1.4545821, 1.4478897, 1.4412003, 1.4345133,
    1.4278282, 1.4211444, 1.4144613, 1.4077783, 1.4010948, 1.3944101, 1.3877238, 1.3810352,
    1.3743436, 1.3676486, 1.3609494, 1.3542453, 1.3475358, 1.3408203, 1.3340981, 1.3273686,
    1.320631, 1.3138846, 1.307129, 1.3003632, 1.2935867, 1.2867987, 1.2799984, 1.2731853,
    1.2663583, 1.2595168, 1.2526603, 1.2457875, 1.2388979, 1.2319906, 1.2250646, 1.2181194,
    1.2111537, 1.2041669, 1.1971577, 1.1901255, 1.1830691, 1.1759876, 1.1688799, 1.1617448,
    1.1545814, 1.1473885, 1.1401649, 1.1329093, 1.1256205, 1.1182972, 1.1109381, 1.1035417,
    1.0961066, 1.0886314, 1.0811144, 1.073554, 1.0659487, 1.0582964, 1.0505956, 1.0428443,
    1.0350405, 1.027182, 1.0192667, 1.0112925, 1.0032567, 0.995157, 0.98699075, 0.9787552,
    0.9704473, 0.96206415, 0.95360243, 0.9450587, 0.9364293, 0.92771053, 0.91889817, 0.9099879,
    0.9009752, 0.89185506, 0.88262224, 0.87327105, 0.8637955, 0.85418916, 0.84444493, 0.8345553,
    0.8245122, 0.8143067, 0.8039291, 0.79336905, 0.782615, 0.7716544, 0.76047343, 0.74905664,
    0.73738724, 0.72544616, 0.7132123, 0.70066184, 0.68776786, 0.6744998, 0.6608226, 0.64669573,
    0.6320722, 0.616897, 0.6011046, 0.5846168, 0.5673382, 0.5491517, 0.52990973, 0.5094233,
    0.48744395, 0.46363434, 0.4375184, 0.40838912, 0.37512133, 0.33573753, 0.2861746, 0.2152419,
    0.0,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_have_equal_areas() {
        let base = EDGES[0] * bell(EDGES[1]);
        for layer in 1..=255 {
            let [outer, inner] = edges(layer);
            let area = outer * (bell(inner) - bell(outer));
            assert!((area / base - 1.0).abs() < 1e-4, "layer {layer}");
        }
    }
}
