// Says what is wrong with the values of one tag, and which legal tags are nearest, as misspellings.py does.
"use strict";

const MOST_READINGS = 24, MOST_VALUES = 40;
const SPACING = breach("spacing", "it has spaces that do not belong");
const diagnosis = (found, suggestions = []) => ({ breaches: found, suggestions });

function likeliestNotation(tagset, text) {
  const fit = notation => {
    if (notation.ids) return [Number(similar(text, [...notation.byId.keys()]).length > 0), 0];
    const [head, ...rest] = piecesOf(tagset, text, notation), { opener } = notation.form;
    const nKnown = notation.legalLayouts.filter(layout => layout.options(...head).length)
      .map(layout => rest.filter(piece => layout.options(...piece).length).length);
    return [nKnown.length ? 2 + Math.max(...nKnown) : 0, Number(opener !== "" && text.includes(opener))];
  };
  return sortedBy(tagset.corpusNotations, notation => fit(notation).map(score => -score))[0];
}

function piecesOf(tagset, text, notation) {
  const { opener, filler, equals } = notation.form;
  if (!opener) return [["", text]];
  if (filler) {
    const [codes] = notation.splits(text);
    return codes.length ? codes : [["0", text.slice(0, 1)]];
  }
  const forms = tagset.corpusNotations.filter(other => !other.form.filler && !other.ids).map(other => other.form);
  const marks = [" ", ...forms.flatMap(form => [form.opener, form.separator, form.closer, form.several])].filter(Boolean);
  const [head = text, ...rest] = text.split(new RegExp(sortedBy(marks, mark => -mark.length).map(escaped).join("|"))).filter(Boolean);
  let name = "";
  return [["", head], ...rest.slice(0, MOST_VALUES).map(piece => {
    if (equals && piece.includes(equals)) [name, piece] = partition(piece, equals);
    return [name, piece];
  })];
}

// A written value, the features that it may stand for, and what was wrong with how it was written.
function tokenOf(tagset, name, text, layout) {
  const exact = layout.options(name, text), isPosition = /^\d+$/.test(name);
  if (exact.length) return { text, options: exact };
  const all = [...layout.spelt.values()].flat(), names = unique(all.map(entry => entry.name));
  if (name && !names.includes(name)) {
    if (isPosition) return { text, options: [], flaw: breach("extra-attribute", `position ${Number(name) + 1} has no attribute`) };
    const [meant] = similar(name, names);
    const token = meant && slips(name, meant) <= 1 ? tokenOf(tagset, meant, text, layout) : { text, options: [] };
    if (meant && isSameButForCase(meant, name)) return { flaw: breach("letter-case", `'${name}' is written '${meant}'`), ...token };
    const hint = meant ? ` (${didYouMean(name, names)})` : "";
    return { ...token, flaw: breach("unknown-attribute", `there is no attribute '${name}'${hint}`) };
  }
  const pool = all.filter(entry => !name || name === entry.name);
  const meant = isPosition ? [] : similar(text, unique(pool.map(entry => entry.spelling)));
  const options = pool.filter(entry => meant.includes(entry.spelling));
  if (meant.length === 1 && isSameButForCase(meant[0], text)) {
    return { text, options, flaw: breach("letter-case", `'${text}' is written '${meant[0]}'`) };
  }
  const attribute = name && tagset.attributeOf(pool[0]);
  const owner = (name ? tagset.named(attribute) : "any attribute") + (isPosition ? `, at position ${Number(name) + 1}` : "");
  const hint = isPosition ? layout.codeHints[attribute] : didYouMean(text, meant);
  return { text, options, flaw: breach("unknown-value", `'${text}' is not a value of ${owner}${hint ? ` (${hint})` : ""}`) };
}

// Ways to give each token a feature, those that keep the order first. Null is for a token left over.
function* choices(tokens, chosen = []) {
  if (chosen.length === tokens.length) return yield chosen;
  const taken = chosen.filter(Boolean), { options } = tokens[chosen.length];
  const free = sortedBy(options.filter(entry => taken.every(old => entry.variable !== old.variable)),
    entry => Number(taken.length > 0 && compare(entry.place, taken.at(-1).place) < 0));
  for (const entry of free.length && free.length === options.length ? free : [...free, null]) yield* choices(tokens, [...chosen, entry]);
}

