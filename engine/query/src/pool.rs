//! The memory that the queries under way share.

use std::fmt;

use datafusion::common::{Result, resources_err};
use datafusion::execution::memory_pool::{GreedyMemoryPool, MemoryPool, MemoryReservation};

/// One part in this many is kept for small steps, so that a runaway query fails alone.
const KEPT_SHARE: usize = 8;
/// A step is small if this many like it fit into that part.
const SMALL_STEPS: usize = 16;

#[derive(Debug)]
pub struct Pool {
    all: GreedyMemoryPool,
    limit: usize,
}

impl Pool {
    pub fn new(limit: usize) -> Self {
        Self { all: GreedyMemoryPool::new(limit), limit }
    }
}

impl MemoryPool for Pool {
    fn name(&self) -> &str {
        "shared"
    }

    fn grow(&self, reservation: &MemoryReservation, additional: usize) {
        self.all.grow(reservation, additional);
    }

    fn shrink(&self, reservation: &MemoryReservation, shrink: usize) {
        self.all.shrink(reservation, shrink);
    }

    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        let kept = self.limit / KEPT_SHARE;
        let is_small = reservation.size().saturating_add(additional) <= kept / SMALL_STEPS;
        if !is_small && self.reserved().saturating_add(additional) > self.limit - kept {
            return resources_err!("the rest of the memory is kept for small queries");
        }
        self.all.try_grow(reservation, additional)
    }

    fn reserved(&self) -> usize {
        self.all.reserved()
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.all.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use datafusion::execution::memory_pool::MemoryConsumer;

    use super::*;

    #[test]
    fn runaways_leave_room_for_small_queries_within_the_limit() {
        let (limit, step) = (1 << 20, 1 << 10);
        let pool: Arc<dyn MemoryPool> = Arc::new(Pool::new(limit));
        let start = || MemoryConsumer::new("query").register(&pool);
        let runaways = [start(), start()];
        for runaway in &runaways {
            while runaway.try_grow(step).is_ok() {}
        }
        assert!(runaways[0].size() > limit / 2);

        let small: Vec<_> = (0..limit / step).map(|_| start()).collect();
        assert!(small.iter().take_while(|it| it.try_grow(step).is_ok()).count() >= SMALL_STEPS);
        assert_eq!(pool.reserved(), limit);
    }
}
