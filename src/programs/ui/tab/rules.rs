//! Changing a tab's rule.

use super::Tab;
use crate::cells::{Isotropic, Rule, Transition};
use crate::interaction::editor::Task;

impl Tab {
    /// Keeps the cells. With `may_cut`, those in states that the rule lacks are dropped without asking.
    pub fn change_rule(&mut self, rule: Rule, may_cut: bool) {
        self.form.rule_folders.remember(rule);
        self.order(Task::Rebuild { setup: self.playback.status.setup.under(rule), may_cut });
    }

    fn try_rule(&mut self, rule: &Isotropic, change: &str) {
        match rule.rule() {
            Ok(rule) => {
                self.order(Task::TryRule(rule));
                self.tell(&format!("{change}Trying {rule}."));
            }
            Err(problem) => self.warn(&format!("{problem}.")),
        }
    }

    fn isotropic_rule(&mut self) -> Option<Isotropic> {
        let rule = Isotropic::of(self.playback.status.setup.rule);
        rule.is_none().then(|| self.tell("Only an isotropic rule, such as B3/S23 or B2-a/S12, has transitions."));
        rule
    }

    pub fn toggle(&mut self, transitions: &[Transition]) {
        let Some(mut rule) = self.isotropic_rule() else { return };
        rule.toggle(transitions);
        self.try_rule(&rule, "");
        // The rule editor shows it.
        self.message.take_if(|message| !message.is_warning());
    }

    pub(super) fn try_a_random_rule(&mut self) {
        self.try_rule(&Isotropic::random(self.playback.status.setup.rule, &mut random()), "");
    }

    pub(super) fn try_a_nearby_rule(&mut self) {
        let Some(mut rule) = self.isotropic_rule() else { return };
        let Some(transition) = rule.random_transition(&mut random()) else { return };
        rule.toggle(&[transition]);
        self.try_rule(&rule, &format!("{transition} is {}. ", if rule.has(transition) { "on" } else { "off" }));
    }
}

/// In a page, the generator's own seed is the same on every visit.
fn random() -> fastrand::Rng {
    let now = web_time::SystemTime::now().duration_since(web_time::SystemTime::UNIX_EPOCH).unwrap_or_default();
    fastrand::Rng::with_seed(now.as_nanos() as u64 ^ fastrand::u64(..))
}
