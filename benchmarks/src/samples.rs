//! Repeated measurements: their order, their best and their spread.

/// A slowdown below this is no loss, however quiet the machine.
const TOLERANCE: f64 = 0.05;

/// Each column `runs` times. A different one goes first in each run, so that drift favours none.
pub fn interleaved(runs: usize, columns: usize) -> impl Iterator<Item = usize> {
    (0..runs).flat_map(move |run| (0..columns).map(move |step| (step + run) % columns))
}

/// What one thing cost in each process, in rising order.
#[derive(Clone, Debug, Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn add(&mut self, cost: f64) {
        self.0.insert(self.0.partition_point(|&other| other < cost), cost);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn best(&self) -> f64 {
        self.0[0]
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    /// `value`, and how far the median process lies above the best.
    pub fn with_spread(&self, value: f64) -> String {
        format!("{value:.2} ±{:.0}%", (self.median() / self.best() - 1.0) * 100.0)
    }

    /// Whether this is slower than `stock` by more than the tolerance, and by more than `noise`, which repeats `stock`,
    /// differs from it or from itself.
    pub fn loses_to(&self, stock: &Self, noise: &Self) -> bool {
        let distance = (noise.best() / stock.best()).max(stock.best() / noise.best());
        self.best() / stock.best() > (1.0 + TOLERANCE).max(distance).max(noise.median() / noise.best())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_is_beyond_the_tolerance_and_the_noise() {
        let loses =
            |ours: f64, noise: &[f64]| Samples(vec![ours]).loses_to(&Samples(vec![100.0]), &Samples(noise.into()));
        assert!(loses(106.0, &[100.0]));
        assert!(!loses(104.0, &[100.0]));
        assert!(!loses(106.0, &[92.0]) && !loses(106.0, &[108.0]));
        assert!(!loses(106.0, &[100.0, 108.0, 109.0]));
    }

    #[test]
    fn each_run_starts_with_another_column() {
        assert_eq!(interleaved(3, 3).collect::<Vec<_>>(), [0, 1, 2, 1, 2, 0, 2, 0, 1]);
    }
}
