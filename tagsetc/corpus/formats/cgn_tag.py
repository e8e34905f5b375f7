"""The `.tag` files of the Spoken Dutch Corpus. `pau` is an utterance, and `pmu` a transcriber's comment."""

from dataclasses import dataclass

from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head
from tagsetc.corpus.parsing.xml_tokens import (
    AttributeBatch,
    Attributes,
    Collector,
    Sentence,
    XmlFormat,
)


@dataclass(kw_only=True)
class _CgnBatch(AttributeBatch):
    id_attribute = "ref"

    def beyond_tokens(self) -> list[str]:
        return ["the speakers"]


class _Words(Collector):
    batch = _CgnBatch
    fields = Fields(("w", "pos", "lem"), "w", "lem", (("pos",),))
    is_in_comment = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name in ("pw", "pl", "pm"):
            self.tokens.append(self.token(attributes))
            if self.is_in_comment:
                self.make_virtual(self.tokens[-1:])
        elif name in ("pau", "pmu"):
            self.sentence = Sentence(attributes.get("ref") or attributes.get("id", ""), [])
            self.is_in_comment = name == "pmu"


class CgnTag(XmlFormat):
    name = "cgn-tag"
    usual_suffixes = (".tag", ".xml")
    collector = _Words

    def recognises(self, head: Head) -> bool:
        return head.root == "ptext"
