"""The names and the order of the controls: α, ε, γ, n and λ first, and rare settings folded away."""

from typing import Any

from rlcore.plots.captions import SYMBOLS

Json = dict[str, Any]
FIRST = {
    "alpha": "step size",
    "epsilon": "exploration",
    "gamma": "discount",
    "n": "steps",
    "lam": "trace decay",
}
SIZES = ("episodes", "steps", "runs", "seed")
MORE = "More settings"


def _kind(key: str) -> str:
    """td_alpha is an alpha."""
    return key if key in SYMBOLS else key.rpartition("_")[2]


def is_rate(key: str) -> bool:
    return _kind(key) in ("alpha", "beta", "epsilon")


def heading(key: str, description: str) -> Json:
    kind = _kind(key)
    name = key.removesuffix(kind) + FIRST[kind] if kind in FIRST else key
    return {"symbol": SYMBOLS.get(kind, ""), "name": name.replace("_", " "), "help": description}


def _is_first(control: Json) -> bool:
    return control["kind"] == "number" and _kind(control["key"]) in FIRST


def _has_first(control: Json) -> bool:
    return (
        control["kind"] == "learners"
        or _is_first(control)
        or any(map(_has_first, control.get("children", ())))
    )


def section(control: Json, children: list[Json], is_task: bool) -> Json:
    """Open if it holds one of the first settings."""
    if is_task:  # a task has few options, so none is folded away
        children = [
            one for child in children for one in (child["children"] if child["name"] == MORE else [child])
        ]
    name = "task" if is_task else control["key"].replace("_", " ")
    head = control | {"kind": "section", "id": f"{control['id']}/", "name": name}
    return head | {"children": children, "open": any(map(_has_first, children))}


def _rank(control: Json) -> tuple[int, int] | None:
    """None for one that is folded away."""
    kind, key = control["kind"], control["key"]
    if _is_first(control):
        return 0, list(FIRST).index(_kind(key))
    if kind in ("learners", "choices") and control.get("given", True):
        return 1, 0
    if kind == "section":
        return (4, not control["open"]) if control["given"] or control["open"] else None
    if kind != "number" or key == "max_steps":
        return None
    if key in SIZES and (control["given"] or key != "steps"):
        return 3, SIZES.index(key)
    return (2, 0) if control["given"] or control["symbol"] else None


def _more(controls: list[Json]) -> Json:
    return {
        "kind": "section",
        "id": f"{controls[0]['id']}+",
        "name": MORE,
        "open": False,
        "children": controls,
    }


def arranged(controls: list[Json]) -> list[Json]:
    if not all(control.get("discounts", True) for control in controls):  # they maximize the average reward
        controls = [control for control in controls if control["key"] != "gamma" or control["text"] != "1"]
    rest = [control for control in controls if not _rank(control)]
    shown = sorted(filter(_rank, controls), key=lambda control: _rank(control) or ())
    if all(control["key"] != "runs" for control in shown):  # the seed goes with the runs, or else last
        shown.sort(key=lambda control: control["key"] == "seed")
    return [*shown, _more(rest)] if shown and rest else shown or rest


def with_label(controls: list[Json], label: Json) -> list[Json]:
    """A label tells learners of one method apart, and must be seen to be kept true."""
    if label["text"]:
        return [label, *controls]
    if controls and controls[-1]["name"] == MORE:
        return [*controls[:-1], _more([label, *controls[-1]["children"]])]
    return [*controls, _more([label])]


def shared(cards: list[Json], prefix: str) -> list[Json]:
    """For each first setting that several learners have as one number, a control that moves them together."""
    controls = []
    for key in FIRST:
        own = [one for card in cards for one in card["children"] if one.get("key") == key and _is_first(one)]
        if len(own) == len(cards) > 1 and not any(one["items"] for one in own):
            same = len({one["text"] for one in own}) == 1
            controls.append(
                own[0]
                | {"id": f"{prefix}[*].{key}", "where": "", "name": f"{own[0]['name']} of all"}
                | {"targets": [one["id"] for one in own], "text": own[0]["text"] if same else ""}
                | {"near": own[0]["text"], "stops": sorted({stop for one in own for stop in one["stops"]})}
            )
    return controls
