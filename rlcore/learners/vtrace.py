"""V-trace: n-step prediction with truncated importance-sampling ratios. A step costs n look-ups."""

from typing import NamedTuple

import numpy as np

from rlcore.exact.policies import policy_label
from rlcore.jit.loops import short_reversed
from rlcore.learners.approximation import WithFeatures
from rlcore.learners.buffers.ring import NStepSettings, Steps, due
from rlcore.learners.buffers.vtrace_steps import VTraceSteps, remember, step_at
from rlcore.learners.memory import Alpha, TargetPolicy
from rlcore.learners.method import OffPolicyPrediction, Rule
from rlcore.learners.rule import Transition, builtin_rule
from rlcore.learners.schedules import Rate, ScheduledNonNegative, ScheduledPositive, limit_of
from rlcore.learners.target_policy import importance_ratio
from rlcore.learners.values import Values, move_towards
from rlcore.returns.recursions import state_step
from rlcore.tasks.mdp import Floats


class VTraceSettings(NStepSettings):
    lam: float
    rho_bar: float
    c_bar: float


class VTraceMemory(NamedTuple):
    steps: VTraceSteps
    alpha: Alpha
    pi: TargetPolicy


@builtin_rule(learns="v", lanes=True, off_policy=True)
def vtrace(v: Values, step: Transition, settings: VTraceSettings, memory: VTraceMemory) -> None:
    """V(S_τ) ← V(S_τ) + α [G_τ − V(S_τ)], where G_t = V(S_t) + ρ_t δ_t + γ c_t [G_t+1 − V(S_t+1)]"""
    ratio = importance_ratio(step, memory.pi)
    rho, c = min(settings.rho_bar, ratio), settings.lam * min(settings.c_bar, ratio)
    remember(memory.steps, step, settings.decay, rho, c)
    for tau in due(step, settings.n):
        g = next_value = v[step.next_state]
        for t in short_reversed(tau, step.time + 1):
            at = step_at(memory.steps, t)
            value = v[at.state]
            g, next_value = state_step(at.reward, at.discount, value, next_value, at.rho, at.c, g), value
        first = step_at(memory.steps, tau)
        move_towards(v, first.state, g, first.decay * memory.alpha[0])


class VTrace(WithFeatures, OffPolicyPrediction):
    alpha: Rate = 0.1
    """The step size."""
    n: Steps = 16
    """Rewards before the bootstrap."""
    lam: Rate = 1
    """λ"""
    rho_bar: ScheduledPositive = 1
    """The cap on the ratio that weights a TD error. It decides which policy is evaluated."""
    c_bar: ScheduledNonNegative = 1
    """The cap on the ratios that carry later errors back. In a table, it leaves the fixed point alone."""

    def rule(self) -> Rule:
        return vtrace

    def evaluated_policy(self, target: Floats, behaviour: Floats) -> tuple[str, Floats] | None:
        rho_bar = limit_of(self.rho_bar)
        if (target <= rho_bar * behaviour * (1 + 1e-12)).all():
            return None
        name = f"ratios clipped at {rho_bar:.12g}, behaviour {policy_label(self.policies()[1])}"
        return name, clipped_policy(target, behaviour, rho_bar)


def clipped_policy(target: Floats, behaviour: Floats, rho_bar: float) -> Floats:
    """The policy that V-trace evaluates: proportional to min(ρ̄ b, π)."""
    kept = np.minimum(rho_bar * behaviour, target)
    kept = np.where(kept.any(axis=-1, keepdims=True), kept, target)  # a state that b never visits
    return np.divide(kept, kept.sum(axis=-1, keepdims=True), out=np.zeros_like(kept), where=kept > 0)
