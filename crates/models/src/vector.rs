//! Embeddings as they are stored and compared: a byte for each dimension, and a one-bit sketch.

/// Of the largest embedder.
pub const MAX_DIMENSIONS: usize = 768;
/// Every embedder has a multiple of this many dimensions.
const SKETCH_BITS: usize = 384;

/// No dimension of these models' unit vectors comes near 0.32, so this fills a byte without clipping.
const SCALE: f32 = 400.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub Vec<i8>);

/// Each bit is the sign of one dimension, or of the sum of two. Vectors that point the same way differ in few bits.
pub type Sketch = [u64; SKETCH_BITS / 64];

/// Takes two embeddings of unit length.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Vector {
    /// The direction of `values`, whatever their length.
    pub fn of(values: &[f32]) -> Self {
        let length = values
            .iter()
            .map(|value| value * value)
            .sum::<f32>()
            .sqrt()
            .max(f32::EPSILON);
        let byte = |value: &f32| (value / length * SCALE).round().clamp(-127.0, 127.0) as i8;
        Self(values.iter().map(byte).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::cast_slice(bytes).to_vec())
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn sketch(&self) -> Sketch {
        let mut sums = [0; SKETCH_BITS];
        for part in self.0.chunks(SKETCH_BITS) {
            for (sum, &value) in sums.iter_mut().zip(part) {
                *sum += i16::from(value);
            }
        }
        let mut sketch = Sketch::default();
        for (bits, values) in sketch.iter_mut().zip(sums.chunks(64)) {
            *bits = values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0));
        }
        sketch
    }

    #[inline(always)]
    pub fn cosine(&self, other: &Self) -> f32 {
        let dot: i32 = self
            .0
            .iter()
            .zip(&other.0)
            .map(|(&a, &b)| i32::from(a) * i32::from(b))
            .sum();
        Self::cosine_from(dot as f32)
    }

    /// From the dot product of two vectors' bytes.
    pub fn cosine_from(dot: f32) -> f32 {
        dot / (SCALE * SCALE)
    }
}
