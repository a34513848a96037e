//! Long chains as shallow trees.

/// The place of a link's parent in a long chain that must not nest deeply, counting from 1 with the base at 0.
///
/// Links nest in blocks of `block`. The last of each block hangs on the last of the block before, and so on upwards,
/// so the depth grows with the logarithm of the length and each joint is worked out only a few times.
pub fn shallow_parent(place: usize, block: usize) -> usize {
    let mut stride = 1;
    while place.is_multiple_of(stride * block) {
        stride *= block;
    }
    place - stride
}