// Each part of speech that a tag's first piece may be.
function startsOf(tagset, notation, [name, text]) {
  const starts = read => notation.legalLayouts.flatMap(layout => {
    const token = read(layout), hint = didYouMean(text, unique(token.options.map(entry => entry.spelling)));
    const flaw = token.flaw?.code === "unknown-value" ? breach("unknown-value", `'${text}' is not a part of speech (${hint})`) : token.flaw;
    return token.options.flatMap(entry => {
      const part = layout.parts[[entry.variable, entry.value]];
      return part ? [{ layout, part, head: { text, options: [entry], flaw } }] : [];
    });
  });
  const exact = starts(layout => ({ options: layout.options(name, text) }));
  return exact.length ? exact : starts(layout => tokenOf(tagset, name, text, layout));
}

// Those that are no further from a legal tag than any before them.
function* readingsOf(tagset, pieces, notation) {
  const { diagram } = tagset;
  let distance = diagram.sizes.length + pieces.length;
  for (const { layout, part, head } of startsOf(tagset, notation, pieces[0])) {
    const tokens = [head, ...pieces.slice(1).map(piece => tokenOf(tagset, ...piece, layout))];
    for (const choice of take(choices(tokens), MOST_READINGS)) {
      const entries = choice.filter(Boolean), names = entries.map(entry => tagset.attributeOf(entry));
      const silent = part.unwritten.filter(([variable]) => !names.includes(tagset.attributeOf({ variable })));
      const path = diagram.path([...entries.map(entry => [entry.variable, entry.value]), ...silent].flat());
      const own = diagram.nChanges(part.tags, path) + choice.length - entries.length;
      if (own > distance) continue;
      distance = own;
      const leftOver = tokens.filter((token, at) => !choice[at] && !token.flaw).map(token =>
        breach("extra-attribute", `'${token.text}' is extra: a tag has one ${tagset.named(tagset.attributeOf(token.options[0]))}`));
      const nMisplaced = pairwise(entries).filter(([left, right]) => compare(left.place, right.place) > 0).length;
      yield { distance, nMisplaced, path, part, flaws: [...tokens.map(token => token.flaw).filter(Boolean), ...leftOver] };
    }
  }
}

// The tags that differ from a text in the order of two neighbouring positions.
function swapped(text, notation) {
  const codes = notation.form.filler ? [...text] : [];
  const swaps = pairwise(codes).map(([left, right], at) => codes.with(at, right).with(at + 1, left).join(""));
  return swaps.filter(swap => swap !== text && notation.tag(swap));
}

function diagnoseSpelling(tagset, text, notation) {
  const { diagram } = tagset, pieces = piecesOf(tagset, text, notation), swaps = swapped(text, notation);
  const readings = sortedBy([...readingsOf(tagset, pieces, notation)], found => [found.distance, found.nMisplaced]), [best] = readings;
  if (!best) {
    const head = pieces[0][1];
    return diagnosis([breach("unknown-value", `'${head}' is not a part of speech (${didYouMean(head, notation.heads)})`)], swaps);
  }
  const isLegal = path => diagram.accepts(tagset.inventory, path), isMissing = found => found.code === "missing-attribute";
  const broken = isLegal(best.path) ? [] : breaches(tagset, best.path);
  const isUnread = best.flaws.some(flaw => flaw.code === "unknown-value");
  const flaws = [...best.flaws, ...broken.filter(found => !(isUnread && isMissing(found)))];
  if (best.nMisplaced && !isUnread) {
    const names = unique(notation.layout(best.path).written(best.path).map(entry => tagset.attributeOf(entry)));
    flaws.push(breach("order", `its values are in the wrong order: the order is ${listing(names, "and", 30)}`));
  }
  if (!flaws.length) {
    const isSpaced = text.replaceAll(" ", "") === notation.write(best.path).replaceAll(" ", "");
    flaws.push(isSpaced ? SPACING : breach("notation", `it is not punctuated as '${notation.name}' asks`));
  }
  const ties = readings.filter(found => found.distance === best.distance).map(found => found.path);
  const within = (broken.every(isMissing) && best.part.regular) || best.part.tags, blamed = broken.flatMap(found => found.about);
  const isBlamed = variable => blamed.includes(tagset.attributeOf({ variable }));
  const near = broken.length ? diagram.nearest(within, best.path, isBlamed, broken.every(isMissing)) : [];
  const suggestions = unique((near.length ? near : ties.filter(isLegal)).map(path => notation.write(path))).slice(0, 3);
  return diagnosis(flaws, unique(isUnread ? [...swaps, ...suggestions] : [...suggestions, ...swaps]));
}
