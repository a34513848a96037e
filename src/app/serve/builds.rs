//! Shares the machine between builds: a few at once, each on threads of its own, and none for ever.

use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::http::{Answer, refusal};
use crate::base::job::Job;
use crate::base::lock::lock;

/// Builds that run at once.
const RUNNING: usize = 4;

/// Builds that run or wait.
const QUEUED: usize = 32;

/// How long a build may keep its place while another waits for one.
const TURN: Duration = Duration::from_secs(2);

/// A stage of the work, with how much of it is done and its total.
type Progress = (&'static str, usize, usize);

/// The work of one request.
pub struct Build {
    pub job: Job,
    /// What the page calls it, to ask after its progress.
    id: Option<String>,
    progress: Arc<Mutex<Progress>>,
    started: OnceLock<Instant>,
}

impl Build {
    pub fn new(id: Option<&str>, job: Job) -> Self {
        let progress = Arc::new(Mutex::new(("waiting", 0, 0)));
        let latest = progress.clone();
        let job = job.on_progress(move |stage, done, total| *lock(&latest) = (stage, done, total));
        Self { job, id: id.map(str::to_owned), progress, started: OnceLock::new() }
    }
}

/// The builds that run and wait, in the order they came.
#[derive(Default)]
pub struct Builds {
    queue: Mutex<Vec<Arc<Build>>>,
    changed: Condvar,
}

/// Takes a build off the queue, even if it panics.
struct DequeueOnDrop<'a>(&'a Builds, &'a Arc<Build>);

impl Drop for DequeueOnDrop<'_> {
    fn drop(&mut self) {
        lock(&self.0.queue).retain(|build| !Arc::ptr_eq(build, self.1));
        self.0.changed.notify_all();
    }
}

impl Builds {
    /// Does `work` when there is room.
    pub fn run<T: Send>(&self, build: &Arc<Build>, work: impl FnOnce() -> Answer<T> + Send) -> Answer<T> {
        let _dequeue = DequeueOnDrop(self, build);
        self.wait(build)?;
        // In one shared pool, a long build would keep the threads from a short one.
        let pool = rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build();
        let outcome = pool.map_err(|fault| refusal(503, fault.to_string()))?.install(work);
        still_wanted(build).and(outcome)
    }

    /// How far the build `id` has got, if it has not ended.
    pub fn progress(&self, id: &str) -> Option<Progress> {
        lock(&self.queue).iter().find(|build| build.id.as_deref() == Some(id)).map(|build| *lock(&build.progress))
    }

    /// Joins the queue, and returns when `build` may start.
    fn wait(&self, build: &Arc<Build>) -> Answer<()> {
        let mut queue = lock(&self.queue);
        if queue.len() >= QUEUED {
            return Err(refusal(503, "too many builds are waiting; try again in a moment"));
        }
        queue.push(build.clone());
        while !queue.iter().take(RUNNING).any(|running| Arc::ptr_eq(running, build)) {
            still_wanted(build)?;
            if queue[0].started.get().is_some_and(|started| started.elapsed() > TURN) {
                queue[0].job.cancel();
            }
            queue = self.changed.wait_timeout(queue, TURN / 8).unwrap_or_else(|poison| poison.into_inner()).0;
        }
        build.started.get_or_init(Instant::now);
        build.job.step("reading", 0, 0).or_else(|_| still_wanted(build))
    }
}

fn still_wanted(build: &Build) -> Answer<()> {
    build.job.proceed().map_err(|_| refusal(503, "the build was stopped to make way for a newer one"))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread::{self, Scope, ScopedJoinHandle};

    use super::*;

    fn build(id: usize) -> Arc<Build> {
        Build::new(Some(&id.to_string()), Job::default()).into()
    }

    /// Starts a build that ends only when it is cancelled.
    fn runaway<'a>(scope: &'a Scope<'a, '_>, builds: &'a Builds, id: usize) -> ScopedJoinHandle<'a, Answer<()>> {
        let (started, has_started) = mpsc::channel();
        let running = scope.spawn(move || {
            let build = build(id);
            builds.run(&build, || {
                loop {
                    build.job.step("spinning", id, 9)?;
                    let _ = started.send(());
                    thread::sleep(Duration::from_millis(5));
                }
            })
        });
        has_started.recv().unwrap();
        running
    }

    #[test]
    fn the_oldest_runaway_makes_way_when_every_place_is_taken() {
        let builds = Builds::default();
        thread::scope(|scope| {
            let mut runaways: Vec<_> = (0..RUNNING).map(|id| runaway(scope, &builds, id)).collect();
            let seen = builds.run(&build(RUNNING), || Ok(["0", "1"].map(|id| builds.progress(id))));
            lock(&builds.queue).iter().for_each(|build| build.job.cancel());
            assert_eq!(seen.unwrap(), [None, Some(("spinning", 1, 9))]);
            assert_eq!(runaways.remove(0).join().unwrap().unwrap_err().status, 503);
        });
    }

    #[test]
    fn a_panic_frees_its_place() {
        let builds = Builds::default();
        let panicked = std::panic::catch_unwind(|| builds.run::<()>(&build(0), || panic!("on purpose")));
        assert!(panicked.is_err() && lock(&builds.queue).is_empty());
    }
}
