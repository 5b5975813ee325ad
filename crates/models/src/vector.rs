//! Embeddings as they are stored and compared: a byte for each dimension, and a one-bit sketch.

pub const DIMENSIONS: usize = 384;

/// No dimension of these models' unit vectors comes near 0.32, so this fills a byte without clipping.
const SCALE: f32 = 400.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub [i8; DIMENSIONS]);

/// The sign of each dimension. Vectors that point the same way differ in few bits.
pub type Sketch = [u64; DIMENSIONS / 64];

impl Vector {
    /// The direction of `values`, whatever their length.
    pub fn of(values: &[f32]) -> Self {
        let length = values
            .iter()
            .map(|value| value * value)
            .sum::<f32>()
            .sqrt()
            .max(f32::EPSILON);
        let mut vector = [0; DIMENSIONS];
        for (byte, value) in vector.iter_mut().zip(values) {
            *byte = (value / length * SCALE).round().clamp(-127.0, 127.0) as i8;
        }
        Self(vector)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytemuck::cast_slice(bytes).try_into().ok().map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn sketch(&self) -> Sketch {
        let mut sketch = Sketch::default();
        for (bits, values) in sketch.iter_mut().zip(self.0.chunks(64)) {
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
        dot as f32 / (SCALE * SCALE)
    }
}
