// Says what is wrong with a text that is no legal tag, as diagnosis.py does. A test holds the two to the same answers.
"use strict";

const USUAL_MARKS = [["+", "sequence"], ["|", "either"], ["-", "either"]];
const oneFault = (code, message, suggestions) => diagnosis([breach(code, message)], suggestions);

class Tagset {
  constructor(data) {
    Object.assign(this, data, { diagram: new Diagram(data) });
    this.notations = data.notations.map(notation => new Notation(notation, this.diagram));
    this.corpusNotations = this.notations.filter(notation => notation.isStated);
  }

  attributeOf({ variable }) {
    return this.variables[variable][0];
  }

  // An attribute, as a message calls it.
  named(name) {
    return this.attributes.find(attribute => attribute.name === name).named;
  }

  // The last value of each attribute that a tag has.
  values(path) {
    return new Map(this.attributes.flatMap(({ name, values }) =>
      values.filter(({ code: [variable, value] }) => path[variable] === value).map(value => [name, value])));
  }

  judge(text) {
    return this.notations.map(notation => notation.judge(text)).find(Boolean) || null;
  }

  diagnose(text, given) {
    const tidy = text.normalize("NFC").trim().replace(/\s+/g, " "), notation = given || likeliestNotation(this, tidy);
    if (text.length > LONGEST_TAG || !tidy) return oneFault("unknown-value", tidy ? "it is far too long" : "it is empty");
    const [hidden] = tidy.match(/\p{C}/u) || [];
    if (hidden) return oneFault("unknown-value", `it holds the invisible U+${hidden.codePointAt(0).toString(16).toUpperCase().padStart(4, 0)}`);
    return this.respelt(text, tidy, notation) || this.diagnoseDitto(tidy, notation)
      || this.diagnoseComposite(tidy, notation) || this.diagnosePart(tidy, notation);
  }

  respelt(text, tidy, notation) {
    if (notation.judge(tidy)) {
      return diagnosis([tidy !== text.normalize("NFC") ? SPACING : breach("unicode", "its accents are stored as separate characters")], [tidy]);
    }
    for (const other of this.notations) {
      const annotation = other.judge(tidy), own = annotation && notation.spell(annotation);
      if (!own) continue;
      return oneFault("notation", other.form.filler && notation.form.filler
        ? `it is a tag in the notation '${other.name}', but not in '${notation.name}'`
        : `it is in the notation '${other.name}', not in '${notation.name}'`, [own]);
    }
    return null;
  }

  diagnoseDitto(text, notation) {
    const [, stem, digits] = notation.form.ditto && text.match(/^(.{2,})(\d\d)$/) || [];
    if (!stem) return null;
    const why = "a unit has 2 to 9 words, and the second digit says which of those this is";
    if (notation.judge(stem)) return oneFault("ditto", `'${digits}' is no ditto number: ${why}`, [stem]);
    const inner = isDitto(digits) && this.diagnose(stem, notation);
    return inner && diagnosis(inner.breaches, inner.suggestions.map(one => one + digits));
  }

  diagnoseComposite(text, notation) {
    const alternatives = notation.cut(text), { sequence, either } = notation.form;
    if (alternatives.flat().length === 1) return this.unsplit(text, notation);
    const misplacedDitto = oneFault("ditto", "a ditto number stands only at the end of the whole tag");
    const faults = new Map(alternatives.flat().filter(part => !notation.members(part))
      .map(part => [part, notation.judge(part) ? misplacedDitto : this.diagnose(part, notation)]));
    const inParts = alternatives.flatMap((parts, number) => parts.flatMap((part, position) => {
      const places = [parts[1] !== undefined && `part ${position + 1}`, alternatives[1] && `alternative ${number + 1}`];
      const place = [places.filter(Boolean).join(" of "), part.trim()].filter(Boolean).join(", ");
      return (faults.get(part)?.breaches || []).map(found => ({ ...found, message: `in ${place}, ${found.message}` }));
    }));
    const inOrder = alternatives.flatMap(parts => pairwise(parts).flatMap(([one, other], at) => {
      const barring = [...product([one, other].map(part => notation.members(part) || []))].flatMap(pair => notation.bars(...pair));
      return notation.successions.filter(rule => barring.includes(rule)).map(rule =>
        breach("part-order", `part ${at + 2}, ${other}, cannot follow ${one}: it breaks ${rule.name}: ${rule.glossed}`, [rule]));
    }));
    if (!inParts.length && !inOrder.length) return oneFault("unknown-value", "it stands for too many tags");
    const withPart = (wrong, right) => unique(alternatives.map(parts =>
      parts.map(part => part === wrong ? right : faults.get(part)?.suggestions[0] ?? part).join(sequence))).join(either);
    const guesses = [...faults].flatMap(([part, fault]) => fault.suggestions.map(one => withPart(part, one)));
    return diagnosis([...inParts, ...inOrder], unique(guesses).filter(guess => notation.judge(guess)).slice(0, 3));
  }

  // For a text that joins tags in a way that the notation does not know, or too many of them.
  unsplit(text, notation) {
    const { form } = notation, marks = [form.sequence, form.either].filter(Boolean);
    for (const [mark, setting] of USUAL_MARKS.filter(([mark]) => !notation.innerMarks.includes(mark))) {
      const pieces = notation.outsideBrackets(text, mark);
      if (pieces.length < 2 || !pieces.every(piece => notation.members(piece))) continue;
      if (pieces.length > MOST_PARTS) return oneFault("unknown-value", `it has more than the limit of ${MOST_PARTS} parts`);
      const why = marks.length ? `the spec joins tags with ${marks.map(one => `'${one}'`).join(" or ")}`
        : `to allow that, give the spec's [notation] the setting ${setting}: "${mark}"`;
      const joined = unique([form[setting], ...marks].filter(Boolean).map(one => pieces.join(one))).filter(one => notation.judge(one));
      return oneFault("composite", `it joins ${listing(pieces)} with '${mark}' (${why})`, joined.length ? joined : [pieces[0]]);
    }
    return null;
  }

  diagnosePart(text, notation) {
    const members = notation.memberTexts(text);
    if (members.length > 1) {
      const member = members.find(one => !notation.tag(one)), inner = this.diagnose(member, notation);
      return diagnosis([breach("illegal-member", `it stands for ${member} too`), ...inner.breaches], inner.suggestions);
    }
    if (!notation.ids) return diagnoseSpelling(this, text, notation);
    const near = similar(text, [...notation.byId.keys()]).slice(0, 3);
    if (near.length === 1 && isSameButForCase(near[0], text)) return oneFault("letter-case", `it is written '${near[0]}'`, near);
    return oneFault("unknown-value", "the tagset lists no such tag", near);
  }
}
