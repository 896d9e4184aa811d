//! Normal draws by the ziggurat method (Marsaglia and Tsang 2000), in `f32`.
//!
//! The bell curve is covered by 128 layers of equal area. Nearly every draw falls in the part of
//! its layer that lies wholly under the curve, and costs one word of randomness and a product.

use super::Random;
use super::real::exp;

/// Where the tail is cut off. A draw would pass it about once in 10¹² times.
const END: f32 = 7.1;

#[inline(always)]
pub(super) fn normal(random: &mut Random) -> f32 {
    let bits = random.bits();
    let (x, layer) = point(bits);
    if x.abs() < EDGES[layer + 1] {
        return x;
    }
    // Pass a copy of the generator, so that the fast path can keep the state in a register.
    let mut copy = random.clone();
    let x = sample_wedge_or_tail(bits, &mut copy);
    *random = copy;
    x
}

/// A uniform x within a layer, from the high 24 bits, and that layer, from the low 7.
#[inline(always)]
fn point(bits: u32) -> (f32, usize) {
    let layer = bits as usize % 128;
    ((bits as i32 >> 8) as f32 / (1 << 23) as f32 * EDGES[layer], layer)
}

#[cold]
#[inline(never)]
fn sample_wedge_or_tail(mut bits: u32, random: &mut Random) -> f32 {
    loop {
        let (mut x, layer) = point(bits);
        let inner = EDGES[layer + 1];
        if x.abs() < inner {
            return x;
        }
        if layer == 0 {
            // Layer 0 includes the tail, which is sampled by rejection from `inner..END`.
            x = (inner + (END - inner) * uniform(random)).copysign(x);
        }
        let low = if layer == 0 { 0.0 } else { height(layer) };
        if low + (height(layer + 1) - low) * uniform(random) < bell(x) {
            return x;
        }
        if layer != 0 {
            bits = next(random);
        }
    }
}

/// exp(−x²/2) at the edge of `layer`. It comes from a table, except on a microcontroller.
#[inline(always)]
fn height(layer: usize) -> f32 {
    static HEIGHTS: [f32; 129] = {
        let (mut heights, mut layer) = (EDGES, 0);
        while layer < heights.len() {
            heights[layer] = bell(heights[layer]);
            layer += 1;
        }
        heights
    };
    if cfg!(target_os = "none") { bell(EDGES[layer]) } else { HEIGHTS[layer] }
}

// `uniform`, `next` and `bell` are not inlined, which keeps the rare path small in flash and on the stack.

#[inline(never)]
fn uniform(random: &mut Random) -> f32 {
    random.uniform()
}

#[inline(never)]
fn next(random: &mut Random) -> u32 {
    random.bits()
}

#[inline(never)]
const fn bell(x: f32) -> f32 {
    exp(-0.5 * x * x)
}

/// The half-width of each layer, from the base up. The base is widened to stand for the tail too.
#[rustfmt::skip]
static EDGES: [f32; 129] = [
    3.7130861, 3.4426198, 3.223085, 3.0832288, 2.9786963, 2.894344, 2.8231254, 2.7611694,
    2.7061136, 2.6564064, 2.6109722, 2.5690336, 2.5300097, 2.4934545, 2.4590182, 2.4264207,
    2.3954344, 2.3658714, 2.3375752, 2.3104136, 2.284274, 2.2590597, 2.2346864, 2.2110815,
    2.1881804, 2.1659267, 2.1442702, 2.1231656, 2.1025732, 2.0824564, 2.0627823, 2.0435216,
    2.024647, 2.0061338, 1.9879596, 1.9701033, 1.9525458, 1.9352692, 1.9182574, 1.9014946,
    1.8849671, 1.8686612, 1.8525645, 1.8366655, 1.820953, 1.8054168, 1.7900469, 1.7748344,
    1.7597703, 1.7448461, 1.7300541, 1.7153867, 1.7008367, 1.6863968, 1.6720607, 1.6578219,
    1.6436741, 1.6296115, 1.6156281, 1.6017184, 1.5878769, 1.5740982, 1.5603772, 1.5467088,
    1.5330878, 1.5195096, 1.505969, 1.4924614, 1.478982, 1.465526, 1.4520886, 1.4386653,
    1.4252512, 1.4118418, 1.3984319, 1.385017, 1.3715922, 1.3581525, 1.3446927, 1.331208,
    1.3176928, 1.3041419, 1.2905496, 1.2769103, 1.2632179, 1.2494665, 1.2356495, 1.2217603,
    1.2077918, 1.1937367, 1.1795874, 1.1653357, 1.1509728, 1.1364899, 1.121877, 1.1071236,
    1.0922189, 1.0771506, 1.061906, 1.0464709, 1.0308303, 1.0149674, 0.99886423, 0.9825008,
    0.96585506, 0.9489026, 0.9316162, 0.9139652, 0.8959153, 0.87742746, 0.85845685, 0.83895224,
    0.8188539, 0.79809207, 0.77658397, 0.7542307, 0.7309119, 0.7064796, 0.6807479, 0.6534786,
    0.6243586, 0.5929629, 0.55869216, 0.52065605, 0.47743782, 0.42654797, 0.36287144, 0.27232087,
    0.0,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_have_equal_areas() {
        let base = EDGES[0] * bell(EDGES[1]);
        for edges in EDGES[1..].windows(2) {
            let area = edges[0] * (bell(edges[1]) - bell(edges[0]));
            assert!((area / base - 1.0).abs() < 1e-4, "{edges:?}");
        }
    }
}
