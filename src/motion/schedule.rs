//! Every tilde's plan, the order in which they run and their clocks: all that is settled before anything moves.

use super::clip::Clip;
use super::mover::{Context, Mover, Movers, Plan, Site};
use super::order::Order;
use super::recording::Recording;
use super::{Settings, clocks, laps, tuning};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::language::rig::{JointId, Rig, Tilde, TildeId};

/// The lists have an entry for each task: one mover at one tilde.
pub struct Schedule<'a> {
    /// The tildes' first movers in the order of the string, and then any further ones.
    pub tasks: Vec<(Site<'a>, &'static Mover)>,
    pub plans: Vec<Plan>,
    clocks: Vec<Option<f64>>,
    pub order: Order,
    /// The common period of all clocks, when one loop was asked for.
    pub duration: Option<f64>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        movers: Movers,
        rig: &'a Rig,
        recording: Option<&'a Recording>,
        settings: Settings,
        job: &'a Job,
    ) -> Result<Self> {
        let Settings { one_loop, in_place } = settings;
        let sites = (0..).map(TildeId).zip(&rig.tildes).map(|(id, tilde)| Site {
            rig,
            id,
            tilde,
            recording,
            movers,
            in_place,
            job,
        });
        let first = sites.clone().filter_map(|site| Some((site, site.mover()?)));
        let further = sites.flat_map(|site| site.all_movers().skip(1).map(move |mover| (site, mover)));
        let tasks: Vec<_> = first.chain(further).collect();

        let (mut plans, mut planned, mut run_in) = (Vec::new(), 0, 0.0);
        for (site, mover) in &tasks {
            let plan = (mover.plan)(site)?;
            planned += plan.moves.len() + plan.watches.len();
            site.afford_joints(planned as f64)?;
            run_in += plan.least_poses(0.0);
            site.afford(run_in)?;
            plans.push(if plan.moves.is_empty() { Plan::default() } else { plan });
        }
        let tildes: Vec<&Tilde> = tasks.iter().map(|(site, _)| site.tilde).collect();
        let order = Order::new(rig, &tildes, &plans)?;
        let shared = laps::share(&mut plans, job);
        let (clocks, duration) = tuning::tune(&tildes, &plans, &order, one_loop || in_place, shared, job)?;
        Ok(Self { tasks, plans, clocks, order, duration })
    }

    /// What a task runs on, once `clip` has the motion that it needs.
    pub fn context<'b>(&'b self, task: usize, clip: &'b Clip) -> Result<Context<'b>> {
        let (site, plan, clock) = (self.tasks[task].0, &self.plans[task], self.clocks[task]);
        let replaced: &[JointId] = if plan.replaces { &plan.moves } else { &[] };
        let read = || plan.watches.iter().chain(replaced).copied();
        let periods = clocks::distinct(read().flat_map(|joint| clip.periods(joint)).chain(clock));
        let period = clocks::common_period(&periods, usize::MAX);
        if let Some(period) = period {
            let advice = "choose durations with a shorter common multiple";
            site.job.limits.check(Limit::Duration, period, advice).map_err(|fault| fault.at(site.tilde.span))?;
        }
        Ok(Context { plan, clip, clock, period, detail: period.map_or(0, |period| clip.detail(read(), period)) })
    }
}
