"""The Practice page, and the playground's form that sets an exercise. practice.js runs both."""

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from rp_page import boxes
from rp_teach.course.kit.practice import TOPICS
from rp_teach.exercises import Derivation
from rp_teach.exercises.base import DIFFICULTIES

_STATUS = (
    '<p class="rp-message" role="status"></p>'
    f'<p class="rp-disk">{boxes.FROM_DISK}</p><div class="rp-question"></div>'
)


def _select(name: str, options: dict[str, str]) -> str:
    listed = "".join(f'<option value="{value}">{text}</option>' for value, text in options.items())
    return f'<label>{name.title()}<select name="{name}">{listed}</select></label>'


class Practice(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        topics = {"": "Any topic"} | {topic: topic.title() for topic in TOPICS}
        levels = {str(level): f"{level}: {word}" for level, word in DIFFICULTIES.items()}
        choices = _select("topic", topics) + _select("level", levels)
        choices += boxes.button("check", "New exercise")
        inputs = boxes.field("", "Your derivation") + boxes.symbols()
        inputs += f'<p class="rp-help">{boxes.inline(Derivation.typing)}</p>'
        box = boxes.box("practice-answer", "", {}, inputs, actions=boxes.HINT)
        markup = (
            f'<div data-kind="practice"><div class="rp-answer rp-head"><div class="rp-choices">'
            f'{choices}</div>{_STATUS}</div><template>{box}</template><div class="rp-slot"></div>'
            '<details class="rp-worked-out" hidden><summary>Worked solution</summary><div></div>'
            '</details><p class="rp-record"></p></div>'
        )
        return [nodes.raw("", markup, format="html")]


class Setter(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        fields = {
            "given": ("The givens, one on each line", "P : n x n, symmetric, idempotent"),
            "start": ("The start", "(I - 2P)^T (I - 2P)"),
            "goal": ("The goal", "I"),
        }
        markup = "".join(
            f'<label>{label}<textarea name="{name}" spellcheck="false" autocapitalize="off">'
            f"{example}</textarea></label>"
            for name, (label, example) in fields.items()
        )
        markup += f'<div class="rp-actions">{boxes.button("check", "Make the link")}</div>'
        markup += '<input class="rp-address" aria-label="A link to this exercise" readonly hidden>'
        markup = f'<div class="rp-answer rp-setter" data-kind="setter">{markup}{_STATUS}</div>'
        return [nodes.raw("", markup, format="html")]
