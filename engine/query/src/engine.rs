//! The state that all queries of one process share: DataFusion, our functions and cached plans.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use datafusion::execution::disk_manager::{DiskManagerBuilder, DiskManagerMode};
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder, TaskContext};
use datafusion::prelude::SessionConfig;

use crate::plan::Plan;
use crate::pool::Pool;
use crate::{Limits, Result, ScalarFunction, TableFunction, functions, lock};

pub struct Engine {
    pub(crate) state: SessionState,
    table_functions: Vec<&'static TableFunction>,
    scalar_functions: Vec<&'static ScalarFunction>,
    /// Plans that are not running, by their SQL.
    idle_plans: Mutex<HashMap<Arc<str>, Vec<Plan>>>,
    /// By memory limit. Queries that run at once share a limit.
    tasks: Mutex<HashMap<Option<usize>, Arc<TaskContext>>>,
}

/// One statement has several plans when it runs on several threads, or with several `LIMIT`s.
const PLANS_PER_STATEMENT: usize = 4;

impl Engine {
    /// Takes the functions to offer besides this crate's own.
    pub fn new(tables: &[&'static TableFunction], scalars: &[&'static ScalarFunction]) -> Self {
        let mut config = SessionConfig::new().with_target_partitions(1);
        let options = config.options_mut();
        // Dynamic filters keep state in a plan, so that it could not run twice.
        options.optimizer.enable_dynamic_filter_pushdown = false;
        options.optimizer.enable_join_dynamic_filter_pushdown = false;
        options.optimizer.enable_topk_dynamic_filter_pushdown = false;
        options.optimizer.enable_aggregate_dynamic_filter_pushdown = false;
        options.execution.sort_spill_reservation_bytes = 0;
        let state = SessionStateBuilder::new().with_config(config).with_default_features().build();
        let table_functions = [functions::TABLES, tables].concat();
        let names: HashSet<_> = table_functions.iter().map(|function| function.name).collect();
        debug_assert_eq!(names.len(), table_functions.len(), "two functions share a name");
        Self {
            state,
            table_functions,
            scalar_functions: [functions::SCALARS, scalars].concat(),
            idle_plans: Mutex::default(),
            tasks: Mutex::default(),
        }
    }

    pub fn table_functions(&self) -> &[&'static TableFunction] {
        &self.table_functions
    }

    pub fn scalar_functions(&self) -> &[&'static ScalarFunction] {
        &self.scalar_functions
    }

    pub(crate) fn take_plans(&self, sql: &str) -> Vec<Plan> {
        lock(&self.idle_plans).get_mut(sql).map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn keep_plans(&self, sql: &Arc<str>, plans: impl IntoIterator<Item = Plan>) {
        let mut idle = lock(&self.idle_plans);
        let kept = idle.entry(sql.clone()).or_default();
        kept.extend(plans.into_iter().filter(Plan::is_reusable));
        kept.drain(..kept.len().saturating_sub(PLANS_PER_STATEMENT));
    }

    pub(crate) fn task(&self, limits: &Limits) -> Result<Arc<TaskContext>> {
        let mut tasks = lock(&self.tasks);
        if let Some(task) = tasks.get(&limits.memory) {
            return Ok(task.clone());
        }
        let no_spilling = DiskManagerBuilder::default().with_mode(DiskManagerMode::Disabled);
        let mut runtime = RuntimeEnvBuilder::new().with_disk_manager_builder(no_spilling);
        if let Some(bytes) = limits.memory {
            runtime = runtime.with_memory_pool(Arc::new(Pool::new(bytes)));
        }
        let task = Arc::new(TaskContext::from(&self.state).with_runtime(runtime.build_arc()?));
        tasks.insert(limits.memory, task.clone());
        Ok(task)
    }
}
