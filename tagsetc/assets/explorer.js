// The tag explorer. Its whole state is in the URL: `q` is the text, and `.NAME=value` a chosen value.
"use strict";
(() => {
  const data = window.TAGSET, diagram = new Diagram(data), SHOWN = 40;
  const byId = id => document.getElementById(id);
  const element = (name, properties, ...children) => {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  };
  const amount = n => n < 1e12 ? Math.round(n).toLocaleString("en") : n.toExponential(1);
  const pieces = text => data.form.filler ? [...text] : text.split(/[\s(),|:;+]+/).filter(Boolean);

  const tags = data.tags.map(([spellings, codes, url, description, words, count]) => {
    const path = diagram.sizes.map(() => 0);
    for (let at = 0; at < codes.length; at += 2) path[codes[at]] = codes[at + 1];
    const text = [...spellings, description].join(" ").toLowerCase();
    return { spellings, path, url, description, words, count, text, pieces: spellings.map(pieces) };
  });
  const bySpelling = new Map(tags.flatMap(tag => tag.spellings.map(spelling => [spelling, tag])));
  const words = new Map(data.words);
  const places = new Map(data.attributes.map(([name]) => [name, new Map()]));
  data.variables.forEach(([name, values], variable) =>
    values.forEach((value, index) => places.get(name).set(value, [variable, index + 1])));
  const fromPath = path => {
    const spelling = diagram.spell(path);
    return bySpelling.get(spelling) || { spellings: [spelling], path };
  };

  function chosen(state) {
    const fixed = new Map();
    for (const [key, value] of state) {
      const own = places.get(key.slice(1));
      if (key[0] !== "." || !own) continue;
      if (own.has(value)) fixed.set(...own.get(value));
      else if (!value) for (const [variable] of own.values()) fixed.set(variable, 0);
    }
    return fixed;
  }

  function editDistance(one, other, replacing) {
    let row = Array.from({ length: other.length + 1 }, (_, index) => index);
    for (let i = 0; i < one.length; i++) {
      const next = [i + 1];
      for (let j = 0; j < other.length; j++) {
        next.push(Math.min(row[j + 1] + 1, next[j] + 1, row[j] + (one[i] === other[j] ? 0 : replacing(i, j))));
      }
      row = next;
    }
    return row[other.length];
  }

  // Among listed tags: by edits of whole values, where a misspelling is cheap and another head is dear.
  function nearestListed(query) {
    const typed = pieces(query).slice(0, 30), slips = typed.map(() => new Map());
    const slip = (i, value) => {
      if (!slips[i].has(value)) {
        const share = editDistance(typed[i].toLowerCase(), value.toLowerCase(), () => 1) / value.length;
        slips[i].set(value, share <= 0.5 ? 0.1 + share : i ? 1 : 4);
      }
      return slips[i].get(value);
    };
    const distance = own => data.form.filler
      ? Math.abs(own.length - typed.length) + own.reduce((sum, code, i) => sum + (i < typed.length && code !== typed[i] ? (i ? 1 : 4) : 0), 0)
      : own.length === typed.length && own.every(value => typed.includes(value)) ? 0
      : editDistance(typed, own, (i, j) => slip(i, own[j])) + (own[0] === typed[0] ? 0 : slip(0, own[0]));
    const scored = tags.map(tag => [Math.min(...tag.pieces.map(distance)), tag]);
    const best = scored.reduce((least, [cost]) => Math.min(least, cost), Infinity);
    return scored.filter(([cost]) => cost < best + 0.5 && cost < typed.length + 3).sort((a, b) => a[0] - b[0]).slice(0, 8).map(([, tag]) => tag);
  }

  // Where tags are too many to list: keep each typed value for as long as some tag still has them all.
  function nearestUnlisted(query) {
    const fixed = new Map(), entries = data.layouts.flatMap(([, own]) => own);
    let name = "";
    pieces(query).slice(0, 30).forEach((piece, position) => {
      if (data.form.filler) name = String(position);
      else if (data.form.equals && piece.includes(data.form.equals)) [name, piece] = piece.split(data.form.equals);
      const fits = ([, own, spelling, variable, code]) =>
        spelling.toLowerCase() === piece.toLowerCase() && (!name || own === name) && !fixed.has(variable)
        && diagram.survey(new Map([...fixed, [variable, code]])).total;
      const entry = entries.find(fits);
      if (entry) fixed.set(entry[3], entry[4]);
    });
    return fixed.size ? diagram.survey(fixed, 1).tags.map(fromPath) : [];
  }

  const simpleTag = text =>
    bySpelling.get(text) || (!data.isComplete && nearestUnlisted(text).find(tag => tag.spellings[0] === text));

  // At the marks outside brackets, but never through a legal tag.
  function cut(text, mark, isLegal) {
    const { opener, closer } = data.form, loose = mark ? text.split(mark) : [text], found = [];
    const isOpen = piece => closer && piece.lastIndexOf(opener) > piece.lastIndexOf(closer);
    for (let start = 0, end; start < loose.length; start = end) {
      const upTo = stop => loose.slice(start, stop).join(mark);
      for (end = loose.length; end > start + 1 && !isLegal(upTo(end)); ) end--;
      while (end < loose.length && isOpen(upTo(end))) end++;
      found.push(upTo(end));
    }
    return found;
  }

  // The verdict on a sequence, alternatives or a ditto tag; nothing for any other text.
  function composite(query) {
    const { sequence, either, ditto } = data.form, partsOf = text => cut(text, sequence, simpleTag);
    const [, stem, size, place] = ditto && query.match(/^(.+)([2-9])([1-9])$/) || [];
    const hasDitto = stem && place <= size;
    const alternatives = cut(hasDitto ? stem : query, either, text => partsOf(text).every(simpleTag)).map(partsOf);
    const texts = alternatives.flat(), wrong = texts.find(text => !simpleTag(text));
    if (texts.length < 2 && (!hasDitto || wrong !== undefined) || !texts.some(simpleTag)) return null;
    if (wrong !== undefined) {
      const nearest = data.isComplete ? nearestListed(wrong) : nearestUnlisted(wrong);
      return [`${query} is not legal: its part “${wrong}” is no tag.${nearest.length ? " The nearest tags:" : ""}`, nearest];
    }
    const cards = [...new Set(texts)].map(simpleTag), within = (node, text) => diagram.accepts(node, simpleTag(text).path);
    for (const parts of alternatives) {
      for (let at = 1; at < parts.length; at++) {
        const bar = data.bars.find(([, first, second]) => within(first, parts[at - 1]) && within(second, parts[at]));
        if (bar) return [`${query} is not legal: ${parts[at]} cannot follow ${parts[at - 1]}, by the rule ${bar[0]}.`, cards];
      }
    }
    const kind = alternatives.length > 1 ? `it leaves ${alternatives.length} alternatives open`
      : texts.length > 1 ? `it is one word of ${texts.length} parts` : `it marks word ${place} of ${size} that have one tag together`;
    return [`${query} is legal: ${kind}.`, cards];
  }

  function search(query, fixed, survey) {
    const fits = tag => [...fixed].every(([variable, code]) => tag.path[variable] === code);
    if (!query) {
      const listed = tags.filter(fits).sort((a, b) => b.count - a.count);
      const more = data.isComplete ? [] : survey.tags.map(fromPath).filter(tag => !listed.includes(tag));
      const whole = diagram.sizes.map((_, variable) => fixed.get(variable) || 0);
      const made = diagram.accepts(data.root, whole) ? ` These values make the tag ${fromPath(whole).spellings[0]}.` : "";
      return [`${amount(survey.total)} ${survey.total === 1 ? "tag fits" : "tags fit"}.${made}`, [...listed, ...more]];
    }
    const exact = bySpelling.get(query) || bySpelling.get(query.replace(/, +/g, ","));
    if (exact) return [`${query} is a legal tag.`, [exact]];
    const uses = (words.get(query.toLowerCase()) || []).map(([index, count]) => ({ ...tags[index], count })).filter(fits);
    if (uses.length) return [`The tags of the word “${query}”:`, uses.sort((a, b) => b.count - a.count)];
    const near = data.isComplete ? null : nearestUnlisted(query);
    if (near?.[0]?.spellings[0] === query) return [`${query} is a legal tag.`, near];
    const parts = query.length < 500 && composite(query.replace(/, +/g, ","));
    if (parts) return parts;
    const starting = tags.filter(tag => fits(tag) && tag.spellings.some(spelling => spelling.startsWith(query)));
    const found = starting.length ? starting : tags.filter(tag => fits(tag) && tag.text.includes(query.toLowerCase()));
    if (found.length) return [`${query} is not a whole tag. These have it:`, found];
    const nearest = near || nearestListed(query);
    return [`${query} is not a legal tag or a known word.${nearest.length ? " The nearest tags:" : ""}`, nearest];
  }

  function card(tag) {
    const code = element("code", {}, tag.spellings[0]);
    return element("li", {},
      tag.url ? element("a", { href: tag.url }, code) : code,
      element("button", { className: "copy", ariaLabel: "Copy" }),
      element("small", {}, ` ${tag.spellings.slice(1).filter(other => other.length < 12).join(" ")}`),
      element("div", {}, tag.description || ""),
      element("div", { className: "quiet" }, element("i", {}, tag.words || ""), tag.count ? ` (${amount(tag.count)}×)` : ""));
  }

  function facet(state, survey, [name, gloss, several, values]) {
    const key = `.${name}`, picked = state.getAll(key), own = places.get(name);
    const options = values.map(([value, meaning]) => [value, meaning, survey.counts[own.get(value)[0]][own.get(value)[1]]]);
    const offered = options.filter(([value, , count]) => count || picked.includes(value));
    if (!offered.length && !picked.length) return "";
    const lacking = several ? 0 : survey.counts[own.get(values[0][0])[0]][0];
    if (lacking) offered.push(["", `no ${gloss || name}`, lacking]);
    const buttons = offered.map(([value, meaning, count]) => {
      const isPicked = picked.includes(value);
      const button = element("button", { type: "button", title: `${meaning}: ${amount(count)}`, onclick() {
        const kept = several ? picked.filter(other => other !== value) : [];
        state.delete(key);
        for (const one of isPicked ? kept : [...kept, value]) state.append(key, one);
        go(state, "pushState");
        [...byId("facets").querySelectorAll("button")].find(other => other.name === button.name)?.focus();
      } }, value || "–", meaning === value ? "" : element("small", {}, ` ${meaning}`));
      button.name = `${name}=${value}`;
      button.setAttribute("aria-pressed", isPicked);
      return button;
    });
    return element("fieldset", {}, element("legend", {}, name, element("small", {}, ` ${gloss}`)), ...buttons);
  }

  function show(state) {
    const fixed = chosen(state), survey = diagram.survey(fixed, data.isComplete ? 0 : SHOWN);
    const query = (state.get("q") || "").trim().normalize("NFC");
    const [verdict, found] = search(query, fixed, survey);
    if (byId("query").value !== (state.get("q") || "")) byId("query").value = state.get("q") || "";
    byId("verdict").textContent = verdict;
    byId("explorer").classList.toggle("searching", Boolean(query));
    byId("results").replaceChildren(...found.slice(0, SHOWN).map(card),
      found.length > SHOWN ? element("li", { className: "quiet" }, "Choose more values to see the rest.") : "");
    byId("facets").replaceChildren(...data.attributes.map(attribute => facet(state, survey, attribute)));
  }

  const current = () => new URLSearchParams(location.hash.slice(1));
  function go(state, how) {
    history[how](null, "", `#${state}`);
    show(state);
  }
  byId("query").addEventListener("input", () => {
    const state = current();
    byId("query").value ? state.set("q", byId("query").value) : state.delete("q");
    go(state, "replaceState");
  });
  byId("reset").addEventListener("click", () => go(new URLSearchParams(), "pushState"));
  addEventListener("hashchange", () => show(current()));
  show(current());
})();
