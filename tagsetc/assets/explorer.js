// The tag explorer. Its whole state is in the URL: `q` is the text, and `.NAME=value` a chosen value.
"use strict";
(() => {
  const data = window.TAGSET, tagset = new Tagset(data.tagset), { diagram } = tagset, SHOWN = 40;
  const byId = id => document.getElementById(id);
  const element = (name, properties, ...children) => {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  };
  const amount = n => n < 1e15 ? Math.round(n).toLocaleString("en") : "countless";

  const tags = data.tags.map(([spellings, codes, url, description, words, count]) =>
    ({ spellings, path: diagram.path(codes), url, description, words, count }));
  const bySpelling = new Map(tags.flatMap(tag => tag.spellings.map(spelling => [spelling, tag])));
  const words = new Map(data.words);
  const sentences = new Map(data.sentences.map(([word, index, ...sentence]) => [`${index} ${word}`, sentence]));
  const places = new Map(tagset.attributes.map(({ name }) => [name, new Map()]));
  tagset.variables.forEach(([name, values], variable) =>
    values.forEach((value, index) => places.get(name).set(value, [variable, index + 1])));
  const fromPath = path => {
    const spelling = tagset.notations[0].write(path);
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

  // A drafted spec has glosses such as `Dat`, for dative.
  const shortGlosses = new Set(tagset.attributes.flatMap(({ values }) => values.map(value => value.meaning))
    .filter(gloss => /^\p{Lu}\p{Ll}+$/u.test(gloss)).map(gloss => gloss.toLowerCase()));
  const fits = (tag, fixed) => [...fixed].every(([variable, code]) => tag.path[variable] === code);
  const byCount = found => sortedBy(found, tag => -tag.count);

  function fitting(fixed, survey) {
    const listed = byCount(tags.filter(tag => fits(tag, fixed)));
    const more = data.isComplete ? [] : survey.tags.map(fromPath).filter(tag => !listed.includes(tag));
    const whole = diagram.path([...fixed].flat());
    const made = diagram.accepts(tagset.inventory, whole) ? ` These values make the tag ${fromPath(whole).spellings[0]}.` : "";
    return [`${amount(survey.total)} ${survey.total === 1 ? "tag fits" : "tags fit"}.${made}`, [...listed, ...more]];
  }

  function legal(query, { alternatives, ditto }) {
    const kind = alternatives.length > 1 ? `it leaves ${alternatives.length} alternatives open`
      : alternatives[0].length > 1 ? `it is one word of ${alternatives[0].length} parts`
      : ditto && `it marks word ${ditto[1]} of ${ditto[0]} that have one tag together`;
    const paths = new Map(alternatives.flat().map(path => [String(path), path]));
    return [kind ? `${query} is legal: ${kind}.` : `${query} is a legal tag.`, [...paths.values()].map(fromPath)];
  }

  function illegal(query) {
    const { breaches, suggestions } = tagset.diagnose(query);
    if (!suggestions.length && passages(query).length) return [`${query} is no tag.`, []];
    const nearest = suggestions.map(text => bySpelling.get(text) || { spellings: [text] });
    return [`${query} is not a legal tag or a known word.`, nearest, [...breaches, ...nearest.length ? [breach("", "The nearest:")] : []]];
  }

  // A word is found whichever values are chosen.
  function usesOf(word) {
    return byCount((words.get(word) || []).map(([index, count]) => ({ ...tags[index], words: word, count, sentence: sentences.get(`${index} ${word}`) })));
  }

  // The tags with a meaning that starts with each word of the query, those that have the whole words first.
  function meaning(query) {
    const wordsOf = text => text.toLowerCase().split(/[\s,;:()]+/).filter(Boolean), asked = wordsOf(query);
    const having = isMatch => tags.filter(tag => asked.every(one => wordsOf(tag.description).some(own => isMatch(own, one))));
    return unique([...byCount(having((own, one) => own === one)), ...byCount(having((own, one) => own.startsWith(one) || (own.length > 2 && one.startsWith(own) && shortGlosses.has(own))))]);
  }

  // The verdict, the tags to show, and the reasons.
  function search(query, fixed) {
    const annotation = tagset.judge(query), folded = query.toLowerCase(), uses = usesOf(folded);
    if (annotation) {
      const [verdict, found] = legal(query, annotation);
      return [verdict + (uses.length ? " It is also a word:" : ""), [...found, ...uses]];
    }
    if (uses.length) return [`The tags of the word “${query}”:`, uses];
    const rule = tagset.rules.find(({ label }) => label.toLowerCase() === folded);
    if (rule) return [`${rule.label} is a rule.`, [], [breach("", `${rule.name}: ${rule.glossed}`, [rule])]];
    const narrowed = found => found.some(tag => fits(tag, fixed)) ? found.filter(tag => fits(tag, fixed)) : found;
    const spelt = isMatch => tags.filter(tag => tag.spellings.some(spelling => isMatch(spelling.toLowerCase())));
    const recased = spelt(spelling => spelling === folded);
    if (recased.length) return [`${query} is not a legal tag, but in another letter case it is:`, recased];
    const meant = /^[\p{L}\p{M} -]{3,}$/u.test(query) ? meaning(query) : [];
    if (meant.length) return [`These tags mean “${query}”:`, narrowed(meant)];
    const starting = tags.filter(tag => tag.spellings.some(spelling => spelling.startsWith(query)));
    if (starting.length) return [`${query} is not a whole tag. These start with it:`, narrowed(starting), tagset.diagnose(query).breaches.filter(({ rules }) => rules.length)];
    return illegal(query);
  }

  // Its message, in which the name of each rule is a link.
  function reason({ message, rules }) {
    const urls = new Map(rules.map(rule => [rule.name, rule.url]));
    const names = sortedBy([...urls.keys()], name => -name.length).map(escaped).join("|");
    const pieces = names ? message.split(new RegExp(`(${names})`)) : [message];
    return element("p", {}, ...pieces.map(piece => urls.has(piece) ? element("a", { href: urls.get(piece) }, piece) : piece),
      rules.length === 1 ? element("span", { className: "quiet" }, element("br", {}), rules[0].sentence) : "");
  }

  // The pages of the guidelines that have the query, each with the words around it.
  function passages(query) {
    const wanted = new RegExp(`(.{0,50})(?<![\\p{L}\\p{N}])(${escaped(query)})(.{0,70})`, "iu");
    return data.guides.flatMap(([href, title, text]) => {
      const [, before, found, after] = query.length > 2 && text.match(wanted) || [];
      return found ? [element("p", {}, "In the guidelines, ", element("a", { href }, title), `: …${before}`, element("mark", {}, found), `${after}…`)] : [];
    });
  }

  function card(tag) {
    const code = element("code", {}, tag.spellings[0]);
    return element("li", {},
      tag.url ? element("a", { href: tag.url }, code) : code,
      element("button", { className: "copy", ariaLabel: "Copy" }),
      element("small", {}, ` ${tag.spellings.slice(1).filter(other => other.length < 12).join(" ")}`),
      element("div", {}, tag.description || ""),
      element("div", { className: "quiet" }, element("i", {}, tag.words || ""), tag.count ? ` (${amount(tag.count)}×)` : ""),
      tag.sentence ? element("q", { dir: "auto" }, `${tag.sentence[0]} `, element("mark", {}, tag.sentence[1]), ` ${tag.sentence[2]}`) : "");
  }

  function facet(state, survey, { name, gloss, several, values }) {
    const key = `.${name}`, picked = state.getAll(key);
    const options = values.map(({ name: value, meaning, code }) => [value, meaning, survey.counts[code[0]][code[1]]]);
    const offered = options.filter(([value, , count]) => count || picked.includes(value));
    if (!offered.length && !picked.length) return "";
    const lacking = several ? 0 : survey.counts[values[0].code[0]][0];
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
    const [verdict, found, reasons = []] = query ? search(query, fixed) : fitting(fixed, survey);
    if (byId("query").value !== (state.get("q") || "")) byId("query").value = state.get("q") || "";
    byId("verdict").textContent = verdict;
    byId("reasons").replaceChildren(...passages(query).slice(0, 8), ...reasons.map(reason));
    byId("explorer").classList.toggle("searching", Boolean(query));
    byId("results").replaceChildren(...found.slice(0, SHOWN).map(card),
      found.length > SHOWN ? element("li", { className: "quiet" }, "Choose more values to see the rest.") : "");
    byId("facets").replaceChildren(...tagset.attributes.map(attribute => facet(state, survey, attribute)));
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
