"""Values and greedy actions forming on the cliff."""

from dataclasses import replace

from rlcore.plots import Animation, Caption, MapLearning, Scene, map_caption, map_scene, number
from rlcore.results import Result, row, rows


def _conclusion(result: Result, frames: Result) -> str:
    """Empty, unless these settings bear it out."""
    learning = MapLearning(frames)
    methods = {one.setting["method"]: one for one in learning.settings}
    if methods.keys() != {"sarsa", "q_learning"}:
        return ""
    sarsa, q_learning = methods["sarsa"], methods["q_learning"]
    safe, short = (learning.steps(one, learning.times[-1]) or 0 for one in (sarsa, q_learning))
    optimal = float(row(result["exact"].astype({"steps": float}), policy="optimal")["steps"])
    if safe > short == optimal and learning.late_score(sarsa) > learning.late_score(q_learning):
        return "Q-learning finds the shortest path, but Sarsa’s safer one earns more while exploring"
    return ""


def draw(result: Result, frames: Result) -> Scene:
    scene = map_scene(result, frames)
    fall = number(rows(result["transitions"], cell="C")["reward"].iloc[0])

    def explain_the_cliff() -> None:
        for text in (text for ax in scene.figure.axes for text in ax.texts if text.get_text() == "cliff"):
            text.set(text=f"The cliff: reward {fall}, and back to S", style="normal")

    scene.figure.after_layout.append(explain_the_cliff)
    return scene._replace(heading=_conclusion(result, frames))


def caption(result: Result, frames: Result) -> Caption:
    general, conclusion = map_caption(result, frames), _conclusion(result, frames)
    return replace(general, text=f"{conclusion}. {general.text}") if conclusion else general


ANIMATION = Animation(draw, caption, "Learning to walk along a cliff")
