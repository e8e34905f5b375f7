"""Learns rules that give whole tags, for a target whose features depend too much on one another to be given apart.

The commonest tags of the sample have their own rules. Any other gets, as a guess, what the tags most like it have.
"""

from collections.abc import Iterator

from tagsetc.mapping.drafts import whole_tags
from tagsetc.mapping.learning.exceptions import candidates
from tagsetc.mapping.learning.guesses import add_unseen_heads
from tagsetc.mapping.learning.regions import Regions
from tagsetc.mapping.learning.sample import Evidence
from tagsetc.mapping.learning.text import Support, rule_lines
from tagsetc.mapping.learning.trees import Outcome, TreeLearner, total
from tagsetc.mapping.rules import WHOLE_TAG
from tagsetc.model.diagram import step_budget


def whole_tag_rules(evidence: Evidence, most_tags: int) -> Iterator[str]:
    source, target = evidence.source, evidence.target
    # A tag that has lost a feature which the target requires is completed.
    legal = {
        tag: tag
        if tag in target.inventory
        else (target.inventory & target.space.all_of(map(target.space.having, tag))).first()
        for _, _, tag in evidence.pairs
    }
    labels = {tag: (target.spell(own),) for tag, own in legal.items()}
    cases = sorted(evidence.cases(labels), key=lambda case: -case.counts.total())
    yield from [
        "",
        "# The tags of the text" if len(cases) <= most_tags else f"# The {most_tags} commonest tags of the text",
    ]
    for case in cases[:most_tags]:
        [(usual, n_right)] = case.counts.most_common(1)
        gives = whole_tags(target, (target.parse(text) for (text,) in candidates(usual, case.counts)))
        yield f"[M] {whole_tags(source, [case.tag])} ⇒ {gives}  # {Support(n_right, case.counts.total())}"
    tree = TreeLearner(source.attributes, WHOLE_TAG, source.head_attributes, most_depth=1).learn(cases)
    add_unseen_heads(tree, evidence, labels)
    for node, _ in tree.walk():
        # Most tags of a sample are rare, so the one with most tokens need not be a majority.
        usual = total(case.counts for case in node.cases).most_common(1)[0][0] if node.cases else node.outcome.labels[0]
        node.outcome = Outcome((usual,), is_guess=True)
    with step_budget():
        yield from rule_lines({WHOLE_TAG: tree}, Regions(source, [tree], [case.tag for case in cases[:most_tags]]))
